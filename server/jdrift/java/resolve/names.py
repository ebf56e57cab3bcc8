"""What a type's name means in one file: through scopes, imports and the project's other files."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node, Tree

from jdrift.java import flags
from jdrift.java.lexer import any_begins
from jdrift.java.resolve.access import Vantage
from jdrift.java.resolve.classes import Classes
from jdrift.java.resolve.hierarchy import Hierarchy, class_of, has_flag, hierarchy_of
from jdrift.java.resolve.imports import Clue, ImportChoice, choice_for
from jdrift.java.resolve.parsed_file import Import, ParsedFile, dotted_name
from jdrift.java.resolve.unimported import UnimportedNames
from jdrift.java.symbols.declarations import members_of, type_parameters_of
from jdrift.java.symbols.sources import SourceClass
from jdrift.java.symbols.table import SourceSet
from jdrift.java.syntax import CLASS_BODIES, TYPE_DECLARATIONS, field_text, parts, text_of
from jdrift.java.types import Type, array_of, as_bound

_HOLDING_MEMBERS = frozenset(
    {*TYPE_DECLARATIONS, *CLASS_BODIES, "enum_body_declarations", "program"}
)
_ORDINARY_NAMES = frozenset({"java.lang.Record", "java.lang.Module", "java.lang.IO"})
_PRIMITIVE_NODES = frozenset({"integral_type", "floating_point_type", "boolean_type", "void_type"})
_LOCAL_SCOPES = frozenset({"block", "constructor_body", "switch_block_statement_group", "program"})


class FileNames(ParsedFile):
    def __init__(
        self,
        tree: Tree,
        classes: Classes,
        source_set: SourceSet,
        find_clues: Callable[["FileNames", str], list[Clue]],
        fresh: tuple[int, int] | None = None,
    ) -> None:
        """`fresh` is the bytes that are being written, if this is the file at the cursor."""
        super().__init__(tree)
        self._find_clues = find_clues
        self.classes = classes
        self._source_set = source_set
        self.fresh = fresh
        self._declared: dict[int, Type] = {}
        self._members: dict[str, Type] = {}
        self._imported: dict[str, Type | None] = {}
        self._unimported: set[str] = set()
        self.missing = UnimportedNames(self)
        self._hierarchies: dict[object, Hierarchy] = {}
        self._class_bodies: dict[int, dict[str, Node | None]] = {}

    @cached_property
    def lombok_config(self) -> str | None:
        is_used = any(entry.name.startswith("lombok") for entry in self.imports)
        return self._source_set.lombok_config if is_used or b"@lombok." in self.source else None

    def qualified(self, name: str) -> Type | None:
        return self.classes.qualified(name)

    def classes_in_file(self) -> Iterator[Type]:
        """Every class that the file declares, except local and anonymous ones."""
        nodes = list(self.root.children)
        for node in nodes:
            if node.type in TYPE_DECLARATIONS and (body := node.child_by_field_name("body")):
                yield self.declared_by(body)
                nodes += members_of(body)

    def hierarchy(self, body: Node) -> Hierarchy:
        """The hierarchy of the class that has this body."""
        type_ = self.declared_by(body)
        found = self._hierarchies.get(type_.declaration) or hierarchy_of(type_)
        if found.is_whole:  # or else it may be part-way through finding its supertypes
            self._hierarchies[type_.declaration] = found
        return found

    def vantage(self, node: Node) -> Vantage:
        return Vantage(self.package, tuple(self.enclosing_classes(node)))

    def declared_by(self, body: Node) -> Type:
        if body.id not in self._declared:
            around = self.around(body)
            nesting = [n for n in around if n.type in TYPE_DECLARATIONS]
            path = [self.package, *(field_text(node, "name") for node in reversed(nesting))]
            name = ".".join(filter(None, path)) + ("" if body.parent in nesting else f"${body.id}")
            found = Type(name, declaration=SourceClass(name, body, self))
            is_a_member = all(node.type in _HOLDING_MEMBERS for node in around)
            self._declared[body.id] = (
                self._members.setdefault(name, found) if is_a_member else found
            )
        return self._declared[body.id]

    def share(self, other: "FileNames") -> None:
        """Reuses what another parse of this file resolved. They may differ only in one body."""
        self._members, self._imported, self._unimported = (
            other._members,
            other._imported,
            other._unimported,
        )
        self.imports, self._hierarchies = other.imports, other._hierarchies

    def declared_in(self, scope: Node, name: str) -> Type | None:
        if scope.id not in self._class_bodies:
            self._class_bodies[scope.id] = {
                field_text(node, "name"): node.child_by_field_name("body")
                for node in reversed(scope.children)
                if node.type in TYPE_DECLARATIONS
            }
        body = self._class_bodies[scope.id].get(name)
        return self.declared_by(body) if body else None

    def enclosing_classes(self, node: Node) -> Iterator[Type]:
        return (self.declared_by(body) for body in self.around(node) if body.type in CLASS_BODIES)

    def enclosing_hierarchies(self, node: Node) -> Iterator[Hierarchy]:
        return (self.hierarchy(body) for body in self.around(node) if body.type in CLASS_BODIES)

    def type_written(self, node: Node | None) -> Type | None:
        if node is None or node.text in (b"var", b"val"):  # Lombok's are classes in its jar
            return None
        return self.classes.recursion.call(self._type_written, node)

    def _type_written(self, node: Node) -> Type | None:
        inner = parts(node)
        match node.type:
            case "type_identifier" | "identifier":
                return self.type_named(text_of(node), node)
            case "scoped_type_identifier" | "scoped_identifier" | "field_access":
                if outer := self.type_written(inner[0]):
                    return hierarchy_of(outer).nested(text_of(inner[-1]))
                name = dotted_name(node)
                return self.classes.qualified(name) if text_of(inner[-1])[:1].isupper() else None
            case "generic_type":
                raw = self.type_written(inner[0])
                arguments = tuple(map(self.type_written, parts(inner[-1])))
                return raw and replace(raw, arguments=arguments)
            case "array_type":
                return array_of(self.type_written(inner[0]), text_of(inner[-1]).count("["))
            case "wildcard":
                return as_bound(self.type_written(inner[-1])) if inner else None
            case "annotated_type":
                return self.type_written(inner[-1]) if inner else None
            case "catch_type":
                return self.type_written(inner[0]) if len(inner) == 1 else None
        return Type(text_of(node)) if node.type in _PRIMITIVE_NODES else None

    def type_named(self, name: str, where: Node) -> Type | None:
        """The class in scope there, or else the one that the name will mean once it is imported."""
        found = self.class_in_scope(name, where)
        return found if found or name not in self._unimported else self.missing.guess(name, where)

    def class_in_scope(self, name: str, where: Node) -> Type | None:
        may_be_inherited = False
        for scope in self.around(where):
            found = None
            if scope.type in CLASS_BODIES:
                hierarchy = self.hierarchy(scope)
                found = self._member_class(hierarchy, name)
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

    def import_of(self, name: str, where: Node) -> str | None:
        """The qualified name of the class in scope there, even if its library is not known."""
        if found := self.class_in_scope(name, where):
            return None if found.is_variable else found.name
        named = (one.name for one in self.imports if not one.is_wildcard)
        return next((one for one in named if one.endswith(f".{name}")), None)

    def _member_class(self, hierarchy: Hierarchy, name: str) -> Type | None:
        """Finds a nested class. A private one, or one hidden in its package, is not inherited."""
        for ancestor in hierarchy.ancestors:
            if (found := ancestor.declaration.nested(name)) and (declaration := class_of(found)):
                is_hidden = declaration.flags & flags.PRIVATE or not (
                    declaration.flags & flags.ACCESS or declaration.package == self.package
                )
                if ancestor is hierarchy.ancestors[0] or not is_hidden:
                    return found
        return None

    def choose_import(self, name: str) -> ImportChoice | None:
        """The class to import for a simple name, given how this file uses it. None if unsure."""
        if not self.classes.namesakes(name):
            return None
        return choice_for(name, self.classes, self._find_clues(self, name), self.imported_packages)

    def needs_import(self, node: Node) -> bool:
        """Whether this simple name of a class surely means nothing yet."""
        name = text_of(node)
        if self.class_in_scope(name, node) or name not in self._unimported:
            return False
        return self.missing.needs_import(name, node)

    def static_owners(self, member: str) -> list[Type | None]:
        """The classes from which a static import may bring this name."""
        static = [entry for entry in self.imports if entry.is_static]
        named = [e.name.rpartition(".")[0] for e in static if e.name.endswith(f".{member}")]
        owners = named or [entry.name for entry in static if entry.is_wildcard]
        return [self.classes.qualified(owner) for owner in owners]

    def statically_imported(self) -> Iterator[str]:
        for entry in (entry for entry in self.imports if entry.is_static):
            members = (
                hierarchy_of(self.classes.qualified(entry.name)).members
                if entry.is_wildcard
                else None
            )
            yield from (
                (one.member.name for one in members if one.member.is_static)
                if members
                else [entry.name.rpartition(".")[2]]
            )

    def knows_every_member(self, where: Node, name: str = "") -> bool:
        """False if a library's class may bring a name there, by inheritance or a static import."""
        above = list(self.enclosing_hierarchies(where))
        holders = (*above, *map(hierarchy_of, self.static_owners(name)))
        return bool(above) and all(holder.is_complete for holder in holders)

    def may_be_a_package(self, name: str) -> bool:
        return name in self._root_packages

    def member_classes(self, where: Node) -> tuple[set[str], bool]:
        """The names of the nested classes in scope, and whether unknown ones may be too."""
        above = list(self.enclosing_hierarchies(where))
        wildcards = [entry for entry in self.imports if entry.is_wildcard]
        is_open = not (all(one.is_whole for one in above) and self.knows_wildcards)
        holders = (*above, *(hierarchy_of(self.qualified(entry.name)) for entry in wildcards))
        return {name for one in holders for name in one.nested_names()}, is_open

    def class_may_begin(self, where: Node) -> Callable[[str], bool]:
        """A test of whether a prefix may begin a class's simple or qualified name there."""
        nested, is_open = self.member_classes(where)
        near = sorted({*self._root_packages, *self.classes.mentioned, *nested})

        def may_begin(prefix: str) -> bool:
            is_possible = (is_open and prefix[0].isupper()) or any_begins(near, prefix)
            return is_possible or self.classes.any_class_begins(prefix)

        return may_begin

    @cached_property
    def _root_packages(self) -> set[str]:
        return self.classes.root_packages | {e.name.partition(".")[0] for e in self.imports}

    def _from_outside(self, name: str) -> Type | None:
        for entry in self.imports:
            if not entry.is_wildcard and entry.name.endswith(f".{name}"):
                return self.classes.qualified(entry.name)
        if neighbour := self.classes.top_level(f"{self.package}.{name}".lstrip(".")):
            return neighbour

        wildcards = [entry for entry in self.imports if entry.is_wildcard]
        places = ["java.lang", *(entry.name for entry in wildcards)]
        every = (self.classes.qualified(f"{place}.{name}") for place in places)
        found = [type_ for type_ in every if type_ and has_flag(type_, flags.PUBLIC)]
        if available := next(filter(self._is_available, found), None):
            return available
        if found:  # but not at this level, so that older code may mean a library's
            is_taken = self._is_only_reserved(found[0]) or self.missing.is_used_elsewhere(name)
            return None if is_taken and not self.knows_wildcards else found[0]
        self._unimported.add(name)
        return None

    @cached_property
    def knows_wildcards(self) -> bool:
        return all(self._is_known(entry) for entry in self.imports if entry.is_wildcard)

    def is_found(self, entry: Import) -> bool:
        """Whether an import names something known, or something that other files import too."""
        owner, _, name = entry.name.rpartition(".")
        if entry.is_wildcard:
            return self._is_known(entry)
        is_habit = entry.name in self.classes.classpath.habits(name)
        return is_habit or bool(self.qualified(owner if entry.is_static else entry.name))

    def _is_known(self, wildcard: Import) -> bool:
        return self.classes.has_package(wildcard.name) or bool(
            self.classes.qualified(wildcard.name)
        )

    def _is_available(self, type_: Type) -> bool:
        declaration = class_of(type_)
        return declaration is not None and declaration.availability.includes(self.classes.target)

    def _is_only_reserved(self, type_: Type | None) -> bool:
        """Older code is free to use a name that java.lang took later."""
        return bool(type_ and type_.name in _ORDINARY_NAMES and not self._is_available(type_))
