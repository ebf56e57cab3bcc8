"""Finds the uses of JDK classes and members that a level lacks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node

from jdrift.java.availability import LATEST_KNOWN, ApiAvailability, Target
from jdrift.java.resolve.clues import ANNOTATIONS
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import hierarchy_of
from jdrift.java.resolve.parsed_file import Import
from jdrift.java.resolve.positions import SELECTIONS, is_value
from jdrift.java.resolve.references import MemberReference
from jdrift.java.resolve.switches import selector_of
from jdrift.java.symbols.declarations import declared_type
from jdrift.java.symbols.jdk import jdk_class, jdk_packages
from jdrift.java.syntax import child_of_type, parts, text_of
from jdrift.java.types import Type

_TYPE_NODES = frozenset({"type_identifier", "scoped_type_identifier"})
_CLOSEABLE = "java.lang.AutoCloseable"


@dataclass(frozen=True)
class ApiFinding:
    name: str
    availability: ApiAvailability
    reason: str
    start: int
    end: int
    """The bytes that make the use. Whoever writes any of them is to blame."""
    rewrite_from: int
    """Where a legal alternative may have to begin: `List.of(` gives way to `Arrays.asList(`."""
    is_api: bool = True


@dataclass(frozen=True)
class ApiCheck:
    types: Expressions
    target: Target
    libraries: frozenset[str]
    """Packages that the file already imports from a dependency, though some JDK has them too."""

    def findings(self, node: Node) -> Iterator[ApiFinding]:
        if node.type in _TYPE_NODES and not _is_part_of_a_name(node):
            yield from self._of_type(node, self.types.names.type_written(node))
        elif node.type in ANNOTATIONS:
            yield from self._of_annotation(node)
        elif node.type == "import_declaration":
            for entry in self.types.names.imports:
                yield from self._of_import(entry) if entry.node == node else ()
        elif node.type == "resource" and node.child_by_field_name("name"):
            yield from self._of_resource(node)
        elif node.type == "object_creation_expression":
            if arguments := node.child_by_field_name("arguments"):
                yield from self._of_member(self.types.use(node), "", arguments, arguments, node)
        elif node.type in SELECTIONS:
            yield from self._of_selection(node)
        elif node.type == "identifier" and text_of(node).isupper():
            yield from self._of_constant(node)

    def _of_type(self, node: Node, type_: Type | None) -> Iterator[ApiFinding]:
        declaration = jdk_class(type_.name) if type_ and not type_.declaration else None
        if declaration and not declaration.availability.includes(self.target):
            yield from self._finding(declaration.name, declaration.availability, node, node, node)

    def _of_annotation(self, node: Node) -> Iterator[ApiFinding]:
        type_ = self.types.names.type_written(node.child_by_field_name("name"))
        yield from self._of_type(parts(node)[0], type_)
        for pair in parts(node.child_by_field_name("arguments")):
            if key := pair.child_by_field_name("key"):
                yield from self._of_name(type_, text_of(key), key)

    def _of_import(self, entry: Import) -> Iterator[ApiFinding]:
        name = child_of_type(entry.node, "scoped_identifier", "identifier") or entry.node
        sources = self.types.names.classes
        if entry.name in jdk_packages():
            if availability := _package_lacking(entry.name, self.target):
                yield from self._finding(f"{entry.name}.*", availability, name, name, name)
        elif type_ := sources.qualified(entry.name):
            yield from self._of_type(name, type_)
        elif entry.is_static:
            owner, _, member = entry.name.rpartition(".")
            yield from self._of_name(sources.qualified(owner), member, name)

    def _of_resource(self, node: Node) -> Iterator[ApiFinding]:
        type_ = declared_type(node, self.types.names) or self.types.type_of(parts(node)[-1])
        hierarchy = hierarchy_of(type_)
        ways = [ancestor.availability for ancestor in hierarchy.as_a(_CLOSEABLE)]
        if hierarchy.is_whole and ways and not any(w.includes(self.target) for w in ways):
            of_the_jdk = (one.type for one in hierarchy.ancestors if not one.type.declaration)
            name = next(one.name for one in of_the_jdk if hierarchy_of(one).as_a(_CLOSEABLE))
            yield from self._finding(f"{name} as a resource", ways[0], node, node, node)

    def _of_selection(self, node: Node) -> Iterator[ApiFinding]:
        receiver = node.children[0] if node.type == "method_reference" else None
        receiver = receiver or node.child_by_field_name("object")
        static_type = self.types.as_type_name(receiver) if receiver else None
        if receiver and receiver.type not in _TYPE_NODES:
            yield from self._of_type(receiver, static_type)
        arguments = node.child_by_field_name("arguments")
        name = node.child_by_field_name("name") or node.children[-1]
        is_nested_type = node.type == "field_access" and self.types.as_type_name(node)
        if not is_nested_type and text_of(name) not in ("this", "super"):
            start = node if static_type else name
            use = self.types.use(node)
            if node.type == "field_access" and not use.named:  # a call that lacks its brackets yet
                methods = use.owner.methods(text_of(name))
                use = MemberReference(use.owner, methods, methods)
            yield from self._of_member(use, text_of(name), name, arguments, start)

    def _of_constant(self, node: Node) -> Iterator[ApiFinding]:
        """Checks a constant that is written without its class: in a `case`, or when imported."""
        parent, *around = self.types.names.around(node)
        if parent.type == "switch_label":
            yield from self._of_name(selector_of(around[2], self.types), text_of(node), node)
        elif is_value(node, parent) and isinstance(
            use := self.types.variable(node), MemberReference
        ):
            yield from self._of_member(use, text_of(node), node, None, node)

    def _of_name(self, owner: Type | None, name: str, node: Node) -> Iterator[ApiFinding]:
        hierarchy = hierarchy_of(owner)
        members = hierarchy.methods(name) + hierarchy.fields(name)
        return self._of_member(MemberReference(hierarchy, members, members), name, node, None, node)

    def _of_member(
        self, use: MemberReference, name: str, name_node: Node, arguments: Node | None, start: Node
    ) -> Iterator[ApiFinding]:
        lacking = [candidate.lacking(self.target) for candidate in use.fitting]
        if not (use.owner.is_whole and lacking and lacking[0] and all(lacking)):
            return
        # The arguments are to blame only where other arguments would do.
        has_legal_form = not all(candidate.lacking(self.target) for candidate in use.named)
        last = (
            name_node if not arguments else arguments if has_legal_form else arguments.children[0]
        )
        holder = use.fitting[0].owner.type.name
        label = f"{holder}.{name}" if name else f"new {holder}"
        yield from self._finding(label, lacking[0], name_node, last, start)

    def _finding(
        self, api: str, availability: ApiAvailability, first: Node, last: Node, start: Node
    ) -> Iterator[ApiFinding]:
        if not api.removeprefix("new ").startswith(tuple(f"{name}." for name in self.libraries)):
            span = first.start_byte, last.end_byte, start.start_byte
            yield ApiFinding(api, availability, f"{api} {availability.explain(self.target)}", *span)


def libraries_imported(imports: list[Import], target: Target) -> frozenset[str]:
    """JAXB and its like also come as dependencies, as javac's own API did before Java 9."""
    packages = {e.name if e.is_wildcard else e.name.rpartition(".")[0] for e in imports}
    shared = (name for name in packages if name.startswith(("javax.", "org.", "com.sun.")))
    lacking = (name for name in shared if name in jdk_packages() and _package_lacking(name, target))
    return frozenset(".".join(name.split(".")[:3]) for name in lacking)


@cache
def _package_lacking(package: str, target: Target) -> ApiAvailability | None:
    """The availability of a package's oldest class, if the target has none of its classes."""
    availabilities = [
        c.availability
        for c in (jdk_class(f"{package}.{name}") for name in jdk_packages()[package])
        if c
    ]
    if any(availability.includes(target) for availability in availabilities):
        return None
    return min(availabilities, key=lambda availability: availability.since or LATEST_KNOWN)


def _is_part_of_a_name(node: Node) -> bool:
    parent = node.parent
    return bool(parent and parent.type == "scoped_type_identifier" and parent.children[0] != node)
