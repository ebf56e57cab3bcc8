"""Works out from the edits what LSP4IJ, IntelliJ's client, never says.

It calls every request automatic, and does not run the command of an item that is accepted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lsprotocol import types

from jdrift.completion.request import Choice, Request
from jdrift.lsp.imports import PendingImports
from jdrift.monitor.edits import edit_between

_NAMES = "IntelliJ", "Android Studio"


def is_intellij(client: types.ClientInfo | None) -> bool:
    return bool(client and client.name.startswith(_NAMES))


@dataclass
class _File:
    text: str
    is_edited: bool = False
    """Since the last request."""
    pending: PendingImports | None = None


class IntelliJ:
    def __init__(self) -> None:
        self._files: dict[str, _File] = {}

    def with_trigger(self, uri: str, request: Request) -> Request:
        """It asks by itself only after an edit, so any other request is the user's."""
        file = self._files[uri]
        automatic, file.is_edited = file.is_edited, False
        return replace(request, automatic=automatic)

    def offered(self, uri: str, request: Request, choices: Sequence[Choice]) -> None:
        if (file := self._files.get(uri)) and file.text == request.text:
            file.pending = PendingImports(request.offset, choices)

    def edited(self, uri: str, text: str | None) -> list[str]:
        """The imports that have become due. `text` is None once the document is closed."""
        if text is None:
            self._files.pop(uri, None)
            return []
        file = self._files.setdefault(uri, _File(text))
        old, file.text = file.text, text
        file.is_edited |= old != text
        return file.pending.due_after(edit_between(old, text), text) if file.pending else []
