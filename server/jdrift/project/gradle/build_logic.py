"""Finds the plugins, classes and functions in `buildSrc` and in included builds."""

from collections.abc import Iterator
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.gradle.catalogs import catalog_entry
from jdrift.project.gradle.settings import ROOT, GradleSettings, build_at
from jdrift.project.gradle.sources import parse_statements
from jdrift.project.gradle.tree import NOTHING, Node
from jdrift.project.gradle.values import text_of
from jdrift.project.java_properties import parse_properties
from jdrift.project.memo import cached_property
from jdrift.workspace.disk import decode

BUILD_FILES = ("build.gradle", "build.gradle.kts")
_MAX_FOLDER_DEPTH = 12
_PLUGIN_MAKERS = ("kotlin-dsl", "gradle-plugin", "gradleApi")


def build_file_of(settings: GradleSettings, project: str, files: BuildFiles) -> Path | None:
    folder = settings.folder_of(project)
    names = list(BUILD_FILES)
    if project in settings.build_files:
        names = [settings.build_files[project]]
    elif not settings.complete:  # the usual name for a file that was renamed in a loop
        names += [f"{folder.name}.gradle", f"{folder.name}.gradle.kts"]
    return next((folder / name for name in names if files.exists(folder / name)), None)


class BuildLogic:
    def __init__(self, settings: GradleSettings, files: BuildFiles) -> None:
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
        for settings, _, build_file in self.projects:
            declared = self._files.parse(build_file, _plugin_ids) if build_file else None
            for written, class_name in declared or ():
                if self._id_in(written, settings) == plugin:
                    return class_name.rpartition(".")[2]
        return None

    def _id_in(self, node: Node, settings: GradleSettings) -> str | None:
        """A string, or `libs.plugins.x.get().pluginId` in the catalogs of the plugin's build."""
        names: list[str] = []
        while node.kind in ("member", "call"):
            names += [node.text] if node.kind == "member" and node.text != "pluginId" else []
            node = node.parts[0]
        if node.kind != "name":
            return node.literal
        return text_of(catalog_entry(settings, self._files, node.text, ".".join(reversed(names))))

    def definition_of(self, name: str) -> tuple[Path, tuple[Node, ...]] | None:
        """The file that defines a class or a top-level Kotlin name, and its declarations."""
        path = self._definitions.get(name)
        return (path, self._files.parse(path, parse_statements) or ()) if path else None

    @cached_property
    def _definitions(self) -> dict[str, Path]:
        found = {path.stem: path for path in self._sources if path.suffix in (".java", ".groovy")}
        for path in (path for path in self._sources if path.suffix == ".kt"):
            for node in self._files.parse(path, parse_statements) or ():
                if node.kind in ("class", "function", "getter", "declare"):
                    found[node.text] = path
        return found

    @cached_property
    def projects(self) -> list[tuple[GradleSettings, Path, Path | None]]:
        """Those that make plugins: each one's build, folder and script."""
        found = []
        build_src = self._settings.root / "buildSrc"
        for root in (build_src, *self._settings.included_builds):
            settings = build_at(root, self._files)
            for project, folder in settings.folders.items():
                build_file = build_file_of(settings, project, self._files)
                is_build_src = root == build_src and project == ROOT
                if is_build_src or (build_file and self._files.parse(build_file, _makes_plugins)):
                    found.append((settings, folder, build_file))
        return found

    @cached_property
    def _sources(self) -> list[Path]:
        return [
            path for _, folder, _ in self.projects for path in self._walk(folder / "src/main", 0)
        ]

    def _walk(self, folder: Path, depth: int) -> Iterator[Path]:
        for path in self._files.children(folder):
            if not path.is_dir():
                yield path
            elif depth < _MAX_FOLDER_DEPTH:
                yield from self._walk(path, depth + 1)


def _makes_plugins(path: Path, content: bytes) -> bool:
    text = decode(path, content)
    return any(word in text for word in _PLUGIN_MAKERS)


def _plugin_ids(path: Path, content: bytes) -> list[tuple[Node, str]]:
    """From `gradlePlugin { plugins { x { id = …; implementationClass = … } } }`."""
    found, waiting = [], list(parse_statements(path, content))
    while waiting:
        node = waiting.pop()
        waiting += node.parts
        fields = {p.parts[0].text: p.parts[1] for p in node.parts if p.kind == "assign"}
        if "id" in fields and (name := fields.get("implementationClass", NOTHING).literal):
            found.append((fields["id"], name))
    return found
