"""Open documents. pygls's own would end a line at a form feed, and drift from the client."""

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol import types

from jdrift.java.layout import line_spans

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
# JSON can carry half of an emoji. Its replacement has the same width in every codec.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Document:
    def __init__(self, text: str, encoding: str) -> None:
        self.text = _LONE_SURROGATE.sub("\ufffd", text)
        self.encoding = encoding
        """The unit in which the client counts a position's character."""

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

    def replace(self, where: types.Range, text: str) -> "Document":
        start, end = self.offset(where.start), self.offset(where.end)
        return Document(self.text[:start] + text + self.text[end:], self.encoding)

    def apply(self, change: types.TextDocumentContentChangeEvent) -> "Document":
        if isinstance(change, types.TextDocumentContentChangePartial):
            return self.replace(change.range, change.text)
        return Document(change.text, self.encoding)
