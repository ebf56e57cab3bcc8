"""What a call returns, and what type is wanted of an expression. Only the plain cases of JLS 18."""

from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from tree_sitter import Node

from jdrift.java.depth import MAX_CHAIN, RecursionLimit
from jdrift.java.resolve.hierarchy import Inherited, hierarchy_of
from jdrift.java.resolve.overloads import (
    Argument,
    infer,
    may_pass,
    most_specific,
    next_parameters,
    parameters_for,
)
from jdrift.java.resolve.references import ExpressionTypes
from jdrift.java.resolve.switches import yielded_to
from jdrift.java.symbols.declarations import declared_type
from jdrift.java.syntax import BODY_OWNERS, FUNCTIONS, field_text, parts, text_of
from jdrift.java.types import (
    ARRAY,
    BOOLEAN,
    INT,
    OBJECT,
    THROWABLE,
    VOID,
    Bindings,
    Type,
    array_of,
    as_bound,
    substitute,
    sure,
)

_WITH_A_CONDITION = frozenset({"if_statement", "while_statement", "do_statement", "for_statement"})
_PASSING_A_VALUE_ON = frozenset({"parenthesized_expression", "ternary_expression"})
_Evidence = dict[str, list[Type | None]]


class Overload(NamedTuple):
    """A method that a call may mean."""

    method: Inherited
    parameters: list[Type | None]
    """The declared parameter types, one for each argument."""
    evidence: _Evidence
    """What the arguments, other than functions, say of its type variables."""

    def bindings(self, more: _Evidence | None = None) -> Bindings:
        own = {
            name: _agreed([*self.evidence.get(name, ()), *(more or {}).get(name, ())])
            for name in self.method.member.type_parameters
        }
        return {**self.method.owner.bindings, **own}

    def result_bound(self, index: int) -> Type | None:
        """The class that a function passed here must give, as `orElseThrow` needs a Throwable."""
        member, function = self.method.member, hierarchy_of(self.parameters[index]).function
        result = function.result if function else None
        if result and result.is_variable:
            bounds = dict(zip_longest(member.type_parameters, member.bounds))
            given = self.method.owner.bindings.get(result.name)
            result = bounds.get(result.name, None if given and given.is_bound else given)
        if not (result := sure(result)) or result.name in (ARRAY, OBJECT.name):
            return None
        return replace(result, arguments=())


