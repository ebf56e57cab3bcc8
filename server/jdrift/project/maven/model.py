"""The part of Maven's effective model that bears on the level. Nothing is interpolated yet."""

import os
from dataclasses import dataclass
from pathlib import Path

from jdrift.project.maven.lineage import Lineage
from jdrift.project.maven.plugin import LIFECYCLE, Plugin, compiler_among
from jdrift.project.maven.profiles import Circumstances, active_profiles
from jdrift.project.maven.properties import Properties
from jdrift.project.xml import Node


@dataclass(frozen=True)
class Model:
    folder: Path
    lineage: Lineage
    properties: Properties
    compiler: Plugin
    build: dict[str, Node]
    """The elements of <build>, by name."""
    jdk: int | None

    def path(self, node: Node) -> Path:
        written = self.properties.expand(node).text.replace("\\", "/")
        return Path(os.path.normpath(self.folder / written))


def effective_model(lineage: Lineage, given: Circumstances) -> Model:
    projects = [pom.project for pom in lineage.poms]
    if lineage.convention:
        projects.append(lineage.convention)
    definitions: dict[str, Node] = {}
    build = {
        "directory": Node("directory", "target"),
        "sourceDirectory": Node("sourceDirectory", "src/main/java"),
        "testSourceDirectory": Node("testSourceDirectory", "src/test/java"),
    }
    declared = managed = Plugin()
    for project in reversed(projects):
        inherited = project is not projects[0]
        for layer in (project, *active_profiles(project, given)):
            definitions |= _by_name(layer, "properties")
            build |= _by_name(layer, "build")
            plugins = layer.find_all("build", "plugins", "plugin")
            declared = compiler_among(plugins, inherited).over(declared)
            plugins = layer.find_all("build", "pluginManagement", "plugins", "plugin")
            managed = compiler_among(plugins, inherited).over(managed)
    for profile in active_profiles(given.invocation.settings, given):
        definitions |= _by_name(profile, "properties")
    definitions |= given.invocation.properties
    definitions |= {f"project.build.{name}": node for name, node in build.items()}
    definitions |= dict.fromkeys(("basedir", "project.basedir"), Node("", str(given.folder)))
    compiler = declared.over(managed).over(LIFECYCLE)
    return Model(given.folder, lineage, Properties(definitions), compiler, build, given.jdk)


def _by_name(layer: Node, section: str) -> dict[str, Node]:
    return {node.name: node for node in layer.find_all(section, "*")}
