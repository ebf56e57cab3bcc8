"""The part of the symbol table that one file is compiled against."""

from dataclasses import dataclass, field
from pathlib import Path

from jdrift.java.symbols.table import Header, SourceSet, SymbolTable


@dataclass(frozen=True)
class Classpath:
    table: SymbolTable = field(default_factory=SymbolTable)
    path: Path | None = None
    """Of the file itself, which is known only as a request has it."""
    source_set: SourceSet = field(default_factory=SourceSet)

    def declaring(self, package: str, name: str) -> Header | None:
        """Where two modules have the class, its own module's."""
        found = [
            header
            for header in self.table.declaring(name)
            if header.package == package
            and header.path != self.path
            and header.source_set.is_test <= self.source_set.is_test
        ]
        return min(found, key=self._distance, default=None)

    def _distance(self, header: Header) -> tuple[bool, bool, Path]:
        own = self.source_set
        return header.source_set.module != own.module, header.source_set != own, header.path


NO_PROJECT = Classpath()
