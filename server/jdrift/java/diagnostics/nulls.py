"""Code that compiles, but throws whenever a lookup finds nothing."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.syntax import field_text, parts

# By the JDK's type: its methods whose way of saying "nothing" is null.
_GIVING_NULL = {
    "java.util.Map": ("get", "put", "putIfAbsent", "remove"),
    "java.util.Queue": ("peek", "poll"),
    "java.util.Properties": ("getProperty",),
    "java.lang.System": ("getProperty", "getenv"),
    "java.lang.Throwable": ("getCause", "getMessage"),
    "java.lang.ref.Reference": ("get",),
    "java.io.BufferedReader": ("readLine",),
}


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    name = node.child_by_field_name("name") if node.type == "method_invocation" else None
    if not (name and name.text == b"of" and insertion.writes_some_of(name)):
        return
    types, arguments = insertion.types, parts(node.child_by_field_name("arguments"))
    if types.use(node).owner.is_a("java.util.Optional"):
        for one in arguments[:1]:
            if insertion.is_settled(one) and _may_give_null(one, types):
                yield Diagnostic("it may be null", name.start_byte, one.end_byte + 1, "ofNullable(")


def _may_give_null(call: Node, types: Expressions) -> bool:
    name = field_text(call, "name") if call.type == "method_invocation" else None
    return any(
        name in names and types.use(call).owner.is_a(one) for one, names in _GIVING_NULL.items()
    )
