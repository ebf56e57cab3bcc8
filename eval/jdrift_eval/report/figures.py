"""The study's Figures 1 to 5, as images that a page can hold."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.stats import binomtest

from jdrift.scoring.masking import STUDY_SCENARIOS, Scenario
from jdrift_eval.bench.results import Run
from jdrift_eval.bench.similarity import crystal_bleu, trivial_ngrams
from jdrift_eval.bench.summary import by_cell
from jdrift_eval.statistics.counts import Tally
from jdrift_eval.statistics.new_apis import NewApis
from jdrift_eval.statistics.paired import Pairing
from jdrift_eval.words.vocabulary import BANDS, Measured
from jdrift_training.finetune.job import Training

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a model's name may hold a dollar sign
    "svg.hashsalt": "jdrift",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_STUDY_LINES = ("--", ":")


@matplotlib.rc_context(_STYLE)
def training_figure(trainings: Mapping[str, Training]) -> str:
    figure = Figure((10, 3), layout="constrained")
    panel = figure.subplots()
    for label, training in trainings.items():
        points = [(one.step, one.exact_match) for one in training.evaluations]
        [line] = panel.plot(*zip(*points, strict=True), ".-", label=label)
        if best := training.best:
            panel.plot(best.step, best.exact_match, "o", color=line.get_color(), markersize=9)
    panel.set(xlabel="step", ylabel="exact match", xlim=0, ylim=0)
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.legend(frameon=False)
    return _image(figure)


@matplotlib.rc_context(_STYLE | {"svg.fonttype": "none"})
def vocabulary_svg(rows: Sequence[Measured]) -> str:
    figure = Figure((10, 3.6), layout="constrained")
    sizes, unseen, bands = figure.subplots(1, 3, sharey=True)
    names = [row.choice for row in rows]
    sizes.barh(names, [row.size for row in rows], log=True)
    sizes.xaxis.set_major_formatter("{x:,.0f}")  # the usual labels are maths, which is off
    sizes.xaxis.set_minor_formatter("")
    sizes.set_title("vocabulary size")
    sizes.invert_yaxis()
    unseen.barh(names, [row.unseen_entries for row in rows])
    unseen.set_title("held-out entries unseen")
    for band, label in enumerate([*(f"up to {most:,}" for most in BANDS), "more"]):
        shares, left = [row.bands[band] for row in rows], [sum(row.bands[:band]) for row in rows]
        bands.barh(names, shares, left=left, label=label, color=f"{0.15 + 0.17 * band}")
    bands.set_title("entries, by occurrences")
    bands.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for panel in (unseen, bands):
        panel.xaxis.set_major_formatter(PercentFormatter(1))
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def crystal_bleu_figure(run: Run) -> str:
    figure, panels = _panels("CrystalBLEU", (p.case.scenario for p in run.predictions), False)
    trivial = trivial_ngrams(one.case for one in run.predictions)
    for scenario, panel in panels.items():
        cells = [cell for cell in by_cell(run.predictions) if cell[0].case.scenario == scenario]
        scores = [[crystal_bleu(p.text, p.case.answer, trivial) for p in cell] for cell in cells]
        _boxes(panel, scores, [str(cell[0].case.java or "?") for cell in cells], showmeans=True)
    return _image(figure)


@matplotlib.rc_context(_STYLE)
def exact_match_figure(ours: Mapping[str, list[Tally]], study: Mapping[str, list[Tally]]) -> str:
    figure, panels = _panels("exact match", (t.scenario for ts in ours.values() for t in ts))
    versions = sorted(
        {t.java for side in (ours, study) for ts in side.values() for t in ts if t.java}
    )
    lines = {}
    for scenario, panel in panels.items():
        panel.set_xticks(range(len(versions)), list(map(str, versions)))
        for (model, tallies), dashes in zip(study.items(), _STUDY_LINES, strict=True):
            x, y, _, _ = _points(tallies, scenario, versions)
            [lines[f"the study's CodeT5, {model}"]] = panel.plot(x, y, dashes, color="grey")
        for model, tallies in ours.items():
            x, y, low, high = _points(tallies, scenario, versions)
            [lines[model]] = panel.plot(x, y, "o-", markersize=3)
            panel.fill_between(x, low, high, color=lines[model].get_color(), alpha=0.15, lw=0)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=2, frameon=False)
    return _image(figure)


@matplotlib.rc_context(_STYLE)
def new_apis_figure(rows: Sequence[NewApis]) -> str:
    figure, panels = _panels("exact match", (row.scenario for row in rows))
    for scenario, panel in panels.items():
        own = [row for row in rows if row.scenario == scenario]
        _boxes(panel, [row.subsets for row in own], [f"{r.java or 'all'}\nn={r.n}" for r in own])
        panel.plot(range(1, len(own) + 1), [row.exact_match for row in own], "o", color="crimson")
    return _image(figure)


@matplotlib.rc_context(_STYLE)
def gains_figure(own: Mapping[int, list[Pairing]], java_8: Mapping[int, list[Pairing]]) -> str:
    """By the version that was trained on: the changes on that version, and on Java 8."""
    figure, panels = _panels(
        "change in exact match", (r.scenario for rs in own.values() for r in rs)
    )
    sides = ("its own version", own, -0.2, "firebrick"), ("Java 8", java_8, 0.2, "orange")
    reach = max(
        abs(r.difference) for _, side, _, _ in sides for rows in side.values() for r in rows
    )
    legend: dict[str, Any] = {}
    for scenario, panel in panels.items():
        panel.set_xticks(range(len(own)), list(map(str, own)))
        panel.set_ylim(-1.2 * reach - 0.01, 1.2 * reach + 0.01)
        panel.axhline(0, color="grey", lw=0.5)
        for label, side, shift, colour in sides:
            for at, rows in enumerate(side.values()):
                for row in (row for row in rows if row.scenario == scenario):
                    legend[label] = panel.bar(at + shift, row.difference, 0.4, color=colour)
                    panel.bar_label(legend[label], ["*" * (row.p_adjusted < 0.05)])
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=2, frameon=False)
    return _image(figure)


def _panels(
    label: str, present: Iterable[str], shares: bool = True
) -> tuple[Figure, dict[Scenario, Axes]]:
    """One for each scenario that is present, but `var`."""
    found = set(present) - {Scenario.VAR}
    shown = [one for one in Scenario if one in found] or list(STUDY_SCENARIOS)
    figure = Figure((10, 3.4), layout="constrained")
    panels = dict(
        zip(shown, figure.subplots(1, len(shown), sharey=True, squeeze=False)[0], strict=True)
    )
    for scenario, panel in panels.items():
        panel.set(title=scenario, xlabel="Java", ylim=(-0.03, 1.03))
        if shares:
            panel.yaxis.set_major_formatter(PercentFormatter(1))
    panels[shown[0]].set_ylabel(label)
    return figure, panels


def _boxes(
    panel: Axes, values: list[list[float]], labels: list[str], showmeans: bool = False
) -> None:
    if values:
        panel.boxplot(values, tick_labels=labels, showfliers=False, showmeans=showmeans)


def _points(tallies: list[Tally], scenario: str, versions: list[int]) -> list[list[float]]:
    """Places on the axis, exact matches, and the two ends of their intervals."""
    points = sorted(
        (
            versions.index(tally.java),
            tally.right / n,
            *binomtest(tally.right, n).proportion_ci(method="wilson"),
        )
        for tally in tallies
        if tally.java and tally.scenario == scenario and (n := tally.right + tally.wrong)
    )
    return [[point[column] for point in points] for column in range(4)]


def _svg(figure: Figure) -> str:
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def _image(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(_svg(figure).encode()).decode()}"
