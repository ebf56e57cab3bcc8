import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.project.dependencies import Dependencies
from jdrift.project.detector import Detector
from jdrift.project.level import Level
from jdrift.project.survey import ANY_SOURCE, survey, survey_classpaths
from jdrift.terminal import print_json, print_table
from jdrift.workspace.disk import absolute


def detect(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    classpath: Annotated[
        bool, typer.Option("--classpath", help="Also list the libraries, and what is missing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the Java level of a file, or of each module in a folder, and what decided it."""
    detector = Detector()
    rows = [row for path in paths for row in _rows(path, detector, classpath)]

    def dependencies_of(path: Path) -> Dependencies:
        return detector.dependencies_of(path / ANY_SOURCE if path.is_dir() else path)

    if as_json:
        print_json(
            [
                {"path": str(path), "java": one.java, "source": one.source, "preview": one.preview}
                | ({"syntax": one.syntax} if one.syntax else {})
                | (_as_json(dependencies_of(path)) if classpath else {})
                for path, one in rows
            ]
        )
        return
    print_table(
        ("path", "java", "source"),
        [(str(path), _label(level), _from_here(level.source)) for path, level in rows],
    )
    for path, _ in rows if classpath else ():
        print(f"\n{path}")
        _print_classpath(dependencies_of(path))


def _rows(path: Path, detector: Detector, classpath: bool) -> list[tuple[Path, Level]]:
    if not path.exists():
        raise JdriftError(f"{path} does not exist: name a Java file or a project's folder")
    if not path.is_dir():
        return [(path, detector.level_of(path))]
    top = absolute(path)
    found = (survey_classpaths if classpath else survey)(top, detector)
    return [(path / folder.relative_to(top), level) for folder, level in found]


def _as_json(found: Dependencies) -> dict[str, object]:
    return asdict(found) | {
        "libraries": [asdict(one) | {"jar": str(one.jar)} for one in found.libraries],
        "modules": list(map(str, found.modules)),
        "test_modules": list(map(str, found.test_modules)),
    }


def _print_classpath(found: Dependencies) -> None:
    rows = [
        (":".join(filter(None, (one.group, one.artifact))), one.version, _from_here(one.jar))
        for one in found.libraries
    ]
    for folder in found.modules:
        with_tests = " with tests" if folder in found.test_modules else ""
        rows.append((folder.name, f"module{with_tests}", _from_here(folder)))
    if rows:
        print_table(("library", "version", "jar"), rows)
    elif found.is_whole:
        print("no libraries")
    for name in found.missing:
        print(f"missing: {name}")
    if found.remedy:
        print(f"to download what is missing, {found.remedy}")
    for problem in found.problems:
        print(f"not followed: {_from_here(problem)}")


def _from_here(place: Path | str) -> str:
    return str(place).removeprefix(f"{Path.cwd()}{os.sep}" if Path.cwd().name else "")


def _label(level: Level) -> str:
    if level.java is None:
        return "unknown"
    label = f"{level.java} preview" if level.preview else str(level.java)
    return f"{label}, syntax {level.syntax}" if level.syntax else label
