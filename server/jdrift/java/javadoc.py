"""A Javadoc comment: its block tags, and those that the declaration below it calls for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from jdrift.java.lexer import comments_and_literals, nesting, tokens
from jdrift.java.symbols.declarations import declarator_of, type_parameters_of
from jdrift.java.syntax import child_of_type, field_text, parse, parts, text_of

_MARGIN = re.compile(r"[ \t]*(?:/\*\*|\*+(?!/))?[ \t]*")
# The rest of the cursor's line, and the lines with a star. The editor may not have closed them.
_REST = re.compile(r"(?:[ \t]*\n[ \t]*\*(?!/)(?:(?!\*/).)*)*(?:\s*\*/)?")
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


@dataclass(frozen=True)
class Javadoc:
    above: str
    """From the comment's opening to the cursor."""
    below: str
    """From the cursor to the comment's end."""
    code_below: str

    @property
    def typed(self) -> str:
        """The cursor's line, without its margin."""
        return _without_margin(self.above.rpartition("\n")[2])

    @property
    def is_at_a_tag(self) -> bool:
        """Whether the cursor ends a line that has its star, and is empty or begins a tag."""
        has_its_star = "*" in self.above.rpartition("\n")[2].removesuffix(self.typed)
        is_at_the_end = self.code_below[:1] == "\n" or "*" in self.below
        return has_its_star and is_at_the_end and self.typed[:1] in ("", "@")

    @cached_property
    def lines_above(self) -> list[str]:
        """The whole lines above the cursor's, without their margins."""
        return [_without_margin(line).rstrip() for line in self.above.split("\n")[:-1]]


def javadoc_at(before: str, after: str) -> Javadoc | None:
    """The Javadoc comment that the cursor is in. `before` must end in a comment or a literal."""
    *_, last = comments_and_literals(before)
    rest = _REST.match(after)
    if not (rest and last[0].startswith("/**")):
        return None
    return Javadoc(last[0], rest[0], after[rest.end() :])


def tags_in(comment: str) -> list[Tag]:
    lines = map(_without_margin, comment.removesuffix("*/").split("\n"))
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


def _without_margin(line: str) -> str:
    margin = _MARGIN.match(line)
    return line[margin.end() :] if margin else line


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
