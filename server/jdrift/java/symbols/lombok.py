"""What Lombok adds to a class. Where that is not sure, the class may have any member."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.availability import ALWAYS
from jdrift.java.symbols.declarations import (
    Names,
    annotations_of,
    declarator_of,
    declared_type,
    flags_of,
    members_of,
    type_parameters_of,
)
from jdrift.java.symbols.synthetic import Members, SyntheticClass
from jdrift.java.syntax import TYPE_DECLARATIONS, field_text, parts, text_of
from jdrift.java.types import (
    BOOLEAN,
    CONSTRUCTOR,
    OBJECT,
    SELF,
    STRING,
    THROWABLE,
    VOID,
    Member,
    Type,
    as_bound,
)

_LOGGERS = {
    "Slf4j": "org.slf4j.Logger",
    "XSlf4j": "org.slf4j.ext.XLogger",
    "Log": "java.util.logging.Logger",
    "Log4j": "org.apache.log4j.Logger",
    "Log4j2": "org.apache.logging.log4j.Logger",
    "CommonsLog": "org.apache.commons.logging.Log",
    "JBossLog": "org.jboss.logging.Logger",
    "Flogger": "com.google.common.flogger.FluentLogger",
    "CustomLog": "",
}
_NOT_FOLLOWED = {"Delegate", "WithBy", "Wither", "FieldDefaults"}
# Of lombok.config: they change what members are called, or who may use them.
_RENAMING_KEYS = ("accessors.", "fielddefaults.", "getter.", "builder.", "noargs")
_SETTING = re.compile(r"(?im)^\s*lombok\.([\w.]+)\s*\+?=\s*(\S+)")
_ACCESS_LEVELS = {"PRIVATE": flags.PRIVATE, "PROTECTED": flags.PROTECTED, "PACKAGE": 0, "MODULE": 0}
_PRODUCT, _BUILDER = Type("$C", is_variable=True), Type("$B", is_variable=True)
_Annotations = dict[str, Node]


@dataclass
class Generated:
    methods: Members = field(default_factory=dict)
    fields: Members = field(default_factory=dict)
    classes: dict[str, SyntheticClass] = field(default_factory=dict)
    forced_flags: int = 0
    """Of every member."""
    is_value: bool = False
    is_complete: bool = True

    def add(self, member: Member) -> None:
        self.methods.setdefault(member.name, []).append(member)

    def field_flags(self, written: int) -> int:
        is_hidden = self.is_value and not written & (flags.ACCESS | flags.STATIC)
        return written | self.forced_flags | flags.PRIVATE * is_hidden

    def nested(self, name: str, written: Type | None) -> Type | None:
        """Lombok fills in a builder that is written in part."""
        if (made := self.classes.get(name)) is None:
            return written
        return Type(made.name, declaration=replace(made, is_complete=False) if written else made)


class _Field(NamedTuple):
    name: str
    type: Type | None
    flags: int
    has_value: bool
    annotations: _Annotations


def generated(node: Node, own: Type, names: Names) -> Generated:
    """`node` declares the class."""
    if names.lombok_config is None:
        return Generated()
    on_class, fields = annotations_of(node), list(_fields(node, names))
    methods = members_of(body) if (body := node.child_by_field_name("body")) else []
    used = {*on_class, *(name for member in methods for name in annotations_of(member))}
    config = {key.lower(): value for key, value in _SETTING.findall(names.lombok_config)}
    made = Generated(is_value="Value" in on_class)
    made.forced_flags = flags.STATIC * ("UtilityClass" in on_class)
    is_renamed = any(key.startswith(_RENAMING_KEYS) for key in config)
    made.is_complete = not (is_renamed or used & _NOT_FOLLOWED or _fills_a_builder(node))
    # `this`, with its own variables, so that a receiver's arguments carry over.
    own = replace(own, arguments=tuple(Type(n, is_variable=True) for n in type_parameters_of(node)))
    for one in fields:
        _add_accessors(made, one, on_class, own, is_renamed)
    instance = [one for one in fields if not one.flags & flags.STATIC]
    _add_constructors(
        made, instance, on_class, own, any(m.type == "constructor_declaration" for m in methods)
    )
    own_members = (one for one in methods if one.type not in TYPE_DECLARATIONS)
    built = [one for one in (node, *own_members) if _builder_on(one)]
    for target in built:
        is_followed = target == node or target.type == "constructor_declaration"
        taken = instance if target == node else list(_parameters(target, names))
        # Several may share one builder.
        _add_builder(made, target, own, names, taken if is_followed and len(built) == 1 else None)
        made.is_complete &= is_followed
    for logger in on_class.keys() & _LOGGERS.keys():
        name = config.get("log.fieldname", "log")
        made.fields[name] = [
            Member(name, names.qualified(_LOGGERS[logger]), flags.PRIVATE | flags.STATIC)
        ]
    if "FieldNameConstants" in on_class:
        made.classes["Fields"] = SyntheticClass(f"{own.name}.Fields", is_complete=False)
    if on_class.keys() & {"Data", "EqualsAndHashCode"}:
        made.add(Member("canEqual", BOOLEAN, flags.PROTECTED, (OBJECT,)))
    return made


def _fields(node: Node, names: Names) -> Iterator[_Field]:
    yield from _parameters(node, names)
    body = node.child_by_field_name("body")
    for member in members_of(body) if body else ():
        for one in member.children_by_field_name("declarator"):
            has_value = one.child_by_field_name("value") is not None
            type_, annotations = declared_type(one, names), annotations_of(member)
            yield _Field(field_text(one, "name"), type_, flags_of(member), has_value, annotations)


def _parameters(node: Node, names: Names) -> Iterator[_Field]:
    """Of a record or a constructor."""
    for parameter in parts(node.child_by_field_name("parameters")):
        one, access = declarator_of(parameter), flags.PRIVATE | flags.FINAL
        name, type_ = field_text(one, "name"), declared_type(one, names)
        yield _Field(name, type_, access, False, annotations_of(parameter))


def _builder_on(node: Node) -> Node | None:
    annotations = annotations_of(node)
    return annotations.get("Builder") or annotations.get("SuperBuilder")


def _fills_a_builder(node: Node) -> bool:
    outer = node.parent and node.parent.parent
    return bool(outer and "Builder" in field_text(node, "name") and "Builder" in text_of(outer))


def _add_accessors(
    made: Generated, one: _Field, on_class: _Annotations, own: Type, is_renamed: bool
) -> None:
    inherited = {} if one.flags & flags.STATIC else on_class
    style = one.annotations.get("Accessors") or on_class.get("Accessors")
    made.is_complete &= not _option(style, "prefix")
    is_fluent = _option(style, "fluent") == "true"
    is_chained = (_option(style, "chain") or str(is_fluent).lower()) == "true"
    has_is = one.type == BOOLEAN and re.match("is[^a-z]", one.name)
    stem = one.name[2:] if has_is else _capitalised(one.name)

    def access(annotation: str, *implied_by: str) -> int | None:
        written = one.annotations.get(annotation) or inherited.get(annotation)
        if not (written or inherited.keys() & implied_by):
            return None
        level = _access(written)
        return None if level is None else level | one.flags & flags.STATIC

    def method(name: str, result: Type | None, level: int) -> Member:
        return Member(name, result, level, (one.type,), parameter_names=(one.name,))

    if (level := access("Getter", "Data", "Value")) is not None:
        prefix = "is" if one.type == BOOLEAN else "get"
        made.add(Member(one.name if is_fluent else prefix + stem, one.type, level, ()))
    if (level := access("Setter", "Data")) is not None and not one.flags & flags.FINAL:
        result = None if is_renamed else own if is_chained else VOID
        made.add(method(one.name if is_fluent else f"set{stem}", result, level))
    if (level := access("With")) is not None:
        made.add(method(f"with{stem}", own, level))


def _add_constructors(
    made: Generated, fields: list[_Field], on_class: _Annotations, own: Type, has_its_own: bool
) -> None:
    def is_final(one: _Field) -> bool:
        return bool(one.flags & flags.FINAL) or (
            made.is_value and "NonFinal" not in one.annotations
        )

    every = [f for f in fields if not (f.has_value and is_final(f)) or "Default" in f.annotations]
    required = [
        f for f in fields if not f.has_value and (is_final(f) or "NonNull" in f.annotations)
    ]
    kinds = {
        "NoArgsConstructor": [],
        "RequiredArgsConstructor": required,
        "AllArgsConstructor": every,
    }
    chosen = {name: taken for name, taken in kinds.items() if name in on_class}
    if not (chosen or has_its_own):
        implied = {"Builder": every, "Value": every, "Data": required}
        chosen = {name: taken for name, taken in implied.items() if name in on_class}
    for name, taken in chosen.items():
        types, names = tuple(f.type for f in taken), tuple(f.name for f in taken)
        level = _access(on_class[name]) or 0
        made.add(Member(CONSTRUCTOR, None, level, types, parameter_names=names))
        if factory := _option(on_class[name], "staticName") or _option(
            on_class[name], "staticConstructor"
        ):
            variables = tuple(one.name for one in own.arguments if one)
            made.add(
                Member(factory, own, level | flags.STATIC, types, variables, parameter_names=names)
            )
    if "SuperBuilder" in on_class:
        made.add(Member(CONSTRUCTOR, None, flags.PROTECTED, (None,)))
    if "StandardException" in on_class:
        for types in ((), (STRING,), (THROWABLE,), (STRING, THROWABLE)):
            made.add(Member(CONSTRUCTOR, None, flags.PUBLIC, types))


def _add_builder(
    made: Generated, annotated: Node, own: Type, names: Names, fields: list[_Field] | None
) -> None:
    """Without `fields`, it may take anything."""
    annotation, variables = _builder_on(annotated), tuple(one.name for one in own.arguments if one)
    name = _option(annotation, "builderClassName") or f"{own.simple_name}Builder"
    is_plain = fields is not None and not any("Singular" in one.annotations for one in fields)
    builder = SyntheticClass(
        f"{own.name}.{name}", names.package, is_complete=is_plain, type_parameters=variables
    )
    started = type_ = Type(builder.name, own.arguments, declaration=builder)
    product, prefix = own, _option(annotation, "setterPrefix")
    if "SuperBuilder" in annotations_of(annotated):
        started = replace(started, arguments=(*own.arguments, as_bound(own), SELF))
        product, type_ = _PRODUCT, _BUILDER
        builder.type_parameters = (*variables, product.name, type_.name)
        builder.self_type = type_.name
        written = parts(annotated.child_by_field_name("superclass"))[-1:]
        builder.supertypes = [(_builder_of(names.type_written(one)), ALWAYS) for one in written]
    for one in fields or ():
        setter = prefix + _capitalised(one.name) if prefix else one.name
        taken = None if "Singular" in one.annotations else one.type
        builder.method_table[setter] = [
            Member(setter, type_, parameters=(taken,), parameter_names=(one.name,))
        ]
    build = _option(annotation, "buildMethodName") or "build"
    builder.method_table[build] = [Member(build, product, parameters=())]
    builder.method_table[CONSTRUCTOR] = [Member(CONSTRUCTOR, None, 0, ())]
    made.classes[name] = builder
    start = _option(annotation, "builderMethodName") or "builder"
    made.add(Member(start, started, flags.PUBLIC | flags.STATIC, (), variables))
    if _option(annotation, "toBuilder") == "true":
        made.add(Member("toBuilder", started, parameters=()))


def _builder_of(parent: Type | None) -> Type | None:
    """That which a subclass's @SuperBuilder extends."""
    if not (parent and parent.declaration):
        return None
    found = parent.declaration.nested(f"{parent.simple_name}Builder")
    return found and replace(found, arguments=(*parent.arguments, _PRODUCT, _BUILDER))


def _option(annotation: Node | None, key: str) -> str:
    found = re.search(rf'\b{key}\s*=\s*[{{"\s]*([\w$]+)', text_of(annotation))
    return found[1] if found else ""


def _access(annotation: Node | None) -> int | None:
    """None where it asks for no member."""
    level = re.search(r"\b(NONE|PRIVATE|PROTECTED|PACKAGE|MODULE)\b", text_of(annotation))
    return _ACCESS_LEVELS.get(level[1]) if level else flags.PUBLIC


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]
