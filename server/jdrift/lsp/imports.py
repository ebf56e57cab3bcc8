"""Adds a suggestion's imports once it is accepted."""

from collections.abc import Sequence

from lsprotocol import types

from jdrift.java.import_lines import import_edits
from jdrift.lsp.documents import Document

ADD_IMPORTS = "jdrift.addImports"


def import_command(uri: str, imports: Sequence[str]) -> types.Command | None:
    return types.Command("Add imports", ADD_IMPORTS, arguments=[uri, *imports]) if imports else None


def text_edits(document: Document, imports: Sequence[str]) -> list[types.TextEdit]:
    edits = import_edits(document.text, imports) if imports else {}
    places = {offset: document.position(offset) for offset in edits}
    return [types.TextEdit(types.Range(places[at], places[at]), edits[at]) for at in edits]
