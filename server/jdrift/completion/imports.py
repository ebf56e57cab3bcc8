"""The imports that a suggestion needs, where there is no doubt which class is meant."""

from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from jdrift.index.arrangement import Arrangement
from jdrift.java.insertion import Insertion
from jdrift.java.jdk.table import jdk_class, jdk_packages
from jdrift.java.syntax import text_of

_WITH_A_CLASS_FIRST = frozenset({"method_invocation", "field_access", "method_reference"})
_ANNOTATIONS = frozenset({"annotation", "marker_annotation"})


def missing_imports(insertion: Insertion, others: Arrangement) -> tuple[str, ...]:
    names = insertion.types.names
    missing = {text_of(node) for node in _classes_named(insertion) if names.needs_import(node)}
    return tuple(sorted(filter(None, (_only_meaning(name, insertion, others) for name in missing))))


def _classes_named(insertion: Insertion) -> Iterator[Node]:
    """In the text, or just in front of it: `Files.` may be what the user typed."""
    for node in insertion.nodes():
        if node.type in _ANNOTATIONS:
            name = node.children[1]
        elif node.type in _WITH_A_CLASS_FIRST and node.children[1].type != "argument_list":
            name = node.children[0]
        elif node.type == "type_identifier" and node.parent:
            is_qualified = node.parent.type == "scoped_type_identifier" and node.prev_sibling
            if not is_qualified and text_of(node)[0].isupper():
                yield node
            continue
        else:
            continue
        is_capitalised = name.type == "identifier" and text_of(name)[:1].isupper()
        if is_capitalised and not insertion.types.variable(name):
            yield name


def _only_meaning(name: str, insertion: Insertion, others: Arrangement) -> str | None:
    """What the project's other files import under this name settles it."""
    files, package = others.classes.get(name, []), insertion.types.names.package
    if any(file.package == package for file in files):
        return None
    own = {f"{file.package}.{name}" for file in files if file.is_public and file.package}
    classes = filter(None, map(jdk_class, _jdk_classes().get(name, ())))
    jdk = {one.name for one in classes if one.lifetime.includes(insertion.target)}
    # As in an IDE, List does not mean java.awt.List unless the project says so.
    usual = {one for one in jdk if one.startswith("java.") and not one.startswith("java.awt.")}
    meanings = others.imported_as(name) or own | usual
    return meanings.pop() if len(meanings) == 1 and meanings <= own | jdk else None


@cache
def _jdk_classes() -> dict[str, list[str]]:
    by_simple_name: dict[str, list[str]] = {}
    for names in jdk_packages().values():
        for name in names:
            by_simple_name.setdefault(name.rpartition(".")[2], []).append(name)
    return by_simple_name
