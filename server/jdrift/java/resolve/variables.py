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
_PATTERNS = frozenset({"instanceof_expression", "record_pattern_component", "type_pattern"})
_SCOPES = {
    "block": {"block", "constructor_body", "switch_block", "switch_rule", "for_statement"}
    | {"lambda_expression", "field_declaration", "program"},
    "header": {"method_declaration", "constructor_declaration", "record_declaration"}
    | {"lambda_expression", "catch_clause", "try_with_resources_statement"}
    | {"enhanced_for_statement"},
}
_Scopes = dict[tuple[int, str, bool], Node | None]


class Variables:
    def __init__(self) -> None:
        self._by_member: dict[int, dict[str, list[tuple[Node, Node]]]] = {}

    def declarations(self, use: Node, around: list[Node]) -> dict[int, Node]:
        """The declaring name nodes before this use, by the id of their scope."""
        known = self._in(use, around).get(text_of(use), ())
        return {scope.id: name for name, scope in known if _is_declared_for(name, use)}

    def in_scope(self, use: Node, around: list[Node]) -> dict[str, Node]:
        """Every local's declaring name node, by that name."""
        scopes = {scope.id for scope in around}
        return {
            text: name
            for text, known in self._in(use, around).items()
            for name, scope in known
            if scope.id in scopes and name != use and _is_declared_for(name, use)
        }

    def named_like(self, name: Node, around: list[Node]) -> list[tuple[Node, Node]]:
        """Each declaration of that name in the method, with its scope."""
        return self._in(name, around).get(text_of(name), [])

    def _in(self, use: Node, around: list[Node]) -> dict[str, list[tuple[Node, Node]]]:
        member = _outermost_member([use, *around])
        if member.id not in self._by_member:
            self._by_member[member.id] = _declared_in(member)
        return self._by_member[member.id]


def is_pattern(name: Node) -> bool:
    return bool(name.parent and name.parent.type in _PATTERNS)


def _is_declared_for(name: Node, use: Node) -> bool:
    """In `for (Item items : items)`, the second is not yet the first."""
    loop = name.parent
    source = (
        loop.child_by_field_name("value")
        if loop and loop.type == "enhanced_for_statement"
        else None
    )
    return name.start_byte <= use.start_byte and not (
        source and use != name and use.start_byte < source.end_byte
    )


def _outermost_member(line: list[Node]) -> Node:
    members = [node for node, parent in pairwise(line) if parent.type in CLASS_BODIES]
    return (members or line)[-1]


def _declared_in(member: Node) -> dict[str, list[tuple[Node, Node]]]:
    captures = QueryCursor(_DECLARATIONS).captures(member)
    names = [(name, kind) for kind, nodes in captures.items() for name in nodes]
    found: dict[str, list[tuple[Node, Node]]] = {}
    scopes: _Scopes = {}
    for name, kind in sorted(names, key=lambda entry: entry[0].start_byte):
        if scope := _scope_of(name, kind, scopes):
            found.setdefault(text_of(name), []).append((name, scope))
    return found


def _scope_of(name: Node, kind: str, known: _Scopes) -> Node | None:
    """A pattern's variable is taken to last to the end of the block, if a negation may let it.

    `known` has where earlier walks ended, so that a long `&&` of patterns is climbed only once.
    """
    may_escape, scope, passed = not is_pattern(name), None, []
    for node in ancestors(name):
        may_escape |= node.type == "unary_expression"
        if (step := (node.id, kind, may_escape)) in known:
            scope = known[step]
            break
        passed.append(step)
        if node.type in _SCOPES[kind] or (
            node.type == "if_statement"
            and not may_escape
            and not node.child_by_field_name("alternative")
        ):
            scope = node
            break
    known.update(dict.fromkeys(passed, scope))
    return scope
