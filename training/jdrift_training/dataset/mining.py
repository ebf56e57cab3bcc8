"""Reads a corpus's methods in parallel. Their text goes to disk; a few numbers each stay here."""

import itertools
import multiprocessing
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jdrift.errors import JdriftError
from jdrift.java.availability import Target
from jdrift.java.credentials import holds_credential
from jdrift.java.lexer import words
from jdrift.progress import Progress
from jdrift.project.workspace import open_workspace
from jdrift.scoring.masking import masked_methods
from jdrift.storage import digest
from jdrift_training.corpus.records import Repository
from jdrift_training.dataset.cases import Origin
from jdrift_training.dataset.complexity import METRICS, measure
from jdrift_training.dataset.duplicates import BANDS, exact_key, near_keys
from jdrift_training.dataset.files import FILES_PER_REPOSITORY, at_most, is_production_code
from jdrift_training.dataset.parquet import batch_of

_FILES_PER_TASK = 50
METHOD = np.dtype(
    [
        ("java", np.int16),
        ("repository", np.uint64),
        ("file", np.uint64),
        ("exact", np.uint64),
        ("near", np.uint64, BANDS),
        ("measures", np.float64, (2, len(METRICS))),
    ]
)
Methods = NDArray[np.void]


@dataclass(frozen=True)
class Task:
    repository: Repository
    folder: Path
    files: dict[str, Target]
    seed: int


@dataclass
class Haul:
    methods: Methods
    cases: Any
    """A record batch, method by method."""
    filtered: int


@dataclass
class Miner:
    corpus: Path
    seed: int
    workers: int
    counts: Counter[str] = field(default_factory=Counter)

    def mine(self, repositories: list[Repository], scratch: Any, progress: Progress) -> Methods:
        """Writes every method's cases to `scratch`, in the order of the rows returned."""
        found = [np.empty(0, METHOD)]
        for haul in self._in_parallel(self._tasks(repositories, progress)):
            found.append(haul.methods)
            scratch.write_batch(haul.cases)
            self.counts["methods"] += len(haul.methods) + haul.filtered
            self.counts["filtered_methods"] += haul.filtered
        return np.concatenate(found)

    def _tasks(self, repositories: list[Repository], progress: Progress) -> Iterator[Task]:
        for number, repository in enumerate(repositories, 1):
            progress(f"{number} of {len(repositories)}: {repository.name}")
            folder = repository.files(self.corpus)
            if not folder.is_dir():
                raise JdriftError(f"{folder} is missing: run `jdrift corpus` again")
            levels = repository.levels(self.corpus)
            production = [path for path in levels if is_production_code(folder, path)]
            known = {path: target for path in production if (target := levels[path])}
            chosen = iter(at_most(FILES_PER_REPOSITORY, known, (self.seed, repository.name)))
            self.counts.update(
                files=len(levels),
                test_files=len(levels) - len(production),
                files_without_level=len(production) - len(known),
                files_over_cap=max(0, len(known) - FILES_PER_REPOSITORY),
            )
            while paths := list(itertools.islice(chosen, _FILES_PER_TASK)):
                yield Task(repository, folder, {path: known[path] for path in paths}, self.seed)

    def _in_parallel(self, tasks: Iterator[Task]) -> Iterator[Haul]:
        """In order, and with only a few tasks ahead, which Executor.map cannot do."""
        with ProcessPoolExecutor(self.workers, multiprocessing.get_context("spawn")) as pool:
            ahead: deque[Future[Haul]] = deque()
            for task in tasks:
                ahead.append(pool.submit(mine_files, task))
                if len(ahead) > 8 * self.workers:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)


def mine_files(task: Task) -> Haul:
    name, commit = task.repository.name, task.repository.commit
    workspace = open_workspace(task.folder)
    rows, cases, filtered = [], [], 0
    for path, target in task.files.items():
        origin = Origin(name, commit, path, target)
        place = (
            target.java,
            int(digest(task.seed, name), 16),
            int(digest(task.seed, name, path), 16),
        )
        for method in masked_methods(workspace.read(task.folder / path) or "", task.seed):
            if method is None or holds_credential(method.text):
                filtered += 1
                continue
            tokens = words(method.text)
            rows.append((*place, exact_key(tokens), near_keys(tokens), measure(method)))
            cases += [origin.case(method.text, method.start, mask) for mask in method.masks]
    return Haul(np.array(rows, METHOD), batch_of(cases), filtered)
