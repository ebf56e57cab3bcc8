"""Applies local scripts and convention plugins, and runs the closures that wait for a plugin."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.build_logic import BuildLogic
from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.settings import GradleSettings, lineage, resolved
from jdrift.project.gradle.sources import parse_script
from jdrift.project.gradle.state import Closure, Scope
from jdrift.project.gradle.tasks import MAIN_TASK, TEST_TASK, Tasks
from jdrift.project.gradle.values import (
    NULL,
    Handle,
    Value,
    named_argument,
    symbol_of,
    text_of,
    truth_of,
    unknown,
)  # fmt: skip

MAX_APPLIED_DEPTH = 20
ANDROID = "com.android.base"

_CLASSES = {"JavaPlugin": "java", "JavaBasePlugin": "java-base", "GroovyPlugin": "groovy",
            "JavaLibraryPlugin": "java-library", "ApplicationPlugin": "application",
            "AppPlugin": "com.android.application", "LibraryPlugin": "com.android.library",
            "AndroidBasePlugin": ANDROID}  # fmt: skip
_IMPLIES = {
    **dict.fromkeys(("java-library", "application", "war", "groovy", "scala", "kotlin"), "java"),
    "org.jetbrains.kotlin.jvm": "java",
    "java-gradle-plugin": "java-library",
    "java": "java-base",
}
_ANDROID_PLUGIN = re.compile(
    r"android(-library)?|com\.android\.(application|library|test|dynamic-feature)"
)
_CORE = frozenset({*_IMPLIES, "java-base", "base", "idea", "eclipse", "maven-publish", "signing"})


class Plugins:
    def __init__(
        self, script: CallEvaluator, settings: GradleSettings, files: BuildFiles, tasks: Tasks
    ) -> None:
        self._script, self._state, self._tasks = script, script.state, tasks
        self._settings, self._files = settings, files
        self.logic = BuildLogic(settings, files)
        self.unread: list[str] = []
        """Where a script is applied that is remote, missing or named by a computed value."""
        self._applying: list[tuple[Path, str]] = []
        self._waiting: dict[tuple[str, str], list[tuple[Closure, str | None]]] = {}
        self.foreign: dict[str, list[str]] = {}
        """Projects with a plugin or script whose code is not in the build, and those plugins."""

    def run_script(self, path: Path, project: str, where: str) -> bool:
        if (path, project) in self._applying:
            raise BrokenBuild(f"{where}: a cycle of scripts leads back to {path}")
        if len(self._applying) > MAX_APPLIED_DEPTH:
            raise BrokenBuild(f"{where}: scripts are applied over {MAX_APPLIED_DEPTH} deep")
        if not (script := self._files.parse(path, parse_script)):
            return False
        self._applying.append((path, project))
        scope = Scope(path, None, Value(Handle("project", project)))
        self._script.run(script.statements(lineage(self._tasks.project)), scope)
        self._applying.pop()
        return True

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        is_container = owner.kind == "project" and name in ("plugins", "pluginManager")
        return Value(Handle("plugins", owner.project)) if is_container else None

    def send(self, owner: Handle, call: Call) -> Value | None:
        project, closure = owner.project, call.closure
        match owner.kind, call.name:
            case "project", "plugins" | "apply" if closure:
                for node in closure.node.parts[0].parts:
                    if node.kind == "name":  # Kotlin's `java-library`
                        self.apply(project, Value(node.text), call.where)
                self._script.configure(closure, Value(Handle("plugins", project)))
            case "project", "apply" if location := named_argument(call.arguments, "from"):
                self._apply_from(project, location, call)
            case "plugins", "from":
                self._apply_from(project, call.first, call)
            case ("project", "apply") | ("plugins", "apply" | "id" | "plugin" | "alias"):
                plugin = named_argument(call.arguments, "plugin") or call.first
                if call.name == "alias":
                    plugin = (
                        self._script.call_on(plugin, replace(call, name="get", arguments=[]))
                        or NULL
                    )
                self.apply(project, plugin, call.where)
            case "plugins", "kotlin":
                self.apply(project, Value(f"org.jetbrains.kotlin.{call.text}"), call.where)
            case "plugins", "hasPlugin" | "findPlugin":
                return self.has(project, _id_of(call.first), call.where)
            case "plugins", "withId" | "withPlugin" | "withType":
                return self.send(
                    Handle("plugin", project, _id_of(call.first)), replace(call, name="all")
                )
            case "plugin", "all" | "configureEach" | "whenPluginAdded":
                if closure:
                    self._when_applied(project, owner.name, closure)
                return Value(owner)
            case _:
                return None
        return NULL

    def apply(self, project: str, plugin: Value, where: str) -> None:
        name = _id_of(plugin)
        if name and truth_of(self._state["plugin", project, name]):
            return
        self._state["plugin", project, name] = Value(True)
        if name in _IMPLIES:
            self.apply(project, Value(_IMPLIES[name]), where)
        if _ANDROID_PLUGIN.fullmatch(name):
            self.apply(project, Value(ANDROID), where)
        if name == "java" and project == self._tasks.project:
            self._tasks.handle(MAIN_TASK)
            self._tasks.handle(TEST_TASK)
        if name not in _CORE and not self._apply_local(project, name, plugin, where):
            self.foreign.setdefault(project, []).append(name)
        for closure, uncertainty in self._waiting.get((project, name), []):
            self._notify(closure, uncertainty)

    def finish(self, project: str) -> None:
        """The module has Java files, so some plugin compiles them, seen or not."""
        self.apply(project, Value("java"), "")
        for (waiter, name), actions in list(self._waiting.items()):
            if (
                waiter == project
                and name in _IMPLIES
                and truth_of(self.has(project, name, "")) is None
            ):
                for closure, _ in list(actions):
                    self._notify(closure, f"a plugin that was not read may apply {name}")

    def has(self, project: str, name: str, where: str) -> Value:
        applied = self._state["plugin", project, name]
        if applied == NULL and project in self.foreign and (name in _CORE or not name):
            return unknown(f"a plugin that was not read may apply {name}", where)
        return applied

    def _when_applied(self, project: str, name: str, closure: Closure) -> None:
        applied = truth_of(self._state["plugin", project, name])
        if applied is not False:
            self._notify(closure, None if applied else f"{name} is applied under a condition")
        if not applied:
            self._waiting.setdefault((project, name), []).append((closure, self._state.uncertainty))

    def _notify(self, closure: Closure, uncertainty: str | None) -> None:
        self._state.maybe(uncertainty, partial(self._script.invoke, closure, [NULL], None))

    def _apply_local(self, project: str, name: str, plugin: Value, where: str) -> bool:
        if name and (path := self.logic.script_of(name)):
            return self.run_script(path, project, where)
        if name and (class_name := self.logic.class_of(name)):
            plugin = self._script.imported(class_name) or NULL
        method = plugin.data.get("apply", NULL) if isinstance(plugin.data, dict) else NULL
        if isinstance(method.data, Closure):
            self._script.invoke(method.data, [Value(Handle("project", project))], None)
        return method != NULL

    def _apply_from(self, project: str, location: Value, call: Call) -> None:
        text = text_of(location)
        path = resolved(self._settings.folder_of(project), text or "")
        if not text or "://" in text or not self.run_script(path, project, call.where):
            self.unread.append(call.where)
            self.foreign.setdefault(project, [])


def _id_of(plugin: Value) -> str:
    name = text_of(plugin) or symbol_of(plugin)
    return _CLASSES.get(name, name).removeprefix("org.gradle.")
