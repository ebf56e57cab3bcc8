"""A call's arguments, where variables in scope have its parameters' names or types."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import Derived, Option, continuing, weighed
from jdrift.java.lexer import KEYWORDS, trailing_name
from jdrift.java.resolve.conversions import is_assignable, surely_fits
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import Inherited
from jdrift.java.resolve.overloads import may_pass
from jdrift.java.resolve.positions import has_instance
from jdrift.java.syntax import CLASS_BODIES, parts
from jdrift.java.types import Type

_NOT_CALLED = KEYWORDS - {"this", "super"}


def arguments(analysis: Analysis) -> list[Derived]:
    site = analysis.site
    typed = trailing_name(site.before)
    previous = site.statement[-1 - bool(typed) :][:1]
    if (
        not site.brackets
        or previous not in (("(",), (",",))
        or site.brackets[-1].keyword in _NOT_CALLED
    ):
        return []
    insertion = analysis.reader.in_file(
        "$", 2
    )  # as the constraints read it, so that it is parsed once
    node = insertion.tree.root_node.descendant_for_byte_range(insertion.start, insertion.end)
    if insertion.damage or not (node and node.parent and node.parent.type == "argument_list"):
        return []
    options: dict[str, Option] = {}
    for one in sorted(_options(node, insertion.types), key=lambda one: -one.odds):
        options.setdefault(one.text, one)
    gap = " " * site.before.endswith(",")
    return [
        one._replace(text=gap + one.text) for one in weighed(continuing(typed, options.values()))
    ]


def _options(node: Node, types: Expressions) -> Iterator[Option]:
    listed, call, *_ = types.names.around(node)
    at = parts(listed).index(node)
    earlier, given = types.arguments(call)[:at], {one.text for one in parts(listed)[:at]}
    methods = [
        one
        for one in types.use(call).named
        if len(one.parameters) > at
        and all(map(may_pass, earlier, one.parameters))
        and not one.lacking(types.names.classes.target)
    ]
    scope = (
        {
            name: type_
            for name, type_ in _in_scope(node, types).items()
            if name.encode() not in given
        }
        if methods
        else {}
    )
    shapes = {len(one.parameters) for one in methods}
    for method in methods:
        values = list(_values(method, at, dict(scope)))
        is_whole = at + len(values) == len(method.parameters)
        for count in {1, len(values)} if values else ():
            names = [name for name, _ in values[:count]]
            facts = {
                "by_type": sum(not is_named for _, is_named in values[:count]),
                "is_overloaded": len(shapes) > 1,
            }
            facts |= {
                "is_whole": is_whole and count == len(values),
                "is_several": count > 1,
                "has_more": count < len(values),
            }
            facts["is_plain"] = any(
                str(scope[one]) in ("String", "int", "long", "boolean")
                for one, is_named in values[:count]
                if not is_named
            )
            yield Option("arguments.list", ", ".join(names) + ")" * facts["is_whole"], facts)


def _values(
    method: Inherited, start: int, scope: dict[str, Type | None]
) -> Iterator[tuple[str, bool]]:
    """For as long as each is settled, and whether by its name."""
    names = method.member.parameter_names
    for at, wanted in list(enumerate(method.parameters))[start:]:
        is_named = bool(names) and names[at] in scope and is_assignable(scope[names[at]], wanted)
        fitting = (
            [names[at]] if is_named else [one for one in scope if surely_fits(scope[one], wanted)]
        )
        if len(fitting) != 1:
            return
        del scope[fitting[0]]
        yield fitting[0], is_named


def _in_scope(node: Node, types: Expressions) -> dict[str, Type | None]:
    """Locals that have a value, and the fields of the innermost class."""
    around = types.names.around(node)
    found: dict[str, Type | None] = {}
    body = next((one for one in around if one.type in CLASS_BODIES), None)
    if (
        body
        and has_instance(node, body, types)
        and any(one.type == "method_declaration" for one in around)
    ):
        own = types.names.hierarchy(body).ancestors[0].declaration
        found = {
            one.name: one.result
            for name in own.field_names
            for one in own.fields(name)
            if not one.is_static
        }
    for name, declared in types.variables.in_scope(node, around).items():
        holder = declared.parent
        value = holder and holder.child_by_field_name("value")
        is_unset = (
            holder and holder.type == "variable_declarator" and (value in around or not value)
        )
        found.pop(name, None)
        found |= {} if is_unset else {name: types.local_type(declared)}
    return found
