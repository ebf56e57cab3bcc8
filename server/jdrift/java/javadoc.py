"""A Javadoc comment: its block tags, and those that the declaration below it calls for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from jdrift.java.comments import Comment, prose_of
from jdrift.java.lexer import nesting, tokens
from jdrift.java.symbols.declarations import declarator_of, type_parameters_of
from jdrift.java.syntax import child_of_type, field_text, parse, parts, text_of

_TAG = re.compile(r"(@(?:param|throws|exception)\s+\S+|@\w+)\s*(.*)")
_HEADER_CHARACTERS = 3000


class Tag(NamedTuple):
    head: str
    """Such as `@param owner`, `@return` or `@throws IOException`."""
    description: str
    """Its first line."""


class DocumentedMember(NamedTuple):
    name: str
    heads: tuple[str, ...]
    """The tags that its signature calls for, in their usual order."""


def is_at_a_tag(comment: Comment) -> bool:
    """Whether the cursor is in Javadoc, on a line that is empty or begins a tag."""
    return comment.above.startswith("/**") and comment.typed[:1] in ("", "@")


def tags_in(comment: str) -> list[Tag]:
    lines = prose_of(comment).split("\n")
    return [
        Tag(" ".join(one[1].replace("@exception", "@throws").split()), one[2].rstrip())
        for one in filter(None, map(_TAG.match, lines))
    ]


def member_declared_by(code: str) -> DocumentedMember | None:
    """Reads the method, constructor or type with which the code begins."""
    root = parse(f"class A {{ {_header(code)} {{}} }}".encode()).root_node
    members = parts(root.children[0].child_by_field_name("body"))
    if root.has_error or not members:
        return None
    return DocumentedMember(field_text(members[0], "name"), tuple(_heads(members[0])))


def _header(code: str) -> str:
    code, depth = code[:_HEADER_CHARACTERS], 0
    for token in tokens(code):
        if not depth and token.text in ("{", "}", ";", "="):
            return code[: token.start] + "\n"
        depth += nesting(token.text)
    return code + "\n"


def _heads(member: Node) -> Iterator[str]:
    yield from (f"@param <{name}>" for name in type_parameters_of(member))
    for parameter in parts(member.child_by_field_name("parameters")):
        if name := field_text(declarator_of(parameter), "name"):
            yield f"@param {name}"
    if member.type == "method_declaration" and field_text(member, "type") != "void":
        yield "@return"
    yield from (f"@throws {text_of(one)}" for one in parts(child_of_type(member, "throws")))
