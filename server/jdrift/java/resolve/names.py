"""What a type's name means in one file: through scopes, imports and the project's other files."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node, Tree

from jdrift.java.jdk.table import jdk_packages, jdk_type
from jdrift.java.lexer import words
from jdrift.java.lifetime import Target
from jdrift.java.resolve.hierarchy import class_of, hierarchy_of
from jdrift.java.resolve.source_class import SourceClass, type_parameters_of
from jdrift.java.symbols.classpath import Classpath
from jdrift.java.syntax import (
    CLASS_BODIES,
    TYPE_DECLARATIONS,
    child_of_type,
    field_text,
    parts,
    text_of,
)
from jdrift.java.types import Type, array_of

# Where the editor would find a name that is not imported yet, as a suggestion's often is not.
_USUAL_PACKAGES = [
    *("java.util", "java.util.function", "java.util.stream", "java.util.regex"),
    *("java.util.concurrent", "java.util.concurrent.atomic", "java.util.random"),
    *("java.io", "java.nio", "java.nio.file", "java.nio.charset", "java.net", "java.net.http"),
    *("java.time", "java.time.format", "java.time.temporal", "java.math", "java.text"),
]
_ORDINARY_NAMES = frozenset({"java.lang.Record", "java.lang.Module", "java.lang.IO"})
_PRIMITIVE_NODES = frozenset({"integral_type", "floating_point_type", "boolean_type", "void_type"})
_LOCAL_SCOPES = frozenset({"block", "constructor_body", "switch_block_statement_group", "program"})


@dataclass(frozen=True)
class Import:
    name: str
    is_static: bool
    is_wildcard: bool
    node: Node


class Sources:
    """The classes of the JDK and of the project, for one check."""

    def __init__(self, classpath: Classpath, target: Target) -> None:
        self.classpath = classpath
        self.target = target
        self.own: FileNames | None = None
        self._types: dict[str, Type | None] = {}

    def top_level(self, name: str) -> Type | None:
        if name not in self._types:
            self._types[name] = self._from_source(name) or jdk_type(name)
        return self._types[name]

    def qualified(self, name: str) -> Type | None:
        outer, _, simple = name.rpartition(".")
        if found := self.top_level(name):
            return found
        owner = self.qualified(outer) if outer.rpartition(".")[2][:1].isupper() else None
        return hierarchy_of(owner).nested(simple) if owner else None

    def has_package(self, name: str) -> bool:
        return name in jdk_packages() or bool(self.classpath.table.in_package(name))

    def _from_source(self, name: str) -> Type | None:
        package, _, simple = name.rpartition(".")
        own = self.own
        if own and own.package == package and (found := own.declared_in(own.root, simple)):
            return found
        header = None if name.startswith("java.") else self.classpath.declaring(package, simple)
        if header is None:
            return None
        tree = self.classpath.table.tree(header)
        return FileNames(tree, self).declared_in(tree.root_node, simple)


class FileNames:
    def __init__(self, tree: Tree, sources: Sources, fresh: tuple[int, int] = (0, 0)) -> None:
        """`fresh` is the bytes that are being written."""
        self._fresh = fresh
        self.root = tree.root_node
        self.sources = sources
        self._declared: dict[int, Type] = {}
        self._imported: dict[str, Type | None] = {}

    @cached_property
    def package(self) -> str:
        return package_of(self.root)

    @cached_property
    def imports(self) -> list[Import]:
        return [
            Import(
                _dotted(child_of_type(node, "scoped_identifier", "identifier")),
                is_static=child_of_type(node, "static") is not None,
                is_wildcard=child_of_type(node, "asterisk") is not None,
                node=node,
            )
            for node in self.root.children
            if node.type == "import_declaration"
        ]

    def declared_by(self, body: Node) -> Type:
        if body.id not in self._declared:
            nesting = [n for n in self.around(body) if n.type in TYPE_DECLARATIONS]
            path = [self.package, *(field_text(node, "name") for node in reversed(nesting))]
            name = ".".join(filter(None, path)) + ("" if body.parent in nesting else f"${body.id}")
            self._declared[body.id] = Type(name, source=SourceClass(name, body, self))
        return self._declared[body.id]

    def declared_in(self, scope: Node, name: str) -> Type | None:
        for node in scope.children:
            if node.type in TYPE_DECLARATIONS and field_text(node, "name") == name:
                body = node.child_by_field_name("body")
                return self.declared_by(body) if body else None
        return None

    def around(self, node: Node) -> list[Node]:
        """Its ancestors, nearest first. tree-sitter would look for each one from the root."""
        line, step = [], self.root
        while step != node:
            line.append(step)
            step = step.child_with_descendant(node) or node
        return line[::-1]

    def enclosing_classes(self, node: Node) -> Iterator[Type]:
        return (self.declared_by(body) for body in self.around(node) if body.type in CLASS_BODIES)

    def type_written(self, node: Node | None) -> Type | None:
        if node is None:
            return None
        inner = parts(node)
        match node.type:
            case "type_identifier" | "identifier":
                return self.type_named(text_of(node), node)
            case "scoped_type_identifier" | "scoped_identifier" | "field_access":
                if outer := self.type_written(inner[0]):
                    return hierarchy_of(outer).nested(text_of(inner[-1]))
                name = _dotted(node)
                return self.sources.qualified(name) if text_of(inner[-1])[:1].isupper() else None
            case "generic_type":
                raw = self.type_written(inner[0])
                arguments = tuple(map(self.type_written, parts(inner[-1])))
                return raw and Type(raw.name, arguments, source=raw.source)
            case "array_type":
                return array_of(self.type_written(inner[0]), text_of(inner[-1]).count("["))
            case "wildcard" | "annotated_type":
                return self.type_written(inner[-1]) if inner else None
            case "catch_type":
                return self.type_written(inner[0]) if len(inner) == 1 else None
        return Type(text_of(node)) if node.type in _PRIMITIVE_NODES else None

    def type_named(self, name: str, where: Node) -> Type | None:
        may_be_inherited = False
        for scope in self.around(where):
            found = None
            if scope.type in CLASS_BODIES:
                hierarchy = hierarchy_of(self.declared_by(scope))
                found = hierarchy.nested(name)
                may_be_inherited |= not hierarchy.is_whole
            elif scope.type in _LOCAL_SCOPES:
                found = self.declared_in(scope, name)
            elif name in type_parameters_of(scope):
                found = Type(name, is_variable=True)
            if found:
                return found
        if name not in self._imported:
            self._imported[name] = self._from_outside(name)
        found = self._imported[name]
        return None if may_be_inherited and self._is_only_reserved(found) else found

    def needs_import(self, node: Node) -> bool:
        """Whether this simple name of a class surely means nothing yet."""
        name, found = text_of(node), self.type_named(text_of(node), node)
        if (found and not self._is_a_guess(name, found)) or self._is_used_elsewhere(name):
            return False
        return not any(
            entry.name.endswith(f".{name}") or (entry.is_wildcard and not self._is_known(entry))
            for entry in self.imports
        )

    def _is_a_guess(self, name: str, type_: Type) -> bool:
        package = type_.name.removesuffix(f".{name}")
        wildcards = {entry.name for entry in self.imports if entry.is_wildcard}
        return package in _USUAL_PACKAGES and package not in {self.package, *wildcards}

    def static_owners(self, member: str) -> list[Type | None]:
        """The classes from which a static import may bring this name."""
        static = [entry for entry in self.imports if entry.is_static]
        named = [e.name.rpartition(".")[0] for e in static if e.name.endswith(f".{member}")]
        owners = named or [entry.name for entry in static if entry.is_wildcard]
        return [self.sources.qualified(owner) for owner in owners]

    def _from_outside(self, name: str) -> Type | None:
        for entry in self.imports:
            if not entry.is_wildcard and entry.name.endswith(f".{name}"):
                return self.sources.qualified(entry.name)
        if neighbour := self.sources.top_level(f"{self.package}.{name}".lstrip(".")):
            return neighbour

        wildcards = [entry for entry in self.imports if entry.is_wildcard]
        places = ["java.lang", *(entry.name for entry in wildcards)]
        found = [t for place in places if (t := self.sources.qualified(f"{place}.{name}"))]
        if available := next(filter(self._is_available, found), None):
            return available
        guesses = (jdk_type(f"{package}.{name}") for package in _USUAL_PACKAGES)
        guess = next(filter(None, (*found, *guesses)), None)
        if guess is None or all(map(self._is_known, wildcards)):
            return guess
        # A library's wildcard may bring it, as org.jooq.* does a Record, and Vavr's a List.
        return None if self._is_only_reserved(guess) or self._is_used_elsewhere(name) else guess

    def _is_known(self, wildcard: Import) -> bool:
        return self.sources.has_package(wildcard.name) or bool(
            self.sources.qualified(wildcard.name)
        )

    def _is_available(self, type_: Type) -> bool:
        declaration = class_of(type_)
        return declaration is not None and declaration.lifetime.includes(self.sources.target)

    def _is_only_reserved(self, type_: Type | None) -> bool:
        """Older code is free to use a name that java.lang took later."""
        return bool(type_ and type_.name in _ORDINARY_NAMES and not self._is_available(type_))

    def _is_used_elsewhere(self, name: str) -> bool:
        """Outside the lines being written, where a name that is not imported would not compile."""
        source, shift = self.root.text or b"", self.root.start_byte
        start, end = (max(0, offset - shift) for offset in self._fresh)
        rest = source[: source.rfind(b"\n", 0, start) + 1] + source[end:]
        return name.encode() in rest and name in words(rest.decode(errors="replace"))


def package_of(root: Node) -> str:
    declaration = child_of_type(root, "package_declaration")
    return _dotted(declaration and child_of_type(declaration, "scoped_identifier", "identifier"))


def _dotted(node: Node | None) -> str:
    return "".join(text_of(node).split())
