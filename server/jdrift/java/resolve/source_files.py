"""The project's source files as one file sees them. It ties the parts of this package together."""

from dataclasses import replace

from tree_sitter import Tree

from jdrift.java.availability import Target
from jdrift.java.resolve.classes import Classes
from jdrift.java.resolve.clues import clues_in
from jdrift.java.resolve.names import FileNames
from jdrift.java.symbols.classpath import Classpath
from jdrift.java.symbols.table import Header
from jdrift.java.types import Type


class SourceFiles:
    def __init__(self, classpath: Classpath, target: Target, text: str = "") -> None:
        """`text` is that of the file at the cursor."""
        self.classes = Classes(classpath, target, text, self._find)
        self.own: FileNames | None = None
        """The file at the cursor, as other files' signatures see it."""
        self._others: dict[Header, FileNames] = {}

    def names_at_cursor(self, tree: Tree, fresh: tuple[int, int]) -> FileNames:
        return FileNames(tree, self.classes, self.classes.classpath.source_set, clues_in, fresh)

    def _find(self, name: str) -> Type | None:
        package, _, simple = name.rpartition(".")
        own, classpath = self.own, self.classes.classpath
        if own and own.package == package and (found := own.declared_in(own.root, simple)):
            return found
        if (header := classpath.declaring(package, simple)) is None:
            return None
        if header not in self._others:
            tree = classpath.table.tree(header)
            self._others[header] = FileNames(tree, self.classes, header.source_set, clues_in)
        names = self._others[header]
        found = names.declared_in(names.root, simple)
        is_sure = classpath.is_surely_compiled(header)
        return found if is_sure or not found else replace(found, is_guess=True)
