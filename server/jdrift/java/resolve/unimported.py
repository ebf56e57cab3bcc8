"""What a class's name will mean in a file that neither declares nor imports it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import Protocol

from tree_sitter import Node

from jdrift.java.resolve.hierarchy import Hierarchy
from jdrift.java.resolve.imports import EVERYDAY_PACKAGES, ImportChoice
from jdrift.java.symbols.jdk import jdk_type
from jdrift.java.types import Type

_DECLARED = re.compile(rb"\b(?:(?:class|interface|enum|record)\s+|import\s[\w .]*\.)(\w+)")


class _ImportingFile(Protocol):
    """The part of `FileNames` that is needed here."""

    root: Node
    fresh: tuple[int, int] | None

    @property
    def source(self) -> bytes: ...
    @property
    def knows_wildcards(self) -> bool: ...
    def uses_of(self, name: str) -> Iterator[Node]: ...
    def enclosing_hierarchies(self, node: Node) -> Iterator[Hierarchy]: ...
    def qualified(self, name: str) -> Type | None: ...
    def choose_import(self, name: str) -> ImportChoice | None: ...


class UnimportedNames:
    """Its answers depend on the text being written, so two parses of a file never share it."""

    def __init__(self, file: _ImportingFile) -> None:
        self._file = file
        self._choices: dict[str, ImportChoice | None] = {}
        self.is_used_elsewhere = cache(self._has_other_uses)

    def needs_import(self, name: str, where: Node) -> bool:
        """False if the file may already use a class that jdrift cannot see, such as Kotlin's."""
        return self._file.knows_wildcards and (
            not self.is_used_elsewhere(name) or self._is_surely_unimported(name, where)
        )

    def class_to_import(self, name: str) -> str | None:
        choice = self._choice(name)
        return choice.name if choice else None

    def guess(self, name: str, where: Node) -> Type | None:
        """What the name will mean, once it is imported."""
        if self.needs_import(name, where) and (imported := self.class_to_import(name)):
            return self._file.qualified(imported)
        # A library's wildcard may bring the name, as Vavr's does a List.
        may_guess = self._file.knows_wildcards or not self.is_used_elsewhere(name)
        usual = (jdk_type(f"{package}.{name}") for package in EVERYDAY_PACKAGES)
        guess = next(filter(None, usual), None) if may_guess else None
        return guess and replace(guess, is_guess=True)

    def _choice(self, name: str) -> ImportChoice | None:
        if name not in self._choices:
            self._choices[name] = None  # A clue may lead back to the same name.
            self._choices[name] = self._file.choose_import(name)
        return self._choices[name]

    def _is_surely_unimported(self, name: str, where: Node) -> bool:
        """Judges a name that the file uses elsewhere too, as after `LocalDate today() {`."""
        file = self._file
        if not file.fresh or name in self._declared_in_broken_code:
            return False
        if not (choice := self._choice(name)):
            return False
        if choice.fits_a_use or choice.name.rpartition(".")[0] in EVERYDAY_PACKAGES:
            return True
        # A superclass that is not known may have a member class of this name.
        return choice.is_familiar and all(one.is_whole for one in file.enclosing_hierarchies(where))

    @cached_property
    def _declared_in_broken_code(self) -> set[str]:
        """The classes that the text declares or imports, in case the parser missed one."""
        found = _DECLARED.findall(self._file.source) if self._file.root.has_error else ()
        return {one.decode() for one in found}

    def _has_other_uses(self, name: str) -> bool:
        """Whether finished code has the name, which suggests that it needs no import."""
        file = self._file
        start, end = file.fresh or (0, 0)
        shift = file.root.start_byte
        line = shift + file.source.rfind(b"\n", 0, max(0, start - shift)) + 1
        return any(not line <= one.start_byte < end for one in file.uses_of(name))
