"""Which of a workspace's files declares which class. A file is parsed when it is first needed."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Tree

from jdrift.java.import_lines import IMPORT
from jdrift.java.lexer import mask
from jdrift.java.symbols.outline import outline
from jdrift.java.syntax import parse

_PACKAGE = re.compile(r"(?<![\w$.])package\s+([\w$.]+)\s*;")
_CLASS_OR_BRACE = re.compile(r"[{}]|(?<![\w$.])(?:class|interface|enum|record)\s+([\w$]+)")
_KEPT_TREES = 200


class SourceSet(NamedTuple):
    """Files that are compiled together."""

    module: Path | None = None
    is_test: bool = False
    lombok_config: str = ""
    """The text of those files, the nearest last."""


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

    @property
    def source_root(self) -> Path:
        depth = self.package.count(".") + bool(self.package)
        return self.path.parents[min(depth, len(self.path.parents) - 1)]

    @property
    def imported_packages(self) -> set[str]:
        return {name.rpartition(".")[0] for name in self.imports}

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


_Entries = dict[str, dict[Header, str]]


class SymbolTable:
    """One thread may change it while another reads: each answer is a copy, made in one step."""

    def __init__(self, read: Callable[[Path], str | None] = lambda path: None) -> None:
        self._read = read
        self._headers: dict[Path, Header] = {}
        self._by_class: _Entries = {}
        self._by_package: _Entries = {}
        self._by_import: _Entries = {}
        self._by_static: _Entries = {}
        self._imported_packages: Counter[str] = Counter()
        self._class_names: list[str] | None = None
        self.revision = 0
        self.tree = lru_cache(_KEPT_TREES)(self._parse)

    def put(self, path: Path, header: Header | None) -> None:
        """None for a file that is gone."""
        old = self._headers.get(path)
        self.revision += 1
        if header:
            self._headers[path] = header
            self._enter(header)
        elif old:
            del self._headers[path]
        if old:
            self._remove(old)
        if (old and old.classes) != (header and header.classes):
            self._class_names = None

    def header(self, path: Path) -> Header | None:
        return self._headers.get(path)

    def declaring(self, simple_name: str) -> tuple[Header, ...]:
        return tuple(self._by_class.get(simple_name, ()))

    def in_package(self, package: str) -> tuple[Header, ...]:
        return tuple(self._by_package.get(package, ()))

    def has_package(self, package: str) -> bool:
        return package in self._by_package

    def importing(self, simple_name: str) -> list[tuple[Header, str]]:
        """Each file that imports something of that name, and what."""
        return list(self._by_import.get(simple_name, {}).copy().items())

    def files_importing_from(self, package: str) -> int:
        return self._imported_packages[package]

    def statically_imported(self) -> list[str]:
        """The simple names, in any file."""
        return list(self._by_static)

    def packages(self) -> list[str]:
        return list(self._by_package)

    def class_names(self) -> list[str]:
        """In order."""
        names = self._class_names = self._class_names or sorted(self._by_class.copy())
        return names

    def _parse(self, header: Header) -> Tree:
        return parse(outline(self._read(header.path) or "").encode())

    def _enter(self, header: Header) -> None:
        self._imported_packages.update(header.imported_packages)
        for entries, key, value in self._entries_of(header):
            entries.setdefault(key, {})[header] = value

    def _remove(self, header: Header) -> None:
        self._imported_packages.subtract(header.imported_packages)
        for entries, key, _ in self._entries_of(header):
            entries.get(key, {}).pop(header, None)
            if not entries.get(key):
                entries.pop(key, None)

    def _entries_of(self, header: Header) -> Iterator[tuple[_Entries, str, str]]:
        yield self._by_package, header.package, ""
        for name in header.classes:
            yield self._by_class, name, ""
        for name in header.static_imports:
            yield self._by_static, name.rpartition(".")[2], ""
        for name in (*header.imports, *header.static_imports):
            yield self._by_import, sys.intern(name.rpartition(".")[2]), name
