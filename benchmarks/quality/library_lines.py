"""Which statements use a library. The text alone decides, and not the types under test."""

from tree_sitter import Node

from jdrift.java.lexer import words
from jdrift.java.resolve.parsed_file import package_of
from jdrift.java.symbols.declarations import type_node_of
from jdrift.java.symbols.jdk import jdk_packages
from jdrift.java.syntax import ancestors, descendants, field_text, parse_text, parts, text_of
from jdrift.workspace.folder import Workspace

_VARIABLES = ("variable_declarator", "formal_parameter", "resource", "enhanced_for_statement")


def own_packages(workspace: Workspace) -> set[str]:
    texts = (workspace.read(path) for kind in workspace.sources() for path in kind)
    return {package_of(parse_text(text).root_node) for text in texts if text}


def uses_a_library(statement: Node, method: Node, root: Node, own: set[str]) -> bool:
    """It names what the file imports from one, or a variable of such a class."""
    imports = (words(text_of(one)) for one in parts(root) if one.type == "import_declaration")
    dotted = (
        [word for word in one if word not in ("import", "static", ".", ";")] for one in imports
    )
    imported = {one[-1] for one in dotted if _is_a_librarys(one, own)} - {"*"}
    fields = (
        declarator
        for body in ancestors(method)
        for member in parts(body)
        for declarator in member.children_by_field_name("declarator")
    )
    variables = {
        field_text(one, "name")
        for one in (*fields, *descendants(method))
        if one.type in _VARIABLES and imported.intersection(words(text_of(type_node_of(one)))[:1])
    }
    return not (imported | variables).isdisjoint(words(text_of(statement)))


def _is_a_librarys(name: list[str], own: set[str]) -> bool:
    first_class = next((at for at, part in enumerate(name) if part[0].isupper()), -1)
    package = ".".join(name[:first_class])
    return package not in own and package not in jdk_packages()
