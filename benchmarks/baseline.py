"""Measures what an adapter that fits gets at each idiom, and writes the monitor's baseline.json.

python -m benchmarks.baseline MIRRORS

MIRRORS holds clones, named owner+name, of the repositories in baseline.tsv.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import typer

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Pinned, Router
from jdrift.inference.runtime import Device
from jdrift.models.adapters.built_in import built_in_adapters
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.monitor.baseline import BASELINE_FILE, Baseline, Rate
from jdrift.monitor.signals import Score
from jdrift.monitor.store import EventStore
from jdrift.terminal import notice, print_table, progress_line
from jdrift_eval.replay.commits import CommitScorer
from jdrift_eval.replay.history import History
from jdrift_training.corpus.git import mirror_of
from jdrift_training.corpus.manifest import ADAPTERS_MANIFEST, read_manifest

REPOSITORIES = Path(__file__).with_name("baseline.tsv")
_FILES_A_REPOSITORY = 200
_FEWEST_PLACES = 10


def unseen_history(repository: str, revisions: str, mirrors: Path) -> History:
    if repository in {entry.name for entry in read_manifest(ADAPTERS_MANIFEST)}:
        raise JdriftError(f"the built-in adapters were trained on {repository}")
    if not (directory := mirror_of(repository, mirrors)):
        raise JdriftError(f"{mirrors} has no clone of {repository}")
    return History(directory.resolve(), revisions)


def idiom_scores(history: History, model: OnnxModel, each: int) -> Iterator[Score]:
    """The first of its kind in a file, as the monitor takes it, and a few of each kind."""
    served, seen = Pinned.of(Router(model)), Counter[str]()
    # Without its level, an adapter is taken to know no idiom, so that all are chosen.
    routes = replace(served, routes={k: replace(v, java=None) for k, v in served.routes.items()})
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        folder = Path(scratch).resolve()
        scorer = CommitScorer(history, model, routes, EventStore(folder / "events"), folder)
        for path, text in islice(scorer.present(history.tip or "HEAD"), _FILES_A_REPOSITORY):
            for window in scorer.windows(path, text, lambda *_: False):
                fits = served.route(window.java).java or 0
                known = [name for name in window.idioms if window.since[name] <= fits]
                if any(seen[name] < each for name in known):
                    seen.update(known)
                    yield from (one for one in scorer.score(window) if one.name in known)


def baseline_of(model: str, scores: list[Score]) -> Baseline:
    counts, groups = Counter(one.name for one in scores), defaultdict(list)
    for one in scores:
        groups[one.name if counts[one.name] >= _FEWEST_PLACES else ""].append(one)
    rates = {
        name: Rate(
            places=len(own),
            exact=round(fmean(one.exact for one in own), 3),
            log_loss=round(fmean(one.log_loss for one in own), 2),
        )
        for name, own in sorted(groups.items())
    }
    adapters = {java: one.adapter.sha256 for java, one in built_in_adapters(model).items()}
    return Baseline(model=model, adapters=adapters, others=rates.pop(""), idioms=rates)


def main(mirrors: Path, each: int = 3) -> None:
    scores: list[Score] = []
    with progress_line() as progress:
        model = load_model(selected_model(ModelStore(), progress, notice).stored, Device.AUTO)
        for entry in read_manifest(REPOSITORIES):
            progress(f"{entry.name}; {len(scores):,} places so far")
            scores += idiom_scores(unseen_history(entry.name, entry.commit, mirrors), model, each)
    (found := baseline_of(model.manifest.name, scores)).write(BASELINE_FILE)
    rates = {**found.idioms, "all others": found.others}.items()
    print_table(
        ["idiom", "places", "exact", "nats"],
        ([name, str(one.places), f"{one.exact:.0%}", f"{one.log_loss:.1f}"] for name, one in rates),
    )


if __name__ == "__main__":
    typer.run(main)