class Inference:
    def __init__(self, types: ExpressionTypes) -> None:
        self._types = types
        self._names = types.names
        self._limit = RecursionLimit()

    def overloads(self, call: Node) -> list[Overload]:
        types, target = self._types, self._names.classes.target
        fitting, arguments = types.use(call).fitting, types.arguments(call)
        fitting = [one for one in fitting if not one.lacking(target)] or fitting
        written = list(
            map(self._names.type_written, parts(call.child_by_field_name("type_arguments")))
        )
        found = []
        for method in most_specific(fitting, arguments):
            parameters = parameters_for(method, arguments) or []
            evidence = {
                n: [t] for n, t in zip(method.member.type_parameters, written, strict=False)
            }
            for parameter, argument in () if written else zip(parameters, arguments, strict=True):
                if not argument.is_function:
                    infer(parameter, argument.type, evidence)
            found.append(Overload(method, parameters, evidence))
        return found

    def result(self, call: Node) -> Type | None:
        overloads, owner = self.overloads(call), self._types.use(call).owner
        results = [self._result_of(call, overload) for overload in overloads]
        # A supertype that is unknown may have another overload, or a narrower result.
        is_guess = not owner.is_complete and any(
            one.parameters or one.method.owner is not owner.ancestors[0] for one in overloads
        )
        is_guess |= owner.ancestors[0].type.is_guess
        if len({result and result.name for result in results}) != 1:
            # Arrays.stream(unknown) is far likelier to be a Stream than an IntStream.
            generic = [
                r
                for r, o in zip(results, overloads, strict=True)
                if o.method.member.type_parameters
            ]
            results, is_guess = generic if len(generic) == 1 else [None], True
        result = results[0]
        if result and any(other != result for other in results):
            result = replace(result, arguments=()) if result.name != ARRAY else None
        return replace(result, is_guess=True) if result and is_guess else result

    def lambda_parameter_types(self, function: Node) -> list[Type | None]:
        method = self.implemented_by(function)
        return method.parameters if method else []

    def implemented_by(self, function: Node) -> Inherited | None:
        """The method that a lambda or a method reference stands for."""
        context, *around = self._names.around(function)
        if context.type != "argument_list":
            return hierarchy_of(self.wanted(function)).function
        index, options = parts(context).index(function), set()
        for overload in self.overloads(around[0]):
            options.add(substitute(overload.parameters[index], overload.bindings()))
        is_sure = len(options) == 1 and self._types.use(around[0]).owner.is_complete
        return hierarchy_of(options.pop()).function if is_sure else None

    def wanted(self, node: Node) -> Type | None:
        """The type that its value is assigned to, where the code around it names just one."""
        return self._limit.call(self._wanted, node)

    def _wanted(self, node: Node) -> Type | None:
        parent, *around = self._names.around(node)

        def is_its(field: str) -> bool:
            return parent.child_by_field_name(field) == node

        match parent.type:
            case "variable_declarator" | "resource" if is_its("value"):
                return declared_type(parent, self._names)
            case "assignment_expression" if (
                is_its("right") and field_text(parent, "operator") == "="
            ):
                return self._types.type_of(parent.child_by_field_name("left"))
            case "return_statement":
                return self.returned(parent)
            case "lambda_expression" if is_its("body"):
                result = self.produced_by(parent)
                return None if result == VOID else result
            case "expression_statement" | "yield_statement":
                switch = yielded_to([parent, *around])
                return switch and self.wanted(switch)
            case "throw_statement":
                return THROWABLE
            case "array_access" if is_its("index"):
                return INT
            case "dimensions_expr":
                return INT
            case "array_initializer":
                holder = around[0]
                is_new = holder.type == "array_creation_expression"
                array = self._types.type_of(holder) if is_new else self.wanted(parent)
                return array.arguments[0] if array and array.name == ARRAY else None
            case "cast_expression" if node.type in FUNCTIONS:
                return self._types.type_of(parent)
            case "parenthesized_expression" if around[0].type in _WITH_A_CONDITION:
                return BOOLEAN
            case "ternary_expression" | "for_statement" if is_its("condition"):
                return BOOLEAN
            case "assert_statement" | "guard" if parts(parent)[0] == node:
                return BOOLEAN
            case "unary_expression" | "binary_expression":
                return BOOLEAN if field_text(parent, "operator") in ("!", "&&", "||") else None
        return None

    def expected(self, node: Node) -> list[Type]:
        """The types that would suit there. Unlike `wanted`, it is only a hint."""
        parent, *around = self._names.around(node)
        for _ in range(MAX_CHAIN):
            if parent.type not in _PASSING_A_VALUE_ON or self.wanted(node):
                break
            node, parent = parent, around.pop(0)
        found: list[Type | None] = [self.wanted(node)]
        match parent.type:
            case "argument_list":
                earlier = self._types.arguments(around[0])[: parts(parent).index(node)]
                methods = self._types.use(around[0]).named
                found = [type_ for one in methods for type_ in next_parameters(one, earlier)]
            case "binary_expression" | "assignment_expression" if not found[0]:
                is_joined = field_text(parent, "operator") in ("+", "+=")
                found = (
                    []
                    if is_joined
                    else [self._types.type_of(p) for p in parts(parent) if p != node]
                )
            case "enhanced_for_statement":
                element = declared_type(parent, self._names)
                found = [Type("java.lang.Iterable", (element,)), array_of(element)]
        return list(dict.fromkeys(filter(None, found)))

    def recipient_names(self, node: Node) -> list[str]:
        """The names of the parameter, variable or setter that receives the node's value."""
        parent, *around = self._names.around(node)
        match parent.type:
            case "argument_list":
                at, methods = parts(parent).index(node), self._types.use(around[0]).named
                names = [
                    name for one in methods for name in one.member.parameter_names[at : at + 1]
                ]
                called = field_text(around[0], "name")
                return names + [called] * called.startswith(("set", "with"))
            case "variable_declarator" | "assignment_expression" if parent.children[0] != node:
                return [text_of(parent.children[0]).rpartition(".")[2]]
        return []

    def may_take_a_function(self, argument: Node) -> bool:
        arguments, call, *_ = self._names.around(argument)
        use, earlier = (
            self._types.use(call),
            self._types.arguments(call)[: parts(arguments).index(argument)],
        )
        options = (type_ for one in use.named for type_ in next_parameters(one, earlier))
        is_known = use.named and use.owner.is_complete
        return not is_known or any(
            may_pass(Argument(None, is_function=True), one) for one in options
        )

    def returned(self, node: Node) -> Type | None:
        """What a `return` there must give."""
        owner = next((one for one in self._names.around(node) if one.type in BODY_OWNERS), None)
        if owner is None or owner.type == "lambda_expression":
            return owner and self.produced_by(owner)
        if owner.type != "method_declaration":
            return VOID
        result = self._names.type_written(owner.child_by_field_name("type"))
        return array_of(result, field_text(owner, "dimensions").count("["))

    def produced_by(self, function: Node) -> Type | None:
        """What a lambda must return. For an argument, its type arguments are not certain."""
        method = self.implemented_by(function)
        arguments, call, *_ = self._names.around(function)
        if not method or arguments.type != "argument_list":
            return method.result if method else None
        if (result := method.member.result) and (result.is_primitive or result == VOID):
            return result
        overload, *others = self.overloads(call)
        return None if others else overload.result_bound(parts(arguments).index(function))

    def _result_of(self, call: Node, overload: Overload) -> Type | None:
        method, more = overload.method, _Evidence()
        if method.member.name == "getClass":
            return Type("java.lang.Class")
        nodes = parts(call.child_by_field_name("arguments"))
        is_inferred = method.member.type_parameters and not call.child_by_field_name(
            "type_arguments"
        )
        for node, parameter in zip(nodes, overload.parameters, strict=True):
            if (
                is_inferred
                and node.type in FUNCTIONS
                and (function := hierarchy_of(parameter).function)
            ):
                # As `map(s -> s.trim())` says what the stream then holds.
                result = substitute(function.member.result, function.owner.bindings)
                infer(result, self._value_of(node), more)
        return substitute(method.member.result, overload.bindings(more))

    def _value_of(self, function: Node) -> Type | None:
        if function.type == "lambda_expression":
            return self._types.type_of(function.child_by_field_name("body"))
        if text_of(function.children[-1]) == "new":
            return self._types.as_type_name(function.children[0])
        use = self._types.use(function)
        results = {one.result for one in use.named}
        return results.pop() if len(results) == 1 and use.owner.is_complete else None


def _agreed(types: list[Type | None]) -> Type | None:
    return as_bound(types[0]) if types and all(one == types[0] for one in types) else None
