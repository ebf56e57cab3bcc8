"""The lines that real commits added, each in the project as it was when they were typed."""

import random
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import accumulate, chain, groupby, islice, zip_longest
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from jdrift.index.source_file import is_generated
from jdrift.java.credentials import holds_credential
from jdrift.java.import_lines import IMPORT
from jdrift.java.layout import squeezed
from jdrift.java.lexer import ends_in_comment_or_literal, mask, nesting, words
from jdrift.project.detector import Detector
from jdrift.scoring.masking import Mask, Scenario, is_test_path
from jdrift.workspace.layout import is_build_file
from jdrift_eval.bench.scratch import Question, Scratch
from jdrift_eval.replay.history import Commit, History
from jdrift_eval.typing.draft import TypedText
from jdrift_training.corpus.git import Hunk
from jdrift_training.dataset.cases import MaskedCase, Origin

LINES_A_CASE = 6
# A commit that adds more is mostly an import or a migration, which nobody typed.
ADDED_LINES = range(2, 301)
_MOST_FILES = 30
# A line this much like one that it replaces was edited, and not typed.
_LEAST_LIKENESS = 0.6
# A shorter line, such as `return null;`, may be like a removed one by chance.
_SHORTEST_MOVED = 16
# Java ends a line there and git does not, so the hunks would be in the wrong places.
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")
_NEW, _OLD = "new file", "old file"


@dataclass(frozen=True)
class _ChangedFile:
    name: str
    old: list[str]
    new: list[str]
    hunks: list[Hunk]

    def around(self, hunk: Hunk) -> tuple[str, str]:
        """The text above the hunk as it became, and the text below it as it was."""
        return "".join(self.new[: hunk.new.start]), "".join(self.old[hunk.old.stop :])

    def is_renamed(self, removed: set[str]) -> bool:
        """Whether it is a new file, most of whose lines the commit took from elsewhere."""
        worded = [squeezed(line) for line in self.new if any(map(str.isalnum, line))]
        return not self.old and 2 * sum(line in removed for line in worded) > len(worded)


