"""The type of an expression, and the members that it may refer to."""

from contextlib import suppress
from dataclasses import replace

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.depth import MAX_CHAIN, MAX_RECURSION
from jdrift.java.resolve.hierarchy import Hierarchy, Inherited, has_flag, hierarchy_of
from jdrift.java.resolve.inference import Inference
from jdrift.java.resolve.literals import type_of_choice, type_of_literal, type_of_operation
from jdrift.java.resolve.names import FileNames
from jdrift.java.resolve.overloads import Argument, parameters_for
from jdrift.java.resolve.references import MemberReference
from jdrift.java.resolve.static_imports import static_methods
from jdrift.java.resolve.variables import Variables
from jdrift.java.symbols.declarations import declared_type, type_node_of
from jdrift.java.syntax import (
    CLASS_BODIES,
    FUNCTIONS,
    child_of_type,
    field_text,
    lambda_parameters,
    parts,
    text_of,
)
from jdrift.java.types import ARRAY, CONSTRUCTOR, OBJECT, VOID, Type, array_of, boxed


class _Postponed(Exception):
    """Unwinds Python's stack, so that inference can go on from the innermost expression."""


class Expressions:
    def __init__(self, names: FileNames) -> None:
        self.names = names
        self.variables = Variables()
        self.inference = Inference(self)
        self._types: dict[int, Type | None] = {}
        self._uses: dict[int, MemberReference] = {}
        self._pending: list[Node] = []
        """The expressions that are being inferred. Each waits for the type of the next."""
        self._resumed_at = 0
        """How many pending expressions have no frame on Python's stack."""

    def type_of(self, node: Node | None) -> Type | None:
        if node is None:
            return None
        if node.id in self._types or len(self._pending) >= MAX_CHAIN:
            return self._types.get(node.id)
        self._types[node.id] = None  # as in `var a = a`
        self._pending.append(node)
        if len(self._pending) == 1:
            self._infer_pending()
        elif len(self._pending) - self._resumed_at > MAX_RECURSION // 2:
            raise _Postponed
        else:
            self._infer_innermost()
        return self._types[node.id]

    def _infer_pending(self) -> None:
        """Infers a long chain of calls in parts, from the inside out, to keep the stack short."""
        try:
            while self._pending:
                self._resumed_at = len(self._pending) - 1
                with suppress(_Postponed):
                    self._infer_innermost()
        finally:
            self._pending.clear()

    def _infer_innermost(self) -> None:
        node = self._pending[-1]
        self._types[node.id] = self._infer(node)
        self._pending.pop()

    def as_type_name(self, node: Node) -> Type | None:
        """The class that the node names, as `List` does in `List.of()`. None for a value."""
        first = node
        for _ in range(MAX_RECURSION):
            if first.type != "field_access":
                break
            first = parts(first)[0]
        else:
            return None
        is_value = first.type == "identifier" and self.variable(first)
        return None if is_value else self.names.type_written(node)

    def variable(self, name: Node) -> Node | MemberReference | None:
        """What a name refers to: the name node in a local's declaration, or else a field."""
        around, text = self.names.around(name), text_of(name)
        declarations = self.variables.declarations(name, around)
        for scope in around:
            if scope.id in declarations:
                return declarations[scope.id]
            if scope.type in CLASS_BODIES:
                owner = self.names.hierarchy(scope)
                if fields := self._inherited(owner, owner.fields(text), name):
                    return MemberReference(owner, fields, fields, scope)
        for owner in map(hierarchy_of, self.names.static_owners(text)):
            if fields := [one for one in owner.fields(text) if one.member.is_static]:
                return MemberReference(owner, fields, fields)
        return None

    def use(self, node: Node) -> MemberReference:
        """The members that a field access, a method reference or a call may refer to."""
        if node.id not in self._uses:
            use = self._named(node)
            if node.child_by_field_name("arguments"):
                given = self.arguments(node)
                use = replace(
                    use, fitting=[m for m in use.named if parameters_for(m, given) is not None]
                )
            self._uses[node.id] = use
        return self._uses[node.id]

    def arguments(self, call: Node) -> list[Argument]:
        return [self.as_argument(node) for node in parts(call.child_by_field_name("arguments"))]

    def as_argument(self, node: Node) -> Argument:
        arity = len(lambda_parameters(node)) if node.type == "lambda_expression" else None
        return Argument(self.type_of(node), node.type in FUNCTIONS, arity)

    def receiver_of(self, node: Node) -> Type | None:
        """The type of the value, or the class, in front of the dot of `a.b` or `a.b()`."""
        receiver = node.children[0]
        if (
            node.type != "method_reference"
            and receiver.type != "super"
            and child_of_type(node, "super")
        ):
            named = self.as_type_name(receiver)  # as in `Base.super.run()`
            return named if has_flag(named, flags.INTERFACE) else None
        return self.type_of(receiver) or self.as_type_name(receiver)

    def visible(self, node: Node, owner: Hierarchy, members: list[Inherited]) -> list[Inherited]:
        """The members that Java's access rules let this `a.b` or `new A()` use."""
        is_own = child_of_type(node, "super", "class_body") or node.children[0].type == "this"
        vantage = self.names.vantage(node)
        if body := child_of_type(node, "class_body"):
            vantage = replace(vantage, enclosing=(self.names.declared_by(body), *vantage.enclosing))
        return [one for one in members if vantage.sees(one, None if is_own else owner)]

    def _named(self, node: Node) -> MemberReference:
        name = CONSTRUCTOR
        match node.type:
            case "method_invocation" if not node.child_by_field_name("object"):
                return self._unqualified(node)
            case "method_invocation" | "field_access" | "method_reference":
                last = node.child_by_field_name("name") or node.children[-1]
                name = name if last.type == "new" else text_of(last)
                owner = hierarchy_of(self.receiver_of(node))
            case "explicit_constructor_invocation":
                owner = hierarchy_of(self.type_of(node.child_by_field_name("constructor")))
            case _:
                owner = hierarchy_of(self.type_of(node))
        members = owner.fields(name) if node.type == "field_access" else owner.methods(name)
        is_unknown = name == CONSTRUCTOR and not owner.is_whole and len(owner.ancestors) == 1
        named = [] if is_unknown else self.visible(node, owner, members)
        return MemberReference(owner, named, named)

    def _unqualified(self, call: Node) -> MemberReference:
        """Resolves `f()` in the innermost class that has an `f`, or else by a static import."""
        name, is_sure = field_text(call, "name"), True
        for scope in self.names.around(call):
            if scope.type in CLASS_BODIES:
                owner = self.names.hierarchy(scope)
                if named := self._inherited(owner, owner.methods(name), call):
                    return MemberReference(
                        replace(owner, is_whole=owner.is_whole and is_sure), named, named, scope
                    )
                is_sure &= owner.is_complete
        imported = [hierarchy_of(owner) for owner in self.names.static_owners(name)]
        named = [one for owner in imported for one in owner.methods(name) if one.member.is_static]
        is_sure &= all(owner.is_complete for owner in imported)
        if is_sure and not named and (use := self._unimported(call, name)):
            return use
        owner = next((one for one in imported if one.methods(name)), hierarchy_of(OBJECT))
        return MemberReference(replace(owner, is_whole=is_sure), named, named)

    def _unimported(self, call: Node, name: str) -> MemberReference | None:
        """Resolves a call that lacks its static import to the first class that fits."""
        given = self.arguments(call)
        options = list(static_methods(name, self.names.around(call), self.names.classes))
        fitting = (
            named for named in options if any(parameters_for(m, given) is not None for m in named)
        )
        if not (named := next(fitting, None) or next(iter(options), None)):
            return None
        return MemberReference(hierarchy_of(named[0].owner.type), named, named, is_unimported=True)

    def _inherited(
        self, owner: Hierarchy, members: list[Inherited], where: Node
    ) -> list[Inherited]:
        own = owner.ancestors[0]
        vantage = self.names.vantage(where) if members else None
        return [
            one
            for one in members
            if one.owner is own
            or (not one.member.flags & flags.PRIVATE and vantage and vantage.sees(one))
        ]

    def _infer(self, node: Node) -> Type | None:
        def of(field: str) -> Type | None:
            return self.type_of(node.child_by_field_name(field))

        match node.type:
            case "identifier":
                found = self.variable(node)
                return (
                    _field_type(found)
                    if isinstance(found, MemberReference)
                    else found and self.local_type(found)
                )
            case "this":
                return next(self.names.enclosing_classes(node), None)
            case "super":
                return _superclass(next(self.names.enclosing_classes(node), None))
            case "field_access" if node.children[-1].type == "this":
                return self.as_type_name(node.children[0])
            case "field_access":
                return _field_type(self.use(node))
            case "method_invocation":
                return self.inference.result(node)
            case "object_creation_expression" if node.children[0].type != "new":
                return None  # `outer.new Inner()`
            case "cast_expression" if child_of_type(node, "&"):
                return None
            case "object_creation_expression" | "cast_expression":
                return self.names.type_written(node.child_by_field_name("type"))
            case "array_creation_expression":
                sizes = node.children_by_field_name("dimensions")
                count = sum(1 if parts(size) else text_of(size).count("[") for size in sizes)
                return array_of(self.names.type_written(node.child_by_field_name("type")), count)
            case "array_access":
                array = of("array")
                return element_of(array) if array and array.name == ARRAY else None
            case "class_literal":
                named = self.names.type_written(parts(node)[0])
                return Type("java.lang.Class", (named and boxed(named) if named != VOID else None,))
            case "parenthesized_expression" | "update_expression":
                return self.type_of(next(iter(parts(node)), None))
            case "assignment_expression":
                return of("left")
            case "ternary_expression":
                return type_of_choice(of("consequence"), of("alternative"))
            case "unary_expression":
                return type_of_operation(field_text(node, "operator"), of("operand"))
            case "binary_expression":
                return type_of_operation(field_text(node, "operator"), of("left"), of("right"))
        return type_of_literal(node)

    def local_type(self, name: Node) -> Type | None:
        """`name` is in the variable's declaration."""
        declaration, *around = self.names.around(name)
        if declaration.type in ("lambda_expression", "inferred_parameters"):
            function = declaration if declaration.type == "lambda_expression" else around[0]
            if function.type != "lambda_expression":  # it is too broken to have been parsed as one
                return None
            index = lambda_parameters(function).index(name)
            return next(iter(self.inference.lambda_parameter_types(function)[index:]), None)
        if text_of(type_node_of(declaration)) not in ("var", "val"):
            return declared_type(declaration, self.names)
        value = declaration.child_by_field_name("value")
        if declaration.type == "enhanced_for_statement":
            return element_of(self.type_of(value))
        return self.type_of(value)


def element_of(container: Type | None) -> Type | None:
    if container and container.name == ARRAY:
        element = container.arguments[0]
    else:
        views = hierarchy_of(container).as_a("java.lang.Iterable")
        element = next((element for view in views for element in view.type.arguments), None)
    return (
        replace(element, is_guess=True) if element and container and container.is_guess else element
    )


def _superclass(own: Type | None) -> Type | None:
    parents = own.declaration.supertypes if own and own.declaration else [(None, None)]
    first = parents[0][0] if parents else OBJECT
    return OBJECT if has_flag(first, flags.INTERFACE) else first


def _field_type(use: MemberReference) -> Type | None:
    return use.named[0].result if use.named else None
