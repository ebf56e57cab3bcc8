"""Statements of real projects, each cut at a place where a user might want a suggestion."""

import random
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from pathlib import Path

from tree_sitter import Node

from benchmarks.quality.library_lines import own_packages, uses_a_library
from jdrift.java.lexer import tokens, words
from jdrift.java.syntax import nodes_touching, parse_text
from jdrift.project.workspace import open_workspace
from jdrift.scoring.masking import Mask, Scenario
from jdrift_eval.bench.sampling import Cell
from jdrift_eval.compiles.statements import is_statement
from jdrift_training.corpus.levels import file_levels
from jdrift_training.dataset.cases import MaskedCase, Origin
from jdrift_training.dataset.files import is_production_code

_METHODS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
_BODIES = ("block", "class_body", "switch_block")


class Cut(StrEnum):
    START = "start"
    DOT = "dot"
    VALUE = "value"


_CUT_AFTER = {".": Cut.DOT, "=": Cut.VALUE, "return": Cut.VALUE, "(": Cut.VALUE}


def cut_of(case: MaskedCase) -> Cut:
    return _CUT_AFTER.get(words(case.before)[-1], Cut.START)


def cell_of(case: MaskedCase) -> Cell:
    return (list(Cut).index(cut_of(case)),)


def project_cuts(project: Path, seed: int, libraries: bool = False) -> Iterator[MaskedCase]:
    """One cut of each kind that a statement has. The answer is the rest of the statement.

    With `libraries`, only of statements that use one.
    """
    workspace = open_workspace(project)
    own = own_packages(workspace) if libraries else None
    for path, target in file_levels(project).items():
        if is_production_code(project, path):
            origin, text = (
                Origin(project.name, "", path, target),
                workspace.read(project / path) or "",
            )
            root = parse_text(text).root_node
            for method, statement in _statements(root):
                if own is not None and not uses_a_library(statement, method, root, own):
                    continue
                top, end = method.start_byte, statement.end_byte
                chance = random.Random(f"{seed} {path} {statement.start_byte}")
                for places in _places(text, statement).values():
                    mask = Mask(Scenario.TOKEN, chance.choice(places) - top, end - top)
                    yield origin.case(text[top : method.end_byte], top, mask)


def _statements(root: Node) -> Iterator[tuple[Node, Node]]:
    """Those without a body, each with its outermost method. A lambda's block is a body too."""
    stack: list[tuple[Node, Node | None]] = [(root, None)]
    while stack:
        node, method = stack.pop()
        if method and is_statement(node) and not node.has_error and not _has_a_body(node):
            yield method, node
        else:
            around = method or (node if node.type in _METHODS else None)
            stack += ((child, around) for child in reversed(node.named_children))


def _has_a_body(statement: Node) -> bool:
    if statement.child_by_field_name("body") or statement.child_by_field_name("consequence"):
        return True
    _, *inside = nodes_touching(statement, statement.start_byte, statement.end_byte)
    return any(node.type in _BODIES or is_statement(node) for node in inside)


def _places(text: str, statement: Node) -> dict[Cut, list[int]]:
    """Each is at the start of a token. `f()` and `return;` have no value to ask for."""
    start = statement.start_byte
    places = {Cut.START: [start]}
    for last, following in pairwise(tokens(text[start : statement.end_byte])):
        if last.text in _CUT_AFTER and following.text not in (")", ";"):
            places.setdefault(_CUT_AFTER[last.text], []).append(start + following.start)
    return places