class HistoryScratch(Scratch):
    """A scratch folder that moves to the commit of each case."""

    def __init__(self, root: Path, history: History) -> None:
        super().__init__(root, has_files=True)
        self._history = history

    def cases(self, limit: int | None, seed: int, versions: Collection[int]) -> list[MaskedCase]:
        """One from each commit in turn, so that a larger limit adds to a smaller one's cases."""
        commits = self._history.commits
        later: list[list[MaskedCase]] = []

        def firsts() -> Iterator[MaskedCase]:
            for commit in random.Random(seed).sample(commits, len(commits)):
                own = [
                    one
                    for one in self._cases_of(commit, seed)
                    if one.java in versions or not versions
                ]
                later.append(own[1:])
                yield from own[:1]
            yield from filter(None, chain(*zip_longest(*later)))

        # Oldest first, so that a server whose index lags has seen nothing of the future.
        age = {commit: number for number, commit in enumerate(commits)}
        return sorted(
            islice(firsts(), limit),
            key=lambda one: (age[one.commit], _turn(one.path, one.feature == _NEW), one.start),
        )

    @contextmanager
    def hiding(self, case: MaskedCase, heading: str | None = None) -> Iterator[Question]:
        """The files that come earlier in the commit are written, and the later ones are not."""
        change = self._history.change(case.commit)
        assert change
        files = self._files(change)
        turn = next(at for at, one in enumerate(files) if one.name == case.path)
        file, path = files[turn], self.root / case.path
        hunk = next(one for one in reversed(file.hunks) if _offset(file, one) <= case.start)
        before, after = file.around(hunk)

        tree = {name: blob for name, blob in change.tree.items() if name not in change.written}
        self._history.lay_out(tree | change.replaced, self.root)
        earlier = {self.root / one.name: "".join(one.new) for one in files[:turn]}
        unsaved = {name: text for name, text in earlier.items() if name.exists()}
        created = {name: text for name, text in earlier.items() if name not in unsaved}
        if not path.exists():
            created[path] = ""
        for name, text in created.items():
            self.write(name, text)
        if "project" in vars(self):
            self.project.refresh()
        yield Question(
            path,
            case.target,
            before,
            "\n" + after,
            case.before,
            case.after,
            case.heading,
            tuple(unsaved.items()),
        )
        for name in created:
            name.unlink()

    def _cases_of(self, commit: str, seed: int) -> list[MaskedCase]:
        """Shuffled so that each added line has the same chance of being in the first."""
        change = self._history.change(commit)
        if not change or len({*change.written, *change.replaced}) > _MOST_FILES:
            return []
        written = {name: change.tree[name] for name in change.written}
        blobs = chain(self._history.contents(change.replaced), self._history.contents(written))
        if any(_LONE_CARRIAGE_RETURN.search(content) for _, content in blobs):
            return []
        files = self._files(change)
        if sum(len(hunk.new) for one in files for hunk in one.hunks) not in ADDED_LINES:
            return []
        builds = {name: blob for name, blob in change.tree.items() if is_build_file(Path(name))}
        self._history.lay_out(written | builds, self.root)
        removed = {squeezed(line) for line in self._removed_lines(change, files)}
        detector, chance = Detector(), random.Random(f"{seed} {commit}")
        cases = [
            case
            for one in files
            if not (is_generated(Path(one.name), "".join(one.new)) or one.is_renamed(removed))
            for target in [detector.level_of(self.root / one.name).target]
            for hunk in one.hunks
            for case in _cases_in(
                one, hunk, Origin(self._history.root.name, commit, one.name, target), removed
            )
        ]
        return sorted(cases, key=lambda one: chance.expovariate(1 + one.answer.count("\n")))

    def _files(self, change: Commit) -> list[_ChangedFile]:
        """In the order in which they are taken to have been written."""
        old = self._lines(change.replaced)
        new = self._lines({name: change.tree[name] for name in change.written})
        files = []
        for name, lines in new.items():
            hunks = [Hunk(range(0), range(len(lines)))]
            if name in old:
                hunks = self._history.hunks(change.replaced[name], change.tree[name])
            files.append(_ChangedFile(name, old.get(name, []), lines, hunks))
        return sorted(files, key=lambda one: _turn(one.name, not one.old))

    def _removed_lines(self, change: Commit, files: list[_ChangedFile]) -> Iterator[str]:
        deleted = {name: blob for name, blob in change.replaced.items() if name not in change.tree}
        yield from chain(*self._lines(deleted).values())
        for one in files:
            yield from chain(*(one.old[hunk.old.start : hunk.old.stop] for hunk in one.hunks))

    def _lines(self, tree: dict[str, bytes]) -> dict[str, list[str]]:
        texts = (
            (name, self.workspace.decode(self.root / name, content))
            for name, content in self._history.contents(tree)
        )
        return {
            name: [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
            for name, text in texts
            if text
        }


@contextmanager
def history_scratch(history: History, first: str | None = None) -> Iterator[HistoryScratch]:
    """The folder begins as the project was before the `first` commit, for a server to index."""
    with TemporaryDirectory(prefix="jdrift-") as folder:
        root = Path(folder).resolve()
        history.lay_out(history.tree(f"{first}^") if first else {}, root)
        yield HistoryScratch(root, history)


def commit_cases(
    history: History, limit: int | None, seed: int, versions: Collection[int] = ()
) -> list[MaskedCase]:
    with history_scratch(history) as scratch:
        return scratch.cases(limit, seed, versions)


def _turn(name: str, is_new: bool) -> tuple[bool, bool, str]:
    """People write a class before its callers, and both before their tests."""
    return is_test_path(PurePosixPath(name)), not is_new, name


def _offset(file: _ChangedFile, hunk: Hunk) -> int:
    return sum(map(len, file.new[: hunk.new.start]))


def _cases_in(
    file: _ChangedFile, hunk: Hunk, origin: Origin, removed: set[str]
) -> Iterator[MaskedCase]:
    """Runs of typed lines. A case's `before` and `after` are the rest of its hunk."""
    lines = file.new[hunk.new.start : hunk.new.stop]
    text, (above, below) = "".join(lines).removesuffix("\n"), file.around(hunk)
    if not text.strip() or ends_in_comment_or_literal(above) or holds_credential(text):
        return
    replaced = [squeezed(line) for line in file.old[hunk.old.start : hunk.old.stop]]
    code = mask(above + text)
    header = len(code) - len(code.lstrip()) - len(above)  # the licence
    offsets = [0, *accumulate(map(len, lines))]

    def is_typed(number: int) -> bool:
        line = squeezed(lines[number])
        is_moved = len(line) >= _SHORTEST_MOVED and line in removed
        is_edited = line and get_close_matches(line, replaced, 1, _LEAST_LIKENESS)
        is_automatic = offsets[number + 1] <= header or IMPORT.match(lines[number].strip())
        return not (is_moved or is_edited or is_automatic)

    draft = TypedText(above, text, "\n" + below)
    for typed, numbers in groupby(range(len(lines)), is_typed):
        worded = [number for number in numbers if typed and any(map(str.isalnum, lines[number]))]
        for first in range(0, len(worded), LINES_A_CASE):
            own = worded[first : first + LINES_A_CASE]
            start = offsets[own[0] + 1] - len(lines[own[0]].lstrip())
            end = offsets[own[-1]] + len(lines[own[-1]].rstrip())
            # Otherwise the commit was not written from the top down.
            if not sum(map(nesting, words("".join(draft.around(start))))):
                case = origin.case(text, len(above), Mask(Scenario.COMMIT, start, end))
                yield replace(case, feature=_OLD if file.old else _NEW)
