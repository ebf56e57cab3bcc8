"""What one file's syntax says without resolving anything: its package, imports and identifiers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node, Tree

from jdrift.java.layout import squeezed
from jdrift.java.syntax import child_of_type, text_of


@dataclass(frozen=True)
class Import:
    name: str
    is_static: bool
    is_wildcard: bool
    node: Node


class ParsedFile:
    def __init__(self, tree: Tree) -> None:
        self.root = tree.root_node
        self._ancestors: dict[int, list[Node]] = {}

    @cached_property
    def source(self) -> bytes:
        return self.root.text or b""

    @cached_property
    def package(self) -> str:
        return package_of(self.root)

    @cached_property
    def imports(self) -> list[Import]:
        return [
            Import(
                dotted_name(child_of_type(node, "scoped_identifier", "identifier")),
                is_static=child_of_type(node, "static") is not None,
                is_wildcard=child_of_type(node, "asterisk") is not None,
                node=node,
            )
            for node in self.root.children
            if node.type == "import_declaration"
        ]

    @cached_property
    def imported_packages(self) -> set[str]:
        return {
            one.name if one.is_wildcard else one.name.rpartition(".")[0] for one in self.imports
        }

    def around(self, node: Node) -> list[Node]:
        """A node's ancestors, nearest first. `Node.parent` would search from the root each time."""
        if node.id not in self._ancestors:
            line, step = [], self.root
            while step != node:
                line.append(step)
                step = step.child_with_descendant(node) or node
            self._ancestors[node.id] = line[::-1]
        return self._ancestors[node.id]

    def uses_of(self, name: str) -> Iterator[Node]:
        """The identifiers with this name, except those after a dot other than `this.`."""
        source, word = self.source, name.encode()
        # The parser makes up identifiers with no text, which would match everywhere.
        for found in re.finditer(re.escape(word) + rb"(?!\w)", source) if word else ():
            at = found.start()
            before = source[at - 1 : at]
            if before.isalnum() or (before == b"." and not source.endswith(b"this.", 0, at)):
                continue
            offset = self.root.start_byte + at
            node = self.root.descendant_for_byte_range(offset, offset + 1)
            if node and node.type.endswith("identifier") and node.text == word:
                yield node


def package_of(root: Node) -> str:
    declaration = child_of_type(root, "package_declaration")
    return dotted_name(
        declaration and child_of_type(declaration, "scoped_identifier", "identifier")
    )


def dotted_name(node: Node | None) -> str:
    return squeezed(text_of(node))
