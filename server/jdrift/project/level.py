"""What every kind of build is reduced to."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from jdrift.java.availability import Target
from jdrift.project.source_sets import SourceSetKind

JABEL, JABEL_OPTION = "jabel-javac-plugin", "-Xplugin:jabel"
"""A javac plugin that allows the syntax of `source` beside an older `release`."""

Setting = TypeVar("Setting")
Charsets = tuple[tuple[Path, str | None], ...]
"""Folders and files, each with Java's name for the encoding that is declared for it, if any."""


@dataclass(frozen=True)
class Level:
    java: int | None
    """8 for 1.8; None if unknown."""
    source: str
    """`path:line` that decided, perhaps with a remark in brackets; or why nothing did."""
    preview: bool = False
    """The build passes --enable-preview."""
    problem: str | None = None
    """A build file is broken. `java` is then the last good level, if there was one."""
    syntax: int | None = None
    """The level of the language, where it is newer than that of the APIs."""

    def with_syntax(self, java: int | None) -> "Level":
        return replace(self, syntax=java) if self.java and java and java > self.java else self

    @property
    def target(self) -> Target | None:
        return None if self.java is None else Target(self.java, self.preview, self.syntax)


@dataclass(frozen=True)
class Module:
    folder: Path
    main: Level
    source_roots: tuple[tuple[Path, Level], ...] = ()
    """Tests, multi-release overlays and others that may have a level of their own."""
    charsets: Charsets = ()
    source_sets: tuple[tuple[Path, SourceSetKind], ...] = ()
    """Each source root, with the source set that it belongs to."""

    def level_of(self, file: Path) -> Level:
        return innermost(self.source_roots, file) or self.main


def innermost(settings: tuple[tuple[Path, Setting], ...], file: Path) -> Setting | None:
    """The setting of the deepest path that holds the file."""
    holding = [entry for entry in settings if file.is_relative_to(entry[0])]
    return max(holding, key=lambda entry: len(entry[0].parts))[1] if holding else None


def java_number(text: str) -> int | None:
    """8 for `1.8` or `8`, 5 for `5.0`; None for anything that is not a level."""
    number = re.fullmatch(r"(?!1$)(?:1\.)?([1-9][0-9]{0,2})(?:\.0)?", text.strip())
    return int(number[1]) if number else None
