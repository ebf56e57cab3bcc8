"""Decides whether a new adapter beats the served one, by scoring both on the same held-out code."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import NamedTuple, TypeVar

from jdrift.inference.interface import Model
from jdrift.inference.router import Routing
from jdrift.models.formats import PromptFormat
from jdrift.progress import Progress
from jdrift.scoring.places import SpanKind
from jdrift.scoring.probes import Probe, SpanScore, probes_of, score
from jdrift_training.adapt.code import JavaFile
from jdrift_training.adapt.editor_prompts import EditorPrompts, line_start
from jdrift_training.adapt.training_files import TrainingFile
from jdrift_training.bootstrap import MIN_REPOSITORIES, Interval, interval

FEWEST_PLACES, FEWEST_FILES = 30, MIN_REPOSITORIES
_SHARE_WITH_IDIOMS = 2 / 3
_WINDOWS_A_FILE = 3
# A span's loss is about 5 nats. A rise below this is ignored, even if it is significant.
_NEGLIGIBLE_NATS = 0.1
_MOST_FILES_A_WINDOW = 4

_Item = TypeVar("_Item")
Windows = list[tuple[JavaFile, Probe]]
Scores = list[tuple[JavaFile, SpanScore]]


class Contender(NamedTuple):
    model: Model
    adapters: Routing


@dataclass(frozen=True)
class GateComparison:
    """Both adapters' scores on one kind of span. The 95% intervals resample whole files."""

    n: int
    served: float
    trained: float
    """`served` and `trained` are rates of exact match."""
    gain: Interval
    nats_saved: Interval

    @property
    def is_better(self) -> bool:
        """Log-loss tells a gain from luck on far fewer spans than exact match would."""
        return self.trained > self.served and self.nats_saved[0] > 0

    @property
    def is_worse(self) -> bool:
        return self.gain[1] < 0 or self.nats_saved[1] < -_NEGLIGIBLE_NATS

    def __str__(self) -> str:
        low, high = (100 * bound for bound in self.gain)
        return (
            f"{self.trained:.1%} of {self.n} against {self.served:.1%} ({low:+.1f} to {high:+.1f})"
        )


@dataclass(frozen=True)
class GateVerdict:
    aim: SpanKind
    """The kind of span on which the new adapter has to be better."""
    idioms: GateComparison | None
    statements: GateComparison | None
    """A comparison is None if there are too few spans of its kind."""

    @property
    def is_worse(self) -> bool:
        return any(one and one.is_worse for one in (self.idioms, self.statements))

    @property
    def is_better(self) -> bool:
        aimed_at = self.idioms if self.aim == SpanKind.IDIOM else self.statements
        return bool(aimed_at and aimed_at.is_better and not self.is_worse)

    def __str__(self) -> str:
        kinds = {"idioms": self.idioms, "statements": self.statements}
        return "; ".join(f"{name}, {one}" for name, one in kinds.items() if one) + "."


def replaces_built_in(verdict: GateVerdict, lines: GateComparison | None) -> bool:
    """It has to be better at the lines after the editor's prompts, and lose nothing at idioms.

    Without `lines`, as for a T5, the usual verdict holds.
    """
    if lines is None:
        return verdict.is_better
    idioms = verdict.idioms
    # A loss by both measures counts, even where chance could explain it.
    loses_idioms = idioms and idioms.trained < idioms.served and fmean(idioms.nats_saved) < 0
    return lines.is_better and not (verdict.is_worse or loses_idioms)


def prompts_in(sources: Iterable[TrainingFile], model: Model, count: int) -> Windows:
    """Picks `count` of the editor's prompts, each with the lines that follow it."""
    prompts = EditorPrompts(model)

    def of(source: TrainingFile) -> Iterator[Probe]:
        """One is at the start of a line, and one within a later statement."""
        starts = [one.start for one in source.places if one.kind == SpanKind.STATEMENT]
        first, second = (starts[len(starts) * third // 3 :][:1] for third in (1, 2))
        for cursor in [*(line_start(source.text, one) for one in first), *second]:
            if probe := prompts.probe(source, cursor, source.file.repository.project):
                yield probe

    return list(islice(((one.file, probe) for one in sources for probe in of(one)), count))


def windows_in(
    sources: Iterable[TrainingFile], format_: PromptFormat, count: int, seeks_idioms: bool
) -> Windows:
    """Picks `count` windows. `seeks_idioms` reads on until two thirds of them hold an idiom."""
    modern: Windows = []
    plain: Windows = []
    for number, source in enumerate(sources, 1):
        for windows, has_idioms in ((modern, True), (plain, False)):
            probes = _probes(source, format_, has_idioms)
            windows += [(source.file, probe) for probe in _a_few(probes)]
        has_enough = (
            len(modern) >= _SHARE_WITH_IDIOMS * count or number >= _MOST_FILES_A_WINDOW * count
        )
        if len(modern) + len(plain) >= count and (has_enough or not seeks_idioms):
            break
    modern = modern[: round(_SHARE_WITH_IDIOMS * count)]
    return modern + plain[: count - len(modern)]


def is_enough(windows: Windows, aim: SpanKind) -> bool:
    files = [file for file, probe in windows for span in probe.spans if span.place.kind == aim]
    return len(files) >= FEWEST_PLACES and len(set(files)) >= FEWEST_FILES


def scores_of(
    contender: Contender, windows: Windows, java: int | None, progress: Progress
) -> Scores:
    """Scores each window with the adapter for `java`, or if that is None for its file's level."""
    scores: Scores = []
    for number, (file, probe) in enumerate(windows):
        if number % 25 == 0:
            progress(f"{number:,} of {len(windows):,} windows")
        route = contender.adapters.route(java or (file.target.java if file.target else None))
        scores += [(file, one) for one in score(contender.model, probe, route.adapter)]
    return scores


def judge(served: Scores, trained: Scores, aim: SpanKind) -> GateVerdict:
    return GateVerdict(
        aim, *(compare(served, trained, kind) for kind in (SpanKind.IDIOM, SpanKind.STATEMENT))
    )


def _probes(source: TrainingFile, format_: PromptFormat, has_idioms: bool) -> list[Probe]:
    places = [one for one in source.places if one.kind != SpanKind.VAR]
    if not format_.learns_running_text:  # each span needs a prompt of its own, which is slow
        places = _a_few([one for one in places if (one.kind == SpanKind.IDIOM) == has_idioms])
    return [
        probe
        for probe in probes_of(format_, source.text, places)
        if any(span.place.kind == SpanKind.IDIOM for span in probe.spans) == has_idioms
    ]


def _a_few(items: list[_Item]) -> list[_Item]:
    return items[:: max(1, len(items) // _WINDOWS_A_FILE)][:_WINDOWS_A_FILE]


def compare(served: Scores, trained: Scores, kind: SpanKind) -> GateComparison | None:
    pairs = [
        (str(file.path), old, new)
        for (file, old), (_, new) in zip(served, trained, strict=True)
        if old.place.kind == kind
    ]
    gain = interval([(file, new.is_right - old.is_right) for file, old, new in pairs])
    saved = interval([(file, old.nll - new.nll) for file, old, new in pairs])
    if len(pairs) < FEWEST_PLACES or not (gain and saved):
        return None
    was, now = (fmean(one.is_right for one in side) for side in [*zip(*pairs, strict=True)][1:])
    return GateComparison(len(pairs), was, now, gain, saved)
