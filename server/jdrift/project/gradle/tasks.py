"""The module's compile tasks, and the order in which Gradle applies actions to them."""

import re
from dataclasses import dataclass, field, replace
from functools import partial

from jdrift.project.gradle.calls import FILTERS, LOOPS, Call, CallEvaluator
from jdrift.project.gradle.compiler import ELSEWHERE
from jdrift.project.gradle.interpreter import undecided
from jdrift.project.gradle.state import Closure
from jdrift.project.gradle.values import (
    NULL,
    Handle,
    Value,
    named_argument,
    symbol_of,
    truth_of,
)  # fmt: skip

MAIN_TASK, TEST_TASK = "compileJava", "compileTestJava"

_COMPILE_TASK = re.compile(r"compile\w*Java")
_COMPILE_TYPES = frozenset({"JavaCompile", "AbstractCompile"})
_LAZY = frozenset({"configureEach", "configure", "named", "register"})
_BY_NAME = frozenset(
    {
        "named",
        "getByName",
        "findByName",
        "findProperty",
        "[]",
        "get",
        "register",
        "create",
        "maybeCreate",
        "task",
    }
)


@dataclass(frozen=True)
class _Action:
    closure: Closure
    uncertainty: str | None
    eager: bool
    filters: tuple[Call, ...] = ()


@dataclass
class _Task:
    waiting: list[_Action] = field(default_factory=list)
    at_execution: list[_Action] = field(default_factory=list)
    realized: bool = False


class Tasks:
    """Actions run in the order they were given, but a lazy one only once its task is needed."""

    def __init__(self, script: CallEvaluator, project: str) -> None:
        self._script, self._state, self.project = script, script.state, project
        self._tasks: dict[str, _Task] = {}
        self._rules: list[_Action] = []
        self._filters: dict[str, tuple[Call, ...]] = {"": ()}

    def handle(self, name: str) -> Handle:
        """The task, which is created if need be."""
        if name not in self._tasks:
            self._state.budget.spend(len(self._rules))
            self._tasks[name] = _Task(list(self._rules))
            if any(rule.eager for rule in self._rules):
                self.realize(name)
        return Handle("task", self.project, name)

    def realize(self, name: str) -> None:
        task = self._tasks[name]
        if not task.realized:
            task.realized = True
            with self._state.unconditionally():
                for action in task.waiting:
                    self._run(action, name)

    def finish(self) -> None:
        for name in list(self._tasks):
            self.realize(name)
            for action in reversed(self._tasks[name].at_execution):
                self._run(action, name)

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        if owner.kind == "task":
            return Value(owner.name, where) if name == "name" else None
        if owner.kind == "project" and name == "tasks":
            return Value(Handle("tasks", owner.project)) if self._is_ours(owner) else ELSEWHERE
        if owner.kind in ("project", "tasks") and name in self._tasks and self._is_ours(owner):
            return Value(self.handle(name))
        if owner.kind in ("project", "tasks") and re.match("compile[A-Z](?!ptions)", name):
            is_ours = self._is_ours(owner) and _COMPILE_TASK.fullmatch(name)
            is_task = re.search("(Java|Groovy|Kotlin|Scala)$", name)
            return Value(self.handle(name)) if is_ours else ELSEWHERE if is_task else None
        return None

    def send(self, owner: Handle, call: Call) -> Value | None:
        if owner.kind == "task":
            return self._send_to_task(owner, call)
        if owner.kind not in ("project", "tasks"):
            return None
        declared_type = named_argument(call.arguments, "type")  # `task x(type: JavaCompile)`
        if declared_type:
            return self._named(owner, call.name, symbol_of(declared_type), call)
        if call.closure and (found := self.read(owner, call.name, call.where)):
            if found.data == Handle("tasks", self.project):
                self._script.configure(call.closure, found)
            elif found != ELSEWHERE:
                # Kotlin's accessors give providers; Groovy's give the tasks themselves.
                self._add(call.name, call, eager=call.scope.path.suffix == ".gradle")
            return found
        return self._send_to_tasks(owner, call) if owner.kind == "tasks" else None

    def _send_to_tasks(self, owner: Handle, call: Call) -> Value | None:
        name, filters = call.name, self._filters[owner.name]
        if name in _BY_NAME and call.arguments:
            return self._named(owner, call.text, call.type, call)
        if name == "withType" and call.type not in _COMPILE_TYPES:
            return ELSEWHERE
        if name in (*FILTERS, "named") and call.closure:
            self._filters[key := str(len(self._filters))] = (*filters, call)
            return Value(Handle("tasks", owner.project, key))
        if name not in (*LOOPS, "withType", "whenTaskAdded"):
            return None
        if call.closure:
            rule = _Action(call.closure, self._state.uncertainty, name not in _LAZY, filters)
            self._rules.append(rule)
            for task in list(self._tasks):
                self._queue(task, rule)
        return Value(owner)

    def _named(self, owner: Handle, name: str | None, type_name: str, call: Call) -> Value | None:
        is_compile = type_name in _COMPILE_TYPES or name in self._tasks
        if name is None:
            if call.closure and self._is_ours(owner) and call.name not in ("register", "create"):
                uncertainty = f"the task's name at {call.where} is computed"
                for task in list(self._tasks):
                    self._queue(task, _Action(call.closure, uncertainty, eager=False))
            return None
        if not self._is_ours(owner) or not (is_compile or _COMPILE_TASK.fullmatch(name)):
            return ELSEWHERE
        handle = self.handle(name)
        self._add(name, call, eager=call.name not in _LAZY)
        return Value(handle)

    def _send_to_task(self, task: Handle, call: Call) -> Value | None:
        if call.name in ("is", "instanceof"):
            return Value(call.type in _COMPILE_TYPES)
        if call.name == "doFirst" and call.closure:
            action = _Action(call.closure, self._state.uncertainty, eager=False)
            self._tasks[task.name].at_execution.append(action)
        elif call.name in ("configure", "call"):
            self._add(task.name, call, eager=False)
        elif call.name != "doLast":
            return None
        return Value(task)

    def _add(self, name: str, call: Call, eager: bool) -> None:
        if call.closure:
            self._queue(name, _Action(call.closure, self._state.uncertainty, eager))

    def _queue(self, name: str, action: _Action) -> None:
        self._state.budget.spend(1)
        if action.eager:
            self.realize(name)
        if self._tasks[name].realized:
            self._run(
                replace(action, uncertainty=None)
                if action.uncertainty == self._state.uncertainty
                else action,
                name,
            )
        else:
            self._tasks[name].waiting.append(action)

    def _run(self, action: _Action, name: str) -> None:
        task, uncertainty = Value(Handle("task", self.project, name)), action.uncertainty
        for test in action.filters:
            subject = Value(name) if test.name == "named" else task
            result = self._script.invoke(test.closure, [subject], None) if test.closure else NULL
            if (truth := truth_of(result)) is None:
                uncertainty = undecided(result, test.where)
            elif truth == (test.name == "filterNot"):
                return
        self._state.maybe(uncertainty, partial(self._script.configure, action.closure, task))

    def _is_ours(self, owner: Handle) -> bool:
        return owner.project == self.project
