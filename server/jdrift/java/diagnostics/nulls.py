"""Code that compiles, but throws whenever a lookup finds nothing."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.syntax import field_text, parts

# By the JDK's type: the methods that say "nothing" with null, and how many arguments each takes.
_GIVING_NULL = {
    "java.util.Map": {"get": 1, "put": 2, "putIfAbsent": 2, "remove": 1},
    "java.util.Queue": {"peek": 0, "poll": 0},
    "java.util.Properties": {"getProperty": 1},
    "java.lang.System": {"getProperty": 1, "getenv": 1},
    "java.lang.Throwable": {"getCause": 0, "getMessage": 0},
    "java.lang.ref.Reference": {"get": 0},
    "java.io.BufferedReader": {"readLine": 0},
}


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    name = node.child_by_field_name("name") if node.type == "method_invocation" else None
    if not (name and name.text == b"of" and insertion.writes_some_of(name)):
        return
    types, arguments = insertion.types, parts(node.child_by_field_name("arguments"))
    if types.use(node).owner.is_a("java.util.Optional"):
        for one in arguments[:1]:
            if insertion.is_settled(one) and _may_give_null(one, types):
                start = max(name.start_byte, insertion.start)
                rest = "ofNullable("[start - name.start_byte :]
                yield Diagnostic("it may be null", start, one.end_byte + 1, rest)


def _may_give_null(call: Node, types: Expressions) -> bool:
    if call.type != "method_invocation":
        return False
    name, count = field_text(call, "name"), len(parts(call.child_by_field_name("arguments")))
    owners = (one for one, methods in _GIVING_NULL.items() if methods.get(name) == count)
    return any(types.use(call).owner.is_a(one) for one in owners)
