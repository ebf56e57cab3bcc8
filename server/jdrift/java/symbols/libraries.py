"""The jars of one classpath. Where two have a class, the first counts, as for javac."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Protocol

from jdrift.java.availability import LATEST_KNOWN
from jdrift.java.symbols.binary import BinaryClass, Stub
from jdrift.java.symbols.jdk import jdk_type
from jdrift.java.types import Type

_REMEMBERED_NAMES = 2000


class Archive(Protocol):
    """A jar that `index/` has opened."""

    @property
    def packages(self) -> Iterable[str]: ...
    def classes_in(self, package: str) -> frozenset[str]: ...
    def packages_with(self, name: str) -> list[str]: ...
    def any_class_begins(self, prefix: str) -> bool: ...
    def stub(self, package: str, name: str, java: int) -> Stub | None: ...


class Libraries:
    def __init__(self, jars: Sequence[Archive] = (), java: int = LATEST_KNOWN) -> None:
        self._jars = jars
        self._java = java
        self._by_package: dict[str, list[Archive]] = {}
        for jar in jars:
            for package in jar.packages:
                self._by_package.setdefault(package, []).append(jar)
        self._types: dict[str, Type | None] = {}
        self.packages_with = lru_cache(_REMEMBERED_NAMES)(self._packages_with)
        self.any_class_begins = lru_cache(_REMEMBERED_NAMES)(self._any_class_begins)

    @property
    def packages(self) -> Iterable[str]:
        return self._by_package.keys()

    def has_package(self, name: str) -> bool:
        return name in self._by_package

    def classes_in(self, package: str) -> Iterator[str]:
        jars = self._by_package.get(package, ())
        return (name for jar in jars for name in jar.classes_in(package) if "$" not in name)

    def find(self, qualified: str) -> Type | None:
        if qualified not in self._types:
            self._types[qualified] = next(self._found(qualified), None)
        return self._types[qualified]

    def _found(self, qualified: str) -> Iterator[Type]:
        parts = qualified.split(".")
        for count in range(len(parts) - 1, -1, -1):
            package, name = ".".join(parts[:count]), "$".join(parts[count:])
            for jar in self._by_package.get(package, ()):
                if name in jar.classes_in(package) and (
                    stub := jar.stub(package, name, self._java)
                ):
                    yield Type(qualified, declaration=BinaryClass(stub, self.link))

    def link(self, qualified: str) -> Type | None:
        """Finds a class in a jar or the JDK. A jar wins outside `java.`, since JAXB is in both."""
        return (
            jdk_type(qualified)
            if qualified.startswith("java.")
            else self.find(qualified) or jdk_type(qualified)
        )

    def _packages_with(self, name: str) -> frozenset[str]:
        jars = (jar for jar in self._jars if jar.any_class_begins(f"{name} "))
        return frozenset(package for jar in jars for package in jar.packages_with(name))

    def _any_class_begins(self, prefix: str) -> bool:
        return any(jar.any_class_begins(prefix) for jar in self._jars)
