"""Adds a suggestion's imports once it is accepted."""

from collections.abc import Sequence

from lsprotocol import types

from jdrift.completion.request import Choice
from jdrift.inference.kv_cache import shared_length
from jdrift.java.import_lines import import_edits
from jdrift.java.layout import squeezed
from jdrift.java.lexer import tokens, trailing_name
from jdrift.lsp.positions import ClientDocument
from jdrift.workspace.documents import Edit

ADD_IMPORTS = "jdrift.addImports"


def import_command(uri: str, imports: Sequence[str]) -> types.Command | None:
    return types.Command("Add imports", ADD_IMPORTS, arguments=[uri, *imports]) if imports else None


def text_edits(document: ClientDocument, imports: Sequence[str]) -> list[types.TextEdit]:
    edits = import_edits(document.text, imports) if imports else {}
    places = {offset: document.position(offset) for offset in edits}
    return [types.TextEdit(types.Range(places[at], places[at]), edits[at]) for at in edits]


class PendingImports:
    """For a client that runs no command. An import is due once its class's name is in the text."""

    def __init__(self, cursor: int, choices: Sequence[Choice]) -> None:
        self._cursor = cursor
        self._choices = [one for one in choices if one.imports]
        self._written = 0
        self._added: set[str] = set()
        """No import is added twice, so that the user can undo one."""

    def due_after(self, edit: Edit, text: str) -> list[str]:
        grown = len(edit.inserted) - len(edit.removed)
        if edit.start < self._cursor and edit.start + len(edit.removed) <= self._cursor:
            self._cursor += grown  # as by an import
            return []
        self._written += grown
        before = text[: self._cursor]
        written = squeezed(text[self._cursor : self._cursor + max(0, self._written)])
        taken = [(shared_length(written, squeezed(one.text)), one) for one in self._choices]
        length, choice = max(taken, key=lambda pair: pair[0], default=(0, Choice("")))
        typed = trailing_name(before)
        names = _whole_words(typed + choice.text, len(typed) + length) if length else set()
        is_all = length == len(squeezed(choice.text))
        due = [
            one
            for one in choice.imports
            if one not in self._added and (is_all or one.rpartition(".")[2] in names)
        ]
        self._added.update(due)
        return due


def _whole_words(text: str, length: int) -> set[str]:
    """The words within the first `length` characters that are not whitespace."""
    return {one.text for one in tokens(text) if len(squeezed(text[: one.end])) <= length}
