"""Which library a statement uses. A library is known by its coordinates and major version."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from jdrift.errors import JdriftError
from jdrift.index.jars import open_jar
from jdrift.java.import_lines import IMPORT
from jdrift.java.lexer import mask
from jdrift.java.symbols.classpath import Classpath
from jdrift.project.dependencies import Dependencies

_NAME = re.compile(r"(?<![\w$.])[\w$]+")
_DECLARATION = re.compile(r"\b([A-Z][\w$]*)(?:<[^;(){}=]{0,200}>|\[\])*\s+([\w$]+)\s*[=;,:)]")
_PACKAGE_AND_CLASS = re.compile(r"((?:[a-z_][\w$]*\.)+)([\w$]+|\*)")


class LibraryRelease(NamedTuple):
    group: str
    artifact: str
    major: str
    packages: Container[str] | None
    """None if its jar has not been downloaded, as for an old commit."""

    @property
    def name(self) -> str:
        return ":".join(self[:3])

    def likeness(self, package: str) -> int:
        """How well the library matches a package, or zero if it cannot hold it.

        Without a jar, the package has to begin with the library's group.
        """
        if self.packages is not None:
            return 1000 * (package in self.packages)
        if not f"{package}.".startswith(f"{self.group}."):
            return 0
        return len(self.group) + len(set(self.artifact.split("-")) & set(package.split(".")))


def spoken(name: str) -> str:
    """`org.slf4j:slf4j-api:2` is slf4j-api 2."""
    return " ".join(name.split(":")[1:]).strip()


def libraries_in(dependencies: Dependencies) -> Iterator[LibraryRelease]:
    for one in dependencies.libraries:
        packages: Container[str] | None = None
        with suppress(JdriftError):
            packages = frozenset(open_jar(one.jar).packages)
        yield LibraryRelease(one.group, one.artifact, one.version.partition(".")[0], packages)
    for group, artifact, *rest in (one.split(":") for one in dependencies.missing if ":" in one):
        version = next((part for part in rest if part[:1].isdigit()), "")
        yield LibraryRelease(group, artifact, version.partition(".")[0], None)


class LibraryUses:
    """Finds the libraries that a file's statements use, from its imports and their variables."""

    def __init__(self, text: str, libraries: list[LibraryRelease], classpath: Classpath) -> None:
        self._code = mask(text)
        self._names: dict[str, str] = {}
        for _, imported in IMPORT.findall(self._code) if libraries else ():
            if found := _PACKAGE_AND_CLASS.match(imported):
                package = found[1][:-1]
                library = max(libraries, key=lambda one: one.likeness(package))
                if library.likeness(package) and not classpath.declaring(package, found[2]):
                    self._names[imported.rpartition(".")[2]] = library.name
        for type_name, variable in _DECLARATION.findall(self._code) if self._names else ():
            if type_name in self._names:
                self._names[variable] = self._names[type_name]

    def at(self, start: int, end: int) -> list[str]:
        """The libraries that are used by the statement which ends with this span."""
        first = max(self._code.rfind(mark, 0, start) for mark in ";{}") + 1
        names = _NAME.findall(self._code[first:end].replace("this.", " "))
        return [self._names[name] for name in names if name in self._names]
