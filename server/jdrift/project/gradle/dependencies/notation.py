"""The ways in which a script names a dependency, and what it may then say of it."""

import re
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.gradle.calls import Call, CallEvaluator
from jdrift.project.gradle.catalog_file import rich_version
from jdrift.project.gradle.dependencies.model import (
    EVERYTHING,
    DependencyKind,
    DependencyRequest,
    parse_notation,
)
from jdrift.project.gradle.operations import map_of
from jdrift.project.gradle.settings import GradleSettings, lineage, resolved
from jdrift.project.gradle.values import (
    NULL,
    Branches,
    Handle,
    Unknown,
    Value,
    flattened,
    named_argument,
    text_of,
    truth_of,
)  # fmt: skip
from jdrift.project.maven.dependency import Exclusions

KOTLIN = "org.jetbrains.kotlin"

_WRAPPERS = {
    "platform": DependencyKind.PLATFORM,
    "enforcedPlatform": DependencyKind.PLATFORM,
    "testFixtures": DependencyKind.TEST_FIXTURES,
    "create": None,
    "variantOf": None,
}
_MAP_KEYS = ("group", "name", "version", "classifier", "ext")
_HARMLESS = frozenset({"because", "changing", "isChanging", "reject", "endorseStrictVersions"})
_MAX_TREE_ENTRIES = 10_000


class Notations:
    """A handle stands for each request, since a script may go on to change it."""

    def __init__(
        self,
        script: CallEvaluator,
        settings: GradleSettings,
        files: BuildFiles,
        plain: Callable[[Value], Value],
    ) -> None:
        self._script, self._settings, self._files, self._plain = script, settings, files, plain
        self._requests: list[DependencyRequest] = []
        self._versions: dict[str, dict[str, str]] = {}
        self._trees: list[tuple[Value, list[Value], list[Value]]] = []

    def __getitem__(self, handle: Handle) -> DependencyRequest:
        return self._requests[int(handle.name)]

    def add(self, request: DependencyRequest) -> Handle:
        self._requests.append(request)
        return Handle("dependency", name=str(len(self._requests) - 1))

    def of_call(self, call: Call, kind: DependencyKind | None = None) -> list[Handle]:
        """The dependencies that a call's arguments name, after its closure has changed them."""
        arguments, texts = call.arguments, list(map(text_of, call.arguments))
        if len(arguments) > 1 and all(isinstance(one.data, dict) for one in arguments):
            arguments = [map_of(arguments)]
        elif len(texts) > 1 and all(text and ":" not in text for text in texts):  # Kotlin's
            arguments = [Value(dict(zip(_MAP_KEYS, arguments, strict=False)))]
        requests = [one for value in arguments for one in self.requests_in(value, call.where)]
        self._script.state.budget.spend(len(requests))
        handles = [self.add(replace(one, kind=kind) if kind else one) for one in requests]
        if call.closure:
            self._script.for_each(list(map(Value, handles)), call.closure, delegating=True)
        return handles

    def requests_in(self, value: Value, where: str) -> list[DependencyRequest]:
        data = self._plain(value).data
        match data:
            case tuple():
                return [request for item in data for request in self.requests_in(item, where)]
            case DependencyRequest():
                return [data]
            case Path():
                return [DependencyRequest(file=data)]
            case Handle("dependency"):
                return [self[data]]
            case Handle("project" | "project accessor", project):
                return [DependencyRequest(project=project)]
            case Handle("output", project, source_set):
                return [
                    DependencyRequest(
                        project=project, classifier=source_set, kind=DependencyKind.OUTPUT
                    )
                ]
            case Handle("file tree", project, index):
                return self._jars_in(project, *self._trees[int(index)], where)
            case str() if request := parse_notation(data):
                return [request]
            case dict() if request := _from_map(data):
                return [request]
        reason = f" ({data.reason})" if isinstance(data, Unknown | Branches) else ""
        return [DependencyRequest(problem=f"{where}: the dependency cannot be read{reason}")]

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        if (owner.kind, name) == ("project", "projects"):
            return Value(Handle("project accessor", ":"))
        if owner.kind == "project accessor":
            return Value(Handle(owner.kind, f"{owner.project.rstrip(':')}:{name}"))
        return None

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        if owner.kind == "dependency":
            self._change(owner, name, [value], where)
        return owner.kind == "dependency"

    def send(self, owner: Handle, call: Call) -> Value | None:
        match owner.kind, call.name:
            case ("dependency", "version" | "artifact") | ("file tree", "matching") if call.closure:
                self._script.configure(call.closure, Value(owner))
            case "dependency", name if name not in _HARMLESS and (call.closure or _is_change(name)):
                self._change(owner, name, call.arguments, call.where)
            case "dependencies", name if name in _WRAPPERS:
                handles = self.of_call(call, _WRAPPERS[name])
                for handle in handles if name == "enforcedPlatform" else ():
                    self._requests[int(handle.name)] = replace(self[handle], is_forced=True)
                return Value(tuple(map(Value, handles)))
            case "dependencies", "kotlin" if call.text:
                version = text_of(call.arguments[-1]) if len(call.arguments) > 1 else ""
                return Value(DependencyRequest(KOTLIN, f"kotlin-{call.text}", version or ""))
            case "dependencies", "project":
                return self._project(owner.project, call)
            case "project", "files":
                return self._paths(owner.project, call.arguments)
            case "project", "fileTree":
                return self._new_tree(owner.project, call)
            case "file tree", "include" | "exclude":
                _, includes, excludes = self._trees[int(owner.name)]
                (includes if call.name == "include" else excludes).extend(call.arguments)
            case _:
                return None
        return Value(owner)

    def _change(self, handle: Handle, name: str, arguments: list[Value], where: str) -> None:
        request, value = self[handle], arguments[0] if arguments else NULL
        text, truth = text_of(self._plain(value)), truth_of(value)
        match None if self._script.state.uncertainty else name:
            case "exclude" if rule := exclusion_in(arguments):
                request = replace(request, exclusions=request.exclusions | rule)
            case "transitive" | "isTransitive" if truth is not None:
                request = replace(request, exclusions=frozenset() if truth else EVERYTHING)
            case "force" | "isForce" if truth is not None:
                request = replace(request, is_forced=truth)
            case "strictly" | "require" | "prefer" if text:
                (parts := self._versions.setdefault(handle.name, {}))[name] = text
                request = request.at_version(rich_version(parts))
            case "classifier" if text:
                request = replace(request, classifier=text)
            case "type" | "extension" | "artifactType" if text:
                request = replace(request, extension=text)
            case _ if name not in _HARMLESS:
                request = replace(request, problem=f"{where}: {name} is not followed")
        self._requests[int(handle.name)] = request

    def _project(self, holder: str, call: Call) -> Value | None:
        named = named_argument(call.arguments, "path") or call.first
        if (path := text_of(named) if call.arguments else holder) is None:
            return None
        path = lineage(path if path.startswith(":") else f"{holder}:{path}")[-1]
        second = call.arguments[1] if len(call.arguments) > 1 else NULL
        wanted = text_of(named_argument(call.arguments, "configuration") or second)
        if wanted in (None, "default"):
            return Value(Handle("project", path))
        problem = f"{call.where}: what {path} publishes as {wanted} is not followed"
        return Value(DependencyRequest(project=path, classifier=wanted or "", problem=problem))

    def _paths(self, project: str, arguments: list[Value]) -> Value:
        folder = self._settings.folder_of(project)
        return Value(
            tuple(
                Value(resolved(folder, text)) if (text := text_of(value)) else value
                for value in flattened(arguments)
            )
        )

    def _new_tree(self, project: str, call: Call) -> Value:
        """Records a `fileTree`, which is not walked unless it becomes a dependency."""
        maps = [one for one in call.arguments if isinstance(one.data, dict)]

        def patterns(name: str) -> list[Value]:
            return list(filter(None, (named_argument(maps, key) for key in (name, f"{name}s"))))

        folder = named_argument(maps, "dir") or call.first
        self._trees.append((folder, patterns("include"), patterns("exclude")))
        tree = Value(Handle("file tree", project, str(len(self._trees) - 1)))
        return self._script.enter(tree, call.closure)

    def _jars_in(
        self, project: str, folder: Value, includes: list[Value], excludes: list[Value], where: str
    ) -> list[DependencyRequest]:
        wanted, unwanted = ([text_of(one) for one in flattened(p)] for p in (includes, excludes))
        if (text := text_of(folder)) is None or None in (*wanted, *unwanted):
            return [DependencyRequest(problem=f"{where}: the file tree is computed")]
        entries = self._files.children(top := resolved(self._settings.folder_of(project), text))
        for path in entries:
            if len(entries) > _MAX_TREE_ENTRIES:
                return [
                    DependencyRequest(
                        problem=f"{where}: {top} has over {_MAX_TREE_ENTRIES:,} files"
                    )
                ]
            entries += self._files.children(path) if path.is_dir() else []

        def matches(path: Path, globs: list[str | None]) -> bool:
            parts = path.relative_to(top).parts
            return any(_matches(parts, re.sub("/$", "/**", str(one)).split("/")) for one in globs)

        jars = (path for path in entries if path.suffix == ".jar")
        kept = (
            jar for jar in jars if matches(jar, wanted or ["**"]) and not matches(jar, unwanted)
        )
        return [DependencyRequest(file=jar) for jar in kept]


