"""Detected levels against labelled ones, with an empty local Maven repository.

python -m benchmarks.levels.probes MANIFEST.tsv CHECKOUTS

The manifest has the columns repo, commit, java and probe_file.
Checkouts are named owner+name.
"""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from jdrift.project.detector import Detector
from jdrift_training.corpus.manifest import read_manifest

_VERDICTS = ("right", "unknown", "wrong", "missing")


def main(manifest: Path, checkouts: Path) -> None:
    probes = read_manifest(manifest, also=("java", "probe_file"))
    counts: Counter[str] = Counter()
    with TemporaryDirectory() as empty:
        detector = Detector(Path(empty))
        for probe in probes:
            path = checkouts / probe.folder_name / probe.cells["probe_file"]
            label = int(probe.cells["java"])
            level = detector.level_of(path)
            verdict = _verdict(level.java, label) if path.is_file() else "missing"
            counts[verdict] += 1
            if verdict != "right":
                print(verdict, probe.name, label, level.java, level.source, sep="\t")
    print(", ".join(f"{counts[verdict]} {verdict}" for verdict in _VERDICTS), "of", len(probes))
    raise typer.Exit(bool(counts["wrong"] or counts["missing"]))


def _verdict(detected: int | None, label: int) -> str:
    return "unknown" if detected is None else "right" if detected == label else "wrong"


if __name__ == "__main__":
    typer.run(main)
