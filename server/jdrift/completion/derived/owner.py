"""The class that a member is being written in, without that member."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.precedents import Precedents
from jdrift.completion.derived.signature import Signature, Variable, code_of, read_signature
from jdrift.java import flags
from jdrift.java.insertion import InsertionReader
from jdrift.java.resolve.hierarchy import Inherited, hierarchy_of
from jdrift.java.resolve.names import FileNames
from jdrift.java.resolve.spelling import spelling_of, with_simple_names
from jdrift.java.symbols.declarations import annotations_of, flags_of, members_of
from jdrift.java.syntax import CLASS_BODIES, child_of_type, descendants, field_text, parts, text_of
from jdrift.java.types import ARRAY, Type

P = ParamSpec("P")
T = TypeVar("T")
_FUNCTIONS = ("method_declaration", "constructor_declaration")


class Field(NamedTuple):
    name: str
    type: str
    is_final: bool
    has_value: bool
    is_transient: bool

    @property
    def variable(self) -> Variable:
        return Variable(self.type, self.name)


class Method(NamedTuple):
    signature: Signature
    body: str


class Owner:
    def __init__(self, names: FileNames, body: Node, at: int, analysis: Analysis) -> None:
        assert body.parent
        self.names, self.body, self.node = names, body, body.parent
        self.target = names.classes.target
        imports = tuple("static " * one.is_static + one.name for one in names.imports)
        self.precedents = Precedents(analysis.view, self.target.java, imports)
        self.inside = body.children[0]
        self.memo: dict[object, Any] = {}
        own = names.declared_by(body)
        assert own.declaration
        self.declaration = own.declaration
        variables = self.declaration.type_parameters
        own = replace(own, arguments=tuple(Type(one, is_variable=True) for one in variables))
        self.hierarchy = hierarchy_of(own)
        # An anonymous class has neither.
        self.name = field_text(self.node, "name") * (self.node.type != "enum_constant")
        self.type = str(own) if self.name else ""
        self.members = [one for one in members_of(body) if not one.is_extra]
        self.above = [one for one in self.members if one.start_byte < at]
        self.below = self.members[len(self.above) :]
        self.annotations = annotations_of(self.node)

    @cached_property
    def code(self) -> str:
        return code_of(text_of(self.body))

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Not the static ones."""
        nodes = [one for one in self.members if one.type == "field_declaration"]
        nodes += parts(self.node.child_by_field_name("parameters"))
        return {one.name: one for node in nodes for one in _fields(node)}

    @cached_property
    def methods(self) -> dict[Node, Method]:
        """And constructors."""
        found = ((one, _method(one)) for one in self.members if one.type in _FUNCTIONS)
        return {node: method for node, method in found if method}

    @cached_property
    def neighbours(self) -> tuple[Method | None, Method | None]:
        """The members directly above and below."""
        above, below = self.above[-1:] or [self.body], self.below[:1] or [self.body]
        return self.methods.get(above[0]), self.methods.get(below[0])

    def is_a(self, flag: int) -> bool:
        return bool(self.declaration.flags & flag)

    def spelled(self, method: Inherited) -> tuple[Signature, tuple[str, ...]] | None:
        """An inherited header as this class would write it, and the classes that it names."""
        if not (spelling := spelling_of(method)):
            return None
        variables = method.owner.declaration.type_parameters
        words = dict.fromkeys(variables, "#") | dict(
            zip(variables, self._arguments(method), strict=False)
        )
        words = {
            name: text for name, text in words.items() if name not in method.member.type_parameters
        }
        for qualified in spelling.classes:  # as in `Parser.Builder`
            outer, _, simple = qualified.rpartition(".")
            is_hidden = self.names.import_of(simple, self.inside) != qualified
            if (
                is_hidden
                and self.names.import_of(short := outer.rpartition(".")[2], self.inside) == outer
            ):
                words[simple] = f"{short}.{simple}"
        text = re.sub(
            r"(?<![.\w])\w+", lambda word: words.get(word[0], word[0]), code_of(spelling.text)
        )
        text, more = with_simple_names(text)
        classes = (one for one in spelling.classes if one.rpartition(".")[2] not in words)
        signature = read_signature(text) if "#" not in text else None
        return signature and (signature, (*classes, *more))

    def _arguments(self, method: Inherited) -> list[str]:
        """Of the supertype that declares it: as they are written, where this class writes them."""
        clauses = (
            self.node.child_by_field_name(one) for one in ("superclass", "interfaces", "type")
        )
        for node in (one for clause in filter(None, clauses) for one in descendants(clause)):
            if node.type == "generic_type" and self.names.type_written(node) == method.owner.type:
                written = [text_of(one) for one in parts(parts(node)[-1])]
                if written:
                    return written
        return [_qualified(one) for one in method.owner.type.arguments]


