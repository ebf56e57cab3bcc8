"""The user's own word on the level, which overrides every build."""

import re
import tomllib
from pathlib import Path

from jdrift.errors import first_line
from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.level import Level, Module, java_number
from jdrift.workspace.disk import decode

SETTING_FILE = ".jdrift.toml"
_EXAMPLE = "as in `java = 11`"


def module_in(folder: Path, files: BuildFiles) -> Module | None:
    level = files.parse(folder / SETTING_FILE, _parse)
    return Module(folder, level) if level else None


def _parse(path: Path, content: bytes) -> Level:
    text = decode(path, content)
    try:
        # As a float, 1.10 would be Java 1.
        values = tomllib.loads(text, parse_float=str)
    except ValueError as error:
        raise BrokenBuild(f"{path} is not valid TOML ({first_line(error)})") from error

    def place(key: str) -> str:
        found = re.search(rf"^[ \t\[\"']*{re.escape(key)}\b", text, re.MULTILINE)
        return f"{path}:{len(text[: found.start() if found else 0].split(chr(10)))}"

    if unknown := sorted(values.keys() - {"java", "preview"}):
        raise BrokenBuild(
            f"{place(unknown[0])} has the key `{unknown[0]}`, which is neither `java` nor `preview`"
        )
    if "java" not in values:
        raise BrokenBuild(f"{path} must give a level, {_EXAMPLE}")
    java, preview = java_number(str(values["java"])), values.get("preview", False)
    if java is None:
        raise BrokenBuild(f"{place('java')} must give a level, {_EXAMPLE}, not {values['java']!r}")
    if not isinstance(preview, bool):
        raise BrokenBuild(f"{place('preview')} must say `preview = true` or `preview = false`")
    return Level(java, place("java"), preview)