def exclusion_in(arguments: list[Value]) -> Exclusions | None:
    """Reads `exclude group: 'a', module: 'b'`, `exclude("a", "b")` or Spring's `exclude 'a:b'`."""
    plain = [one for one in arguments if not isinstance(one.data, dict)]
    named = map_of(arguments).data
    parts = dict(zip(("group", "module"), plain, strict=False))
    parts |= named if isinstance(named, dict) else {}
    group = text_of(parts.get("group", Value("*")))
    module = text_of(parts.get("module") or parts.get("name", Value("*")))
    if not (parts and group and module):
        return None
    group, _, attached = group.partition(":")
    return frozenset({(group, attached or module)})


def _is_change(name: str) -> bool:
    """Other calls in a dependency's closure are the script's own, such as `property(…)`."""
    return name in ("exclude", "transitive", "force", "strictly", "require", "prefer",
                    "classifier", "artifactType")  # fmt: skip


def _from_map(entries: dict[str, Value]) -> DependencyRequest | None:
    texts = [text_of(entries.get(key, Value(""))) for key in _MAP_KEYS]
    if None in texts:
        return None
    found = parse_notation("{}:{}:{}:{}".format(*texts))
    return replace(found, extension=texts[-1]) if found and texts[-1] else found


def _matches(parts: tuple[str, ...], pattern: list[str]) -> bool:
    """An Ant pattern, in which `**` is any number of folders."""
    reached = {0}
    for segment in pattern:
        if segment == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {
                at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], segment)
            }
    return len(parts) in reached
