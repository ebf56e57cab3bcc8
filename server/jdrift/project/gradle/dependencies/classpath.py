"""The compile classpath of each of a module's source sets."""

import re
from functools import partial
from pathlib import Path
from typing import get_args

from jdrift.project.dependencies import ClasspathBuilder, Classpaths, Dependencies, Library
from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle import locate, module_of
from jdrift.project.gradle.dependencies.cache import GradleCache
from jdrift.project.gradle.dependencies.locks import locked
from jdrift.project.gradle.dependencies.metadata import Metadata, request_for
from jdrift.project.gradle.dependencies.model import (
    Bucket,
    Declarations,
    DependencyKind,
    DependencyRequest,
    ModuleId,
    Usage,
    configuration_of,
)
from jdrift.project.gradle.dependencies.reader import declarations_of
from jdrift.project.gradle.dependencies.resolution import (
    ResolutionContext,
    excluded_by_maven,
    resolve,
)
from jdrift.project.gradle.dependencies.versions import is_dynamic
from jdrift.project.gradle.settings import ROOT, GradleSettings, lineage
from jdrift.project.level import Level, Module
from jdrift.project.maven.descriptors import Descriptors
from jdrift.project.maven.invocation import Invocation, invocation_for
from jdrift.project.maven.profiles import Circumstances
from jdrift.project.maven.repository import Coordinates, LocalRepository, MavenRepository
from jdrift.project.source_sets import kind_named
from jdrift.project.xml import XmlElement


def classpaths_in(folder: Path, files: BuildFiles, home: Path, m2: Path) -> Classpaths | None:
    """`home` is Gradle's user home."""
    if not (located := _project_in(folder, files)):
        return None
    settings, project, module = located
    cache = GradleCache(home, files, _maven_local(folder, m2, files))
    return _Resolver(settings, project, files, cache, module.main.java).classpaths()


def source_sets_in(folder: Path, files: BuildFiles) -> Module | None:
    """The module with its source sets. It reads the scripts, but resolves no library."""
    if not (located := _project_in(folder, files)):
        return None
    settings, project, _ = located
    declared = files.shared(declarations_of, settings.root, project)
    kinds = tuple((root, declared.kind_of(name)) for root, name in declared.source_roots().items())
    return Module(folder, Level(None, ""), source_sets=kinds)


def _project_in(folder: Path, files: BuildFiles) -> tuple[GradleSettings, str, Module] | None:
    # Where the settings could not be followed, a project without a script is told by its sources.
    for probe in (folder / "Any.java", folder / "src/main/Any.java"):
        module, located = module_of(probe, files), locate(probe, files)
        if module and located and module.folder == folder:
            return *located, module
    return None


def _maven_local(folder: Path, m2: Path, files: BuildFiles) -> MavenRepository:
    try:
        return invocation_for(folder, m2, files).repository
    except BrokenBuild:  # Most Gradle builds never read Maven's settings.
        return LocalRepository(m2 / "repository", files)


