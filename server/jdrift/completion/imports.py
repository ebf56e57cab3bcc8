"""The imports that a suggestion needs, where there is no doubt which class is meant."""

from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from jdrift.index.arrangement import Arrangement
from jdrift.index.source_file import SourceFile
from jdrift.java.insertion import Insertion
from jdrift.java.jdk.table import jdk_class, jdk_packages
from jdrift.java.symbols.classpath import Classpath
from jdrift.java.syntax import text_of

_WITH_A_CLASS_FIRST = frozenset({"method_invocation", "field_access", "method_reference"})
_ANNOTATIONS = frozenset({"annotation", "marker_annotation"})


def missing_imports(insertion: Insertion, others: Arrangement) -> tuple[str, ...]:
    names = insertion.types.names
    missing = {text_of(node) for node in _classes_named(insertion) if names.needs_import(node)}
    return tuple(sorted(filter(None, (_only_meaning(name, insertion, others) for name in missing))))


def _classes_named(insertion: Insertion) -> Iterator[Node]:
    """In the whole statement, since the user may have typed `Scanner in =` or `Files.`."""
    for node in insertion.statement_nodes():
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
    """What the project's other files mean by this name settles it."""
    files, package = others.classes.get(name, []), insertion.types.names.package
    if any(file.package == package for file in files):
        return None
    users = others.files_using(name)
    own = {
        f"{file.package}.{name}"
        for file in files
        if file.is_public
        and file.package
        and _is_in_reach(file, insertion.classpath, others, users)
    }
    classes = filter(None, map(jdk_class, _jdk_classes().get(name, ())))
    jdk = {one.name for one in classes if one.lifetime.includes(insertion.target)}
    # As in an IDE, List does not mean java.awt.List unless the project says so.
    usual = {one for one in jdk if one.startswith("java.") and not one.startswith("java.awt.")}
    imported = {one for user in users for one in user.imports if one.endswith(f".{name}")}
    meanings = imported or own | usual
    if len(meanings) != 1 or not meanings <= own | jdk:
        return None
    # A file that uses the name and cannot see this class has one that the index cannot.
    [meaning] = meanings
    witnesses = (user for user in users if user.package == package or not imported)
    return meaning if all(user.can_see(meaning) for user in witnesses) else None


def _is_in_reach(
    file: SourceFile, classpath: Classpath, others: Arrangement, users: list[SourceFile]
) -> bool:
    """Main code cannot use tests, and a module only what it depends on."""
    if file.header.source_set.is_test and not classpath.source_set.is_test:
        return False
    return any(one.module == others.module for one in (file, *users))


@cache
def _jdk_classes() -> dict[str, list[str]]:
    by_simple_name: dict[str, list[str]] = {}
    for names in jdk_packages().values():
        for name in names:
            by_simple_name.setdefault(name.rpartition(".")[2], []).append(name)
    return by_simple_name
