"""Follows a script's statements in order, on values that may be unknown. Nothing is executed."""

from abc import ABC, abstractmethod
from functools import partial

from jdrift.project.gradle import operations
from jdrift.project.gradle.state import BuildState, Closure, Getter, Scope
from jdrift.project.gradle.tokens import is_kotlin
from jdrift.project.gradle.tree import IMPLICIT, Node
from jdrift.project.gradle.values import (
    NULL,
    Branches,
    Handle,
    Unknown,
    Value,
    bounded,
    flattened,
    is_known,
    text_of,
    truth_of,
    unknown,
)  # fmt: skip

_MAX_CALL_DEPTH = 20
_KEYWORDS = {"null": NULL, "true": Value(True), "false": Value(False)}


class Interpreter(ABC):
    """The language. A subclass supplies calls, and the objects that scripts configure."""

    def __init__(self) -> None:
        self.state = BuildState()
        self._running: list[Node] = []

    @abstractmethod
    def read(self, owner: Handle, name: str, where: str) -> Value | None: ...

    @abstractmethod
    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool: ...

    @abstractmethod
    def evaluate_call(self, node: Node, scope: Scope) -> Value: ...

    def imported(self, name: str) -> Value | None:
        """A class, function or constant that is defined outside the script."""
        return None

    def run(self, statements: tuple[Node, ...], scope: Scope) -> Value:
        """Follows the body of a script or a function. A `return` ends it."""
        return self.state.call(partial(self._run_block, statements, scope))

    def _run_block(self, statements: tuple[Node, ...], scope: Scope) -> Value:
        for node in statements:
            if node.kind == "function":
                function = Closure(node.parts[0], scope, extends=node.parts[1].text)
                self.declare(node.text, Value(function), scope)
            elif node.kind == "getter":
                self.declare(node.text, Value(Getter(Closure(node.parts[0], scope))), scope)
        result = NULL
        for node in statements:
            result = self.evaluate(node, scope)
        return result

    def invoke(self, closure: Closure, arguments: list[Value], delegate: Value | None) -> Value:
        node = closure.node
        if node in self._running or len(self._running) > _MAX_CALL_DEPTH:
            return unknown("the value is computed by recursion", closure.scope.at(node))
        scope = Scope(closure.scope.path, closure.scope, delegate)
        for index, name in enumerate(node.text.split() or ["it"][: len(arguments)]):
            missing = unknown(f"{name} has a default value", scope.at(node))
            self.declare(name, arguments[index] if index < len(arguments) else missing, scope)
        self._running.append(node)
        result = self.run(node.parts, scope)
        self._running.pop()
        return result

    def configure(self, closure: Closure, target: Value) -> Value:
        return self.invoke(closure, [target], target)

    def enter(self, block: Value, closure: Closure | None) -> Value:
        """Returns the block, after its closure if it has one, as in `options { … }`."""
        if closure:
            self.configure(closure, block)
        return block

    def declare(self, name: str, value: Value, scope: Scope) -> None:
        scope.names.add(name)
        self.state[scope, name] = value

    def evaluate(self, node: Node, scope: Scope) -> Value:
        where, parts = scope.at(node), node.parts
        self.state.budget.spend(1, where)
        match node.kind:
            case "text":
                return Value(node.text, where)
            case "constant" if node.value:
                return bounded(node.value)
            case "number" if (number := operations.number(node.text)) is not None:
                return Value(number, where)
            case "string":
                return operations.joined([self.evaluate(part, scope) for part in parts], where)
            case "name":
                return self.look_up(node.text, scope, where)
            case "member":
                owner = self.evaluate(parts[0], scope)
                found = self.member(owner, node.text, where)
                return self._extension_property(node.text, [owner], scope) or found
            case "pair":
                key, value = (self.evaluate(part, scope) for part in parts)
                return bounded(Value({text_of(key): value}, where))
            case "list":
                items = [self.evaluate(part, scope) for part in parts]
                is_map = parts and parts[0].kind == "pair"
                return bounded(operations.map_of(items) if is_map else Value(tuple(items)))
            case "closure":
                return Value(Closure(node, scope), where)
            case "call":
                return bounded(self.evaluate_call(node, scope))
            case "block":
                return self._run_block(parts, Scope(scope.path, scope))
            case "if":
                return self._decide(node, scope)
            case "return":
                self.state.leave(self.evaluate(parts[0], scope))
            case "assign":
                value = self.evaluate(parts[1], scope)
                self.assign(parts[0], value, scope)
                return value
            case "declare":
                self.declare(node.text, self.evaluate(parts[0], scope), scope)
            case "delegated":
                self.declare(node.text, self._delegated(node, scope), scope)
            case "class":
                self.declare(node.text, self.members_of(parts, scope), scope)
            case "opaque":
                for part in parts:
                    reason = f"the code at {where} may or may not run"
                    self.state.maybe(reason, partial(self.evaluate, part, scope))
        return unknown("the value is computed", where)

    def members_of(self, body: tuple[Node, ...], outer: Scope) -> Value:
        scope = Scope(outer.path, outer)
        for node in body:  # a companion object's members are the class's
            self.run(node.parts if (node.kind, node.text) == ("class", "{") else (node,), scope)
        return Value({name: self.state[scope, name] for name in scope.names})

    def look_up(self, name: str, scope: Scope, where: str) -> Value:
        if name in _KEYWORDS:
            return _KEYWORDS[name]
        if holder := scope.declaring(name):
            if (holder, name) not in self.state:
                return unknown(f"{name} is set under a condition", where)
            if not isinstance(self.state[holder, name].data, Getter):
                return self.state[holder, name]
        delegates = scope.delegates()
        if found := self._extension_property(name, delegates, scope):
            return found
        if name in ("this", "delegate") and delegates:
            return delegates[-1 if name == "this" and scope.path.suffix == ".gradle" else 0]
        for owner in delegates:
            if isinstance(owner.data, Handle) and (found := self.read(owner.data, name, where)):
                return found
        found = operations.constant(name, where) or self.imported(name)
        if found and not isinstance(found.data, Getter):
            return found
        return Value(Unknown(f"{name} is not defined in the build's files", name), where)

    def member(self, owner: Value, name: str, where: str) -> Value:
        data = owner.data
        if isinstance(data, dict):
            found = data.get(name)
        elif isinstance(data, tuple) and data:  # Groovy's `tasks*.options`
            self.state.budget.spend(len(data))
            each = tuple(self.member(item, name, where) for item in data)
            found = Value(each) if all(map(is_known, each)) else None
        elif isinstance(data, Unknown) and data.symbol:
            # A qualified name; `JavaCompile::class.java` still stands for the class.
            symbol = data.symbol if name == "java" else name
            found = operations.constant(name, where) or Value(Unknown(data.reason, symbol), where)
        else:
            found = self.read(data, name, where) if isinstance(data, Handle) else None
            found = found or operations.method(owner, name, [], where)
        return found or unknown(f"{name} is not defined in the build's files", where)

    def assign(self, target: Node, value: Value, scope: Scope) -> None:
        name, where = target.text, scope.at(target)
        if target.kind == "name" and (holder := scope.declaring(name)):
            self.state[holder, name] = value
        elif target.kind == "name":
            handles = (owner.data for owner in scope.delegates() if isinstance(owner.data, Handle))
            if not any(self.write(handle, name, value, where) for handle in handles):
                self.declare(name, value, list(scope.outward())[-1])
        elif target.kind == "member" or (name == "[]" and len(target.parts) == 2):
            owner = self.evaluate(target.parts[0], scope)
            if name == "[]":
                name = text_of(self.evaluate(target.parts[1], scope)) or ""
            self.state.budget.spend_on(owner.size)
            for each in flattened([owner]):
                if isinstance(each.data, Handle):
                    self.write(each.data, name, value, where)
            if isinstance(owner.data, dict):
                self.assign(target.parts[0], bounded(Value({**owner.data, name: value})), scope)
            elif not is_known(owner):
                self.write_to_unknown(target, value, scope)

    def write_to_unknown(self, target: Node, value: Value, scope: Scope) -> None:  # noqa: B027
        """Notes an assignment to part of an object that could not be identified."""

    def _extension_property(self, name: str, owners: list[Value], scope: Scope) -> Value | None:
        """Reads a Kotlin extension property from the first owner that gives it a value."""
        if not is_kotlin(scope.path):
            return None
        holder = scope.declaring(name)
        found = self.state[holder, name] if holder else self.imported(name)
        if not (found and isinstance(found.data, Getter)):
            return None
        results = (self.invoke(found.data.closure, [], owner) for owner in owners)
        return next(filter(is_known, results), None)

    def _decide(self, node: Node, scope: Scope) -> Value:
        condition = self.evaluate(node.parts[0], scope)
        then, otherwise = (partial(self._run_block, (part,), scope) for part in node.parts[1:])
        if (truth := truth_of(condition)) is not None:
            return then() if truth else otherwise()
        return self.state.either(undecided(condition, scope.at(node)), then, otherwise)

    def _delegated(self, node: Node, scope: Scope) -> Value:
        """Kotlin's `by project`, `by extra(…)`, `by tasks.getting { … }` and `by lazy { … }`."""
        source, line = node.parts[0], node.line
        name = Node("text", node.text, line)
        receiver = source.parts[0] if source.parts else IMPLICIT
        if source.text in ("getting", "existing", "creating", "registering"):
            verb = "named" if source.text in ("existing", "registering") else "getByName"
            return self.evaluate(
                Node("call", verb, line, (receiver, name, *source.parts[1:])), scope
            )
        if source.kind != "call":
            return self.evaluate(Node("call", "findProperty", line, (source, name)), scope)
        if source.text not in ("extra", "lazy"):
            return unknown(f"{node.text} is computed", scope.at(node))
        value = self.evaluate(source.parts[-1], scope)
        value = self.invoke(value.data, [], None) if isinstance(value.data, Closure) else value
        if source.text == "extra":
            extra = Node("name", "extra", line)
            extra = extra if receiver is IMPLICIT else Node("member", "extra", line, (receiver,))
            self.assign(Node("member", node.text, line, (extra,)), value, scope)
        return value


def undecided(condition: Value, where: str) -> str:
    data = condition.data
    cause = f" ({data.reason})" if isinstance(data, Unknown | Branches) else ""
    return f"it depends on the condition at {where}{cause}"
