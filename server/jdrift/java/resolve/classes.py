"""Finds a class by its qualified name, in all that one file is compiled against."""

import re
from dataclasses import replace
from functools import cache, cached_property, partial

from jdrift.java import flags
from jdrift.java.availability import Target
from jdrift.java.depth import MAX_RECURSION, RecursionLimit
from jdrift.java.lexer import any_begins
from jdrift.java.resolve.clues import clues_in
from jdrift.java.resolve.hierarchy import hierarchy_of
from jdrift.java.resolve.imports import Choice, choice_for, import_for, namesakes
from jdrift.java.resolve.names import FileNames
from jdrift.java.resolve.static_imports import static_names
from jdrift.java.symbols.classpath import Classpath
from jdrift.java.symbols.jdk import jdk_class, jdk_class_names, jdk_classes, jdk_packages
from jdrift.java.symbols.table import Header
from jdrift.java.types import Type

_CLASS_NAME = re.compile(r"\b[A-Z]\w*")
_USUAL_ROOTS = {"com", "org", "net", "io", "jakarta"}


class Classes:
    """For one request, during which no other file changes."""

    def __init__(self, classpath: Classpath, target: Target, text: str = "") -> None:
        """`text` is the file's own."""
        self._text = text
        self.classpath = classpath
        self.target = target
        self.recursion = RecursionLimit()
        """Shared by all files, since naming a supertype may lead from one file to the next."""
        self._libraries = classpath.dependencies.libraries
        self.own: FileNames | None = None
        """The file itself, as other files' signatures see it."""
        self.namesakes = cache(partial(namesakes, classes=self))
        self._types: dict[str, Type | None] = {}
        self._files: dict[Header, FileNames] = {}

    def import_for(self, name: str) -> str | None:
        """The class to import for a simple name, wherever it stands. None if in doubt."""
        return import_for(name, self) if self.namesakes(name) else None

    def choice_in(self, file: FileNames, name: str) -> Choice | None:
        """The class to import for a simple name, given how `file` uses it. None if in doubt."""
        if not self.namesakes(name):
            return None
        return choice_for(name, self, clues_in(file, name), file.imported_packages)

    def top_level(self, name: str) -> Type | None:
        if name not in self._types:
            self._types[name] = self._from_source(name) or self._libraries.link(name)
        return self._types[name]

    def qualified(self, name: str) -> Type | None:
        if name.count(".") > MAX_RECURSION:
            return None
        outer, _, simple = name.rpartition(".")
        if found := self.top_level(name):
            return found
        owner = self.qualified(outer) if outer.rpartition(".")[2][:1].isupper() else None
        return hierarchy_of(owner).nested(simple) if owner else None

    def has_package(self, name: str) -> bool:
        return (
            name in jdk_packages()
            or self._libraries.has_package(name)
            or self.classpath.table.has_package(name)
        )

    def children_of(self, package: str) -> set[str]:
        """Its classes, and the packages just below it."""
        jdk = (f"{package}.{name}" for name in jdk_packages().get(package, ()))
        usable = (
            one
            for one in map(jdk_class, jdk)
            if one and one.flags & flags.PUBLIC and one.availability.includes(self.target)
        )
        prefix = f"{package}." if package else ""
        below = (one.removeprefix(prefix) for one in self._packages if one.startswith(prefix))
        return {
            *(one.name.removeprefix(prefix) for one in usable),
            *self.classpath.classes_in(package),
            *(one.partition(".")[0] for one in below if one),
        }

    @cached_property
    def root_packages(self) -> set[str]:
        return {one.partition(".")[0] for one in self._packages} | _USUAL_ROOTS

    @cached_property
    def mentioned(self) -> set[str]:
        """What may be the name of a class, anywhere in the file itself."""
        return set(_CLASS_NAME.findall(self._text))

    def has_class(self, name: str) -> bool:
        """By its simple name, imported or not."""
        return (
            name in self.mentioned
            or name in jdk_classes()
            or bool(self.classpath.packages_with(name))
        )

    @cached_property
    def static_names(self) -> set[str]:
        """Those that a static import could bring."""
        return static_names(self)

    def any_class_begins(self, prefix: str) -> bool:
        return self._libraries.any_class_begins(prefix) or any(
            any_begins(names, prefix)
            for names in (jdk_class_names(), self.classpath.table.class_names())
        )

    @cached_property
    def _packages(self) -> list[str]:
        return [*jdk_packages(), *self.classpath.table.packages(), *self._libraries.packages]

    def _from_source(self, name: str) -> Type | None:
        package, _, simple = name.rpartition(".")
        own = self.own
        if own and own.package == package and (found := own.declared_in(own.root, simple)):
            return found
        if (header := self.classpath.declaring(package, simple)) is None:
            return None
        if header not in self._files:
            tree = self.classpath.table.tree(header)
            self._files[header] = FileNames(tree, self, header.source_set)
        names = self._files[header]
        found = names.declared_in(names.root, simple)
        is_sure = self.classpath.is_surely_compiled(header)
        return found if is_sure or not found else replace(found, is_guess=True)
