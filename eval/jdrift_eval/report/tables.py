"""Figures as text, for the terminal and the page alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jdrift_eval.bench.summary import CellSummary
from jdrift_eval.compiles.summary import VerdictCounts, VersionSummary
from jdrift_eval.statistics.counts import Tally
from jdrift_eval.statistics.eras import Era
from jdrift_eval.statistics.idioms import IdiomScore
from jdrift_eval.statistics.new_apis import NewApis
from jdrift_eval.statistics.paired import ALL, Pairing
from jdrift_eval.statistics.versions import Odds, VersionComparison
from jdrift_eval.typing.summary import TypingRow
from jdrift_eval.words.vocabulary import Measured
from jdrift_training.bootstrap import Interval

_NOTHING = "-"


@dataclass(frozen=True)
class Table:
    title: str
    records: list[dict[str, str]]

    @property
    def headings(self) -> list[str]:
        return list(self.records[0]) if self.records else []

    @property
    def rows(self) -> list[list[str]]:
        return [list(record.values()) for record in self.records]


def vocabulary_table(rows: Sequence[Measured]) -> Table:
    records = [
        {
            "choice": row.choice,
            "vocabulary": f"{row.size:,}",
            "tokens": f"{row.tokens:,}",
            "seen up to 10 times": percent(sum(row.bands[:2])),
            "unseen entries": percent(row.unseen_entries),
            "unseen tokens": percent(row.unseen_tokens),
        }
        for row in rows
    ]
    return Table("The vocabulary, and what it lacks of the held-out code", records)


def typing_table(rows: Sequence[TypingRow], model: str = "") -> Table:
    records = [
        {
            "": f"{row.by} {row.group}".replace("java", "Java").replace("member ", "").strip(),
            "cases": f"{row.cases:,}",
            **_typing_figures(row),
            "wholly right": percent(row.suggestions_right),
        }
        for row in rows
    ]
    return Table(f"Typing new code{f', with {model}' if model else ''}", records)


def _typing_figures(row: TypingRow) -> dict[str, str]:
    if not row.ide_keys:  # an older run had no IDE to compare with
        return {"characters": f"{row.characters:,}", "saved": percent(row.saved)}
    return {
        "IDE's keys": f"{row.ide_keys:,}",
        "saved": percent(row.saved_beyond_ide),
        "95%": interval_text(row.saved_beyond_ide_interval),
        "whole lines": percent(row.whole_lines),
        "over a word": percent(row.long_acceptances),
        "wrong": percent(row.suggestions_wrong),
    }


def ranks_table(rows: Sequence[Mapping[str, Any]]) -> Table:
    records = [
        {
            "model": row["model"],
            "scenario": row["scenario"],
            "cache": "yes" if row["cache"] else "no",
            "tokens": f"{row['n']:,}",
            "MRR": percent(row["mrr"]),
            "bits": _bits(row["entropy"]),
            "identifiers' MRR": percent(row["identifier_mrr"]),
            "their bits": _bits(row["identifier_entropy"]),
        }
        for row in rows
    ]
    return Table("Predicting the next token", records)


def bugs_table(rows: Sequence[Mapping[str, Any]]) -> Table:
    records = [
        {
            "model": row["model"],
            "fixes": f"{row['n']:,}",
            "bits, buggy": _bits(row["buggy_entropy"]),
            "fixed": _bits(row["fixed_entropy"]),
            "buggy is higher": percent(row["buggy_higher"]),
            "p": p_text(row["p"]),
        }
        for row in rows
    ]
    return Table("A buggy line and its fix, in bits a token", records)


def _bits(entropy: float | None) -> str:
    return _NOTHING if entropy is None else f"{entropy:.2f}"


def summary_table(cells: Sequence[CellSummary]) -> Table:
    has_idioms = any(cell.features for cell in cells)
    records = [
        {
            "java": str(cell.java or "unknown"),
            "scenario": cell.scenario,
            "n": str(cell.n),
            "exact": percent(cell.exact_match),
            "95% interval": interval_text((cell.exact_match_low, cell.exact_match_high)),
            **({"whole": percent(cell.whole_match)} if has_idioms else {}),
            "CrystalBLEU": f"{cell.crystal_bleu:.2f}",
            "edit sim": f"{cell.edit_similarity:.2f}",
            "too new": percent(cell.too_new),
            "shown": percent(cell.shown),
            "right": percent(cell.shown_right),
            "p50 ms": f"{cell.ms_p50:.0f}",
            "p95 ms": f"{cell.ms_p95:.0f}",
        }
        for cell in cells
    ]
    return Table("Scores", records)


def by_version_table(tallies: Sequence[Tally]) -> Table:
    """A row for each version, and a column for each scenario."""
    cells = {
        (one.java, one.scenario): f"{one.right / n:.0%}\nof {n:,}"
        for one in tallies
        if (n := one.right + one.wrong)
    }
    scenarios = dict.fromkeys(one.scenario for one in tallies)
    records = [
        {"Java": str(java or "unknown"), **{s: cells.get((java, s), _NOTHING) for s in scenarios}}
        for java in sorted({one.java for one in tallies}, key=lambda java: java or 0)
    ]
    return Table("Exact match by version", records)


def features_table(cells: Sequence[CellSummary]) -> Table:
    records = [
        {
            "java": str(cell.java or "unknown"),
            "feature": one.feature,
            "n": str(one.n),
            "exact": percent(one.exact_match),
            "whole": percent(one.whole_match),
        }
        for cell in cells
        for one in cell.features
    ]
    return Table("Idioms, by feature", records)


def idioms_tables(rows: Sequence[IdiomScore]) -> tuple[Table, Table]:
    """By version, and by feature."""
    is_paired = any(row.difference is not None for row in rows)

    def cells(row: IdiomScore) -> dict[str, str]:
        return {
            "n": str(row.n),
            "repositories": str(row.repositories),
            "exact": percent(row.exact_match),
            "95% interval": interval_text(row.interval),
            "whole": percent(row.whole_match),
            **(gap(row.difference, row.difference_interval) if is_paired else {}),
        }

    versions = [
        {"model": r.model, "java": str(r.java or "unknown"), "scenario": r.scenario, **cells(r)}
        for r in rows
        if not r.feature
    ]
    features = [{"model": r.model, "feature": r.feature, **cells(r)} for r in rows if r.feature]
    return Table("Idioms, by version", versions), Table("Idioms, by feature", features)


def compiles_table(rows: Sequence[VersionSummary]) -> Table:
    records = [
        {
            "java": str(row.java or "unknown"),
            "trigger": trigger,
            "n": str(row.n),
            **_verdict_counts(counts),
            "files left out": f"{row.files_left_out} of {row.files}",
        }
        for row in rows
        for trigger, counts in (("manual", row.manual), ("automatic", row.automatic))
        if counts
    ]
    return Table("Finished suggestions that javac accepts", records)


def _verdict_counts(counts: VerdictCounts) -> dict[str, str]:
    low, high = counts.compiles_low, counts.compiles_high
    return {
        "silent": str(counts.silent),
        "unfinished": str(counts.unfinished),
        "finished": str(counts.finished),
        "compiles": percent(counts.compiles),
        "95% interval": interval_text(None if low is None or high is None else (low, high)),
        "failures": str(counts.failures),
        "only outside": str(counts.failures_outside),
    }


def versions_table(rows: Sequence[VersionComparison]) -> Table:
    references = " or ".join(sorted({str(row.reference) for row in rows}))
    records = [
        {"model": row.model, "java": str(row.java), "scenario": row.scenario, **_verdict(row)}
        for row in rows
    ]
    return Table(f"Against Java {references}, which is the easier above 1 (Fisher)", records)


def eras_table(rows: Sequence[Era]) -> Table:
    records = [
        {
            "model": row.model,
            "java": row.versions,
            "scenario": row.scenario,
            "n": str(row.n),
            "repositories": str(row.repositories),
            "exact": percent(row.exact_match),
            "95% interval": interval_text(row.interval),
            **gap(row.difference, row.difference_interval),
        }
        for row in rows
    ]
    return Table("With repositories as the unit, against the reference's era (bootstrap)", records)


def pairings_table(rows: Sequence[Pairing]) -> Table:
    records = [
        {
            "model": row.model,
            "java": str(row.java or (ALL if row.scenario == ALL else "unknown")),
            "scenario": row.scenario,
            "n": str(row.n),
            "gained": str(row.gained),
            "lost": str(row.lost),
            **gap(row.difference, row.difference_interval),
            "p, adjusted": p_text(row.p_adjusted),
        }
        for row in rows
    ]
    return Table(f"Against {rows[0].against if rows else ''}, case by case (McNemar)", records)


def new_apis_table(rows: Sequence[NewApis]) -> Table:
    records = [
        {
            "model": row.model,
            "found by": row.found_by,
            "java": str(row.java or "after 8"),
            "scenario": row.scenario,
            "n": str(row.n),
            "exact": percent(row.exact_match),
            "other methods": percent(row.others_exact_match),
            **_verdict(row),
        }
        for row in rows
    ]
    return Table("Methods that use APIs from after Java 8", records)


def odds_text(odds: Odds | None) -> str:
    return _NOTHING if odds is None or odds.odds_ratio is None else f"{odds.odds_ratio:.2f}"


def _verdict(odds: Odds) -> dict[str, str]:
    return {"odds ratio": odds_text(odds), "p, adjusted": p_text(odds.p_adjusted)}


def gap(difference: float | None, interval: Interval | None) -> dict[str, str]:
    return {
        "gap, points": _NOTHING if difference is None else f"{100 * difference:+.1f}",
        "gap's interval": interval_text(interval, "+"),
    }


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def percent(fraction: float | None) -> str:
    return _NOTHING if fraction is None else f"{fraction:.1%}"


def interval_text(interval: Interval | None, sign: str = "") -> str:
    return " to ".join(f"{100 * end:{sign}.1f}" for end in interval) if interval else _NOTHING
