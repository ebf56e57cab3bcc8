"""Converts between the protocol's positions and a document's offsets.

pygls's own documents would end a line at a form feed, and so drift from the client.
"""

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol import types

from jdrift.java.layout import line_spans
from jdrift.workspace.documents import Document

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
# JSON can carry half of an emoji. Its replacement has the same width in every codec.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class ClientDocument:
    """A document, and the encoding in whose units the client counts a position's character."""

    def __init__(self, document: Document, encoding: str) -> None:
        self.document, self.text, self.encoding = document, document.text, encoding

    @classmethod
    def opened(cls, text: str, encoding: str) -> "ClientDocument":
        return cls(Document(_encodable(text)), encoding)

    @cached_property
    def _lines(self) -> list[tuple[int, int]]:
        return line_spans(self.text)

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, means that end."""
        if position.line >= len(self._lines):
            return len(self.text)
        start, end = self._lines[position.line]
        codec, unit = _CODECS[self.encoding]
        line = self.text[start:end]
        return start + len(line.encode(codec)[: position.character * unit].decode(codec, "ignore"))

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._lines, offset, key=lambda span: span[0]) - 1
        return types.Position(line, self.width(self.text[self._lines[line][0] : offset]))

    def width(self, text: str) -> int:
        codec, unit = _CODECS[self.encoding]
        return len(text.encode(codec)) // unit

    def replace(self, where: types.Range, text: str) -> "ClientDocument":
        start, end = self.offset(where.start), self.offset(where.end)
        return ClientDocument(self.document.replaced(start, end, _encodable(text)), self.encoding)

    def apply(self, change: types.TextDocumentContentChangeEvent) -> "ClientDocument":
        if isinstance(change, types.TextDocumentContentChangePartial):
            return self.replace(change.range, change.text)
        return ClientDocument(self.document.with_text(_encodable(change.text)), self.encoding)


def _encodable(text: str) -> str:
    return _LONE_SURROGATE.sub("\ufffd", text)
