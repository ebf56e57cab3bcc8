"""The configuration phase once more, for dependencies, so that no level pays for them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.gradle.calls import Call
from jdrift.project.gradle.catalog_file import STRICT, VERSION
from jdrift.project.gradle.compiler import ELSEWHERE
from jdrift.project.gradle.configuration import Configuration
from jdrift.project.gradle.dependencies import known_plugins as known
from jdrift.project.gradle.dependencies.configurations import USUAL_NAME, Configurations
from jdrift.project.gradle.dependencies.model import (
    ALL,
    Bucket,
    Declarations,
    DependencyKind,
    DependencyRequest,
    Management,
    configuration_of,
)
from jdrift.project.gradle.dependencies.notation import KOTLIN, Notations
from jdrift.project.gradle.dependencies.spring import DependencyManagement
from jdrift.project.gradle.dependencies.suites import Suites
from jdrift.project.gradle.plugins import ANDROID
from jdrift.project.gradle.settings import ROOT, GradleSettings, build_at, lineage
from jdrift.project.gradle.source_sets import task_of
from jdrift.project.gradle.state import Closure, Scope
from jdrift.project.gradle.tree import Node
from jdrift.project.gradle.values import NULL, Handle, Value, is_known, text_of, truth_of

_BOOT_BOM = DependencyRequest(known.SPRING_BOOT, "spring-boot-dependencies")


def declarations_of(root: Path, project: str, files: BuildFiles) -> Declarations:
    return _DependencyReader(build_at(root, files), project, files).declarations()


class _DependencyReader(Configuration):
    def __init__(self, settings: GradleSettings, module: str, files: BuildFiles) -> None:
        super().__init__(settings, module, files)
        self._notations = Notations(self, settings, files, self._properties.plain)
        self._configurations = Configurations(self, module, self._notations, self.source_sets)
        self._spring = DependencyManagement(self, module, self._notations)
        self._suites = Suites(self, module, self._configurations, self.source_sets)
        self._plugin_versions: dict[str, str] = {}
        self._applies_plugins = True
        self._guessed: list[str] = []

    def declarations(self) -> Declarations:
        buckets = self._buckets()
        version_of = cache(partial(self._version_of, buckets.get("classpath", Bucket()).requests))

        def completed(request: DependencyRequest) -> DependencyRequest:
            """These take the version of their plugin."""
            plugin = known.KOTLIN_JVM if request.group == KOTLIN else None
            plugin = known.SPRING_BOOT if request.module == _BOOT_BOM.module else plugin
            if request.version or not plugin:
                return request
            return replace(request, version=version_of(plugin))

        for bucket in buckets.values():
            bucket.requests = list(map(completed, bucket.requests))
        if management := self._management():
            management.boms = list(map(completed, management.boms))
        folder = self._settings.folder_of(self._module)
        # A script may give `src/it/java` to the tests, so guessed source sets go last.
        declared = sorted(self.source_sets.names - {"main", *self._guessed})
        source_sets = {
            name: [*self.source_sets.folders[task_of(name)], folder / "src" / name]
            for name in ("main", *declared, *self._guessed)
        }
        return Declarations(buckets, source_sets, management, self._suites.names)

    def read(self, owner: Handle, name: str, where: str) -> Value | None:
        if name in ("subprojects", "allprojects") and self._configurations.is_declaring:
            self._report(f"{where}: a list of projects is not followed")
        if (owner.kind, name) == ("project", "lombok"):
            return Value(Handle(name, owner.project))
        if (owner.kind, name) == ("buildscript", "configurations"):
            return ELSEWHERE
        parts = (self._notations, self._configurations, self._spring, self._suites)
        found = next(filter(None, (part.read(owner, name, where) for part in parts)), None)
        return found or super().read(owner, name, where)

    def write(self, owner: Handle, name: str, value: Value, where: str) -> bool:
        if owner.kind == "lombok":
            self.state[owner, name] = self._properties.plain(value)
            return True
        if owner.kind == "project" and name in ("group", "version"):
            owner = Handle("extra", owner.project)
        parts = (self._notations, self._configurations, self._spring)
        is_ours = any(part.write(owner, name, value, where) for part in parts)
        return is_ours or super().write(owner, name, value, where)

    def send(self, owner: Handle, call: Call) -> Value | None:
        if owner.kind == "plugins" and call.name in ("id", "alias", "kotlin"):
            return self._request_plugin(owner, call)
        if (owner.kind, call.name) == ("requested plugin", "version"):
            return self._note_version(owner.name, call.first)
        if (owner.kind, call.name) == ("project", "lombok") and call.closure:
            return self.configure(call.closure, Value(Handle("lombok", owner.project)))
        if (owner.kind, call.name) == ("project", "buildscript") and call.closure:
            return self.configure(call.closure, Value(Handle("buildscript")))
        if (owner.kind, call.name) == ("buildscript", "configurations"):
            return ELSEWHERE
        parts = (self._notations, self._configurations, self._spring, self._suites)
        answer = next(filter(None, (part.send(owner, call) for part in parts)), None)
        return answer or super().send(owner, call)

    def call_on(self, receiver: Value, call: Call) -> Value | None:
        """`"testImplementation"(…)` is a call to whichever block it stands in."""
        if call.name == "call" and not isinstance(receiver.data, Handle | Closure):
            for owner in (delegate.data for delegate in call.scope.delegates()[:1]):
                if isinstance(owner, Handle) and owner.kind in ("dependencies", "constraints"):
                    arguments = [receiver, *call.arguments]
                    return self.send(owner, replace(call, name="add", arguments=arguments))
        return super().call_on(receiver, call)

    def member(self, owner: Value, name: str, where: str) -> Value:
        if name == "BOM_COORDINATES":
            return Value(_BOOT_BOM)
        if name == "dependencies" and not is_known(owner):
            self._report(f"{where}: whose dependencies these are is computed")
        return super().member(owner, name, where)

    def unresolved(self, receiver: Value | None, call: Call) -> None:
        is_stray = receiver is None and bool(call.arguments) and USUAL_NAME.search(call.name)
        if is_stray or (call.name == "dependencies" and receiver and not is_known(receiver)):
            self._report(f"{call.where}: whose dependencies these are is computed")

    def evaluate(self, node: Node, scope: Scope) -> Value:
        if node.kind != "unapplied":
            return super().evaluate(node, scope)
        before, self._applies_plugins = self._applies_plugins, False
        super().evaluate(node.parts[0], scope)
        self._applies_plugins = before
        return NULL

    def items_that_matter(self, items: tuple[Value, ...], closure: Closure) -> tuple[Value, ...]:
        return items  # Any project in a list may become a dependency.

    def _buckets(self) -> dict[str, Bucket]:
        for node, path in self._settings.plugin_blocks:
            root = Scope(path, None, Value(Handle("project", ROOT)))
            block = Node("unapplied", "", node.line, node.parts)
            self.evaluate(block, Scope(path, root, Value(Handle("plugins", ROOT))))
        self.follow()
        for name, request in self._added_by_plugins():
            self._configurations.add(name, request)
        return self._configurations.finish()

    def _add_undeclared_source_sets(self) -> None:
        self._suites.finish()
        if self._has(known.TEST_FIXTURES):
            self.source_sets.add("testFixtures")
        declared = set(self.source_sets.names)
        super()._add_undeclared_source_sets()
        self._guessed = sorted(self.source_sets.names - declared)
        for name in self._guessed:
            problem = f"no script that was read declares the source set {name}"
            self._configurations.add(
                configuration_of(name, "compileOnly"), DependencyRequest(problem=problem)
            )

    def _added_by_plugins(self) -> Iterator[tuple[str, DependencyRequest]]:
        for place in self.plugins.unread:
            yield ALL, DependencyRequest(problem=f"the script applied at {place} was not read")
        for project in lineage(self._module):
            for name in self.plugins.foreign.get(project, ()):
                if name != ANDROID and not known.is_known(name):  # another implies it
                    plugin = f"the plugin {name}" if name else "a plugin with a computed name"
                    yield (
                        ALL,
                        DependencyRequest(problem=f"{plugin} is not read, and may add libraries"),
                    )
        if self._has(known.GRADLE_PLUGIN):
            yield "api", DependencyRequest(problem="Gradle's own API is not read")
        if self._has(known.KOTLIN_JVM) or self._has("kotlin"):
            yield "api", DependencyRequest(KOTLIN, "kotlin-stdlib")
        if self._has(known.TEST_FIXTURES):
            yield "testFixturesApi", DependencyRequest(project=self._module)
            yield (
                "testImplementation",
                DependencyRequest(project=self._module, kind=DependencyKind.TEST_FIXTURES),
            )
        if self._has(known.JMH):
            yield "jmhCompileOnly", known.chosen_elsewhere("org.openjdk.jmh", "jmh-core", known.JMH)
        if self._has(known.LOMBOK):
            lombok = known.chosen_elsewhere("org.projectlombok", "lombok", known.LOMBOK)
            if version := text_of(self.state[Handle("lombok", self._module), "version"]):
                lombok = DependencyRequest(*lombok.module, version)
            for name in self.source_sets.names:
                yield configuration_of(name, "compileOnly"), lombok

    def _management(self) -> Management | None:
        if not (self._has(known.DEPENDENCY_MANAGEMENT) or self._spring.is_used):
            return None
        properties = self._properties.texts(self._module)
        properties.pop("version", None)
        return self._spring.finish([_BOOT_BOM] * self._has(known.SPRING_BOOT), properties)

    def _has(self, plugin: str) -> bool:
        applied = truth_of(self.state["plugin", self._module, plugin])
        if applied is None:
            self._report(f"the plugin {plugin} is applied under a condition")
        return bool(applied)

    def _report(self, problem: str) -> None:
        self._configurations.add(ALL, DependencyRequest(problem=problem))

    def _request_plugin(self, owner: Handle, call: Call) -> Value:
        if self._applies_plugins:
            super().send(owner, call)
        name = text_of(self._properties.plain(call.first)) or ""
        name = f"{KOTLIN}.{name}" if call.name == "kotlin" else name
        if isinstance(alias := call.first.data, Handle):
            self._note_version(name, Value(replace(alias, name=alias.name + VERSION)))
        return Value(Handle("requested plugin", name=name))

    def _note_version(self, plugin: str, version: Value) -> Value:
        if text := text_of(self._properties.plain(version)):
            self._plugin_versions[plugin] = text.removesuffix(STRICT)
        return NULL

    def _version_of(self, classpath: list[DependencyRequest], plugin: str) -> str:
        """From `plugins`, from `buildscript`, or from what the build's own plugins depend on."""

        def jars() -> Iterator[DependencyRequest]:
            yield from classpath
            for settings, folder, _ in self.plugins.logic.projects:
                logic = _DependencyReader(
                    settings, settings.projects[folder], self._files
                )._buckets()
                yield from (request for bucket in logic.values() for request in bucket.requests)

        marker = f"{plugin}.gradle.plugin"
        versions = (
            one.version
            for one in jars()
            if one.artifact == marker or known.PLUGIN_JARS.get(one.artifact) == plugin
        )
        return self._plugin_versions.get(plugin) or next(versions, "")
