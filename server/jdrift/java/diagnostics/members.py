"""Calls, fields and instance creation."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.conversions import is_assignable
from jdrift.java.resolve.hierarchy import Inherited, has_flag
from jdrift.java.resolve.overloads import Argument, may_pass, next_parameters, parameters_for
from jdrift.java.resolve.positions import SELECTIONS, has_instance
from jdrift.java.syntax import child_of_type, parts, text_of
from jdrift.java.types import NULL, VOID, sure

_CALLS = frozenset(
    {"method_invocation", "object_creation_expression", "explicit_constructor_invocation"}
)
_PSEUDO_MEMBERS = ("this", "super", "class")


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    if node.type in SELECTIONS:
        name = node.child_by_field_name("name") or node.children[-1]
        if _is_ours(name, node, insertion) and (reason := _wrong_selection(node, name, insertion)):
            yield Diagnostic.at(name, reason)
        elif node.type == "method_reference" and _is_a_mismatch(node, name, insertion):
            yield Diagnostic.at(name, f"no {text_of(name)} suits the function that is wanted")
    if node.type == "object_creation_expression":
        yield from _wrong_creation(node, insertion)
    if node.type in _CALLS:
        yield from _wrong_arguments(node, insertion)


def warnings(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    """`"%s".format(x)` compiles, but nobody means it."""
    receiver = node.child_by_field_name("object") if node.type == "method_invocation" else None
    name = node.child_by_field_name("name")
    if receiver and name and insertion.writes_some_of(name) and insertion.types.type_of(receiver):
        fitting = insertion.types.use(node).fitting
        if fitting and all(one.member.is_static for one in fitting) and receiver.type != "this":
            yield Diagnostic.at(name, f"{text_of(name)} is static")


def _is_ours(name: Node, selection: Node, insertion: Insertion) -> bool:
    """Also a name that the user typed, if the suggestion makes it a field or a call."""
    return insertion.writes_some_of(name) or (
        name.end_byte == insertion.start and selection.type == "field_access"
    )


def _wrong_selection(node: Node, name_node: Node, insertion: Insertion) -> str | None:
    types, name = insertion.types, text_of(name_node)
    if name in _PSEUDO_MEMBERS:
        return None
    use, receiver = types.use(node), node.children[0] if node.children[0] != name_node else None
    value = sure(types.type_of(receiver))
    if value and (value.is_primitive or value in (VOID, NULL)):
        return f"{value} has no members"
    if not use.owner.is_complete:
        return None
    is_static = (
        receiver is not None and not types.type_of(receiver) and not child_of_type(node, "super")
    )
    if not use.named:
        is_class = node.type == "field_access" and is_static and use.owner.nested(name)
        may_become_a_call = not insertion.is_settled(node) and node.type == "field_access"
        is_array = name == "new" and use.owner.ancestors[0].type.name == "[]"
        if is_class or is_array or (may_become_a_call and use.owner.methods(name)):
            return None
        return f"there is no {name} to be used here"
    needs_instance = not any(one.member.is_static for one in use.fitting or use.named)
    has_none = is_static or (use.scope and not has_instance(node, use.scope, types))
    is_wrong = needs_instance and has_none and node.type != "method_reference"
    return f"{name} is not static" if is_wrong else None


def _is_a_mismatch(reference: Node, name: Node, insertion: Insertion) -> bool:
    types = insertion.types
    if name.type == "new":
        created = types.as_type_name(reference.children[0])
        is_ours = insertion.writes_some_of(reference) and insertion.is_whole(reference)
        wanted = types.inference.produced_by(reference) if is_ours else None
        return wanted != VOID and not is_assignable(created, wanted)
    if not (insertion.writes_some_of(name) and insertion.is_settled(name)):
        return False
    use, function = types.use(reference), types.inference.implemented_by(reference)
    if not (function and use.named and use.owner.is_complete):
        return False
    given, result = [Argument(one) for one in function.parameters], function.member.result
    is_unbound = not types.type_of(reference.children[0]) and not child_of_type(reference, "super")
    owner = use.owner.ancestors[0].type

    def suits(method: Inherited) -> bool:
        arguments = given
        if is_unbound and not method.member.is_static:
            if not (given and may_pass(given[0], owner)):
                return False
            arguments = given[1:]
        wanted = result if result and result.is_primitive else None
        has_its_result = result in (VOID, None) or is_assignable(method.result, wanted)
        return has_its_result and parameters_for(method, arguments) is not None

    return not any(map(suits, use.named))


def _wrong_creation(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    types, written = insertion.types, node.child_by_field_name("type")
    if written is None or not insertion.writes_some_of(node):
        return
    if node.children[0].is_named and types.as_type_name(node.children[0]):
        yield Diagnostic.at(node.children[2], "only an instance has inner classes")
    forbidden = flags.ENUM | (flags.FINAL if child_of_type(node, "class_body") else flags.ABSTRACT)
    if not insertion.is_settled(node):  # a body may follow
        forbidden = flags.ENUM if insertion.is_whole(node) else 0
    if forbidden and has_flag(created := sure(types.type_of(node)), forbidden):
        yield Diagnostic(f"{created} cannot be instantiated", written.start_byte, node.end_byte + 1)


def _wrong_arguments(call: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    types, written = insertion.types, call.child_by_field_name("arguments")
    name = call.child_by_field_name("name") or call.child_by_field_name("type") or call.children[0]
    if written is None or not (insertion.writes_some_of(written) or insertion.writes_some_of(name)):
        return
    # In `f(a, )` the parser skips the comma, which lies before the insertion.
    last, closer = written.children[-2:]
    if last.is_error and last.text == b"," and insertion.writes_some_of(closer):
        yield Diagnostic("an argument is missing", closer.start_byte, closer.end_byte)
    use = types.use(call)
    if use.fitting or not use.has_every_overload(call):
        return
    nodes, given = parts(written), types.arguments(call)
    for at, node in enumerate(nodes):
        if not insertion.is_settled(node):
            # However an argument goes on, it cannot be one too many.
            if insertion.writes_some_of(node) and not use.has_room_for(call, at):
                reason = f"no {text_of(name)} takes so many arguments"
                yield Diagnostic(reason, node.start_byte, node.start_byte + 1)
            return
        options = (p for method in use.named for p in next_parameters(method, given[:at]))
        if not any(may_pass(given[at], parameter) for parameter in options):
            if node.end_byte >= insertion.start:
                yield Diagnostic.at(node, f"no {text_of(name)} takes this argument")
            return
    if insertion.is_whole(written):
        start = nodes[-1].end_byte if nodes else written.start_byte + 1
        yield Diagnostic(f"no {text_of(name)} takes these arguments", start, written.end_byte)
