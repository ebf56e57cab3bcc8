"""A class declared in source, read from its syntax as far as it is asked about."""

from functools import cached_property
from typing import Protocol

from tree_sitter import Node

from jdrift.java.lifetime import ALWAYS, Lifetime
from jdrift.java.syntax import (
    TYPE_DECLARATIONS,
    ancestors,
    child_of_type,
    field_text,
    modifier,
    parts,
    text_of,
)
from jdrift.java.types import CONSTRUCTOR, Member, Type, array_of


class Names(Protocol):
    def type_written(self, node: Node | None) -> Type | None: ...
    def declared_by(self, body: Node) -> Type: ...


class SourceClass:
    lifetime = ALWAYS

    def __init__(self, name: str, body: Node, names: Names) -> None:
        assert body.parent
        self.name = name
        self._body = body
        self._node = body.parent
        self.is_interface = body.type == "interface_body"
        self._names = names
        self._supertypes: list[tuple[Type | None, Lifetime]] | None = None

    @cached_property
    def type_parameters(self) -> tuple[str, ...]:
        return type_parameters_of(self._node)

    @cached_property
    def uses_lombok(self) -> bool:
        """It may then have members that are not written."""
        return b"import lombok" in ([self._node, *ancestors(self._node)][-1].text or b"")

    @property
    def supertypes(self) -> list[tuple[Type | None, Lifetime]]:
        if self._supertypes is None:
            self._supertypes = []  # naming a supertype may lead back here
            self._supertypes = [(parent, ALWAYS) for parent in self._read_supertypes()]
        return self._supertypes

    @property
    def method_names(self) -> list[str]:
        return [name for kind, name in self._members if kind == "method"]

    def methods(self, name: str) -> list[Member]:
        methods = [self._method(node) for node in self._members.get(("method", name), ())]
        if self._node.type == "enum_declaration" and name in ("values", "valueOf"):
            own = self._names.declared_by(self._body)
            methods.append(Member(array_of(own)) if name == "values" else Member(own, (None,)))
        is_record = self._node.type == "record_declaration"
        return methods + (self.fields(name) if is_record else [])

    def fields(self, name: str) -> list[Member]:
        return [
            Member(
                self._names.declared_by(self._body)
                if node.type == "enum_constant"
                else declared_type(node, self._names)
            )
            for node in self._members.get(("field", name), ())
        ]

    def nested(self, name: str) -> Type | None:
        bodies = (n.child_by_field_name("body") for n in self._members.get(("type", name), ()))
        return next((self._names.declared_by(body) for body in bodies if body), None)

    def _read_supertypes(self) -> list[Type | None]:
        node, written = self._node, self._names.type_written
        match node.type:
            case "object_creation_expression":
                return [written(node.child_by_field_name("type"))]
            case "enum_constant":
                return [self._names.declared_by(node.parent) if node.parent else None]
        parents = [written(part) for part in parts(node.child_by_field_name("superclass"))[-1:]]
        if clause := child_of_type(node, "super_interfaces", "extends_interfaces"):
            parents += [written(part) for names in parts(clause) for part in parts(names)]
        if node.type == "enum_declaration":
            parents.append(Type("java.lang.Enum", (self._names.declared_by(self._body),)))
        return parents

    @cached_property
    def _members(self) -> dict[tuple[str, str], list[Node]]:
        nodes = parts(self._body) + parts(child_of_type(self._body, "enum_body_declarations"))
        nodes += parts(self._node.child_by_field_name("parameters"))  # a record's components
        members: dict[tuple[str, str], list[Node]] = {}
        for node in nodes:
            spread = child_of_type(node, "variable_declarator")  # in `String... names`
            for declarator in node.children_by_field_name("declarator") or [spread or node]:
                name = field_text(declarator, "name")
                if node.type == "constructor_declaration":
                    key = "method", CONSTRUCTOR
                elif node.type in ("method_declaration", "annotation_type_element_declaration"):
                    key = "method", name
                else:
                    key = "type" if node.type in TYPE_DECLARATIONS else "field", name
                members.setdefault(key, []).append(declarator)
        return members

    def _method(self, node: Node) -> Member:
        parameters = parts(node.child_by_field_name("parameters"))
        return Member(
            self._names.type_written(node.child_by_field_name("type")),
            tuple(declared_type(parameter, self._names) for parameter in parameters),
            type_parameters_of(node),
            is_varargs=any(parameter.type == "spread_parameter" for parameter in parameters),
            is_static=modifier(node, "static") is not None,
            is_abstract=node.child_by_field_name("body") is None,
        )


def type_parameters_of(declaration: Node) -> tuple[str, ...]:
    parameters = parts(declaration.child_by_field_name("type_parameters"))
    return tuple(text_of(child_of_type(parameter, "type_identifier")) for parameter in parameters)


def type_node_of(variable: Node) -> Node | None:
    """Where the type of a declarator, parameter, resource or pattern is written."""
    holder = variable.parent if variable.type == "variable_declarator" else variable
    if holder is None or holder.type == "instanceof_expression":
        return holder and holder.child_by_field_name("right")
    unlabelled = next((part for part in parts(holder) if part.type != "modifiers"), None)
    return holder.child_by_field_name("type") or unlabelled


def declared_type(variable: Node, names: Names) -> Type | None:
    is_spread = "spread_parameter" in (variable.type, variable.parent and variable.parent.type)
    dimensions = field_text(variable, "dimensions").count("[") + is_spread
    return array_of(names.type_written(type_node_of(variable)), dimensions)
