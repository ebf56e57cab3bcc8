"""The part of Maven's effective model that bears on the level. Nothing is interpolated yet."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from jdrift.project.level import Level
from jdrift.project.maven import tycho
from jdrift.project.maven.lineage import COORDINATES, Lineage
from jdrift.project.maven.plugin import COMPILER, LIFECYCLE, Plugin, compiler_among
from jdrift.project.maven.profiles import Circumstances, active_profiles
from jdrift.project.maven.properties import Properties
from jdrift.project.osgi import bundle_level
from jdrift.project.xml import XmlElement


@dataclass(frozen=True)
class EffectivePom:
    folder: Path
    lineage: Lineage
    properties: Properties
    compiler: Plugin
    build: dict[str, XmlElement]
    """The elements of <build>, by name."""
    jdk: int | None
    packaging: str
    bundle_level: Level | None
    """What Tycho compiles for, unless a pom says otherwise."""
    dependencies: frozenset[str]
    """Their artifact ids."""

    def path(self, node: XmlElement) -> Path:
        written = self.properties.expand(node).text.replace("\\", "/")
        return Path(os.path.normpath(self.folder / written))


def effective_model(lineage: Lineage, given: Circumstances) -> EffectivePom:
    projects = [pom.project for pom in lineage.poms]
    if lineage.convention:
        projects.append(lineage.convention)
    build = {
        "directory": XmlElement("directory", "target"),
        "sourceDirectory": XmlElement("sourceDirectory", "src/main/java"),
        "testSourceDirectory": XmlElement("testSourceDirectory", "src/test/java"),
    }
    packaging = projects[0].text_of("packaging") or "jar"
    is_bundle = packaging in tycho.PACKAGINGS
    artifact = tycho.COMPILER if is_bundle else COMPILER
    dependencies: set[str] = set()
    declared = managed = Plugin()
    for project in reversed(projects):
        inherited = project is not projects[0]
        for layer in (project, *active_profiles(project, given)):
            build |= _by_name(layer, "build")
            dependencies |= {one.text for one in layer.find_all("dependencies", "*", "artifactId")}
            plugins = layer.find_all("build", "plugins", "plugin")
            declared = compiler_among(plugins, artifact, inherited).over(declared)
            plugins = layer.find_all("build", "pluginManagement", "plugins", "plugin")
            managed = compiler_among(plugins, artifact, inherited).over(managed)
    definitions = definitions_of(projects, given)
    definitions |= {f"project.build.{name}": node for name, node in build.items()}
    compiler = declared.over(managed).over(LIFECYCLE)
    return EffectivePom(
        given.folder,
        lineage,
        Properties(definitions),
        # What a version implies is known only of Maven's own plugin.
        replace(compiler, version=None) if is_bundle else compiler,
        build,
        given.jdk,
        packaging,
        bundle_level(given.folder, given.files) if is_bundle else None,
        frozenset(dependencies),
    )


def definitions_of(projects: list[XmlElement], given: Circumstances) -> dict[str, XmlElement]:
    """What `${name}` stands for in the first of these poms, which inherits from the rest."""
    definitions: dict[str, XmlElement] = {}
    for project in reversed(projects):
        for layer in (project, *active_profiles(project, given)):
            definitions |= _by_name(layer, "properties")
    for profile in active_profiles(given.invocation.settings, given):
        definitions |= _by_name(profile, "properties")
    definitions |= given.invocation.properties
    for path, node in _coordinates_of(projects[0]).items():
        for name in (f"project.{path}", f"pom.{path}", path):
            is_property = f"${{{name}}}" in node.text or (name == path and name in definitions)
            if not is_property:
                definitions[name] = node
    folder = XmlElement("", str(given.folder))
    return definitions | dict.fromkeys(("basedir", "project.basedir", "pom.basedir"), folder)


def _coordinates_of(project: XmlElement) -> dict[str, XmlElement]:
    parent = {name: node for name in COORDINATES if (node := project.find("parent", name))}
    own = {name: node for name in COORDINATES if (node := project.find(name))}
    return parent | own | {f"parent.{name}": node for name, node in parent.items()}


def _by_name(layer: XmlElement, section: str) -> dict[str, XmlElement]:
    return {node.name: node for node in layer.find_all(section, "*")}