class _Resolver:
    def __init__(
        self,
        settings: GradleSettings,
        project: str,
        files: BuildFiles,
        cache: GradleCache,
        java: int | None,
    ) -> None:
        self._settings, self._project, self._files, self._cache = settings, project, files, cache
        self._folder = settings.folder_of(project)
        self._own: Declarations = files.shared(declarations_of, settings.root, project)
        poms = self._descriptors({})
        self._metadata = {usage: Metadata(poms, files, java, usage) for usage in get_args(Usage)}
        self._exports: dict[tuple[str, str], Bucket] = {}
        # Settings may rename a project, and `projects.myLib` stands for `:my-lib`.
        named = {self._path_of(key): key for key in settings.folders}
        self._keys = {_loosely(path): key for path, key in named.items()} | named
        self._management = ClasspathBuilder(files)
        self._managed = self._read_management()

    def classpaths(self) -> Classpaths:
        found = {name: self._classpath(name) for name in self._own.source_sets}
        roots = tuple((root, found[name]) for root, name in self._own.source_roots().items())
        return Classpaths(found["main"], roots)

    def _classpath(self, source_set: str) -> Dependencies:
        name = configuration_of(source_set, "compileClasspath")
        root, lock = self._own.gathered(name), locked(self._folder, name, self._files)
        pins = self._managed_versions(root) | {one.module: one.version for one in lock}

        def context(usage: Usage) -> ResolutionContext:
            return ResolutionContext(self._metadata[usage], partial(self._exported_by, usage), pins)

        if self._own.management and self._own.management.applies_exclusions:
            managed = {module: one.exclusions for module, one in self._managed.items()}
            # The plugin looks at what is needed to run, even for a compile classpath.
            root.exclusions |= excluded_by_maven(root, context("runtime"), managed)
        reached = resolve(root, context("api"))
        # The lock also knows what a plugin added.
        modules = {one.module for one in reached}
        reached += [one for one in lock if one.module not in modules]

        before = self._management
        findings = ClasspathBuilder(
            self._files, missing=[*before.missing], problems=[*before.problems]
        )
        for request in sorted(reached, key=lambda one: one.file is None):
            self._add(request, findings)
        for one in reached if not findings.missing else ():  # A missing BOM would explain it.
            if one.artifact and not one.version:
                findings.problems.append(f"nothing gives {':'.join(one.module)} a version")
        program = "./gradlew" if self._files.exists(self._settings.root / "gradlew") else "gradle"
        task = (
            f"{self._path_of(self._project).rstrip(':')}:{configuration_of(source_set, 'classes')}"
        )
        return findings.finish(f"{program} {task}", self._settings.root)

    def _add(self, request: DependencyRequest, findings: ClasspathBuilder) -> None:
        findings.problems += filter(None, [request.problem])
        if request.file:
            findings.add_file(request.file)
        elif request.project:
            key = self._key_of(request.project)
            if key is None:
                findings.problems.append(f"the settings include no project {request.project}")
            elif key != self._project and request.kind != DependencyKind.PLATFORM:
                has_tests = (
                    request.kind == DependencyKind.TEST_FIXTURES
                    or kind_named(request.classifier).is_test
                )
                findings.add_module(self._settings.folder_of(key), has_tests)
        elif request.version:
            self._add_library(request, findings)

    def _add_library(self, request: DependencyRequest, findings: ClasspathBuilder) -> None:
        named = Coordinates(*request.module, request.version)
        component = self._metadata["api"].of(named, request.kind)
        findings.missing += component.missing
        findings.problems += component.problems
        files = component.files
        if request.classifier or request.extension != "jar":
            files = ((named.file_name(request.extension, request.classifier),),)
        for names in files:
            jars = (self._cache.find_file(named, name) for name in names)
            if names[0].endswith(".aar"):
                findings.problems.append(f"{named} is an Android archive, which is not read")
            elif not names[0].endswith(".jar"):
                continue
            elif jar := next(filter(None, jars), None):
                findings.libraries.append(Library(*named, jar))
            else:
                findings.missing.append(":".join(filter(None, (*named, request.classifier))))

    def _exported_by(self, usage: Usage, request: DependencyRequest) -> Bucket:
        if (key := self._key_of(request.project)) is None:
            return Bucket()
        source_set = "testFixtures" if request.kind == DependencyKind.TEST_FIXTURES else "main"
        name = configuration_of(source_set, f"{usage}Elements")
        if (key, name) not in self._exports:
            try:
                theirs = self._files.shared(declarations_of, self._settings.root, key).gathered(
                    name
                )
            except BrokenBuild as error:
                theirs = Bucket([DependencyRequest(problem=str(error))])
            theirs.requests = [one for one in theirs.requests if one.kind != DependencyKind.RULE]
            self._exports[key, name] = theirs
        return self._exports[key, name]

    def _read_management(self) -> dict[ModuleId, DependencyRequest]:
        if not (management := self._own.management):
            return {}
        boms, findings = self._descriptors(management.properties), self._management
        managed: list[DependencyRequest] = []
        for one in management.boms:
            if one.version:
                bom = boms.of(Coordinates(*one.module, one.version))
                managed += map(request_for, bom.managed.values())
                findings.missing += bom.missing
                findings.problems += bom.problems
            elif one.artifact:
                findings.problems.append(f"the version of {':'.join(one.module)} cannot be read")
        findings.problems += (
            one.problem for one in management.boms + management.entries if one.problem
        )
        return {one.module: one for one in (*managed, *management.entries) if one.version}

    def _managed_versions(self, root: Bucket) -> dict[ModuleId, str]:
        """Under Spring's plugin, a version that the script states is managed too."""
        stated = (
            one
            for one in root.requests
            if one.kind == DependencyKind.LIBRARY and self._own.management
        )
        fixed = (one for one in stated if one.version and not is_dynamic(one.version))
        return {one.module: one.version for one in (*self._managed.values(), *fixed)}

    def _descriptors(self, properties: dict[str, str]) -> Descriptors:
        nodes = {
            name: XmlElement(name, text, str(self._folder)) for name, text in properties.items()
        }
        invocation = Invocation(self._cache, properties=nodes)
        return Descriptors(Circumstances(self._folder, invocation, self._files))

    def _key_of(self, path: str) -> str | None:
        if key := self._keys.get(path) or self._keys.get(_loosely(path)):
            return key
        is_there = path in self._settings.folders or not self._settings.complete
        return path if is_there and self._files.exists(self._settings.folder_of(path)) else None

    def _path_of(self, key: str) -> str:
        return ROOT + ":".join(map(self._settings.name_of, lineage(key)[1:]))


def _loosely(path: str) -> str:
    return re.sub("[-_]", "", path).lower()
