import os
from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.project.detector import Detector
from jdrift.project.level import Level
from jdrift.project.survey import survey
from jdrift.terminal import print_json, print_table
from jdrift.workspace.disk import absolute


def detect(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    as_json: JsonOption = False,
) -> None:
    """Print the Java level of a file, or of each module in a folder, and what decided it."""
    detector = Detector()
    rows = [row for path in paths for row in _rows(path, detector)]
    if as_json:
        print_json(
            [
                {"path": str(path), "java": one.java, "source": one.source, "preview": one.preview}
                | ({"syntax": one.syntax} if one.syntax else {})
                for path, one in rows
            ]
        )
        return
    here = f"{Path.cwd()}{os.sep}" if Path.cwd().name else ""
    print_table(
        ("path", "java", "source"),
        [(str(path), _label(level), level.source.removeprefix(here)) for path, level in rows],
    )


def _rows(path: Path, detector: Detector) -> list[tuple[Path, Level]]:
    if not path.exists():
        raise JdriftError(f"{path} does not exist: name a Java file or a project's folder")
    if not path.is_dir():
        return [(path, detector.level_of(path))]
    top = absolute(path)
    return [(path / folder.relative_to(top), level) for folder, level in survey(top, detector)]


def _label(level: Level) -> str:
    if level.java is None:
        return "unknown"
    label = f"{level.java} preview" if level.preview else str(level.java)
    return f"{label}, syntax {level.syntax}" if level.syntax else label
