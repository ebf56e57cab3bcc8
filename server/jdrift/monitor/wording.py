"""A finding in words and as JSON, the same wherever it is shown."""

import shlex
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import PurePath
from statistics import fmean
from typing import Any, NamedTuple

from jdrift.models.adapters.registry import SHORT_HASH
from jdrift.monitor.baseline import baseline
from jdrift.monitor.comparisons import Cause, Comparison, Verdict, fitting
from jdrift.monitor.libraries import spoken
from jdrift.monitor.verdicts import Finding, Remedy
from jdrift.scoring.places import SpanKind

_ADVICE = {
    Remedy.ROLL_BACK: "Go back to what it replaced",
    Remedy.BUILT_IN: "Turn the built-in adapters on",
    Remedy.TRAIN_ADAPTER: "Train an adapter for this level",
    Remedy.TRAIN_PROJECT: "Train an adapter on this project",
}


class Advice(NamedTuple):
    action: str
    command_line: str


def as_json(finding: Finding) -> dict[str, Any]:
    lead, last, worse = finding.lead, finding.scores[-1], finding.worse_adapter
    return {
        "workspace": finding.workspace,
        "java": finding.setup.java,
        "model": last.model,
        "adapter": last.adapter or None,
        "current": finding.is_current,
        "verdict": finding.verdict.value,
        "cause": finding.cause,
        "remedy": finding.remedy,
        "command": command(finding),
        "needed": lead.needed if lead else None,
        "scores": len(finding.recent),
        "exact_match": finding.exact_match,
        "reference_java": (lead and lead.reference_java) or finding.setup.java,
        "reference_exact_match": lead and lead.expected,
        "drop": finding.drop,
        "drop_interval": lead and lead.drop and lead.drop.interval,
        "log_loss": finding.log_loss,
        "log_loss_has_risen": finding.log_loss_has_risen,
        "novelty": finding.novelty,
        "weak_spots": [asdict(spot) for spot in finding.weak_spots],
        "worse_adapter": worse and worse.sha256,
        "summary": summary(finding),
        "comparisons": [
            {
                "cause": one.cause.value,
                "verdict": one.verdict.value,
                "scores": len(one.scores),
                "exact_match": one.exact_match,
                "reference_exact_match": one.expected,
                "needed": one.needed,
            }
            for one in finding.comparisons
        ],
    }


def heading(finding: Finding) -> str:
    last = finding.scores[-1]
    return f"Java {last.setup.java}, {last.model}" + f" + {last.adapter}" * bool(last.adapter)


def summary(finding: Finding) -> str:
    if lead := finding.lead:
        return _sentence(finding, lead)
    return " ".join([*_known_idioms(finding), "No ordinary statement has been scored yet."])


def details(finding: Finding) -> list[str]:
    """A sentence for each comparison that did not decide the verdict."""
    others = [one for one in finding.comparisons if one is not finding.lead]
    lines = [_sentence(finding, one) for one in others if _is_worth_saying(finding, one)]
    if finding.lead:
        lines += _known_idioms(finding)
    if finding.cause in (Cause.JAVA, Cause.ADAPTER) and (spots := finding.weak_spots):
        listed = ", ".join(f"{spot.name} ({spot.missed} of {spot.scores})" for spot in spots)
        lines.insert(0, f"Missed most: {listed}.")
    return lines


def command(finding: Finding) -> list[str] | None:
    """The arguments of the `jdrift` command that should help."""
    if finding.remedy and (worse := finding.worse_adapter):
        level = ["--java", str(worse.java)] * bool(worse.java)
        place = ["--workspace", worse.workspace] * bool(worse.workspace)
        # The advice stands until new code is scored, and a second rollback would delete a good one.
        return ["adapter", "rollback", *level, *place, "--from", worse.sha256[:SHORT_HASH]]
    commands = {
        Remedy.BUILT_IN: ["adapter", "built-in", "on"],
        Remedy.TRAIN_ADAPTER: ["train", "adapter", "--java", str(finding.setup.java)],
        Remedy.TRAIN_PROJECT: ["train", "project", finding.workspace],
    }
    return commands[finding.remedy] if finding.remedy else None


