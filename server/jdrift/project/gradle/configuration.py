"""Gradle's configuration phase for one module: the root's script first, the module's last."""

import re
from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.build_logic import build_file_of
from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.compiler import ELSEWHERE, Compiler
from jdrift.project.gradle.extensions import Extensions
from jdrift.project.gradle.file_reads import FileReads
from jdrift.project.gradle.plugins import Plugins
from jdrift.project.gradle.project_lists import last_name, narrowed
from jdrift.project.gradle.projects import Projects
from jdrift.project.gradle.properties import GradleProperties
from jdrift.project.gradle.settings import ROOT, GradleSettings, lineage
from jdrift.project.gradle.source_sets import SourceSets, task_of
from jdrift.project.gradle.state import Closure, Scope
from jdrift.project.gradle.tasks import MAIN_TASK, Tasks
from jdrift.project.gradle.tree import Node
from jdrift.project.gradle.values import Handle, Value, symbol_of
from jdrift.project.level import JABEL_OPTION

# These have no level of their own, so a setting that strays into one is the project's.
_TRANSPARENT = frozenset(
    {"dependencies", "repositories", "configurations", "jar", "test", "application", "publishing"}
)
_RUN_BY_TASKS = frozenset({"doFirst", "doLast", "whenReady", "buildFinished"})


class Configuration(CallEvaluator):
    def __init__(self, settings: GradleSettings, module: str, files: BuildFiles) -> None:
        super().__init__()
        self._settings, self._module, self._files = settings, module, files
        self._libraries: dict[Path, Scope] = {}
        self._tasks = Tasks(self, module)
        self._compiler = Compiler(self)
        self._projects = Projects(self, settings, module)
        self._properties = GradleProperties(self, settings, files)
        self._reads = FileReads(self, files)
        self.plugins = Plugins(self, settings, files, self._tasks)
        self._extensions = Extensions(self, self.plugins)
        self.source_sets = SourceSets(self, self._tasks, settings.folder_of(module))

    def follow(self) -> None:
        try:
            self._run_scripts()
            self._add_undeclared_source_sets()
            self._tasks.finish()
        except RecursionError:
            script = build_file_of(self._settings, self._module, self._files)
            where = script or self._settings.folder_of(self._module)
            raise BrokenBuild(f"{where}:1: the build is nested too deeply") from None

    def _run_scripts(self) -> None:
        self._properties.check_files(self._module)
        self._run_settings_hooks()
        for project in lineage(self._module):
            if path := build_file_of(self._settings, project, self._files):
                self.plugins.run_script(path, project, str(path))
            if project == self._module:
                self.plugins.finish(project)
            self._projects.run_after(project)
        self._projects.run_after("")

    def _add_undeclared_source_sets(self) -> None:
        """Plugins add source sets that no script names, such as test fixtures."""
        for folder in self._files.children(self._settings.folder_of(self._module) / "src"):
            if self._files.exists(folder / "java"):
                self.source_sets.add(folder.name)

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        self._realize(owner)
        parts = (self._projects, self.plugins, self._tasks, self.source_sets, self._properties,
                 self._compiler, self._reads)  # fmt: skip
        return next(filter(None, (part.read(owner, name, where) for part in parts)), None)

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        self._realize(owner)
        if self._properties.write(owner, name, value, where):
            return True
        value = self._properties.plain(value)
        parts = (self._compiler, self.source_sets, self._reads)
        return any(part.write(owner, name, value, where) for part in parts)

    def send(self, owner: Handle, call: Call) -> Value | None:
        parts = (self._extensions, self._projects, self.plugins, self._compiler, self._tasks,
                 self.source_sets, self._properties, self._reads)  # fmt: skip
        answer = next(filter(None, (part.send(owner, call) for part in parts)), None)
        if answer or not call.closure:
            return answer
        if (owner.kind, call.name) == ("project", "dependencies"):
            self._note_jabel(owner.project, call.closure.node, call.where)
        if owner.kind == "project":
            return self._enter_other_block(call.name, call.closure)
        return None

    def call_on(self, receiver: Value, call: Call) -> Value | None:
        if receiver == ELSEWHERE:
            return ELSEWHERE
        if found := self._of_file(receiver, call.name, call.closure, call.where):
            return found
        if symbol_of(receiver) == "System" and call.name == "getProperty" and call.text:
            if call.text.startswith(("java.", "os.", "user.")):  # the JVM sets these
                return None
            default = call.arguments[1] if len(call.arguments) > 1 else Value(None, call.where)
            return self._properties.in_root_file(f"systemProp.{call.text}") or default
        return super().call_on(receiver, call)

    def member(self, owner: Value, name: str, where: str) -> Value:
        return self._of_file(owner, name, None, where) or super().member(owner, name, where)

    def library_function(self, receiver: Value | None, call: Call) -> Value | None:
        return self._reads.function(receiver, call)

    def items_that_matter(self, items: tuple[Value, ...], closure: Closure) -> tuple[Value, ...]:
        return narrowed(items, closure.node, set(map(last_name, lineage(self._module))))

    def write_to_unknown(self, target: Node, value: Value, scope: Scope) -> None:
        if target.mentions_level and target.parts[0].text not in ("jdt", "idea"):
            self._tasks.realize(self._tasks.handle(MAIN_TASK).name)
            self._compiler.may_set(self._tasks.handle(MAIN_TASK), target, value, scope.at(target))

    def imported(self, name: str) -> Value | None:
        if not (definition := self.plugins.logic.definition_of(name)):
            return None
        path, declarations = definition
        if path not in self._libraries:
            self._libraries[path] = Scope(path)
            with self.state.unconditionally():
                self.run(declarations, self._libraries[path])
        scope = self._libraries[path]
        return self.state[scope, name] if name in scope.names else None

    def _of_file(self, file: Value, name: str, closure: Closure | None, where: str) -> Value | None:
        path = file.data
        return self._reads.method(path, name, closure, where) if isinstance(path, Path) else None

    def _enter_other_block(self, name: str, closure: Closure) -> Value | None:
        if name == "buildscript" or (name in _TRANSPARENT and closure.node.mentions_level):
            return self.invoke(closure, [], None)
        if name not in _RUN_BY_TASKS and closure.node.mentions_level:
            return self.configure(closure, ELSEWHERE)
        return None

    def _note_jabel(self, project: str, block: Node, where: str) -> None:
        for dependency in block.parts[0].parts if block.mentions_jabel else ():
            source_set = re.fullmatch(
                "annotationProcessor|(.+)AnnotationProcessor", dependency.text
            )
            if source_set and dependency.mentions_jabel:
                task = Handle("task", project, task_of(source_set[1] or "main"))
                self._compiler.set(task, JABEL_OPTION, Value(True), where)

    def _realize(self, owner: Handle) -> None:
        if owner.kind == "task":
            self._tasks.realize(owner.name)

    def _run_settings_hooks(self) -> None:
        for name, node, path in self._settings.hooks:
            closure = Closure(node, Scope(path))
            for project in (ROOT,) if name == "rootProject" else lineage(self._module):
                if name == "afterProject":
                    self._projects.run_later(project, closure)
                else:
                    self.configure(closure, Value(Handle("project", project)))
