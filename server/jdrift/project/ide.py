"""Eclipse's and IntelliJ's own settings, for sources whose build does not say."""

import re
from pathlib import Path

from jdrift.project.dependencies import ClasspathBuilder, Classpaths
from jdrift.project.files import BuildFiles
from jdrift.project.java_properties import parse_properties
from jdrift.project.level import Charsets, Level, Module, java_number
from jdrift.project.osgi import bundle_level
from jdrift.project.source_sets import MAIN, TEST, SourceSetKind
from jdrift.project.xml import XmlElement, parse_xml
from jdrift.workspace.disk import absolute

_COMPILER = "org.eclipse.jdt.core.compiler"
_EXECUTION_ENVIRONMENT = re.compile(r"[\w.]*JRE_CONTAINER/.*/(?:JavaSE|J2SE)-([0-9.]+)/?")
_INTELLIJ_LEVEL = re.compile(r"JDK_([0-9_]*[0-9])(_PREVIEW)?")


def module_settings_in(folder: Path, files: BuildFiles) -> Module | None:
    level = (
        files.parse(folder / ".settings/org.eclipse.jdt.core.prefs", _parse_preferences)
        or _eclipse_runtime(files.parse(folder / ".classpath", parse_xml))
        or _intellij_module(folder, files)
        or bundle_level(folder, files)
    )
    return Module(folder, level) if level else None


def classpaths_in(folder: Path, files: BuildFiles) -> Classpaths | None:
    """Eclipse's `.classpath`, for a folder that has no build."""
    if not (classpath := files.parse(folder / ".classpath", parse_xml)):
        return None
    main, tests = ClasspathBuilder(files), ClasspathBuilder(files)
    for entry in classpath.find_all("classpathentry"):
        kind, path = entry.attributes.get("kind"), entry.attributes.get("path", "")
        if kind != "output" and "JRE_CONTAINER" not in path and not _is_source_root(entry):
            for findings in (tests,) if _is_for_tests(entry) else (main, tests):
                _add_entry(entry, folder, findings)
    roots = (root for root, kind in _eclipse_roots(folder, classpath).items() if kind.is_test)
    return Classpaths(main.finish(), tuple((root, tests.finish()) for root in roots))


def source_sets_in(folder: Path, files: BuildFiles) -> Module | None:
    """The source roots that Eclipse's `.classpath` names, for a folder that has no build."""
    if not (classpath := files.parse(folder / ".classpath", parse_xml)):
        return None
    roots = _eclipse_roots(folder, classpath)
    if TEST not in roots.values():  # Eclipse had no mark for tests before 2018.
        roots = {}
    return Module(folder, Level(None, ""), source_sets=tuple(roots.items()))


def _eclipse_roots(folder: Path, classpath: XmlElement) -> dict[Path, SourceSetKind]:
    entries = filter(_is_source_root, classpath.find_all("classpathentry"))
    return {
        absolute(folder / entry.attributes.get("path", "")): TEST if _is_for_tests(entry) else MAIN
        for entry in entries
    }


def _is_source_root(entry: XmlElement) -> bool:
    """An entry whose path begins with a slash names another project."""
    return entry.attributes.get("kind") == "src" and entry.attributes.get("path", "")[:1] != "/"


def _is_for_tests(entry: XmlElement) -> bool:
    marks = (mark.attributes for mark in entry.find_all("attributes", "attribute"))
    return {"name": "test", "value": "true"} in marks


def _add_entry(entry: XmlElement, folder: Path, findings: ClasspathBuilder) -> None:
    kind, path = entry.attributes.get("kind"), entry.attributes.get("path", "")
    # A path from the root is first of all one in Eclipse's workspace.
    beside = absolute(folder.parent / path.lstrip("/"))
    is_beside = path.startswith("/") and findings.files.exists(beside)
    if kind == "lib":
        findings.add_file(beside if is_beside else absolute(folder / path))
        return
    if kind == "src" and is_beside:
        findings.add_module(beside)
    findings.problems.append(f"{entry.place}: the libraries of {path} are not read")


def project_settings_in(folder: Path, files: BuildFiles) -> Module | None:
    level = _intellij_level(files.parse(folder / ".idea/misc.xml", parse_xml), "languageLevel")
    return Module(folder, level) if level else None


def charsets_in(folder: Path, files: BuildFiles) -> Module | None:
    charsets = files.parse(
        folder / ".settings/org.eclipse.core.resources.prefs", _eclipse_charsets
    ) or files.parse(folder / ".idea/encodings.xml", _intellij_charsets)
    return Module(folder, Level(None, ""), charsets=charsets) if charsets else None


def _eclipse_charsets(path: Path, content: bytes) -> Charsets:
    return tuple(
        (path.parents[1] / key.partition("/")[2].replace("<project>", "").lstrip("/"), value.text)
        for key, value in parse_properties(path, content).items()
        if key.startswith("encoding/")
    )


def _intellij_charsets(path: Path, content: bytes) -> Charsets:
    found = []
    for file in parse_xml(path, content).find_all("component", "file"):
        url = file.attributes.get("url", "")
        if inside := re.fullmatch(r"PROJECT|file://\$PROJECT_DIR\$/*(.*)", url):
            found.append((path.parents[1] / (inside[1] or ""), file.attributes.get("charset")))
    return tuple(found)


def _parse_preferences(path: Path, content: bytes) -> Level | None:
    values = parse_properties(path, content)
    preview = values.get(f"{_COMPILER}.problem.enablePreviewFeatures")
    for key in ("source", "compliance"):
        if (value := values.get(f"{_COMPILER}.{key}")) and (java := java_number(value.text)):
            return Level(java, value.place, preview is not None and preview.text == "enabled")
    return None


def _eclipse_runtime(classpath: XmlElement | None) -> Level | None:
    for entry in classpath.find_all("classpathentry") if classpath else ():
        named = _EXECUTION_ENVIRONMENT.fullmatch(entry.attributes.get("path", ""))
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


def _intellij_level(root: XmlElement | None, attribute: str) -> Level | None:
    for component in root.find_all("component") if root else ():
        named = _INTELLIJ_LEVEL.fullmatch(component.attributes.get(attribute, ""))
        if named and (java := java_number(named[1].replace("_", "."))):
            return Level(java, component.place, preview=bool(named[2]))
    return None
