"""One file, as the index keeps it."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from jdrift.index.lexicon import Code, Lexicon
from jdrift.index.windows import Windows
from jdrift.java.credentials import emptied
from jdrift.java.lexer import spaced_words
from jdrift.java.redaction import CredentialMemory
from jdrift.java.symbols.table import Header

_PACKAGE = re.compile(r"^[ \t]*package\s+([\w.]+)\s*;", re.MULTILINE)
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z][a-z]+")
_HEADER_CHARACTERS = 3000
_GENERATED_NOTICE = re.compile(
    r"^[ \t/*]*+(code |this (file|class|code) (is|was) )?(auto(matically)?[- ]?)?"
    r"generated (by|from|code)\b",
    re.IGNORECASE | re.MULTILINE,
)
_GENERATED_MARK = re.compile(r"^@[\w.]*Generated\b", re.MULTILINE)
_GENERATED_FOLDER = re.compile(r"generated([-_]\w+)*|src-gen")


@dataclass(frozen=True)
class SourceFile:
    header: Header
    code: Code
    windows: Windows
    java: int | None

    @classmethod
    def read(
        cls,
        header: Header,
        text: str,
        lexicon: Lexicon,
        java: int | None,
        credentials: CredentialMemory,
    ) -> "SourceFile":
        words, gaps = spaced_words(emptied(text, credentials.find(text, in_comments=False)))
        return cls(header, lexicon.encode_words(words, gaps), Windows.of(words, gaps), java)

    @property
    def path(self) -> Path:
        return self.header.path

    @property
    def module(self) -> Path | None:
        return self.header.source_set.module

    @cached_property
    def folder(self) -> str:
        return str(self.path.parent)

    @cached_property
    def name(self) -> str:
        """The name of the file's class."""
        return self.path.stem

    @cached_property
    def name_words(self) -> set[str]:
        return name_words(self.name)

    def statements(self, lexicon: Lexicon) -> dict[bytes, range]:
        """Where each statement below the imports is, by its tokens."""
        ids, first = self.code.ids, int(self.windows.starts[0])
        marks = [lexicon.find(mark) or -1 for mark in ";{}"]
        ends = (first + 1 + np.flatnonzero(np.isin(ids[first:], marks))).tolist()
        return {ids[a:b].tobytes(): range(a, b) for a, b in pairwise([first, *ends])}


def name_words(name: str) -> set[str]:
    """`HTTPOrderController` gives `HTTP`, `Order` and `Controller`."""
    return set(_NAME_WORD.findall(name))


def is_generated(relative_path: Path, text: str) -> bool:
    header = text[:_HEADER_CHARACTERS]
    first_code = _PACKAGE.search(header)
    return bool(
        any(map(_GENERATED_FOLDER.fullmatch, relative_path.parts[:-1]))
        or _GENERATED_NOTICE.search(header[: first_code.start()] if first_code else header)
        or ("Generated" in text and _GENERATED_MARK.search(text))
    )
