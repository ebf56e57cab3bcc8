"""Where a statement begins, and whether a suggestion ends it. The compiler has no say in either."""

from tree_sitter import Node

from jdrift.java.lexer import CLOSERS, is_name, nesting, words
from jdrift.java.syntax import ancestors, parse_text

_OTHER_STATEMENTS = ("local_variable_declaration", "explicit_constructor_invocation")
_NEEDS_AN_OPERAND = ("new", "instanceof", "final")


def is_statement(node: Node) -> bool:
    is_in_header = node.parent is not None and node.parent.type == "for_statement"
    return node.type.endswith("_statement") or (node.type in _OTHER_STATEMENTS and not is_in_header)


def statement_start(source: str, offset: int) -> int:
    """Of the innermost statement, or catch clause, that holds the character at this offset."""
    leaf = parse_text(source).root_node.descendant_for_byte_range(offset, offset + 1)
    for node in (leaf, *ancestors(leaf)) if leaf else ():
        if node.type in ("block", "constructor_body"):  # at a comment, or a block's first token
            break
        if is_statement(node) or node.type == "catch_clause":
            return node.start_byte
    return offset


def is_finished(suggestion: str, hidden: str) -> bool:
    """Whether it ends as the hidden code does: as a statement, or else as an expression."""
    written, truth = words(suggestion), words(hidden)
    depth = lowest = 0
    for word in written:
        lowest = min(lowest, depth := depth + nesting(word))
    if not written or depth > lowest:  # a bracket of its own is open
        return False
    last, closes_all = written[-1], depth <= sum(map(nesting, truth))
    if last == ";":
        return True
    if truth[-1:] in ([";"], ["}"]):
        return last == "}" and closes_all
    return closes_all and (
        last in (*CLOSERS, "++", "--")
        or (last == ">" and "instanceof" in written and "<" in written)
        or (is_name(last) and last not in _NEEDS_AN_OPERAND)
        or last.lstrip(".")[:1].isdigit()
        or (len(last) > 1 and last[0] == last[-1] and last[0] in "\"'")
    )
