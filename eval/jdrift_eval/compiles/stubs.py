"""A file without its methods' code, so that an error there does not fail the files that use it."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.syntax import child_of_type, parse_text

_BODIES = ("block", "constructor_body")
_DECLARATIONS = ("method_declaration", "constructor_declaration")


def stub_of(source: str) -> str:
    pieces, at = [], 0
    for body in _bodies(parse_text(source).root_node):
        kept = child_of_type(body, "explicit_constructor_invocation") or body.children[0]
        pieces += [source[at : kept.end_byte], " throw null; }"]
        at = body.end_byte
    return "".join(pieces) + source[at:]


def _bodies(root: Node) -> Iterator[Node]:
    """The outermost ones, in order."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node.type in _DECLARATIONS and (body := child_of_type(node, *_BODIES)):
            yield body
        else:
            stack += reversed(node.children)
