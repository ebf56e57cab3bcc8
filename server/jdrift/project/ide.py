"""Eclipse's and IntelliJ's own settings, for sources whose build does not say."""

import re
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.level import Level, Module, java_number
from jdrift.project.xml import Node, parse_xml

_PREFERENCE = re.compile(r"\s*org\.eclipse\.jdt\.core\.compiler\.([\w.]+)\s*=\s*(\S+)")
_EXECUTION_ENVIRONMENT = re.compile(r"JRE_CONTAINER/.*/(?:JavaSE|J2SE)-([0-9.]+)/?$")
_INTELLIJ_LEVEL = re.compile(r"JDK_([0-9_]*[0-9])(_PREVIEW)?")


def module_settings_in(folder: Path, files: BuildFiles) -> Module | None:
    level = (
        files.parse(folder / ".settings/org.eclipse.jdt.core.prefs", _parse_preferences)
        or _eclipse_runtime(files.parse(folder / ".classpath", parse_xml))
        or _intellij_module(folder, files)
    )
    return Module(folder, level) if level else None


def project_settings_in(folder: Path, files: BuildFiles) -> Module | None:
    level = _intellij_level(files.parse(folder / ".idea/misc.xml", parse_xml), "languageLevel")
    return Module(folder, level) if level else None


def _parse_preferences(path: Path, content: bytes) -> Level | None:
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    values = {
        found[1]: (found[2], number)
        for number, line in enumerate(lines, 1)
        if (found := _PREFERENCE.match(line))
    }
    preview = values.get("problem.enablePreviewFeatures", ("", 0))[0] == "enabled"
    for key in ("source", "compliance"):
        if key in values and (java := java_number(values[key][0])):
            return Level(java, f"{path}:{values[key][1]}", preview)
    return None


def _eclipse_runtime(classpath: Node | None) -> Level | None:
    for entry in classpath.find_all("classpathentry") if classpath else ():
        named = _EXECUTION_ENVIRONMENT.search(entry.attributes.get("path", ""))
        if named and (java := java_number(named[1])):
            return Level(java, entry.place)
    return None


def _intellij_module(folder: Path, files: BuildFiles) -> Level | None:
    for path in files.children(folder):
        if path.suffix == ".iml" and (
            level := _intellij_level(files.parse(path, parse_xml), "LANGUAGE_LEVEL")
        ):
            return level
    return None


def _intellij_level(root: Node | None, attribute: str) -> Level | None:
    for component in root.find_all("component") if root else ():
        named = _INTELLIJ_LEVEL.fullmatch(component.attributes.get(attribute, ""))
        if named and (java := java_number(named[1].replace("_", "."))):
            return Level(java, component.place, preview=bool(named[2]))
    return None
