"""The class that a member is being written in, without that member."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.precedents import Precedents
from jdrift.completion.derived.signature import Signature, Variable, code_of, read_signature
from jdrift.completion.derived.surroundings import opened_by_the_last_brace
from jdrift.java import flags
from jdrift.java.insertion import InsertionReader
from jdrift.java.resolve.hierarchy import Inherited, hierarchy_of
from jdrift.java.resolve.names import FileNames
from jdrift.java.resolve.spelling import spelling_in
from jdrift.java.symbols.declarations import annotations_of, flags_of, members_of
from jdrift.java.syntax import child_of_type, field_text, modifier, parts, text_of
from jdrift.java.types import Type

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Field(NamedTuple):
    type: str
    name: str
    is_final: bool
    has_value: bool
    is_transient: bool

    @property
    def variable(self) -> Variable:
        return Variable(self.type, self.name)


class DeclaredMethod(NamedTuple):
    signature: Signature
    body: str


class Owner:
    def __init__(self, names: FileNames, body: Node, at: int, analysis: Analysis) -> None:
        own = names.declared_by(body)
        assert body.parent and own.declaration
        self.names, self.body, self.node, self.inside = names, body, body.parent, body.children[0]
        self.declaration, self.target = own.declaration, names.classes.target
        variables = (Type(one, is_variable=True) for one in own.declaration.type_parameters)
        own = replace(own, arguments=tuple(variables))
        self.hierarchy, self.vantage = hierarchy_of(own), names.vantage(self.inside)
        self.name = field_text(self.node, "name") * (self.node.type != "enum_constant")
        self.type = str(own) if self.name else ""
        """An anonymous class has neither."""
        self.is_nested = self.node.parent != names.root
        self.annotations = annotations_of(self.node).keys()
        self.members = [one for one in members_of(body) if not one.is_extra]
        self.above = [one for one in self.members if one.start_byte < at]
        self.below = self.members[len(self.above) :]
        self.imports = tuple("static " * one.is_static + one.name for one in names.imports)
        self.precedents = Precedents(analysis.view, self.target.java, self.imports)
        self.memo: dict[object, Any] = {}

    @cached_property
    def code(self) -> str:
        return code_of(text_of(self.body))

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Not the static ones."""
        nodes = parts(self.node.child_by_field_name("parameters"))
        nodes += [one for one in self.members if one.type == "field_declaration"]
        return {one.name: one for node in nodes for one in _fields(node)}

    @cached_property
    def methods(self) -> list[DeclaredMethod]:
        """And constructors."""
        return list(filter(None, map(_method, self.members)))

    @cached_property
    def neighbours(self) -> list[DeclaredMethod | None]:
        """The members directly above and below."""
        return [_method(side[0]) if side else None for side in (self.above[-1:], self.below)]

    def is_a(self, flag: int) -> bool:
        return bool(self.declaration.flags & flag)

    def target_of(self, field: Field, method: Signature) -> str:
        """Bare only where the class assigns its fields so, and no parameter hides this one."""
        is_hidden = field.name in method.names
        is_bare = not is_hidden and "this." not in self.code and bool(self.methods)
        return field.name if is_bare else f"this.{field.name}"

    def may_use(self, method: Inherited) -> bool:
        return self.vantage.sees(method) and not method.lacking(self.target)

    def spelled(self, method: Inherited) -> tuple[Signature, tuple[str, ...]] | None:
        """Another class's header as this one would write it, and the classes that it names."""
        spelling = spelling_in(self.body, self.names, method)
        signature = spelling and read_signature(spelling.text)
        return (signature, spelling.classes) if signature and spelling else None


def owner_at(reader: InsertionReader, analysis: Analysis) -> Owner | None:
    """None where no member with a body can stand."""
    insertion, body = reader.in_file("", 1), opened_by_the_last_brace(reader)
    later = body and child_of_type(body, "enum_body_declarations")
    if body and (body.type == "class_body" or (later and later.start_byte < insertion.start)):
        return Owner(insertion.types.names, body, insertion.start, analysis)
    return None


def remembered(function: Callable[[Owner, *Arguments], T]) -> Callable[[Owner, *Arguments], T]:
    """For as long as the same member is being typed."""

    def once(owner: Owner, *arguments: *Arguments) -> T:
        if (key := (function, arguments)) not in owner.memo:
            owner.memo[key] = function(owner, *arguments)
        found: T = owner.memo[key]
        return found

    return once


@remembered
def missing_imports(owner: Owner, classes: tuple[str, ...]) -> tuple[str, ...] | None:
    """None if a class is out of reach, or its simple name is taken."""
    names, classpath, needed = owner.names, owner.names.classes.classpath, []
    for one in classes:
        outer, _, simple = one.rpartition(".")
        if one.startswith("static "):
            meant = one if one in owner.imports or outer in owner.imports else None
            class_ = outer.removeprefix("static ")
        else:
            meant, class_ = names.import_of(simple, owner.inside), one
        if meant != one:
            is_absent = classpath.dependencies.is_whole and not names.qualified(class_)
            if meant or is_absent or not classpath.is_in_reach(class_):
                return None
            needed.append(one)
    return tuple(needed)


def _fields(node: Node) -> Iterator[Field]:
    access, type_ = flags_of(node), " ".join(field_text(node, "type").split())
    for one in node.children_by_field_name("declarator") or [node]:
        if type_ and not access & flags.STATIC:
            facts = access & flags.FINAL, field_text(one, "value"), modifier(node, "transient")
            whole = type_ + field_text(one, "dimensions")
            yield Field(whole, field_text(one, "name"), *map(bool, facts))


def _method(node: Node) -> DeclaredMethod | None:
    if node.type not in ("method_declaration", "constructor_declaration"):
        return None
    body = field_text(node, "body")
    signature = read_signature(text_of(node).removesuffix(body or ";"))
    return signature and DeclaredMethod(signature, body)
