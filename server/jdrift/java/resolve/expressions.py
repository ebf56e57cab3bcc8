"""The type of an expression, and the members that it may refer to."""

from dataclasses import dataclass

from tree_sitter import Node

from jdrift.java.resolve.hierarchy import Candidate, Hierarchy, hierarchy_of
from jdrift.java.resolve.literals import type_of_literal, type_of_operation
from jdrift.java.resolve.names import FileNames
from jdrift.java.resolve.overloads import Argument, infer, parameters_for
from jdrift.java.resolve.source_class import declared_type, type_node_of
from jdrift.java.resolve.variables import Variables
from jdrift.java.syntax import CLASS_BODIES, ancestors, field_text, parts, text_of
from jdrift.java.types import ARRAY, CONSTRUCTOR, Type, array_of, substitute

FUNCTIONS = frozenset({"lambda_expression", "method_reference"})


@dataclass(frozen=True)
class Use:
    """A reference to a method, constructor or field."""

    owner: Hierarchy
    named: list[Candidate]
    fitting: list[Candidate]
    """Those of that name which the arguments do not rule out."""


class Expressions:
    def __init__(self, names: FileNames) -> None:
        self.names = names
        self._variables = Variables()
        self._types: dict[int, Type | None] = {}

    def type_of(self, node: Node | None) -> Type | None:
        if node is None:
            return None
        if node.id not in self._types:
            self._types[node.id] = None  # as in `var a = a`
            self._types[node.id] = self._infer(node)
        return self._types[node.id]

    def as_type_name(self, node: Node) -> Type | None:
        """What it names if it is a class and not a value, as `List` is in `List.of()`."""
        first = node
        while first.type == "field_access":
            first = parts(first)[0]
        is_value = first.type == "identifier" and self.variable(first)
        return None if is_value else self.names.type_written(node)

    def variable(self, name: Node) -> Node | Use | None:
        """The name in a local's declaration, or a field."""
        around = self.names.around(name)
        declarations = self._variables.declarations(name, around)
        for scope in around:
            if scope.id in declarations:
                return declarations[scope.id]
            if scope.type in CLASS_BODIES:
                use = _field_use(self.names.declared_by(scope), text_of(name))
                if use.named:
                    return use
        imported = (_field_use(o, text_of(name)) for o in self.names.static_owners(text_of(name)))
        return next((use for use in imported if use.named), None)

    def use(self, node: Node) -> Use:
        """Of a field access, call, instance creation or method reference."""
        if node.type == "field_access":
            return _field_use(self._receiver(parts(node)[0]), field_text(node, "field"))
        if node.type == "object_creation_expression":
            owner, name = hierarchy_of(self.type_of(node)), CONSTRUCTOR
        elif node.type == "method_reference":
            owner, name = hierarchy_of(self._receiver(node.children[0])), text_of(node.children[-1])
            name = CONSTRUCTOR if name == "new" else name
        else:
            name, receiver = field_text(node, "name"), node.child_by_field_name("object")
            owner = hierarchy_of(self._receiver(receiver)) if receiver else self._home(node, name)
        named = owner.methods(name)
        if name == CONSTRUCTOR:
            named = [candidate for candidate in named if candidate.owner is owner.ancestors[0]]
        if node.type == "method_reference":
            return Use(owner, named, named)
        arguments = self.arguments(node)
        fitting = [c for c in named if parameters_for(c.member, arguments) is not None]
        return Use(owner, named, fitting)

    def arguments(self, call: Node) -> list[Argument]:
        nodes = parts(call.child_by_field_name("arguments"))
        return [Argument(self.type_of(node), node.type in FUNCTIONS) for node in nodes]

    def _receiver(self, node: Node) -> Type | None:
        return self.type_of(node) or self.as_type_name(node)

    def _home(self, call: Node, name: str) -> Hierarchy:
        """The class in which an unqualified method is found."""
        for enclosing in self.names.enclosing_classes(call):
            if (hierarchy := hierarchy_of(enclosing)).methods(name):
                return hierarchy
        imported = [hierarchy_of(owner) for owner in self.names.static_owners(name)]
        holders = [h for h in imported if h.methods(name) or not h.is_whole]
        return holders[0] if len(holders) == 1 else hierarchy_of(None)

    def _infer(self, node: Node) -> Type | None:
        def of(field: str) -> Type | None:
            return self.type_of(node.child_by_field_name(field))

        match node.type:
            case "identifier":
                found = self.variable(node)
                return (
                    _field_type(found) if isinstance(found, Use) else found and self._local(found)
                )
            case "this":
                return next(self.names.enclosing_classes(node), None)
            case "super":
                own = next(self.names.enclosing_classes(node), None)
                parents = own.source.supertypes if own and own.source else ()
                return parents[0][0] if parents else None
            case "field_access":
                owner = of("object")
                return Type("int") if owner and owner.name == ARRAY else _field_type(self.use(node))
            case "method_invocation":
                return self._result(node)
            case "object_creation_expression" | "cast_expression":
                return self.names.type_written(node.child_by_field_name("type"))
            case "array_creation_expression":
                sizes = node.children_by_field_name("dimensions")
                count = sum(1 if parts(size) else text_of(size).count("[") for size in sizes)
                return array_of(self.names.type_written(node.child_by_field_name("type")), count)
            case "array_access":
                return element_of(of("array"))
            case "class_literal":
                return Type("java.lang.Class", (self.names.type_written(parts(node)[0]),))
            case "parenthesized_expression" | "update_expression" | "unary_expression":
                return self.type_of(next(iter(parts(node)), None))
            case "assignment_expression":
                return of("left")
            case "ternary_expression":
                return of("consequence") if of("consequence") == of("alternative") else None
            case "binary_expression":
                return type_of_operation(field_text(node, "operator"), of("left"), of("right"))
        return type_of_literal(node)

    def _local(self, name: Node) -> Type | None:
        declaration = name.parent
        assert declaration
        if declaration.type in ("lambda_expression", "inferred_parameters"):
            function = next((n for n in ancestors(name) if n.type == "lambda_expression"), None)
            if function is None:  # it is too broken to have been parsed as one
                return None
            index = parts(declaration).index(name)
            return next(iter(self._lambda_parameters(function)[index:]), None)
        if text_of(type_node_of(declaration)) != "var":
            return declared_type(declaration, self.names)
        value = self.type_of(declaration.child_by_field_name("value"))
        return element_of(value) if declaration.type == "enhanced_for_statement" else value

    def _lambda_parameters(self, function: Node) -> list[Type | None]:
        context, expected = function.parent, None
        if context and context.type == "variable_declarator":
            expected = declared_type(context, self.names)
        elif context and context.type == "return_statement":
            owners = (n for n in ancestors(context) if n.type in ("method_declaration", *FUNCTIONS))
            owner = next(owners, context)
            expected = self.names.type_written(owner.child_by_field_name("type"))
        elif context and context.type == "argument_list" and context.parent:
            index = parts(context).index(function)
            options = {
                substitute(parameters[index], bindings)
                for _, parameters, bindings in self._readings(context.parent)
            }
            expected = options.pop() if len(options) == 1 else None
        method = hierarchy_of(expected).function()
        if method is None:
            return []
        return [substitute(type_, method.owner.bindings) for type_ in method.member.parameters]

    def _readings(
        self, call: Node
    ) -> list[tuple[Candidate, list[Type | None], dict[str, Type | None]]]:
        """The nearest overloads that fit, with their parameters and type variables."""
        if call.type not in ("method_invocation", "object_creation_expression"):
            return []
        fitting, arguments = self.use(call).fitting, self.arguments(call)
        fitting = [c for c in fitting if not c.lacking(self.names.sources.target)] or fitting
        readings = []
        for candidate in (c for c in fitting if c.owner is fitting[0].owner):
            parameters = parameters_for(candidate.member, arguments) or []
            inferred: dict[str, Type | None] = {}
            for parameter, argument in zip(parameters, arguments, strict=True):
                infer(parameter, argument.type, inferred)
            own = {name: inferred.get(name) for name in candidate.member.type_parameters}
            readings.append((candidate, parameters, {**candidate.owner.bindings, **own}))
        given = [argument.type and argument.type.name for argument in arguments]
        exact = [r for r in readings if [p and p.name for p in r[1]] == given and all(given)]
        # Arrays.stream(unknown) is far likelier to be a Stream than an IntStream.
        generic = [r for r in readings if r[0].member.type_parameters and not any(given)]
        return exact or (generic if len(given) == 1 else []) or readings

    def _result(self, call: Node) -> Type | None:
        results = []
        nodes = parts(call.child_by_field_name("arguments"))
        for candidate, parameters, bindings in self._readings(call):
            for node, parameter in zip(nodes, parameters, strict=True):
                if node.type in FUNCTIONS and candidate.member.type_parameters:
                    self._infer_from_function(node, parameter, bindings)
            results.append(substitute(candidate.member.result, bindings))
        return results[0] if len({result and result.name for result in results}) == 1 else None

    def _infer_from_function(
        self, function: Node, parameter: Type | None, bindings: dict[str, Type | None]
    ) -> None:
        """As `map(s -> s.trim())` says what the stream then holds."""
        if function.type == "lambda_expression":
            produced = self.type_of(function.child_by_field_name("body"))
        elif text_of(function.children[-1]) == "new":
            produced = self.as_type_name(function.children[0])
        else:
            results = {
                substitute(c.member.result, c.owner.bindings) for c in self.use(function).named
            }
            produced = results.pop() if len(results) == 1 else None
        if method := hierarchy_of(parameter).function():
            infer(substitute(method.member.result, method.owner.bindings), produced, bindings)


def element_of(container: Type | None) -> Type | None:
    if container and container.name == ARRAY:
        return container.arguments[0]
    views = hierarchy_of(container).as_a("java.lang.Iterable")
    return next((element for view in views for element in view.type.arguments), None)


def _field_use(owner: Type | None, name: str) -> Use:
    hierarchy = hierarchy_of(owner)
    fields = hierarchy.fields(name)
    return Use(hierarchy, fields, fields)


def _field_type(use: Use) -> Type | None:
    return next((substitute(c.member.result, c.owner.bindings) for c in use.named), None)
