"""Finds the local variable or parameter that a name refers to."""

from itertools import pairwise

from tree_sitter import Node, Query, QueryCursor

from jdrift.java.syntax import CLASS_BODIES, JAVA, ancestors, text_of

# Each captures the name; its parent is the declaration.
_DECLARATIONS = Query(
    JAVA,
    """
    (local_variable_declaration (variable_declarator name: (identifier) @block))
    (instanceof_expression name: (identifier) @block)
    (record_pattern_component (identifier) @block)
    (type_pattern (identifier) @block)
    (formal_parameter name: (identifier) @header)
    (spread_parameter (variable_declarator name: (identifier) @header))
    (catch_formal_parameter name: (identifier) @header)
    (resource name: (identifier) @header)
    (enhanced_for_statement name: (identifier) @header)
    (inferred_parameters (identifier) @header)
    (lambda_expression parameters: (identifier) @header)
    """,
)
# A pattern's variable is taken to last until the end of the block, as it may.
_SCOPES = {
    "block": {"block", "constructor_body", "switch_block", "switch_rule", "for_statement"}
    | {"lambda_expression", "field_declaration", "program"},
    "header": {"method_declaration", "constructor_declaration", "record_declaration"}
    | {"lambda_expression", "catch_clause", "try_with_resources_statement"}
    | {"enhanced_for_statement"},
}


class Variables:
    def __init__(self) -> None:
        self._by_member: dict[int, dict[str, list[tuple[Node, Node]]]] = {}

    def declarations(self, use: Node, around: list[Node]) -> dict[int, Node]:
        """The declaring name nodes before this use, by the id of their scope."""
        member = _outermost_member([use, *around])
        if member.id not in self._by_member:
            self._by_member[member.id] = _declared_in(member)
        known = self._by_member[member.id].get(text_of(use), ())
        return {scope.id: name for name, scope in known if name.start_byte <= use.start_byte}


def _outermost_member(line: list[Node]) -> Node:
    members = [node for node, parent in pairwise(line) if parent.type in CLASS_BODIES]
    return (members or line)[-1]


def _declared_in(member: Node) -> dict[str, list[tuple[Node, Node]]]:
    captures = QueryCursor(_DECLARATIONS).captures(member)
    names = [(name, kind) for kind, nodes in captures.items() for name in nodes]
    found: dict[str, list[tuple[Node, Node]]] = {}
    for name, kind in sorted(names, key=lambda entry: entry[0].start_byte):
        if scope := next((node for node in ancestors(name) if node.type in _SCOPES[kind]), None):
            found.setdefault(text_of(name), []).append((name, scope))
    return found
