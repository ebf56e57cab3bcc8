"""The members and the files that a simulated user types again."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from jdrift.java.credentials import holds_credential
from jdrift.java.lexer import words
from jdrift.java.syntax import CLASS_BODIES, field_text, parse_text, parts
from jdrift.project.workspace import open_workspace
from jdrift.scoring.masking import Mask, Scenario, is_test_path
from jdrift_eval.bench.sampling import choose
from jdrift_training.corpus.levels import file_levels
from jdrift_training.dataset.cases import MaskedCase, Origin

# Longer ones would each take minutes, and count for too much.
MEMBER_TOKENS, FILE_TOKENS = range(8, 200), range(30, 400)
_MEMBERS_PER_FILE_CASE = 10
_FUNCTIONS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
_GETTER = re.compile(r"\{ return (this \. )?\w+ ; \}")
_SETTER = re.compile(r"\{ (this \. )?\w+ = \w+ ; (return this ; )?\}")


def typing_cases(repository: tuple[str, str], folder: Path) -> Iterator[MaskedCase]:
    """Tests too, since people write those. A member's `feature` is its kind."""
    workspace = open_workspace(folder)
    for path, target in file_levels(folder).items():
        origin, text = Origin(*repository, path, target), workspace.read(folder / path) or ""
        root = parse_text(text).root_node
        if root.has_error or "-" in Path(path).name:
            continue
        spans = [(Scenario.FILE, "file", 0, len(text))] * (len(words(text)) in FILE_TOKENS)
        spans += [
            (Scenario.MEMBER, _kind(node, path), *node.byte_range)
            for node in _members(root)
            if len(words(text[node.start_byte : node.end_byte])) in MEMBER_TOKENS
        ]
        for scenario, kind, start, end in spans:
            yield replace(
                origin.case(text[start:end], start, Mask(scenario, 0, end - start)), feature=kind
            )


def draw(cases: Iterable[MaskedCase], limit: int | None, seed: int) -> list[MaskedCase]:
    """A tenth of the limit goes to whole files. File by file."""
    every = list(cases)
    files = [one for one in every if one.scenario == Scenario.FILE]
    members = [one for one in every if one.scenario == Scenario.MEMBER]
    count = limit and (limit // _MEMBERS_PER_FILE_CASE if members else limit)
    chosen = choose(files, count, seed) if count != 0 else []
    chosen += choose(members, limit and limit - len(chosen), seed) if members else []
    safe = (one for one in chosen if not holds_credential(one.answer))
    return sorted(safe, key=lambda one: (one.repository, one.commit, one.path, one.start))


def _members(node: Node) -> Iterator[Node]:
    for child in parts(node):
        if child.type in _FUNCTIONS:
            yield from [child] if child.child_by_field_name("body") else ()
        elif child.type in (*CLASS_BODIES, "enum_body_declarations"):
            yield from _members(child)
        elif body := child.child_by_field_name("body"):
            yield from _members(body)


def _kind(member: Node, path: str) -> str:
    body = " ".join(words(field_text(member, "body")))
    if member.type != "method_declaration":
        return "constructor"
    if member.children[0].type == "modifiers" and b"@Override" in (member.children[0].text or b""):
        return "override"
    if _GETTER.fullmatch(body) or _SETTER.fullmatch(body):
        return "accessor"
    return "test" if is_test_path(Path(path)) else "method"
