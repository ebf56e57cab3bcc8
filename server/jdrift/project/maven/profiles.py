"""Which profiles a plain `mvn compile` turns on."""

import os
import platform
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.maven.conventions import version_key
from jdrift.project.maven.invocation import Invocation
from jdrift.project.xml import XmlElement

_RANGE = re.compile(r"([\[(])([^,\[\]()]*)(,?)([^,\[\]()]*)([\])]?)")
_OS_NAME, _OS_FAMILIES = {
    "win32": ("windows", {"windows", "winnt", "dos"}),
    "darwin": ("mac os x", {"mac", "unix"}),
}.get(sys.platform, (sys.platform, {"unix", sys.platform}))
_ARCHITECTURES = ({"amd64", "x86_64"}, {"aarch64", "arm64"})


@dataclass(frozen=True)
class Circumstances:
    folder: Path
    invocation: Invocation
    files: BuildFiles
    jdk: int | None = None
    """The JDK that runs Maven. With None, no profile that asks for one is active."""


def platform_properties() -> dict[str, XmlElement]:
    """Those of os-maven-plugin, with which a pom picks this machine's native jars."""
    name = {"mac os x": "osx"}.get(_OS_NAME, _OS_NAME)
    machine = platform.machine().lower()
    arch = {"amd64": "x86_64", "aarch64": "aarch_64", "arm64": "aarch_64"}.get(machine, machine)
    detected = {"name": name, "arch": arch, "classifier": f"{name}-{arch}"}
    return {f"os.detected.{key}": XmlElement(key, text) for key, text in detected.items()}


def active_profiles(holder: XmlElement, given: Circumstances) -> list[XmlElement]:
    """Those of one pom, or of settings.xml, in their order: the last one wins."""
    switches = given.invocation.switches
    allowed = [
        profile
        for profile in holder.find_all("profiles", "profile")
        if switches.get(profile.text_of("id"), True)
    ]
    triggered = [
        profile
        for profile in allowed
        if profile.text_of("id") in switches or _is_triggered(profile, given)
    ]
    return triggered or [
        profile for profile in allowed if profile.text_of("activation", "activeByDefault") == "true"
    ]


def _is_triggered(profile: XmlElement, given: Circumstances) -> bool:
    tests = {"jdk": _jdk_holds, "property": _property_holds, "file": _file_holds, "os": _os_holds}
    conditions = [node for node in profile.find_all("activation", "*") if node.name in tests]
    return bool(conditions) and all(tests[node.name](node, given) for node in conditions)


def _jdk_holds(condition: XmlElement, given: Circumstances) -> bool:
    if given.jdk is None:
        return False
    running = (1, given.jdk, 0) if given.jdk <= 8 else (given.jdk, 0, 1)
    if not condition.text.startswith(("[", "(")):
        prefix = condition.text.removeprefix("!")
        return ".".join(map(str, running)).startswith(prefix) == (prefix == condition.text)
    for opening, low, comma, high, closing in _RANGE.findall(condition.text.replace(" ", "")):
        lowest, highest = (
            (*version_key(end), 0, 0, 0)[:3] for end in (low, high if comma else low)
        )
        above = running > lowest or (running == lowest and opening == "[")
        below = not any(highest) or running < highest or (running == highest and closing == "]")
        if above and below:
            return True
    return False


def _property_holds(condition: XmlElement, given: Circumstances) -> bool:
    name, wanted = condition.text_of("name"), condition.text_of("value")
    node = given.invocation.properties.get(name.removeprefix("!"))
    actual = node.text if node else ""
    if wanted:
        return (actual == wanted.removeprefix("!")) != wanted.startswith("!")
    return bool(actual) != name.startswith("!")


def _file_holds(condition: XmlElement, given: Circumstances) -> bool:
    exists = condition.text_of("exists")
    path = re.sub(r"\$\{(project\.)?basedir}", ".", exists or condition.text_of("missing"))
    if not path or "${" in path:
        return False
    return given.files.exists(Path(os.path.normpath(given.folder / path))) == bool(exists)


def _os_holds(condition: XmlElement, given: Circumstances) -> bool:
    machine = platform.machine().lower()
    actual = {
        "name": {_OS_NAME},
        "family": _OS_FAMILIES,
        "arch": next((names for names in _ARCHITECTURES if machine in names), {machine}),
    }
    return bool(condition.children) and all(
        (node.text.lower().removeprefix("!") in actual.get(node.name, ())) != (node.text[:1] == "!")
        for node in condition.children
    )
