"""The study's three ways of hiding part of a method."""

import random
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter
from pathlib import PurePath
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from jdrift.java.lexer import tokens
from jdrift.java.syntax import JAVA, child_of_type, parse_text
from jdrift.project.source_sets import has_test_word

# The study counts the signature as a statement.
METHOD_STATEMENTS = range(3, 51)
MIN_TOKENS, MAX_TOKENS = 3, 10
TOKEN_MASKS_PER_METHOD = 3
BLOCK_STATEMENTS = range(1, 4)

_METHODS = {"method_declaration", "constructor_declaration", "compact_constructor_declaration"}
_BLOCKS = {"block", "constructor_body"}
_SIMPLE = {"local_variable_declaration", "explicit_constructor_invocation"} | {
    f"{kind}_statement"
    for kind in ("expression", "return", "throw", "assert", "yield", "break", "continue")
}
_CONSTRUCTS = {"catch_clause"} | {
    f"{kind}_statement" for kind in ("if", "while", "do", "for", "enhanced_for")
}
_STATEMENTS = (_SIMPLE | _CONSTRUCTS) - {"catch_clause"} | {
    "switch_expression",
    "synchronized_statement",
    "try_statement",
    "try_with_resources_statement",
}
_PARTS = Query(
    JAVA,
    f"[{' '.join(f'({kind})' for kind in _METHODS | _BLOCKS | _STATEMENTS | _CONSTRUCTS)}] @part",
)
_START = attrgetter("start_byte")


class Scenario(StrEnum):
    TOKEN = "token"
    CONSTRUCT = "construct"
    BLOCK = "block"
    IDIOM = "idiom"
    VAR = "var"
    """`var` is counted apart from other idioms, since its use depends on a project's habits."""
    MEMBER = "member"
    FILE = "file"
    COMMIT = "commit"
    """Members, files and a commit's lines are not masked. They are typed again, key by key."""


TYPED_SCENARIOS = (Scenario.MEMBER, Scenario.FILE, Scenario.COMMIT)
STUDY_SCENARIOS = (Scenario.TOKEN, Scenario.CONSTRUCT, Scenario.BLOCK)


class Mask(NamedTuple):
    scenario: Scenario
    start: int
    end: int
    """The start and the end are offsets in the method's text."""


@dataclass(frozen=True)
class Method:
    text: str
    """The text includes the annotations, and the indentation of the first line."""
    start: int
    masks: tuple[Mask, ...]


def is_test_path(path: PurePath) -> bool:
    """The study's rule for leaving tests out of a dataset, for a path within its project.

    It goes by names alone, as the paper does. The editor asks the build instead.
    """
    return has_test_word(path.as_posix())


def masked_methods(
    source: str, seed: int = 0, token_masks: int = TOKEN_MASKS_PER_METHOD
) -> Iterator[Method | None]:
    """Each outermost method with a body; None for one that the study's filters leave out.

    Lines end in LF. A method's masks depend only on its own code and the seed.
    """
    captures = QueryCursor(_PARTS).captures(parse_text(source).root_node)
    nodes = sorted(captures.get("part", ()), key=_START)
    index = 0
    while index < len(nodes):
        node, index = nodes[index], index + 1
        if node.type in _METHODS and node.child_by_field_name("body"):
            end = bisect_left(nodes, node.end_byte, index, key=_START)
            yield _method(source, node, nodes[index:end], seed, token_masks)
            index = end


def _method(
    source: str, node: Node, inner: list[Node], seed: int, token_masks: int
) -> Method | None:
    start = node.start_byte
    while start and source[start - 1] in " \t":
        start -= 1
    text = source[start : node.end_byte]
    statements = [part for part in inner if _is_statement(part)]
    if len(statements) + 1 not in METHOD_STATEMENTS or not text.isascii() or node.has_error:
        return None
    rng = random.Random(f"{seed} {''.join(text.split())}")
    spans = {
        Scenario.TOKEN: _statement_ends(source, statements, rng, token_masks),
        Scenario.CONSTRUCT: _conditions(inner),
        Scenario.BLOCK: _blocks(inner, [statement.start_byte for statement in statements]),
    }
    masks = (Mask(kind, a - start, b - start) for kind in spans for a, b in spans[kind])
    return Method(text, start, tuple(masks))


def _is_statement(node: Node) -> bool:
    if node.type == "local_variable_declaration":
        return node.parent is None or node.parent.type != "for_statement"
    return node.type in _STATEMENTS


def _statement_ends(
    source: str, statements: list[Node], rng: random.Random, most: int
) -> list[tuple[int, int]]:
    """Masks over the last tokens of statements' last lines. A first token is never masked."""
    simple = [node for node in statements if node.type in _SIMPLE]
    rng.shuffle(simple)
    spans: list[tuple[int, int]] = []
    for node in simple:
        text = source[node.start_byte : node.end_byte]
        last_line = text.rfind("\n")
        starts = [token.start for token in tokens(text)[1:] if token.start > last_line]
        if len(starts) >= MIN_TOKENS:
            hidden = rng.randint(MIN_TOKENS, min(MAX_TOKENS, len(starts)))
            spans.append((node.start_byte + starts[-hidden], node.end_byte))
            if len(spans) == most:
                break
    return sorted(spans)


def _conditions(nodes: list[Node]) -> Iterator[tuple[int, int]]:
    for node in nodes:
        if node.type in _CONSTRUCTS:
            children = (child_of_type(node, "parenthesized_expression") or node).children
            kinds = [child.type for child in children]
            inside = children[kinds.index("(") + 1 : kinds.index(")")]
            if any(child.is_named and not child.is_extra for child in inside):  # not `for (;;)`
                yield inside[0].start_byte, inside[-1].end_byte


def _blocks(nodes: list[Node], statements: list[int]) -> Iterator[tuple[int, int]]:
    """Nested statements count towards a block's size."""
    for node in nodes:
        if node.type in _BLOCKS:
            size = bisect_left(statements, node.end_byte) - bisect_left(statements, node.start_byte)
            if size in BLOCK_STATEMENTS:
                yield node.children[1].start_byte, node.children[-2].end_byte
