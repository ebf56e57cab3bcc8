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
from jdrift.monitor.windows import Window
from jdrift.progress import Progress
from jdrift.storage import alone_with, digest, slug
from jdrift_eval.release import release
from jdrift_eval.replay.commits import CommitScorer
from jdrift_eval.replay.history import History

DEFAULT_LIMIT = 1500
# A pass takes as long with one place as with several.
_LEAST_COST = 5
_SHARE_FOR_THE_PRESENT, _SHARE_WAITING = 0.15, 0.05
_RECENT_SHARE_OF_COMMITS, _FEWEST_RECENT = 0.1, 100
_FILES_A_COMMIT, _WINDOWS_A_COMMIT = 3, 3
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
        known = {*commits, present}  # a damaged hash may still look like one
        scores = [one for one in store.scores() if one.commit in known]
        if not history.tip or (scores and scores[-1].commit == present):
            return scores
        scorer = CommitScorer(history, model, routes, store, Path(scratch).resolve())
        spent, budget = _cost(scores), limit * (1 - _SHARE_FOR_THE_PRESENT)
        first = commits.index(scores[-1].commit) + 1 if scores else 0
        start, spent_before, reported = time.monotonic(), spent, 0.0
        for number, commit in enumerate(commits[first:], first + 1):
            unspent = budget * _share_by(number, len(commits)) - spent
            # While there are commits to spare, wait for one that fills a window.
            fewest = _LEAST_COST if unspent < _SHARE_WAITING * budget else 0
            windows = fullest_windows(scorer, commit, fewest) if unspent > 0 else []
            if new := [score for window in windows for score in scorer.score(window)]:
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
    passes = Counter(one.pass_id for one in scores)
    seconds = {one.pass_id for one in scores if one.built_in}
    return sum(max(_LEAST_COST, places) for places in passes.values()) + _LEAST_COST * len(seconds)


def fullest_windows(scorer: CommitScorer, commit: str, fewest: int = 0) -> list[Window]:
    """Of a few of its files."""
    files = islice(scorer.written(commit, fewest), _FILES_A_COMMIT)
    windows = [window for file in files for window in scorer.windows(*file)]
    windows.sort(key=lambda window: -len(window.places))
    return windows[:_WINDOWS_A_COMMIT]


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
