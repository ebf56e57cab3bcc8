"""Detected levels against labelled ones, with an empty local Maven repository.

python -m jdrift_eval.levels.probes MANIFEST.tsv CHECKOUTS

The manifest has the columns repo, java and probe_file. Checkouts are named owner+name.
"""

import csv
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from jdrift.project.detector import Detector

_VERDICTS = ("right", "unknown", "wrong", "missing")


def main(
    manifest: Path,
    checkouts: Path,
    m2: Annotated[Path | None, typer.Option(help="A Maven folder to use instead.")] = None,
    verbose: Annotated[bool, typer.Option(help="List the right answers too.")] = False,
) -> None:
    with manifest.open(encoding="utf-8-sig", newline="") as file:
        probes = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    counts: Counter[str] = Counter()
    with TemporaryDirectory() as empty:
        detector = Detector(m2 or Path(empty))
        for probe in probes:
            path = checkouts / probe["repo"].replace("/", "+") / probe["probe_file"]
            level = detector.level_of(path)
            verdict = _verdict(level.java, int(probe["java"])) if path.is_file() else "missing"
            counts[verdict] += 1
            if verbose or verdict != "right":
                print(verdict, probe["repo"], probe["java"], level.java, level.source, sep="\t")
    print(", ".join(f"{counts[verdict]} {verdict}" for verdict in _VERDICTS), "of", len(probes))
    raise typer.Exit(bool(counts["wrong"] or counts["missing"]))


def _verdict(detected: int | None, label: int) -> str:
    return "unknown" if detected is None else "right" if detected == label else "wrong"


if __name__ == "__main__":
    typer.run(main)
