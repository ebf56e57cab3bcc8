"""A finding in words and as JSON, the same wherever it is shown."""

from dataclasses import asdict
from typing import Any

from jdrift.monitor.sequential import Drop
from jdrift.monitor.verdicts import Finding, Verdict


def as_json(finding: Finding) -> dict[str, Any]:
    stream, exact, last = finding.stream, finding.exact, finding.stream.scores[-1]
    return {
        "workspace": stream.workspace,
        "java": stream.setup.java,
        "model": last.model,
        "adapter": last.adapter or None,
        "current": stream.is_current,
        "verdict": finding.verdict.value,
        "scores": len(finding.recent),
        "exact_match": finding.exact_match,
        "reference_java": finding.reference_java,
        "reference_exact_match": exact and exact.before,
        "drop": exact and exact.size,
        "drop_interval": exact and exact.interval,
        "log_loss": finding.log_loss,
        "log_loss_has_risen": bool(finding.loss and finding.loss.is_certain),
        "novelty": finding.novelty,
        "weak_spots": [asdict(spot) for spot in finding.weak_spots],
        "worse_adapter": finding.worse_adapter,
        "summary": summary(finding),
    }


def heading(finding: Finding) -> str:
    last = finding.stream.scores[-1]
    return f"Java {last.setup.java}, {last.model}" + f" + {last.adapter}" * bool(last.adapter)


def summary(finding: Finding) -> str:
    now = f"{finding.exact_match:.0%} exact on {len(finding.recent):,} pieces of new code"
    if not (drop := finding.exact):
        return f"{now}; there is nothing to compare with yet."
    has_risen = finding.reference_java != finding.stream.setup.java
    when = f"at Java {finding.reference_java}" if has_risen else "earlier"
    return f"{now}, against {drop.before:.0%} {when}: {_change(drop)}."


def details(finding: Finding) -> list[str]:
    lines = []
    if finding.loss and finding.loss.is_certain:
        before, after = -finding.loss.before, -finding.loss.after
        lines.append(f"Log-loss has risen, from {before:.2f} to {after:.2f}.")
    if finding.novelty:
        lines.append(f"{finding.novelty:.0%} of them use Java that is newer than the tuning.")
    if spots := finding.weak_spots:
        listed = ", ".join(f"{spot.name} ({spot.missed} of {spot.scores})" for spot in spots)
        lines.append(f"Missed most: {listed}.")
    if finding.worse_adapter and finding.against_replaced:
        change = _change(finding.against_replaced)
        lines.append(f"The adapter is worse than what it replaced: {change}.")
        if finding.stream.is_current:
            lines.append("Find it in `jdrift adapter list`, and undo it with `rollback`.")
    elif finding.verdict == Verdict.DRIFTING and finding.stream.is_current:
        lines.append(f"`jdrift train adapter --java {finding.stream.setup.java}` may help.")
    return lines


def _change(drop: Drop) -> str:
    low, high = (-100 * end for end in reversed(drop.interval))
    return f"a change of {-100 * drop.size:+.0f} points ({low:+.0f} to {high:+.0f})"
