"""What Maven is told from outside the poms: .mvn/maven.config and the user's settings.xml."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.maven.repository import LocalRepository, MavenRepository
from jdrift.project.xml import XmlElement, parse_xml
from jdrift.workspace.disk import absolute, decode

_OPTION = re.compile(
    r"""(?<!\S)(?:(?:-D|--define[=\s])\s*["']?(?P<name>[^\s="']+)(?:=["']?(?P<value>[^\s"']*))?"""
    r"|(?:-P|--activate-profiles[=\s])\s*(?P<profiles>\S+))"
)


@dataclass(frozen=True)
class Invocation:
    repository: MavenRepository
    settings: XmlElement = field(default_factory=lambda: XmlElement("settings"))
    properties: dict[str, XmlElement] = field(default_factory=dict)
    """Given with -D. They override those of every pom."""
    switches: dict[str, bool] = field(default_factory=dict)
    """Profiles turned on or off by id."""


def invocation_for(folder: Path, m2: Path, files: BuildFiles) -> Invocation:
    settings = files.parse(m2 / "settings.xml", parse_xml) or XmlElement("settings")
    top = next((top for top in (folder, *folder.parents) if files.exists(top / ".mvn")), None)
    config = top and files.parse(top / ".mvn/maven.config", _parse_config)
    properties, switches = config or ({}, {})
    repository = properties.get("maven.repo.local") or settings.find("localRepository")
    local = m2 / "repository"
    if repository and repository.text:
        local = absolute((top or folder) / _expanded(repository.text, m2.parent))
    return Invocation(
        LocalRepository(local, files),
        settings,
        properties,
        {node.text: True for node in settings.find_all("activeProfiles", "*")} | switches,
    )


def _expanded(path: str, home: Path) -> str:
    return os.path.expandvars(path.replace("${user.home}", str(home)).replace("${env.", "${"))


def _parse_config(path: Path, content: bytes) -> tuple[dict[str, XmlElement], dict[str, bool]]:
    properties, switches = {}, {}
    text = re.sub(r"(?m)^[ \t]*#.*", "", decode(path, content))
    line, counted = 1, 0
    for option in _OPTION.finditer(text):
        line, counted = line + text.count("\n", counted, option.start()), option.start()
        if name := option["name"]:
            value = "true" if option["value"] is None else option["value"]
            properties[name] = XmlElement(name, value, f"{path}:{line}")
        else:
            for profile in option["profiles"].split(","):
                switches[profile.lstrip("!-+?")] = not profile.startswith(("!", "-"))
    return properties, switches
