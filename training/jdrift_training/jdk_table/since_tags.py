"""The `@since` tags in a JDK's sources, which date what is older than its ct.sym."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from jdrift.java.syntax import TYPE_DECLARATIONS, child_of_type, field_text, parse, parts, text_of
from jdrift.java.types import CONSTRUCTOR

_SINCE = re.compile(r"@since\s+(?:JDK\s*)?(?:1\.(\d+)|(\d+))")

MemberKey = tuple[str, tuple[str, ...] | None]
"""A name and, for a method, the simple names of its parameters' types."""
Tags = dict[tuple[str, MemberKey | None], int]
"""By class and member. The package's own tag is under the package's name."""


def read_tags(src_zip: Path, classes: set[str]) -> Tags:
    tags: Tags = {}
    with zipfile.ZipFile(src_zip) as archive:
        for entry in archive.namelist():
            name = entry.partition("/")[2].removesuffix(".java").replace("/", ".")
            package, _, simple = name.rpartition(".")
            if simple == "package-info":
                if since := _since(archive.read(entry).decode()):
                    tags[package, None] = since
            elif name in classes:
                tags |= _in_scope(parse(archive.read(entry)).root_node, package)
    return tags


def _in_scope(scope: Node, owner: str) -> Iterator[tuple[tuple[str, MemberKey | None], int]]:
    since = None
    for node in scope.named_children:
        if node.is_extra:
            since = _since(text_of(node)) if text_of(node).startswith("/**") else since
            continue
        if node.type in TYPE_DECLARATIONS and (body := node.child_by_field_name("body")):
            name = f"{owner}.{field_text(node, 'name')}"
            yield from [((name, None), since)] if since else []
            yield from _in_scope(body, name)
        elif node.type == "enum_body_declarations":
            yield from _in_scope(node, owner)
        elif since:
            for declarator in node.children_by_field_name("declarator") or [node]:
                yield (owner, _member_key(declarator)), since
        since = None


def _member_key(node: Node) -> MemberKey:
    name = CONSTRUCTOR if node.type == "constructor_declaration" else field_text(node, "name")
    if node.type in ("variable_declarator", "enum_constant"):
        return name, None
    return name, tuple(map(_simple_type, parts(node.child_by_field_name("parameters"))))


def _simple_type(parameter: Node) -> str:
    written = text_of(next(part for part in parts(parameter) if part.type != "modifiers"))
    dimensions = (written + field_text(parameter, "dimensions")).rpartition(">")[2].count("[")
    dimensions += child_of_type(parameter, "...") is not None
    return re.split(r"[<\[]", written)[0].rpartition(".")[2].strip() + "[]" * dimensions


def _since(comment: str) -> int | None:
    tag = _SINCE.search(comment)
    return max(1, int(tag[1] or tag[2])) if tag else None