def owner_at(reader: InsertionReader, analysis: Analysis) -> Owner | None:
    """None where no member can stand."""
    insertion = reader.in_file("", 1)
    at, root = insertion.start, insertion.tree.root_node
    brace = len(reader.site.before[: reader.site.braces[-1].offset].encode())
    body = (root.descendant_for_byte_range(brace, brace + 1) or root).parent
    if not (body and body.parent and body.type in CLASS_BODIES and body.parent.type != "ERROR"):
        return None
    later = child_of_type(body, "enum_body_declarations")
    if body.type == "class_body" or (later and later.start_byte < at):
        return Owner(insertion.types.names, body, at, analysis)
    return None


def remembered(function: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """For as long as the same member is being typed."""

    @wraps(function)
    def once(owner: Owner, /, *arguments: P.args, **named: P.kwargs) -> T:
        if (key := (function, arguments)) not in owner.memo:
            owner.memo[key] = function(owner, *arguments, **named)
        found: T = owner.memo[key]
        return found

    return once


@remembered
def missing(owner: Owner, classes: tuple[str, ...]) -> tuple[str, ...] | None:
    """The imports that the file lacks. None if a class is out of reach, or its name is taken."""
    names, needed = owner.names, []
    classpath, statics = (
        names.classes.classpath,
        {one.name for one in names.imports if one.is_static},
    )
    for one in dict.fromkeys(classes):
        outer, _, simple = (qualified := one.removeprefix("static ")).rpartition(".")
        if one != qualified:
            meant, class_ = qualified if {outer, qualified} & statics else None, outer
        else:
            meant, class_ = names.import_of(simple, owner.inside), qualified
        if meant != qualified:
            is_absent = classpath.dependencies.is_whole and not names.qualified(class_)
            if meant or is_absent or not classpath.is_in_reach(class_):
                return None
            needed.append(one)
    return tuple(needed)


def _fields(node: Node) -> Iterator[Field]:
    access, type_ = flags_of(node), " ".join(field_text(node, "type").split())
    is_transient = "transient" in text_of(child_of_type(node, "modifiers")).split()
    for one in node.children_by_field_name("declarator") or [node]:
        if type_ and not access & flags.STATIC:
            whole, has_value = type_ + field_text(one, "dimensions"), bool(field_text(one, "value"))
            yield Field(
                field_text(one, "name"), whole, bool(access & flags.FINAL), has_value, is_transient
            )


def _method(node: Node) -> Method | None:
    body = field_text(node, "body")
    signature = read_signature(text_of(node).removesuffix(body or ";"))
    return signature and Method(signature, body)


def _qualified(type_: Type | None) -> str:
    """`#` where it is not known exactly."""
    if type_ is None or type_.is_bound or type_.name == "?":
        return "#"
    arguments = ", ".join(map(_qualified, type_.arguments))
    return (
        f"{arguments}[]" if type_.name == ARRAY else f"{type_.name}<{arguments}>".removesuffix("<>")
    )
