"""The part of the symbol table that one file is compiled against."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from jdrift.java.symbols.libraries import Libraries
from jdrift.java.symbols.table import Header, SourceSet, SymbolTable


@dataclass(frozen=True)
class ResolvedDependencies:
    libraries: Libraries = field(default_factory=Libraries)
    modules: frozenset[tuple[Path | None, bool]] = frozenset()
    """Each one's folder, and whether its tests are meant."""
    is_whole: bool = False
    """There are no others."""


UNKNOWN = ResolvedDependencies()


@dataclass(frozen=True)
class Classpath:
    table: SymbolTable = field(default_factory=SymbolTable)
    path: Path | None = None
    """Of the file itself, which is known only as a request has it."""
    source_set: SourceSet = field(default_factory=SourceSet)
    dependencies: ResolvedDependencies = UNKNOWN

    def declaring(self, package: str, name: str) -> Header | None:
        """The nearest. An import shows a dependency, whatever the build seems to say."""
        found = [one for one in self._others(name) if one.package == package]
        if found and self.dependencies.libraries.find(f"{package}.{name}"):
            found = [one for one in found if self._depends_on(one) and self.is_surely_compiled(one)]
        return min(found, key=self._distance, default=None)

    def is_surely_compiled(self, header: Header) -> bool:
        """A build may choose between source roots, as between src/legacy and a library."""
        root = header.source_root
        is_usual = root.parts[-2:] in (("main", "java"), ("test", "java")) or "generated" in str(
            root
        )
        has_rivals = any(
            one.package == header.package
            and one is not header
            and one.source_set == header.source_set
            for one in self.table.declaring(header.path.stem)
        )
        return bool(self.path and self.path.is_relative_to(root)) or (is_usual and not has_rivals)

    def packages_with(self, name: str) -> set[str]:
        return {
            *(one.package for one in self._others(name)),
            *self.dependencies.libraries.packages_with(name),
        }

    def is_in_reach(self, qualified: str) -> bool:
        """For a class that is not imported yet. Main code cannot use tests."""
        package, _, name = qualified.rpartition(".")
        header = self.declaring(package, name)
        return (
            header is None or self._depends_on(header) or qualified in self.habits(name, own=True)
        )

    def habits(self, name: str, own: bool = False) -> Counter[str]:
        """What other files import under this name: those of this module, or else of any."""
        every = [pair for pair in self.table.importing(name) if pair[0].path != self.path]
        near = [
            qualified
            for header, qualified in every
            if header.source_set.module == self.source_set.module
            and header.source_set.is_test <= self.source_set.is_test
        ]
        return Counter(near if near or own else [qualified for _, qualified in every])

    def classes_in(self, package: str) -> Iterator[str]:
        headers = (one for one in self.table.in_package(package) if self._depends_on(one))
        yield from (name for header in headers for name in header.classes)
        yield from self.dependencies.libraries.classes_in(package)

    def _others(self, name: str) -> list[Header]:
        return [
            header
            for header in self.table.declaring(name)
            if header.path != self.path and header.source_set.is_test <= self.source_set.is_test
        ]

    def _depends_on(self, header: Header) -> bool:
        module, is_test = header.source_set[:2]
        is_own = module == self.source_set.module and is_test <= self.source_set.is_test
        return is_own or (module, is_test) in self.dependencies.modules

    def _distance(self, header: Header) -> tuple[bool, bool, bool, bool, Path]:
        own, other = self.source_set, header.source_set
        return (
            not self._depends_on(header),
            not self.is_surely_compiled(header),
            other.module != own.module,
            other.is_test != own.is_test,
            header.path,
        )


NO_PROJECT = Classpath()
