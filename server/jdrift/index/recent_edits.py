"""The statements that the user has recently written or changed, in each of a few files."""

from pathlib import Path

from jdrift.index.lexicon import Lexicon
from jdrift.index.source_file import SourceFile

_FILES, _STATEMENTS = 5, 20


class RecentEdits:
    """It compares tokens, since an edit to a comment or to layout says nothing of what is next."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._statements: dict[Path, dict[bytes, range]] = {}

    @property
    def spans(self) -> dict[Path, list[range]]:
        """Each statement's tokens within its file. The latest file and statement come last."""
        return {path: list(found.values()) for path, found in self._statements.items()}

    def follow(
        self, path: Path, earlier: SourceFile | None, now: SourceFile | None, is_typed: bool
    ) -> None:
        """Notes a file's new version. Unless it was typed in the editor, it adds no edits."""
        if not now:
            self.forget(path)
        elif is_typed or path in self._statements:
            found = now.statements(self._lexicon)
            old = earlier.statements(self._lexicon) if earlier else {}
            kept = [one for one in self._statements.get(path, ()) if one in found]
            added = [one for one in found if is_typed and one not in old]
            if added:
                self.forget(path)  # which makes it the latest
            if kept or added:
                self._statements[path] = {one: found[one] for one in (kept + added)[-_STATEMENTS:]}
                self._statements = dict([*self._statements.items()][-_FILES:])
            else:
                self.forget(path)

    def forget(self, path: Path) -> None:
        self._statements.pop(path, None)
