"""Which of a workspace's files declares which class. A file is parsed when it is first needed."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Tree

from jdrift.java.import_lines import IMPORT
from jdrift.java.lexer import mask
from jdrift.java.syntax import parse

_PACKAGE = re.compile(r"(?<![\w$.])package\s+([\w$.]+)\s*;")
_CLASS_OR_BRACE = re.compile(r"[{}]|(?<![\w$.])(?:class|interface|enum|record)\s+([\w$]+)")
_KEPT_TREES = 200


class SourceSet(NamedTuple):
    """Files that are compiled together."""

    module: Path | None = None
    is_test: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Header:
    """All that is kept of a file until it is parsed."""

    path: Path
    source_set: SourceSet
    package: str
    imports: tuple[str, ...]
    static_imports: tuple[str, ...]
    classes: tuple[str, ...]
    """The simple names of those at its top level."""

    @classmethod
    def read(cls, path: Path, text: str, source_set: SourceSet) -> "Header":
        code = mask(text)
        classes, depth, end = [], 0, len(code)
        for found in _CLASS_OR_BRACE.finditer(code):
            if found[1] and not depth:
                classes.append(found[1])
                end = min(end, found.start())
            depth += (found[0] == "{") - (found[0] == "}")
        package, imports = _PACKAGE.search(code, 0, end), IMPORT.findall(code, 0, end)
        return cls(
            path,
            source_set,
            sys.intern(package[1]) if package else "",
            tuple(sys.intern(name) for static, name in imports if not static),
            tuple(sys.intern(name) for static, name in imports if static),
            tuple(classes),
        )


class SymbolTable:
    """One thread may change it while another reads: each entry is replaced whole."""

    def __init__(self, read: Callable[[Path], str | None] = lambda path: None) -> None:
        self._read = read
        self._headers: dict[Path, Header] = {}
        self._by_class: dict[str, tuple[Header, ...]] = {}
        self._by_package: dict[str, tuple[Header, ...]] = {}
        self.tree = lru_cache(_KEPT_TREES)(self._parse)

    def put(self, path: Path, header: Header | None) -> None:
        """None for a file that is gone."""
        old = self._headers.pop(path, None)
        if header:
            self._headers[path] = header
        for name in {*(old.classes if old else ()), *(header.classes if header else ())}:
            _swap(self._by_class, name, old, header if header and name in header.classes else None)
        for name in {one.package for one in (old, header) if one}:
            _swap(
                self._by_package, name, old, header if header and name == header.package else None
            )

    def header(self, path: Path) -> Header | None:
        return self._headers.get(path)

    def declaring(self, simple_name: str) -> tuple[Header, ...]:
        return self._by_class.get(simple_name, ())

    def in_package(self, package: str) -> tuple[Header, ...]:
        return self._by_package.get(package, ())

    def _parse(self, header: Header) -> Tree:
        return parse((self._read(header.path) or "").encode())


def _swap(
    entries: dict[str, tuple[Header, ...]], key: str, old: Header | None, new: Header | None
) -> None:
    kept = [one for one in entries.get(key, ()) if one is not old] + [new] * bool(new)
    if kept:
        entries[key] = tuple(filter(None, kept))
    else:
        entries.pop(key, None)
