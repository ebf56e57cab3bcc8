"""Finds a class by its qualified name, in all that one file is compiled against."""

import re
from collections.abc import Callable
from functools import cached_property

from jdrift.java import flags
from jdrift.java.availability import Target
from jdrift.java.depth import MAX_RECURSION, RecursionLimit
from jdrift.java.lexer import any_begins
from jdrift.java.resolve.hierarchy import class_of, hierarchy_of
from jdrift.java.resolve.imports import import_for
from jdrift.java.resolve.static_imports import static_names
from jdrift.java.symbols.classpath import Classpath
from jdrift.java.symbols.jdk import jdk_class, jdk_class_names, jdk_classes, jdk_packages
from jdrift.java.types import Type

_CLASS_NAME = re.compile(r"\b[A-Z]\w*")
_USUAL_ROOTS = {"com", "org", "net", "io", "jakarta"}


class Classes:
    """Remembers what it finds, so it serves only for as long as no other file changes."""

    def __init__(
        self,
        classpath: Classpath,
        target: Target,
        text: str,
        from_source: Callable[[str], Type | None],
    ) -> None:
        """`text` is the file's own. `from_source` finds a class in the project's sources."""
        self._from_source = from_source
        self._text = text
        self.classpath = classpath
        self.target = target
        self.recursion = RecursionLimit()
        """Shared by all files, since naming a supertype may lead from one file to the next."""
        self.chains: dict[tuple[str, tuple[Type, ...], bool], bool] = {}
        """The answers of `may_lead_to`, which are asked for again at each key."""
        self._libraries = classpath.dependencies.libraries
        self._namesakes: dict[str, list[Type]] = {}
        self._types: dict[str, Type | None] = {}

    def import_for(self, name: str) -> str | None:
        """The class to import for a simple name, however it is used. None if that is unsure."""
        return import_for(name, self) if self.namesakes(name) else None

    def namesakes(self, name: str) -> list[Type]:
        """Every class of that simple name which the file could import."""
        if name not in self._namesakes:
            packages = {*jdk_classes().get(name, ()), *self.classpath.packages_with(name)}
            names = {*(f"{package}.{name}" for package in packages), *self.classpath.habits(name)}
            found = filter(None, map(self.qualified, sorted(names)))
            self._namesakes[name] = list(filter(self._is_importable, found))
        return self._namesakes[name]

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
        """The names of a package's classes, and of the packages just below it."""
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
        """Every capitalised word in the file itself, since any may name a class."""
        return set(_CLASS_NAME.findall(self._text))

    def has_class(self, name: str) -> bool:
        """Whether any class at this level may have this simple name, imported or not."""
        return (
            name in self.mentioned
            or bool(self.classpath.packages_with(name))
            or (name in jdk_classes() and bool(self.namesakes(name)))
        )

    @cached_property
    def static_names(self) -> set[str]:
        """The names of the members that a static import could bring."""
        return static_names(self)

    def any_class_begins(self, prefix: str) -> bool:
        return self._libraries.any_class_begins(prefix) or any(
            any_begins(names, prefix)
            for names in (jdk_class_names(), self.classpath.table.class_names())
        )

    @cached_property
    def _packages(self) -> list[str]:
        return [*jdk_packages(), *self.classpath.table.packages(), *self._libraries.packages]

    def _is_importable(self, type_: Type) -> bool:
        declaration = class_of(type_)
        return bool(
            declaration
            and declaration.package
            and declaration.flags & flags.PUBLIC
            and declaration.availability.includes(self.target)
            and self.classpath.is_in_reach(type_.name)
        )
