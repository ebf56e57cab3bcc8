"""The level of an OSGi bundle, as Tycho and Eclipse derive it."""

import re
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.java_properties import Property, parse_properties
from jdrift.project.level import Level, java_number
from jdrift.workspace.disk import decode

MANIFEST, BUILD_PROPERTIES = "META-INF/MANIFEST.MF", "build.properties"

_HEADER = re.compile(r"^([\w-]++):(.*+(?:\n .*+)*+)", re.MULTILINE)
_ENVIRONMENT = re.compile(r"(?:JavaSE(?:/compact\d)?|J2SE|JRE)-([0-9.]+)")
_CAPABILITY = re.compile(r"osgi\.ee=JavaSE[\w/]{0,9}\)\s*+\(version>?=([0-9.]+)")


def bundle_level(folder: Path, files: BuildFiles) -> Level | None:
    headers = files.parse(folder / MANIFEST, _parse_manifest)
    if headers is None:
        return None
    build = files.parse(folder / BUILD_PROPERTIES, parse_properties) or {}
    for entry, versions in (
        (build.get("javacSource"), re.compile(".+")),
        (build.get("jre.compilation.profile"), _ENVIRONMENT),
        (headers.get("bundle-requiredexecutionenvironment"), _ENVIRONMENT),
        (headers.get("require-capability"), _CAPABILITY),
    ):
        levels = filter(None, map(java_number, versions.findall(entry.text if entry else "")))
        if entry and (java := min(levels, default=None)):
            return Level(java, entry.place)
    return None


def _parse_manifest(path: Path, content: bytes) -> dict[str, Property]:
    """By name in lower case. A line that starts with a space continues the one above."""
    text, found = decode(path, content), {}
    line, counted = 1, 0
    for header in _HEADER.finditer(text):
        line, counted = line + text.count("\n", counted, header.start()), header.start()
        found[header[1].lower()] = Property(header[2].replace("\n ", ""), f"{path}:{line}")
    return found
