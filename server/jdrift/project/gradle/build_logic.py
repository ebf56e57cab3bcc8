"""Finds the plugins, classes and functions in `buildSrc` and in included builds."""

from collections.abc import Iterator
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.gradle.settings import ROOT, Settings, settings_in, single_project
from jdrift.project.gradle.sources import parse_statements
from jdrift.project.gradle.tree import Node
from jdrift.project.java_properties import parse_properties
from jdrift.project.memo import cached_property
from jdrift.workspace.disk import decode

BUILD_FILES = ("build.gradle", "build.gradle.kts")
_MAX_FOLDER_DEPTH = 12
_PLUGIN_MAKERS = ("kotlin-dsl", "gradle-plugin", "gradleApi")


def build_file_of(settings: Settings, project: str, files: BuildFiles) -> Path | None:
    folder = settings.folder_of(project)
    names = list(BUILD_FILES)
    if project in settings.build_files:
        names = [settings.build_files[project]]
    elif not settings.complete:  # the usual name for a file that was renamed in a loop
        names += [f"{folder.name}.gradle", f"{folder.name}.gradle.kts"]
    return next((folder / name for name in names if files.exists(folder / name)), None)


class BuildLogic:
    def __init__(self, settings: Settings, files: BuildFiles) -> None:
        self._settings, self._files = settings, files

    def script_of(self, plugin: str) -> Path | None:
        """A precompiled script's id is its file name, after its package if it has one."""
        for path in self._sources:
            stem, dot_gradle, _ = path.name.rpartition(".gradle")
            qualified = ".".join((*path.parent.parts, stem))
            if (
                dot_gradle
                and f".{plugin}".endswith(f".{stem}")
                and qualified.endswith(f".{plugin}")
            ):
                return path
        return None

    def class_of(self, plugin: str) -> str | None:
        for path in self._sources:
            if path.name == f"{plugin}.properties":
                entry = (self._files.parse(path, parse_properties) or {}).get(
                    "implementation-class"
                )
                return entry.text.rpartition(".")[2] if entry else None
        for _, build_file in self._projects:
            if build_file and plugin in (ids := self._files.parse(build_file, _plugin_ids) or {}):
                return ids[plugin].rpartition(".")[2]
        return None

    def definition_of(self, name: str) -> tuple[Path, tuple[Node, ...]] | None:
        """The file that defines a class or a top-level Kotlin name, and its declarations."""
        path = self._definitions.get(name)
        return (path, self._files.parse(path, parse_statements) or ()) if path else None

    @cached_property
    def _definitions(self) -> dict[str, Path]:
        found = {path.stem: path for path in self._sources if path.suffix in (".java", ".groovy")}
        for path in (path for path in self._sources if path.suffix == ".kt"):
            for node in self._files.parse(path, parse_statements) or ():
                if node.kind in ("class", "function", "extension", "declare"):
                    found[node.text] = path
        return found

    @cached_property
    def _projects(self) -> list[tuple[Path, Path | None]]:
        found = []
        build_src = self._settings.root / "buildSrc"
        for root in (build_src, *self._settings.included_builds):
            settings = settings_in(root, self._files) or single_project(root)
            for project, folder in settings.folders.items():
                build_file = build_file_of(settings, project, self._files)
                is_build_src = root == build_src and project == ROOT
                if is_build_src or (build_file and self._files.parse(build_file, _makes_plugins)):
                    found.append((folder, build_file))
        return found

    @cached_property
    def _sources(self) -> list[Path]:
        return [path for folder, _ in self._projects for path in self._walk(folder / "src/main", 0)]

    def _walk(self, folder: Path, depth: int) -> Iterator[Path]:
        for path in self._files.children(folder):
            if not path.is_dir():
                yield path
            elif depth < _MAX_FOLDER_DEPTH:
                yield from self._walk(path, depth + 1)


def _makes_plugins(path: Path, content: bytes) -> bool:
    text = decode(path, content)
    return any(word in text for word in _PLUGIN_MAKERS)


def _plugin_ids(path: Path, content: bytes) -> dict[str, str]:
    """From `gradlePlugin { plugins { x { id = …; implementationClass = … } } }`."""
    found, waiting = {}, list(parse_statements(path, content))
    while waiting:
        node = waiting.pop()
        waiting += node.parts
        fields = {p.parts[0].text: p.parts[1].literal for p in node.parts if p.kind == "assign"}
        if (plugin := fields.get("id")) and (name := fields.get("implementationClass")):
            found[plugin] = name
    return found
