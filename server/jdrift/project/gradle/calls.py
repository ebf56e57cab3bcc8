"""Calls: to a script's functions, to collections with closures, and on to Gradle's objects."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

from jdrift.project.gradle import operations
from jdrift.project.gradle.interpreter import Interpreter, undecided
from jdrift.project.gradle.state import Closure, Scope
from jdrift.project.gradle.tree import IMPLICIT, Node
from jdrift.project.gradle.values import (
    NULL,
    Branches,
    Handle,
    Value,
    bounded,
    flattened,
    is_known,
    options_of,
    symbol_of,
    text_of,
    truth_of,
    unknown,
)  # fmt: skip

ADDERS = frozenset({"add", "addAll", "<<", "+=", "plusAssign"})
LOOPS = frozenset({"each", "forEach", "all", "configureEach", "configure"})
FILTERS = frozenset({"findAll", "filter", "matching", "filterNot"})
_SCOPING = frozenset({"with", "apply", "run", "tap", "let", "also"})


@dataclass(frozen=True)
class Call:
    name: str
    arguments: list[Value]
    """Without the closure."""
    closure: Closure | None
    scope: Scope
    where: str

    @property
    def first(self) -> Value:
        return self.arguments[0] if self.arguments else NULL

    @property
    def text(self) -> str | None:
        return text_of(self.first)

    @property
    def type(self) -> str:
        return next(filter(None, map(symbol_of, reversed(self.arguments))), "")


class CallEvaluator(Interpreter):
    @abstractmethod
    def send(self, owner: Handle, call: Call) -> Value | None:
        """None if the object has no such method."""

    def unresolved(self, receiver: Value | None, call: Call) -> None:
        """Notes a call that nothing answered."""

    def library_function(self, receiver: Value | None, call: Call) -> Value | None:
        """A constructor or static method that needs more than its arguments."""
        return None

    def evaluate_call(self, node: Node, scope: Scope) -> Value:
        target, name, where = node.parts[0], node.text, scope.at(node)
        receiver = None if target is IMPLICIT else self.evaluate(target, scope)
        if receiver and name in ("&&", "||", "?:"):
            return self._short_circuit(receiver, node, scope)
        arguments = [self.evaluate(part, scope) for part in node.parts[1:]]
        size = sum(value.size for value in (receiver or NULL, *arguments))
        self.state.budget.spend_on(size)
        last = arguments[-1].data if arguments else None
        closure = last if isinstance(last, Closure) else None
        call = Call(name, arguments[:-1] if closure else arguments, closure, scope, where)

        function = self._function(receiver, call)
        if function:
            delegate = receiver or _implicit_receiver(function, scope)
            return self.invoke(function, arguments, delegate if function.extends else None)
        if receiver is None:
            result = self._call_implicitly(call)
        elif name in (*ADDERS, "-=", "remove") and not isinstance(receiver.data, Handle):
            added = Value(tuple(flattened(arguments)))
            operand = added if isinstance(receiver.data, tuple) else call.first
            changed = operations.method(receiver, "+" if name in ADDERS else "-", [operand], where)
            result = bounded(changed) if changed else unknown("the value is computed", where)
            self.assign(target, result, scope)
        elif name == "convention" and arguments:
            self.assign(Node(target.kind, f"{target.text}Convention", node.line, target.parts),
                        call.first, scope)  # fmt: skip
            result = receiver
        else:
            result = self.call_on(receiver, call)
        result = result or self.library_function(receiver, call)
        if result is None:
            self.unresolved(receiver, call)
        return result or unknown(f"{name}(…) is computed when the build runs", where)

    def call_on(self, receiver: Value, call: Call) -> Value | None:
        data, closure = receiver.data, call.closure
        if closure and call.name in _SCOPING and data is not None and is_known(receiver):
            delegate = None if call.name in ("let", "also") else receiver
            result = self.invoke(closure, [receiver], delegate)
            return receiver if call.name in ("apply", "also", "tap") else result
        if isinstance(data, Handle) and (answer := self.send(data, call)):
            return answer
        if isinstance(data, Closure):
            return self.invoke(data, call.arguments, None)
        if closure is None:
            return operations.method(receiver, call.name, call.arguments, call.where)
        if isinstance(data, tuple):
            return self._iterate(data, closure, call)
        if data is None:
            return receiver
        if text_of(receiver) is not None and call.name == "map":  # a provider stands for its value
            return self.invoke(closure, [receiver], None)
        if isinstance(data, str) and call.name == "call":  # `"compileJava" { … }` in `tasks`
            return self._call_implicitly(Call("named", [receiver], closure, call.scope, call.where))
        if not symbol_of(receiver) and not isinstance(data, Handle):
            self._for_any_item(closure, call, "is over a computed collection")
        return None

    def for_each(self, items: list[Value], closure: Closure, delegating: bool) -> None:
        for item in items:
            reason = item.data.reason if isinstance(item.data, Branches) else None
            for option in options_of(item):
                if option.data is not None:
                    action = partial(self.invoke, closure, [option], option if delegating else None)
                    self.state.maybe(reason, action)

    def items_that_matter(self, items: tuple[Value, ...], closure: Closure) -> tuple[Value, ...]:
        return items

    def _for_any_item(self, closure: Closure, call: Call, why: str) -> None:
        reason = f"the loop at {call.where} {why}"
        self.state.maybe(reason, partial(self.invoke, closure, [unknown(reason, call.where)], None))

    def _iterate(self, items: tuple[Value, ...], closure: Closure, call: Call) -> Value | None:
        if call.name not in (*LOOPS, *FILTERS, "collect", "map"):
            return None
        followed = items if call.name in FILTERS else self.items_that_matter(items, closure)
        results = []
        for item in self.state.budget.affordable(followed):
            if call.name in LOOPS:
                self.for_each([item], closure, delegating=call.name not in ("each", "forEach"))
            results.append(item if call.name in LOOPS else self.invoke(closure, [item], None))
        if len(results) < len(followed):
            self._for_any_item(closure, call, "is too long to follow")
            return Value(items) if call.name in LOOPS else None
        if call.name in LOOPS:
            return Value(items)
        if call.name not in FILTERS:
            return Value(tuple(results))
        kept = []
        for item, result in zip(items, results, strict=True):
            if (truth := truth_of(result)) is None:
                kept.append(
                    Value(Branches((*options_of(item), NULL), undecided(result, call.where)))
                )
            elif truth != (call.name == "filterNot"):
                kept.append(item)
        return Value(tuple(kept))

    def _function(self, receiver: Value | None, call: Call) -> Closure | None:
        if receiver and isinstance(receiver.data, dict):
            found = receiver.data.get(call.name)
        elif holder := call.scope.declaring(call.name):
            found = self.state[holder, call.name]
        else:
            found = self.imported(call.name)
        function = found.data if found and isinstance(found.data, Closure) else None
        is_free = receiver is None or isinstance(receiver.data, dict)
        # An extension that takes nothing is only a namesake of Gradle's `configure { … }`.
        if function and function.extends and call.closure and not function.node.text:
            return None
        applies = function and (is_free or function.extends)
        return function if applies and function and function.node not in self._running else None

    def _call_implicitly(self, call: Call) -> Value | None:
        if call.closure and call.name in ("with", "run", "provider"):
            return self.invoke(call.closure, call.arguments, next(iter(call.arguments), None))
        for owner in call.scope.delegates():
            if isinstance(owner.data, Handle) and (answer := self.send(owner.data, call)):
                return answer
        return operations.function(call.name, call.arguments, call.where)

    def _short_circuit(self, left: Value, node: Node, scope: Scope) -> Value:
        truth, deciding = truth_of(left), node.text != "&&"
        if truth == deciding:
            return left
        right = self.evaluate(node.parts[1], scope)
        decided = truth is not None or (node.text != "?:" and truth_of(right) == deciding)
        return right if decided else unknown(undecided(left, scope.at(node)), scope.at(node))


def _implicit_receiver(function: Closure, scope: Scope) -> Value | None:
    """The innermost, but a function of `Project` passes over the blocks inside one."""
    delegates = scope.delegates()
    projects = [d for d in delegates if isinstance(d.data, Handle) and d.data.kind == "project"]
    return next(iter(projects + delegates if function.extends == "Project" else delegates), None)
