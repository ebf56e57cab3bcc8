"""Java parsed by tree-sitter. Its offsets count UTF-8 bytes."""

import re
from collections.abc import Iterator

import numpy as np
import tree_sitter_java
from tree_sitter import Language, Node, Parser, Tree

JAVA = Language(tree_sitter_java.language())
CLASS_BODIES = frozenset({"class_body", "interface_body", "enum_body", "annotation_type_body"})
TYPE_DECLARATIONS = frozenset(
    f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type")
)
FUNCTIONS = frozenset({"lambda_expression", "method_reference"})
JUMPS = frozenset(f"{kind}_statement" for kind in ("return", "throw", "break", "continue", "yield"))
BODY_OWNERS = frozenset(
    {"method_declaration", "constructor_declaration", "compact_constructor_declaration"}
    | {"lambda_expression", *CLASS_BODIES}
)
"""What a `return` or an exception leaves. For an initialiser, that is its class's body."""


def parse(source: bytes) -> Tree:
    return Parser(JAVA).parse(source)


def parse_text(text: str) -> Tree:
    """With offsets that count characters: all but ASCII is read as an underscore."""
    return parse(re.sub(r"[^\x00-\x7f]", "_", text).encode())


class Reparser:
    """Parses only what differs from the source that it was given last."""

    def __init__(self) -> None:
        self._source = b""
        self._tree = parse(b"")

    def parse(self, source: bytes) -> Tree:
        old = self._source
        start = _shared_length(old, source)
        tail = _shared_length(old[start:][::-1], source[start:][::-1])
        ends = len(old) - tail, len(source) - tail
        edited = self._tree.copy()
        edited.edit(start, *ends, _point(old, start), _point(old, ends[0]), _point(source, ends[1]))
        self._source, self._tree = source, Parser(JAVA).parse(source, edited)
        return self._tree


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def parts(node: Node | None) -> list[Node]:
    """Its children, without punctuation and comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def child_of_type(node: Node, *kinds: str) -> Node | None:
    return next((child for child in node.children if child.type in kinds), None)


def modifier(node: Node, keyword: str) -> Node | None:
    modifiers = child_of_type(node, "modifiers")
    return child_of_type(modifiers, keyword) if modifiers else None


def lambda_parameters(function: Node) -> list[Node]:
    written = function.child_by_field_name("parameters")
    return [written] if written and written.type == "identifier" else parts(written)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def descendants(root: Node) -> Iterator[Node]:
    return nodes_touching(root, root.start_byte, root.end_byte)


def nodes_touching(root: Node, start: int, end: int) -> Iterator[Node]:
    """In the order of the source, parents first."""
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack += [c for c in reversed(node.children) if c.start_byte <= end and start <= c.end_byte]


def _shared_length(a: bytes, b: bytes) -> int:
    size = min(len(a), len(b))
    differs = np.frombuffer(a, np.uint8, size) != np.frombuffer(b, np.uint8, size)
    return int(differs.argmax()) if differs.any() else size


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1
