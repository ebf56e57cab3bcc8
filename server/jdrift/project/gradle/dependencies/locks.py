"""Lock files, which name every module of a classpath and its version."""

from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.dependencies.model import DependencyRequest, parse_notation
from jdrift.workspace.disk import decode


def locked(folder: Path, configuration: str, files: BuildFiles) -> list[DependencyRequest]:
    if (shared := files.parse(folder / "gradle.lockfile", _parse)) is not None:
        return shared.get(configuration, [])
    own = files.parse(folder / f"gradle/dependency-locks/{configuration}.lockfile", _parse)
    return (own or {}).get("", [])


def _parse(path: Path, content: bytes) -> dict[str, list[DependencyRequest]]:
    """By configuration. Before Gradle 7 each had a file, whose lines name none."""
    found: dict[str, list[DependencyRequest]] = {}
    for number, line in enumerate(decode(path, content).split("\n"), 1):
        written, _, configurations = line.strip().partition("=")
        if written.strip() in ("", "empty") or written.startswith("#"):
            continue
        if not (request := parse_notation(written)) or not request.version:
            raise BrokenBuild(f"{path}:{number} is not group:name:version=configurations")
        for name in configurations.split(","):
            found.setdefault(name.strip(), []).append(request)
    return found
