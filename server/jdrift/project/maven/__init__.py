"""Maven builds, read as Maven would read them and never run."""

from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.level import Level, Module, java_number
from jdrift.project.xml import parse_xml


def module_in(folder: Path, files: BuildFiles) -> Module | None:
    root = files.parse(folder / "pom.xml", parse_xml)
    if root is None:
        return None
    for name in ("maven.compiler.release", "maven.compiler.source"):
        if (node := root.find("properties", name)) and (java := java_number(node.text)):
            return Module(folder, Level(java, node.place))
    return Module(folder, Level(None, f"{folder / 'pom.xml'} states no level"))
