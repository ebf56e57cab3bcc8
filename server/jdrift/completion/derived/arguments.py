"""A call's arguments, where variables in scope have its parameters' names or types."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import RuleOption, continuing
from jdrift.java.lexer import KEYWORDS, trailing_name
from jdrift.java.resolve.conversions import is_assignable, surely_fits
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import Inherited
from jdrift.java.resolve.overloads import may_pass
from jdrift.java.resolve.positions import has_instance
from jdrift.java.syntax import CLASS_BODIES, parts, text_of
from jdrift.java.types import STRING, Type

_NOT_CALLED = KEYWORDS - {"this", "super"}
_Scope = dict[str, Type | None]


def arguments(analysis: Analysis) -> list[RuleOption]:
    site, typed = analysis.site, trailing_name(analysis.site.before)
    begins_one = site.statement[-1 - bool(typed) :][:1] in (("(",), (",",))
    if not (begins_one and site.brackets) or site.brackets[-1].keyword in _NOT_CALLED:
        return []
    insertion = analysis.reader.in_file("$", 2)  # as the constraints read it, to parse it once
    node = insertion.tree.root_node.descendant_for_byte_range(insertion.start, insertion.end)
    if insertion.error_bytes or not (node and node.parent and node.parent.type == "argument_list"):
        return []
    best = {one.text: one for one in sorted(_lists(node, insertion.types), key=lambda o: o.odds)}
    gap, options = " " * site.before.endswith(","), continuing(typed, best.values())
    return [one.continued(gap + one.text) for one in options]


def _lists(node: Node, types: Expressions) -> Iterator[RuleOption]:
    """For each overload the next argument, and all that are settled."""
    listed, call, *_ = types.names.around(node)
    given, target = parts(listed)[: parts(listed).index(node)], types.names.classes.target
    earlier = list(map(types.as_argument, given))
    methods = [m for m in types.use(call).named if len(m.parameters) > len(given)]
    methods = [m for m in methods if all(map(may_pass, earlier, m.parameters))]
    scope = _in_scope(node, types) if methods else {}
    scope = {name: type_ for name, type_ in scope.items() if name not in map(text_of, given)}
    for method in (one for one in methods if not one.lacking(target)):
        values = list(_values(method, len(given), dict(scope)))
        for count in {1, len(values)} if values else ():
            guessed = [
                scope[one] for one in values[:count] if one not in method.member.parameter_names
            ]
            facts = {
                "is_overloaded": len({len(one.parameters) for one in methods}) > 1,
                "has_more": count < len(values),
                "by_type": len(guessed),
                "by_a_common_type": any(o and (o.is_primitive or o == STRING) for o in guessed),
            }
            closer = ")" * (len(given) + count == len(method.parameters))
            yield RuleOption("arguments.list", ", ".join(values[:count]) + closer, facts)


def _values(method: Inherited, start: int, scope: _Scope) -> Iterator[str]:
    """For as long as one variable has the parameter's name, or is alone in having its type."""
    for at, wanted in list(enumerate(method.parameters))[start:]:
        names = method.member.parameter_names[at : at + 1]
        fitting = [one for one in names if one in scope and is_assignable(scope[one], wanted)]
        fitting = fitting or [one for one in scope if surely_fits(scope[one], wanted)]
        if len(fitting) != 1:
            return
        del scope[fitting[0]]
        yield fitting[0]


def _in_scope(node: Node, types: Expressions) -> _Scope:
    """Locals that have a value; and in a method, the fields of its class."""
    around, found = types.names.around(node), _Scope()
    body = next((one for one in around if one.type in CLASS_BODIES), None)
    is_in_a_method = any(one.type == "method_declaration" for one in around)
    if body and is_in_a_method and has_instance(node, body, types):
        own = types.names.hierarchy(body).ancestors[0].declaration
        fields = (one for name in own.field_names for one in own.fields(name))
        found = {one.name: one.result for one in fields if not one.is_static}
    for name, declared in types.variables.in_scope(node, around).items():
        holder = types.names.around(declared)[0]
        value = holder.child_by_field_name("value")
        found[name] = types.local_type(declared)
        if holder.type == "variable_declarator" and (value is None or value in around):
            del found[name]
    return found
