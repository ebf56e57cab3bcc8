"""One file, as the index keeps it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from jdrift.index.lexicon import Code, Lexicon
from jdrift.java.credentials import emptied
from jdrift.java.redaction import CredentialMemory
from jdrift.java.symbols.table import Header

_PACKAGE = re.compile(r"^[ \t]*package\s+([\w.]+)\s*;", re.MULTILINE)
_HEADER_CHARACTERS = 3000
_GENERATED_NOTICE = re.compile(
    r"^[ \t/*]*+(code |this (file|class|code) (is|was) )?(auto(matically)?[- ]?)?"
    r"generated (by|from|code)\b",
    re.IGNORECASE | re.MULTILINE,
)
_GENERATED_MARK = re.compile(r"^@[\w.]*Generated\b", re.MULTILINE)
_GENERATED_FOLDER = re.compile(r"generated([-_]\w+)*|src-gen")
# More than this at once is a paste or a formatter, and says little of what comes next.
_MOST_EDITED_WORDS = 200


@dataclass(frozen=True)
class SourceFile:
    header: Header
    code: Code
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
        code = lexicon.encode(emptied(text, credentials.find(text, in_comments=False)))
        return cls(header, code, java)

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

    def edited_since(self, earlier: "SourceFile") -> range:
        """The tokens that differ. The edit log would also count comments and whitespace."""
        old, new = earlier.code.ids, self.code.ids
        size = min(len(old), len(new))
        start = int(np.argmax(np.append(old[:size] != new[:size], True)))
        tail = int(
            np.argmax(np.append((old[::-1][:size] != new[::-1][:size])[: size - start], True))
        )
        span = range(start, len(new) - tail)
        return span if len(span) <= _MOST_EDITED_WORDS else range(0)


def is_generated(relative_path: Path, text: str) -> bool:
    header = text[:_HEADER_CHARACTERS]
    first_code = _PACKAGE.search(header)
    return bool(
        any(map(_GENERATED_FOLDER.fullmatch, relative_path.parts[:-1]))
        or _GENERATED_NOTICE.search(header[: first_code.start()] if first_code else header)
        or ("Generated" in text and _GENERATED_MARK.search(text))
    )
