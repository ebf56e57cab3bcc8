"""The tree of projects, as far as one module needs it: the module and its ancestors."""

from functools import partial

from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.compiler import ELSEWHERE
from jdrift.project.gradle.extensions import EXTENSIONS
from jdrift.project.gradle.settings import ROOT, GradleSettings, lineage, resolved
from jdrift.project.gradle.state import Closure
from jdrift.project.gradle.values import (
    NULL,
    Branches,
    Handle,
    Value,
    flattened,
    is_known,
    named_argument,
    text_of,
)  # fmt: skip

_EXTENSION_GETTERS = frozenset(
    {"the", "configure", "getByType", "findByType", "getByName", "findByName", "getPlugin"}
)


class Projects:
    def __init__(self, script: CallEvaluator, settings: GradleSettings, module: str) -> None:
        self._script, self._state, self._settings = script, script.state, settings
        self._module, self._lineage = module, lineage(module)
        self._after: dict[str, list[tuple[Closure, str | None]]] = {}

    def run_after(self, project: str) -> None:
        """Runs a project's `afterEvaluate` closures or, for "", those of `projectsEvaluated`."""
        target = Value(Handle("project" if project else "gradle", project))
        for closure, uncertainty in self._after.get(project, []):
            self._state.maybe(uncertainty, partial(self._script.configure, closure, target))

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        project, settings = owner.project or ROOT, self._settings
        found: object
        match owner.kind, name:
            case "project", "project":
                found = owner
            case "task" | "extra", "project":
                found = Handle("project", project)
            case "project" | "gradle", "rootProject":
                found = Handle("project", ROOT)
            case "project", "parent":
                found = Handle("project", lineage(project)[-2]) if project != ROOT else None
            case "project" | "gradle", "allprojects" | "subprojects":
                below = (path for path in self._lineage if project in lineage(path))
                paths = (path for path in below if path != project or name == "allprojects")
                found = tuple(Value(Handle("project", path)) for path in paths)
            case "project", "name":
                found = settings.name_of(project)
            case "project", "path":
                found = project
            case ("project", "projectDir") | ("layout", "projectDirectory"):
                found = settings.folder_of(project)
            case ("project", "rootDir") | ("layout", "settingsDirectory"):
                found = settings.root
            case "project", "gradle" | "layout" | "extensions" | "convention":
                found = Handle("extensions" if name == "convention" else name, project)
            case "extensions", _ if name in EXTENSIONS:
                found = Handle(EXTENSIONS[name], project)
            case _:
                return None
        return Value(found, where)

    def send(self, owner: Handle, call: Call) -> Value | None:
        name, closure, project = call.name, call.closure, owner.project
        targets: Value | None
        match owner.kind, name:
            case "project" | "extensions", _ if name in _EXTENSION_GETTERS and (
                call.type or call.text
            ):
                kind = EXTENSIONS.get(call.text or call.type)
                if call.type == "LibrariesForLibs":
                    targets = Value(Handle("catalog", "libs"))
                elif not kind and call.type[:1].islower():  # a variable, not a class
                    targets = call.first
                else:
                    targets = Value(Handle(kind, project)) if kind else ELSEWHERE
            case "project", "configure":
                targets = call.first
            case "project" | "gradle", "allprojects" | "subprojects" | "rootProject":
                targets = self.read(owner, name, call.where)
            case "project", "project" | "findProject":
                path = call.text or ""
                path = path if path.startswith(":") else f"{project}:{path}"
                targets = Value(Handle("project", lineage(path)[-1])) if call.text else call.first
            case "project", "file" | "files" | "fileTree":
                text = text_of(named_argument(call.arguments, "dir") or call.first)
                folder = self._settings.folder_of(project)
                return Value(resolved(folder, text), call.where) if text else None
            case "project", "afterEvaluate" if closure:
                return self.run_later(project, closure)
            case "gradle", "projectsEvaluated" if closure:
                return self.run_later("", closure)
            case "gradle", "afterProject" if closure:
                return self.run_later(self._module, closure)
            case _:
                return None
        if closure and targets:
            items = [self._as_target(item, call) for item in flattened([targets])]
            self._script.for_each(items, closure, delegating=True)
        return targets

    def run_later(self, project: str, closure: Closure) -> Value:
        self._after.setdefault(project, []).append((closure, self._state.uncertainty))
        return NULL

    def _as_target(self, item: Value, call: Call) -> Value:
        data = item.data
        if not is_known(item) and not isinstance(data, Branches):
            module = Value(Handle("project", self._module))
            return Value(Branches((module, NULL), f"what {call.where} configures is computed"))
        is_other = (
            isinstance(data, Handle)
            and data.kind == "project"
            and data.project not in self._lineage
        )
        return NULL if is_other or item == ELSEWHERE else item
