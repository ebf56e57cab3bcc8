"""Which folders each compile task reads."""

from pathlib import Path

from jdrift.project.gradle.calls import ADDERS, Call, CallEvaluator
from jdrift.project.gradle.compiler import ELSEWHERE, TOOLCHAIN, Compiler
from jdrift.project.gradle.settings import resolved
from jdrift.project.gradle.tasks import MAIN_TASK, Tasks
from jdrift.project.gradle.values import NULL, Handle, Value, flattened, major_of, text_of

BY_NAME = frozenset({"create", "register", "named", "getByName", "maybeCreate", "[]"})
_NOT_NAMES = frozenset({"all", "each", "forEach", "configureEach", "matching"})


def task_of(source_set: str) -> str:
    return (
        MAIN_TASK
        if source_set == "main"
        else f"compile{source_set[:1].upper()}{source_set[1:]}Java"
    )


class SourceSets:
    def __init__(self, script: CallEvaluator, tasks: Tasks, folder: Path) -> None:
        self._script, self._tasks, self._folder = script, tasks, folder
        self._project = tasks.project
        self.folders: dict[str, list[Path]] = {}
        """By task, the main one first."""
        self.names = {"main", "test"}
        for name in ("main", "test"):
            self.folders[task_of(name)] = [folder / "src" / name / "java"]

    def add(self, name: str) -> Value:
        self.names.add(name)
        self.folders.setdefault(task_of(name), [self._folder / "src" / name / "java"])
        self._tasks.handle(task_of(name))
        return Value(Handle("source set", self._project, name))

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        match owner.kind, name:
            case "project" | "java" | "android", "sourceSets":
                is_ours = owner.project == self._project
                return Value(Handle("source sets", owner.project)) if is_ours else ELSEWHERE
            case "project", "multiRelease" if owner.project == self._project:
                return Value(Handle("multi-release", owner.project))
            case "source sets", _ if name in self.names:
                return self.add(name)
            case "source set", "java":
                return Value(Handle("sources", owner.project, task_of(owner.name)))
            case "source set", "resources" | "groovy" | "kotlin" | "scala":
                return ELSEWHERE
            case "source set", "name":
                return Value(owner.name, where)
            case "source set", "compileJavaTaskName":
                return Value(task_of(owner.name), where)
            case "sources", "srcDirs":
                return Value(owner)
        return None

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        if (owner.kind, name) not in (("sources", "srcDirs"), ("task", "source")):
            return False
        self._add_folders(owner.name, [value])  # the default stays: nothing else would claim it
        return True

    def send(self, owner: Handle, call: Call) -> Value | None:
        name = call.name
        if owner.kind == "sources" and name in ("srcDir", "srcDirs", *ADDERS):
            return self._add_folders(owner.name, call.arguments)
        if (owner.kind, name) == ("task", "source"):
            return self._add_folders(owner.name, call.arguments)
        if (owner.kind, name) == ("multi-release", "targetVersions"):
            return self._target_versions(call)
        found = self.read(owner, name, call.where) if call.closure else None
        if owner.kind == "source sets" and name in BY_NAME and call.text:
            found = self.add(call.text)
        elif owner.kind == "source sets" and call.closure and not call.arguments:
            if name in _NOT_NAMES:
                every = [self.add(known) for known in sorted(self.names)]
                self._script.for_each(every, call.closure, delegating=True)
                return NULL
            found = self.add(name)
        if found and call.closure and found != ELSEWHERE:
            self._script.configure(call.closure, found)
        return found

    def _add_folders(self, task: str, folders: list[Value]) -> Value:
        texts = filter(None, map(text_of, flattened(folders)))
        self.folders.setdefault(task, []).extend(resolved(self._folder, text) for text in texts)
        return NULL

    def _target_versions(self, call: Call) -> Value:
        """The `me.champeau.mrjar` plugin: the first version is the project's, the rest overlays."""
        compiler = Compiler(self._script)
        compiler.set(Handle("java", self._project), TOOLCHAIN, call.first, call.where)
        for version in call.arguments[1:]:
            overlay = f"java{major_of(version)}"
            for parent, name in (("main", overlay), ("test", f"{overlay}Test")):
                self.folders[task_of(name)] = [self._folder / "src" / parent / overlay]
                compiler.set(self._tasks.handle(task_of(name)), TOOLCHAIN, version, call.where)
        return NULL
