"""How fast `jdrift dataset` builds, and in how much memory, on a corpus and on a tenth of it.

python -m benchmarks.speed.dataset CORPUS
"""

import sys
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import psutil
import typer

from jdrift_training.corpus.records import CORPUS_FILE, Corpus, read_corpus
from jdrift_training.dataset.records import DATASET_FILE, Dataset


def main(corpus: Path) -> None:
    repositories = read_corpus(corpus).repositories
    for chosen in (repositories[::10], repositories):
        with TemporaryDirectory() as name:
            scratch = Path(name)
            (scratch / "repositories").symlink_to(corpus.resolve() / "repositories")
            Corpus(repositories=chosen, failures=[]).write(scratch / CORPUS_FILE)
            seconds, peak = _build(scratch, scratch / "dataset")
            dataset = Dataset.read(scratch / "dataset" / DATASET_FILE)
        read, kept = dataset.counts["methods"], sum(one.whole.methods for one in dataset.versions)
        print(
            f"{len(chosen)} repositories: {seconds:.1f} s, {peak / 1e6:.0f} MB;"
            f" {read:,} methods read ({read / seconds:,.0f} a second),"
            f" {kept:,} kept ({kept / seconds:,.0f} a second)"
        )


def _build(corpus: Path, out: Path) -> tuple[float, int]:
    """Seconds, and the peak resident size of all its processes together."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "jdrift", "dataset", str(corpus), "--out", str(out)]
    build = psutil.Popen(command, stdout=DEVNULL, stderr=DEVNULL)
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [build, *build.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.1)
    return time.perf_counter() - start, peak


if __name__ == "__main__":
    typer.run(main)