def advice(finding: Finding) -> Advice | None:
    arguments = command(finding)
    if not (finding.remedy and arguments):
        return None
    return Advice(_ADVICE[finding.remedy], shlex.join(["jdrift", *arguments]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _is_worth_saying(finding: Finding, one: Comparison) -> bool:
    """A library, or one module of several, may be used too seldom ever to be judged."""
    return one.expected is not None or one is finding.of(Cause.HARDER)


def _sentence(finding: Finding, one: Comparison) -> str:
    rate, count = f"{one.exact_match:.0%} of the time", len(one.scores)
    noun = (
        "idiom"
        if one.cause == Cause.JAVA
        else "place"
        if one.cause == Cause.ADAPTER
        else "statement"
    )
    if one.expected is None:
        said = f"{counted(count, noun)} scored so far, with nothing to compare with yet."
    elif one.cause == Cause.JAVA:
        said = (
            f"{_since(finding, one)}, {_idioms(one)} are completed {rate},"
            f" where {_fitting(finding, one)} ({counted(count, 'place')})."
        )
    elif one.cause == Cause.ADAPTER:
        kind = "idiom" if all(s.kind == SpanKind.IDIOM for s in one.scores) else "place"
        said = (
            f"On the same {counted(count, kind)}, the new adapter is right {rate},"
            f" and what it replaced {one.expected:.0%}."
        )
    elif one.cause == Cause.LIBRARY:
        said = (
            f"Since {_modules(finding, one)} took up {spoken(one.scores[0].name)}, statements that"
            f" use it are completed {rate}, against {one.expected:.0%} for others ({_basis(one)})."
        )
    else:
        has_moved = one.reference_java != finding.setup.java
        when = f"at Java {one.reference_java}" if has_moved else "earlier"
        what = one.scores[-1].measure.subject
        said = f"{what} are completed {rate}, against {one.expected:.0%} {when} ({_basis(one)})."
        if one is finding.lead and finding.cause == Cause.HARDER:
            said = f"The code of {_modules(finding, one)} has become harder. {said}"
    if one.verdict != Verdict.NOT_ENOUGH_DATA:
        return said
    files = f", from {counted(one.needed_files, 'other file')} or more" * bool(one.needed_files)
    return f"{said} A verdict needs about {counted(_rounded(one.needed), f'more {noun}')}{files}."


def _since(finding: Finding, one: Comparison) -> str:
    java, modules = finding.setup.java, _modules(finding, one)
    if (finding.earlier_java or java) < java:
        return f"Since {modules} moved to Java {java}"
    return f"In {modules}, at Java {java}"


def _modules(finding: Finding, one: Comparison) -> str:
    names = Counter(score.module_name for score in one.scores if score.module_name)
    first, *others = [name for name, _ in names.most_common()] or [PurePath(finding.workspace).name]
    rest = others[0] if len(others) == 1 else counted(len(others), "other module")
    return f"{first} and {rest}" if others else first


def _idioms(one: Comparison) -> str:
    """Names the two idioms at which the serving adapter loses most."""
    lost: dict[str, float] = defaultdict(float)
    for score in one.scores:
        lost[score.name] += outcome.exact - score.exact if (outcome := fitting(score)) else 0
    first, *others = sorted(lost, key=lambda name: -lost[name])[:2]
    return f"idioms such as {' and '.join([first, *(name for name in others if lost[name] > 0)])}"


def _fitting(finding: Finding, one: Comparison) -> str:
    if one.scores[-1].built_in:
        return f"a Java {finding.setup.java} adapter gets {one.expected:.0%} on the same code"
    model = PurePath(baseline().model).name
    return f"{model} with an adapter that fits gets {one.expected:.0%} in other projects"


def _known_idioms(finding: Finding) -> list[str]:
    """A sentence, if there are idioms and no adapter would fit them better."""
    if not finding.idioms or finding.of(Cause.JAVA):
        return []
    rate, count = fmean(one.exact for one in finding.idioms), len(finding.idioms)
    return [
        f"The adapter is made for the idioms in use, and completes them {rate:.0%} of the time"
        f" ({counted(count, 'place')})."
    ]


def _basis(one: Comparison) -> str:
    places = counted(len(one.scores), "place")
    if not one.drop:
        return places
    low, high = (round(-100 * end) for end in reversed(one.drop.interval))
    return f"{places}; the true change is between {low:+} and {high:+} points"


def _rounded(count: int) -> int:
    """Rounds to two significant digits, since the count is only a forecast."""
    return int(float(f"{count:.2g}"))
