"""A class declared in source, read from its syntax as far as it is asked about."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.availability import ALWAYS, ApiAvailability
from jdrift.java.credentials import without_credentials
from jdrift.java.lexer import words
from jdrift.java.symbols import lombok
from jdrift.java.symbols.declarations import (
    Names,
    annotations_of,
    bounds_of,
    declarator_of,
    declared_type,
    flags_of,
    members_of,
    type_node_of,
    type_parameters_of,
)
from jdrift.java.syntax import TYPE_DECLARATIONS, child_of_type, field_text, parts, text_of
from jdrift.java.types import CONSTRUCTOR, ELEMENT_TYPES, STRING, Member, Type, array_of

_FLAGS_OF_KIND = {
    "interface_declaration": flags.INTERFACE | flags.ABSTRACT | flags.STATIC,
    "annotation_type_declaration": flags.ANNOTATION
    | flags.INTERFACE
    | flags.ABSTRACT
    | flags.STATIC,
    "enum_declaration": flags.ENUM | flags.STATIC,
    "record_declaration": flags.RECORD | flags.FINAL | flags.STATIC,
}
_CONSTANT = flags.PUBLIC | flags.STATIC | flags.FINAL
_METHODS = ("method_declaration", "annotation_type_element_declaration")
_FIELDS = ("field_declaration", "constant_declaration")
_Index = dict[str, list[Node]]


class SourceClass:
    availability = ALWAYS
    self_type = None

    def __init__(self, name: str, body: Node, names: Names) -> None:
        assert body.parent
        self.name = name
        self.package = names.package
        self._body = body
        self._node = body.parent
        self._names = names
        self._supertypes: list[tuple[Type | None, ApiAvailability]] | None = None
        self._lombok: lombok.Generated | None = None
        self._fields: dict[str, list[Member]] = {}
        self._methods: dict[str, list[Member]] = {}

    @cached_property
    def flags(self) -> int:
        holder = self._node.parent
        in_interface = holder and holder.type in ("interface_body", "annotation_type_body")
        implied = flags.PUBLIC | flags.STATIC if in_interface else 0
        return flags_of(self._node) | _FLAGS_OF_KIND.get(self._node.type, 0) | implied

    @cached_property
    def is_complete(self) -> bool:
        """Where a member does not parse, it may be missing."""
        broken = (node for node in members_of(self._body) if node.has_error)
        return self._generated.is_complete and all(map(_has_a_sound_header, broken))

    @cached_property
    def type_parameters(self) -> tuple[str, ...]:
        return type_parameters_of(self._node)

    @property
    def supertypes(self) -> list[tuple[Type | None, ApiAvailability]]:
        if self._supertypes is None:
            self._supertypes = [(None, ALWAYS)]  # naming a supertype may lead back here
            self._supertypes = [(parent, ALWAYS) for parent in self._read_supertypes()]
        return self._supertypes

    @property
    def permitted(self) -> list[Type | None]:
        if clause := self._node.child_by_field_name("permits"):
            return [self._names.type_written(part) for part in parts(parts(clause)[0])]
        modifiers = child_of_type(self._node, "modifiers")
        if not (modifiers and child_of_type(modifiers, "sealed")):
            return []
        return [
            one
            for one in self._names.classes_in_file()
            if one.declaration
            and any(parent and parent.name == self.name for parent, _ in one.declaration.supertypes)
        ]

    @cached_property
    def targets(self) -> Collection[str] | None:
        target = annotations_of(self._node).get("Target")
        if target is None or target.has_error:
            return None
        return ELEMENT_TYPES.intersection(words(field_text(target, "arguments")))

    @cached_property
    def method_names(self) -> Collection[str]:
        implied = (member.name for member in self._implied)
        return dict.fromkeys((*self._index[0], *implied, *self._generated.methods))

    @cached_property
    def field_names(self) -> list[str]:
        return [*self._index[1], *self._generated.fields]

    @cached_property
    def nested_names(self) -> set[str]:
        return {*self._index[2], *self._generated.classes}

    def methods(self, name: str) -> list[Member]:
        if name not in self._methods:
            found = [self._method(name, node) for node in self._index[0].get(name, ())]
            others = (*self._generated.methods.get(name, ()), *self._implied)
            for other in (member for member in others if member.name == name):
                if not any(one.parameters == other.parameters for one in found):
                    found.append(other)
            self._methods[name] = found
        return self._methods[name]

    def declarations(self, name: str) -> list[Node]:
        """Of the methods that are written, which come first in `methods`."""
        return self._index[0].get(name, [])

    def annotations_on(self, member: Member) -> set[str]:
        """The simple names of those on a field, or on any overload of a method."""
        nodes = self._index[member.parameters is None].get(member.name, ())
        holders = (one.parent if one.type == "variable_declarator" else one for one in nodes)
        return {name for one in holders if one for name in annotations_of(one)}

    def import_of(self, name: str, where: Node) -> str | None:
        return self._names.import_of(name, where)

    def fields(self, name: str) -> list[Member]:
        if name not in self._fields:
            found = [self._field(name, node) for node in self._index[1].get(name, ())]
            self._fields[name] = found or self._generated.fields.get(name, [])
        return self._fields[name]

    def nested(self, name: str) -> Type | None:
        bodies = (node.child_by_field_name("body") for node in self._index[2].get(name, ()))
        written = next((self._names.declared_by(body) for body in bodies if body), None)
        return self._generated.nested(name, written)

    @property
    def _own_type(self) -> Type:
        return self._names.declared_by(self._body)

    @property
    def _generated(self) -> lombok.Generated:
        if self._lombok is None:
            self._lombok = lombok.Generated()  # naming a field's type may lead back here
            self._lombok = lombok.generated(self._node, self._own_type, self._names)
        return self._lombok

    @cached_property
    def _components(self) -> list[Member]:
        """Of a record, as its accessors."""
        if not self.flags & flags.RECORD:
            return []
        nodes = map(declarator_of, parts(self._node.child_by_field_name("parameters")))
        return [
            Member(field_text(node, "name"), declared_type(node, self._names), parameters=())
            for node in nodes
        ]

    @cached_property
    def _implied(self) -> list[Member]:
        """The methods that the compiler writes."""
        own, access = self._own_type, self.flags & flags.ACCESS
        if self.flags & flags.ENUM:
            static = flags.PUBLIC | flags.STATIC
            return [
                Member("values", array_of(own), static, ()),
                Member("valueOf", own, static, (STRING,)),
            ]
        if self.flags & flags.RECORD:
            canonical = self._method(CONSTRUCTOR, self._node)
            return [*self._components, replace(canonical, flags=canonical.flags | access)]
        has_one = CONSTRUCTOR in self._index[0] or CONSTRUCTOR in self._generated.methods
        return (
            []
            if has_one or self.flags & flags.INTERFACE
            else [Member(CONSTRUCTOR, None, access, ())]
        )

    def _read_supertypes(self) -> list[Type | None]:
        node, written = self._node, self._names.type_written
        match node.type:
            case "object_creation_expression":
                return [written(node.child_by_field_name("type"))]
            case "enum_constant":
                return [self._names.declared_by(node.parent) if node.parent else None]
            case "annotation_type_declaration":
                return [Type("java.lang.annotation.Annotation")]
            case "ERROR":
                return [None]
        parents = [written(part) for part in parts(node.child_by_field_name("superclass"))[-1:]]
        if node.type == "enum_declaration":
            parents.append(Type("java.lang.Enum", (self._own_type,)))
        elif node.type == "record_declaration":
            parents.append(Type("java.lang.Record"))
        if clause := child_of_type(node, "super_interfaces", "extends_interfaces"):
            parents += [written(part) for names in parts(clause) for part in parts(names)]
        return parents

    @cached_property
    def _index(self) -> tuple[_Index, _Index, _Index]:
        """Its methods, fields and classes, by name."""
        index: tuple[_Index, _Index, _Index] = {}, {}, {}
        for kind, name, node in self._declarations():
            index[kind].setdefault(name, []).append(node)
        return index

    def _declarations(self) -> Iterator[tuple[int, str, Node]]:
        for node in parts(self._node.child_by_field_name("parameters")):
            yield 1, field_text(declarator_of(node), "name"), declarator_of(node)
        for node in members_of(self._body):
            kind = node.type
            if kind in _METHODS:
                yield 0, field_text(node, "name"), node
            elif kind == "constructor_declaration":
                yield 0, CONSTRUCTOR, node
            elif kind in _FIELDS:
                for one in node.children_by_field_name("declarator"):
                    yield 1, field_text(one, "name"), one
            elif kind == "enum_constant" or kind in TYPE_DECLARATIONS:
                yield 1 + (kind != "enum_constant"), field_text(node, "name"), node

    def _field(self, name: str, node: Node) -> Member:
        if node.type == "enum_constant":
            return Member(name, self._own_type, _CONSTANT | flags.ENUM)
        holder = node.parent
        if holder is None or holder.type not in _FIELDS:
            access = flags.PRIVATE | flags.FINAL  # a record's component
        else:
            access = flags_of(holder) | _CONSTANT * bool(self.flags & flags.INTERFACE)
        return Member(
            name,
            declared_type(node, self._names),
            self._generated.field_flags(access),
            written=_one_line(type_node_of(node), name),
        )

    def _method(self, name: str, node: Node) -> Member:
        written = [
            declarator_of(one)
            for one in parts(node.child_by_field_name("parameters"))
            if one.type != "receiver_parameter"
        ]
        access = flags_of(node) if node != self._node else 0
        if self.flags & flags.INTERFACE:
            access |= 0 if access & flags.PRIVATE else flags.PUBLIC
            access |= 0 if node.child_by_field_name("body") else flags.ABSTRACT
        if written and written[-1].type == "variable_declarator":
            access |= flags.VARARGS
        if name != CONSTRUCTOR:
            access |= self._generated.forced_flags
        result = self._names.type_written(node.child_by_field_name("type"))
        return Member(
            name,
            array_of(result, field_text(node, "dimensions").count("[")),
            access,
            tuple(declared_type(one, self._names) for one in written),
            type_parameters_of(node) if node != self._node else (),
            tuple(map(self._names.type_written, parts(child_of_type(node, "throws")))),
            tuple(field_text(one, "name") for one in written),
            bounds=tuple(bounds_of(node, self._names)) if node != self._node else (),
            written=_one_line(
                node.child_by_field_name("type"), name + field_text(node, "parameters")
            ),
        )


def _one_line(type_: Node | None, rest: str) -> str:
    """A signature goes into other files' prompts, and its annotations may hold a credential."""
    return " ".join(without_credentials(f"{text_of(type_)} {rest}").split())


def _has_a_sound_header(member: Node) -> bool:
    body = member.child_by_field_name("body")
    return not member.is_error and (
        body is None or not any(p.has_error for p in member.children if p != body)
    )
