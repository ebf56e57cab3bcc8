"""How a feature is told from a syntax node. Each returns the part that shows it, or None.

Where tree-sitter-java cannot parse a feature, its text is read instead.
"""

import re
from collections.abc import Callable

from tree_sitter import Node

from jdrift.java.flags import INTERFACE
from jdrift.java.lexer import mask, words
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import hierarchy_of
from jdrift.java.resolve.overloads import parameters_for
from jdrift.java.symbols.declarations import declared_type
from jdrift.java.syntax import (
    CLASS_BODIES,
    ancestors,
    child_of_type,
    field_text,
    modifier,
    parts,
    text_of,
)
from jdrift.java.types import BOXES, STRING, Type

Mark = Callable[[Node, Expressions], Node | None]

_STATEMENT_LISTS = frozenset({"block", "constructor_body", "switch_block_statement_group"})
_STATEMENT_HOLDERS = _STATEMENT_LISTS | {"program", "labeled_statement", "ERROR"}
_TYPE_USES = {"annotated_type", "object_creation_expression", "array_creation_expression"}
_TYPE_USES |= {"dimensions", "wildcard", "type_parameter", "scoped_type_identifier"}
_WIDE_SELECTORS = {"long", "float", "double", "boolean"}


def whole(node: Node, types: Expressions) -> Node:
    return node


def first(node: Node, types: Expressions) -> Node:
    return node.children[0] if node.children else node


def keyword(kind: str) -> Mark:
    return lambda node, types: child_of_type(node, kind)


def field(name: str) -> Mark:
    return lambda node, types: node.child_by_field_name(name)


def matching(pattern: str) -> Mark:
    return lambda node, types: node if re.fullmatch(pattern, text_of(node), re.DOTALL) else None


def interface_method(*keywords: str) -> Mark:
    def mark(node: Node, types: Expressions) -> Node | None:
        found = (modifier(node, word) for word in keywords if _parent(node) == "interface_body")
        return next(filter(None, found), None)

    return mark


def assertion(node: Node, types: Expressions) -> Node | None:
    """Old code calls a method of that name."""
    return None if re.fullmatch(r"assert\(.*\);", text_of(node), re.DOTALL) else node.children[0]


def yield_value(node: Node, types: Expressions) -> Node | None:
    """Likewise."""
    return None if text_of(node).startswith("yield(") else node.children[0]


def underscore(node: Node, types: Expressions) -> Node | None:
    """Up to Java 8 it is an ordinary name, except for a lambda's parameter."""
    in_lambda = _parent(node) in ("lambda_expression", "inferred_parameters")
    is_name = types.names.classes.target.language.java <= 8 and not in_lambda
    return node if text_of(node) == "_" and not is_name else None


def boxing(node: Node, types: Expressions) -> Node | None:
    if node.type == "variable_declarator":
        value = node.child_by_field_name("value")
        return value if _boxes(declared_type(node, types.names), types.type_of(value)) else None
    if node.type == "assignment_expression":
        left, right = parts(node)[0], parts(node)[-1]
        is_plain = field_text(node, "operator") == "="
        return right if is_plain and _boxes(types.type_of(left), types.type_of(right)) else None
    use, arguments = types.use(node), types.arguments(node)
    forms = [parameters_for(candidate, arguments) or [] for candidate in use.fitting]
    given = [argument.type for argument in arguments]
    always = use.owner.is_whole and forms and all(any(map(_boxes, form, given)) for form in forms)
    return node.child_by_field_name("arguments") if always else None


def interface_override(node: Node, types: Expressions) -> Node | None:
    method = node.parent and node.parent.parent
    if field_text(node, "name") != "Override" or not method:
        return None
    hierarchy = hierarchy_of(next(types.names.enclosing_classes(method), None))
    inherited = [
        c
        for c in hierarchy.methods(field_text(method, "name"))
        if c.owner is not hierarchy.ancestors[0]
    ]
    from_interfaces = inherited and all(c.owner.declaration.flags & INTERFACE for c in inherited)
    return node if hierarchy.is_whole and from_interfaces else None


def string_switch(node: Node, types: Expressions) -> Node | None:
    if node.type == "switch_label":
        return child_of_type(node, "string_literal")
    return _selector_if(node, types, lambda selector: selector == STRING)


def object_switch(node: Node, types: Expressions) -> Node | None:
    def is_new(selector: Type) -> bool:
        hierarchy = hierarchy_of(selector)
        is_old = selector == STRING or selector.name in BOXES.values()
        return hierarchy.is_whole and not is_old and not any(hierarchy.as_a("java.lang.Enum"))

    return _selector_if(node, types, is_new)


def primitive_pattern(node: Node, types: Expressions) -> Node | None:
    if node.type == "switch_expression":
        return _selector_if(node, types, lambda selector: selector.name in _WIDE_SELECTORS)
    return child_of_type(node, "integral_type", "floating_point_type", "boolean_type")


