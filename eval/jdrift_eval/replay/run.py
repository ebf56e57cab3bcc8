"""Takes shadow scores from a history, spread evenly over it, and keeps them so as to resume."""

import random
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from jdrift.cancellation import never_cancelled
from jdrift.completion.completer import Completer
from jdrift.index.project_index import ProjectIndex
from jdrift.index.source_file import is_generated
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.router import Pinned, Router
from jdrift.monitor.edits import squeezed
from jdrift.monitor.shadow import Gap, ShadowScorer, new_gaps
from jdrift.monitor.signals import Score
from jdrift.monitor.store import EventStore, monitor_folder
from jdrift.progress import Progress
from jdrift.project.detector import Detector
from jdrift.scoring.masking import is_test_path
from jdrift.storage import alone_with, digest, slug
from jdrift_eval.release import release
from jdrift_eval.replay.history import Change, History

# A commit that touches more is a migration, a reformatting or an import.
_MOST_FILES = 30
_GAPS_A_COMMIT = 10
_SECONDS_BETWEEN_REPORTS = 5


def replay(history: History, model: OnnxModel, limit: int, progress: Progress) -> list[Score]:
    """Without the workspace's own adapters, which have seen the answers."""
    routes, commits = Pinned.of(Router(model)), history.commits
    key = digest(str(history.root), commits, limit, model.manifest, routes.hashes(), release())
    store = EventStore(monitor_folder() / "replays" / f"{slug(history.root.name)}-{key}.sqlite")
    with alone_with(store.path), TemporaryDirectory(prefix="jdrift-") as scratch:
        scores, reported = store.scores(), 0.0
        scorer = _CommitScorer(history, Completer(model, router=routes), Path(scratch).resolve())
        first = commits.index(scores[-1].commit) + 1 if scores else 0
        for number, commit in enumerate(commits[first:], first + 1):
            if len(scores) < limit * number / len(commits) and (new := scorer.scores(commit)):
                store.add(scores=new)
                scores += new
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                progress(f"{number:,} of {len(commits):,} commits, {len(scores):,} scores")
    return scores


class _CommitScorer:
    def __init__(self, history: History, completer: Completer, scratch: Path) -> None:
        self._history = history
        self._completer = completer
        self._detector = Detector()
        self._project = ProjectIndex(scratch, self._detector)
        self._scorer = ShadowScorer()

    def scores(self, commit: str) -> list[Score]:
        change, project = self._history.change(commit), self._project
        if not change or max(len(change.written), len(change.replaced)) > _MOST_FILES:
            return []
        self._history.lay_out(change.tree, project.root)
        if not (gaps := list(self._gaps(change))):
            return []
        project.refresh()
        chosen = random.Random(commit).sample(gaps, min(len(gaps), _GAPS_A_COMMIT))
        scores = (
            self._scorer.score(
                self._completer, gap, self._detector.module_of(gap.path), project, never_cancelled
            )
            for gap in sorted(chosen, key=lambda gap: (gap.path, gap.start))
        )
        root = str(self._history.root)
        return [replace(one, workspace=root, commit=commit) for one in scores if one]

    def _gaps(self, change: Change) -> Iterator[Gap]:
        """Code that was only moved or laid out anew is not new."""
        names = [name for name in change.written if not is_test_path(PurePosixPath(name))]
        workspace = self._project.workspace
        old = self._history.contents(change.replaced) if names else ()
        texts = (workspace.decode(workspace.root / name, content) for name, content in old)
        earlier = squeezed("".join(filter(None, texts)))
        for name in names:
            text = workspace.read(workspace.root / name) or ""

            def is_new(start: int, end: int, text: str = text) -> bool:
                return squeezed(text[text.rfind("\n", 0, start) + 1 : end]) not in earlier

            if not is_generated(Path(name), text):
                yield from new_gaps(self._project.root / name, text, is_new)
