"""Works out from the edits what LSP4IJ, IntelliJ's client, never says.

It calls every request automatic, and does not run the command of an item that is accepted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lsprotocol import types

from jdrift.completion.request import Choice, Request
from jdrift.lsp.imports import PendingImports
from jdrift.workspace.documents import Document

_NAMES = "IntelliJ", "Android Studio"


def is_intellij(client: types.ClientInfo | None) -> bool:
    return bool(client and client.name.startswith(_NAMES))


@dataclass
class _File:
    document: Document
    is_edited: bool = False
    """Whether the text has changed since the last request."""
    pending: PendingImports | None = None


class IntelliJ:
    def __init__(self) -> None:
        self._files: dict[str, _File] = {}

    def with_trigger(self, uri: str, request: Request) -> Request:
        """LSP4IJ asks by itself only after an edit, so any other request is the user's."""
        file = self._files[uri]
        automatic, file.is_edited = file.is_edited, False
        return replace(request, automatic=automatic)

    def offered(self, uri: str, request: Request, choices: Sequence[Choice]) -> None:
        if (file := self._files.get(uri)) and file.document.text == request.text:
            file.pending = PendingImports(request.offset, choices)

    def edited(self, uri: str, document: Document | None) -> list[str]:
        """Returns the imports that have become due. `document` is None once it is closed."""
        if document is None:
            self._files.pop(uri, None)
            return []
        file = self._files.setdefault(uri, _File(document))
        edit, file.document = document.edit_since(file.document), document
        file.is_edited |= bool(edit.removed or edit.inserted)
        return file.pending.due_after(edit, document.text) if file.pending else []