def switch_as_value(node: Node, types: Expressions) -> Node | None:
    """The grammar has one node for the statement and the expression."""
    parent = _parent(node)
    is_statement = parent in _STATEMENT_HOLDERS or parent.endswith("_statement")
    gives_value = parent in ("return_statement", "yield_statement", "throw_statement")
    return node.children[0] if gives_value or not is_statement else None


def case_pattern(node: Node, types: Expressions) -> Node | None:
    has_final = words(text_of(node))[1:2] == ["final"]
    return node if has_final else child_of_type(node, "pattern")


def record_pattern(node: Node, types: Expressions) -> Node | None:
    if node.type == "instanceof_expression":
        return child_of_type(node, "record_pattern")
    return node if re.match(r"case\s+[\w.]+\s*(<.*>\s*)?\(", text_of(node)) else None


def qualified_enum_case(node: Node, types: Expressions) -> Node | None:
    label = child_of_type(node, "field_access")
    return label if any(hierarchy_of(types.type_of(label)).as_a("java.lang.Enum")) else None


def type_annotation(node: Node, types: Expressions) -> Node | None:
    return node if _parent(node) in _TYPE_USES else None


def repeated_annotation(node: Node, types: Expressions) -> Node | None:
    names = [field_text(other, "name") for other in parts(node.parent)]
    repeats = _parent(node) == "modifiers" and names.count(field_text(node, "name")) > 1
    return node if repeats else None


def captured_variable(node: Node, types: Expressions) -> Node | None:
    """A local of the enclosing method, used in an anonymous or local class."""
    body = next((scope for scope in ancestors(node) if scope.type in CLASS_BODIES), None)
    parent = node.parent
    if not (body and parent) or node in map(parent.child_by_field_name, ("name", "field")):
        return None
    name = types.variable(node)
    if not isinstance(name, Node) or name.start_byte >= body.start_byte or not name.parent:
        return None
    holder = name.parent.parent if name.parent.type == "variable_declarator" else name.parent
    return None if not holder or holder.type == "resource" or modifier(holder, "final") else node


def existing_resource(node: Node, types: Expressions) -> Node | None:
    return None if node.child_by_field_name("name") else node


def anonymous_diamond(node: Node, types: Expressions) -> Node | None:
    body = child_of_type(node, "class_body")
    return body.children[0] if body and words(field_text(node, "type"))[-2:] == ["<", ">"] else None


def inferred_type(node: Node, types: Expressions) -> Node | None:
    """Lombok offers a `var` of its own to older code."""
    imported = (entry.name in ("lombok", "lombok.var") for entry in types.names.imports)
    return node if text_of(node) == "var" and not any(imported) else None


def var_parameter(node: Node, types: Expressions) -> Node | None:
    return node.child_by_field_name("type") if field_text(node, "type") == "var" else None


def local_type(node: Node, types: Expressions) -> Node | None:
    return child_of_type(node, "enum", "interface") if _parent(node) in _STATEMENT_LISTS else None


def static_in_inner_class(node: Node, types: Expressions) -> Node | None:
    owner = node.parent and node.parent.parent
    if not owner or _parent(node) != "class_body" or owner.type == "record_declaration":
        return None
    is_static = modifier(owner, "static") or _parent(owner) in ("program", "ERROR")
    if is_static or _parent(owner) in ("interface_body", "annotation_type_body"):
        return None
    if node.type == "field_declaration" and modifier(node, "final"):
        return None  # it may be a constant
    return modifier(node, "static") or child_of_type(node, "static", "enum", "interface")


def top_level(node: Node, types: Expressions) -> Node | None:
    """Not where a broken file has lost the class around it."""
    is_outside = node.parent and node.parent.type == "program" and not node.parent.has_error
    return node.child_by_field_name("name") if is_outside else None


def constructor_prologue(node: Node, types: Expressions) -> Node | None:
    code = mask((node.text or b"").decode("latin-1"))  # one character a byte
    call = re.search(r"[;}]\s*(this|super)\s*\(", code)
    if not call or code.count("{", 0, call.end()) != code.count("}", 0, call.end()) + 1:
        return None
    start = node.start_byte + call.start(1)
    return node.descendant_for_byte_range(start, start + len(call[1]))


def _parent(node: Node) -> str:
    return node.parent.type if node.parent else ""


def _boxes(wanted: Type | None, given: Type | None) -> bool:
    if wanted is None or given is None or given.is_variable or given.name == "null":
        return False
    return wanted.is_primitive != given.is_primitive


def _selector_if(switch: Node, types: Expressions, test: Callable[[Type], bool]) -> Node | None:
    condition = switch.child_by_field_name("condition")
    selector = types.type_of(condition)
    return condition if selector and test(selector) else None
