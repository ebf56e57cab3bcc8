"""What a settings script says: the projects, their folders, catalogs and included builds."""

import os
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.catalog_file import VERSION, Reference, accessor, bundle
from jdrift.project.gradle.sources import parse_statements
from jdrift.project.gradle.state import Closure, Scope
from jdrift.project.gradle.tree import Node
from jdrift.project.gradle.values import NULL, Handle, Value, flattened, text_of

ROOT = ":"
_BLOCKS = frozenset({"pluginManagement", "dependencyResolutionManagement", "gradle", "lifecycle"})
_TABLES = {"version": "versions", "plugin": "plugins", "library": "libraries", "bundle": "bundles"}
_HOOKS = frozenset({"beforeProject", "allprojects", "afterProject", "rootProject"})


@dataclass
class GradleSettings:
    root: Path
    folders: dict[str, Path]
    """By project path, such as `:lib:core`."""
    projects: dict[Path, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    build_files: dict[str, str] = field(default_factory=dict)
    included_builds: list[Path] = field(default_factory=list)
    catalog_files: dict[str, Path] = field(default_factory=dict)
    catalog_entries: dict[str, dict[str, Value]] = field(default_factory=dict)
    hooks: list[tuple[str, Node, Path]] = field(default_factory=list)
    """Closures such as `gradle.beforeProject { … }`."""
    plugin_blocks: list[tuple[Node, Path]] = field(default_factory=list)
    """`plugins { … }`, where a plugin's version may be given for all projects."""
    complete: bool = True
    """False if projects may be included in ways that could not be followed."""

    def folder_of(self, project: str) -> Path:
        return self.folders.get(project) or self.root.joinpath(*project.split(":"))

    def name_of(self, project: str) -> str:
        return self.names.get(project) or project.rpartition(":")[2] or self.root.name


def single_project(root: Path) -> GradleSettings:
    return GradleSettings(root, {ROOT: root}, {root: ROOT})


def settings_in(folder: Path, files: BuildFiles) -> GradleSettings | None:
    found = files.parse(folder / "settings.gradle", _parse_settings)
    return found or files.parse(folder / "settings.gradle.kts", _parse_settings)


def build_at(root: Path, files: BuildFiles) -> GradleSettings:
    return settings_in(root, files) or single_project(root)


def lineage(project: str) -> tuple[str, ...]:
    """From the root down to the project."""
    names = [name for name in project.split(":") if name]
    return tuple(":" + ":".join(names[:count]) for count in range(len(names) + 1))


def resolved(base: Path, relative: str) -> Path:
    return Path(os.path.normpath(base / relative))


def _parse_settings(path: Path, content: bytes) -> GradleSettings:
    reader = _SettingsReader(path.parent)
    try:
        reader.run(parse_statements(path, content), Scope(path, None, Value(Handle("settings"))))
    except RecursionError:
        raise BrokenBuild(f"{path}:1: the code is nested too deeply") from None
    settings = reader.settings
    settings.projects = {folder: project for project, folder in settings.folders.items()}
    return settings


class _SettingsReader(CallEvaluator):
    def __init__(self, root: Path) -> None:
        super().__init__()
        self.settings = single_project(root)
        self._children: dict[str, dict[str, Value]] = {}

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        settings, project = self.settings, owner.project
        known: dict[str, object] = {}
        if owner.kind == "settings":
            known = {
                **dict.fromkeys(("settings", *_BLOCKS), owner),
                **dict.fromkeys(("rootDir", "settingsDir"), settings.root),
                "rootProject": Handle("project", ROOT),
                "versionCatalogs": Handle("catalogs"),
            }
        elif owner.kind == "project" and name == "children":
            known = {name: tuple(self._children.get(project, {}).values())}
        elif owner.kind == "project":
            folder = settings.folder_of(project)
            known = {"name": settings.name_of(project), "path": project, "projectDir": folder}
        return Value(known[name], where) if name in known else None

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        settings, text = self.settings, text_of(value)
        if owner.kind != "project":
            return False
        if text is None:
            settings.complete &= name != "projectDir"
        elif name == "projectDir":
            settings.folders[owner.project] = resolved(settings.root, text)
        elif name == "buildFileName":
            settings.build_files[owner.project] = text
        elif name == "name":
            settings.names[owner.project] = text
        return True

    def send(self, owner: Handle, call: Call) -> Value | None:
        settings, name, text = self.settings, call.name, call.text
        if name in ("file", "files", "File") and text and len(call.arguments) == 1:
            return Value(resolved(settings.root, text))
        if owner.kind == "catalog":
            return self._describe_catalog(owner.name, call)
        if owner.kind == "alias":
            return self._give_version(owner, call)
        target: Value | None = None
        if owner.kind == "catalogs":
            target = Value(Handle("catalog", name=text or name))
        elif owner.kind != "settings":
            return None
        elif name == "include":
            self._include(flattened(call.arguments))
            return NULL
        elif name == "includeBuild" and text:
            settings.included_builds.append(resolved(settings.root, text))
            return NULL
        elif name in ("project", "findProject") and text:
            target = Value(Handle("project", lineage(text)[-1]))
        elif name in _HOOKS and call.closure:
            settings.hooks.append((name, call.closure.node, call.scope.path))
            return NULL
        elif name == "plugins" and call.closure:
            settings.plugin_blocks.append((call.closure.node, call.scope.path))
            return NULL
        elif call.closure:
            target = self.read(owner, name, call.where)
        if target and call.closure:
            self.configure(call.closure, target)
        return target

    def invoke(self, closure: Closure, arguments: list[Value], delegate: Value | None) -> Value:
        if closure.node in self._running:
            self.settings.complete = False
        return super().invoke(closure, arguments, delegate)

    def unresolved(self, receiver: Value | None, call: Call) -> None:
        if call.name == "apply" or "include" in call.name.lower() or (receiver and call.closure):
            self.settings.complete = False

    def _include(self, paths: list[Value]) -> None:
        for path in map(text_of, paths):
            self.settings.complete &= path is not None
            for parent, project in pairwise(lineage(path or ROOT)):
                self.state.budget.spend(project.count(":"))
                self.settings.folders[project] = self.settings.folder_of(project)
                self._children.setdefault(parent, {})[project] = Value(Handle("project", project))

    def _describe_catalog(self, catalog: str, call: Call) -> Value | None:
        entries = self.settings.catalog_entries.setdefault(catalog, {})
        if call.name == "from" and isinstance(call.first.data, Path):
            self.settings.catalog_files[catalog] = call.first.data
            return NULL
        if call.name not in _TABLES or not call.text or len(call.arguments) < 2:
            return None
        key, values = accessor(_TABLES[call.name], call.text), flattened(call.arguments[1:])
        texts = list(filter(None, map(text_of, values)))
        if call.name in ("version", "plugin"):
            entries[key] = call.arguments[1]
        elif len(texts) == len(values):
            entries[key] = bundle(texts) if call.name == "bundle" else Value(":".join(texts))
        return Value(Handle("alias", catalog, key))

    def _give_version(self, alias: Handle, call: Call) -> Value:
        entries = self.settings.catalog_entries[alias.project]
        if call.name == "version":
            entries[alias.name + VERSION] = call.first
        elif call.name == "versionRef":
            entries[alias.name + VERSION] = Value(Reference(accessor("versions", call.text or "")))
        return NULL
