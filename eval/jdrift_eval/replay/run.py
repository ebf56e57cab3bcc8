"""Takes shadow scores from a history, within a budget, and keeps them so as to resume."""

import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.router import Pinned, Router
from jdrift.monitor.signals import Score
from jdrift.monitor.store import EventStore
from jdrift.progress import Progress
from jdrift.storage import alone_with, digest, slug
from jdrift_eval.release import release
from jdrift_eval.replay.commits import CommitScorer
from jdrift_eval.replay.history import History

DEFAULT_LIMIT = 1500
# A pass takes as long with one place as with several.
_LEAST_COST = 5
_SHARE_FOR_THE_PRESENT = 0.15
_RECENT_SHARE_OF_COMMITS, _FEWEST_RECENT = 0.1, 100
_FILES_A_COMMIT, _WINDOWS_A_COMMIT = 8, 3
_FILES_OF_THE_PRESENT = 300
_SECONDS_BETWEEN_REPORTS = 5


def replay(
    history: History,
    model: OnnxModel,
    limit: int,
    progress: Progress,
    routes: Pinned | None = None,
) -> list[Score]:
    """Without the workspace's own adapters, which have seen the answers."""
    routes, commits = routes or Pinned.of(Router(model)), history.commits
    facts = commits, history.tip, limit, model.manifest, routes.hashes(), release()
    name = f"{slug(history.root.name)}-{digest(str(history.root), facts)}.sqlite"
    store, present = EventStore(EventStore().replays / name), f"{history.tip}^{{tree}}"
    with alone_with(store.path), TemporaryDirectory(prefix="jdrift-") as scratch:
        scores = store.scores()
        if not history.tip or (scores and scores[-1].commit == present):
            return scores
        scorer = CommitScorer(history, model, routes, store, Path(scratch).resolve())
        spent, budget = _cost(scores), limit * (1 - _SHARE_FOR_THE_PRESENT)
        first = commits.index(scores[-1].commit) + 1 if scores else 0
        start, spent_before, reported = time.monotonic(), spent, 0.0
        for number, commit in enumerate(commits[first:], first + 1):
            is_due = spent < budget * _share_by(number, len(commits))
            if is_due and (new := _of_commit(scorer, commit)):
                store.add(scores=new)
                scores, spent = scores + new, spent + _cost(new)
            if (now := time.monotonic()) - reported > _SECONDS_BETWEEN_REPORTS:
                reported, done = now, spent - spent_before
                minutes = (now - start) / 60 * max(0, limit - spent) / max(1, done)
                left = f", at most {minutes + 0.5:,.0f} min left" * (done > limit / 20)
                progress(f"{number:,} of {len(commits):,} commits, {len(scores):,} scores{left}")
        progress("Scoring the code as it is now")
        new = list(_of_the_present(scorer, history.tip, present, limit * _SHARE_FOR_THE_PRESENT))
        store.add(scores=new)
    return scores + new


def _share_by(number: int, commits: int) -> float:
    """Half goes to the whole history, and half to its end, which the verdict is about."""
    recent = min(commits, max(_FEWEST_RECENT, _RECENT_SHARE_OF_COMMITS * commits))
    return (number / commits + max(0, number - commits + recent) / recent) / 2


def _cost(scores: list[Score]) -> int:
    passes = Counter((one.commit, one.time) for one in scores)
    seconds = {(one.commit, one.time) for one in scores if one.built_in}
    return sum(max(_LEAST_COST, places) for places in passes.values()) + _LEAST_COST * len(seconds)


def _of_commit(scorer: CommitScorer, commit: str) -> list[Score]:
    """The fullest windows of a few of its files. Idioms are rare, and count double."""
    files = islice(scorer.written(commit), _FILES_A_COMMIT)
    windows = [window for file in files for window in scorer.windows(*file)]
    windows.sort(key=lambda window: -len(window.places) - len(window.idioms))
    return [score for window in windows[:_WINDOWS_A_COMMIT] for score in scorer.score(window)]


def _of_the_present(scorer: CommitScorer, tip: str, label: str, budget: float) -> Iterator[Score]:
    """Idioms that are newer than their adapter, and something for each level that is still used."""
    levels: set[int | None] = {None}
    for number, (path, text) in enumerate(scorer.present(tip)):
        if (java := scorer.java_of(path)) not in levels:
            windows = scorer.windows(path, text, lambda *_: True)[:1]
        elif java and budget > 0 and number < _FILES_OF_THE_PRESENT:
            windows = scorer.windows(path, text, lambda *_: False)
        else:
            continue
        for window in windows:
            yield from (scores := scorer.score(window, label))
            budget -= _cost(scores)
            levels.add(java)
