"""A version catalog's entries by accessor, such as `versions.java.release` or `junit.api`."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from jdrift.project.files import BrokenBuild
from jdrift.project.gradle.values import Value
from jdrift.project.maven.versions import is_range
from jdrift.workspace.disk import decode

VERSION = ":version"
"""After an accessor, for that entry's version as a dependency would be written with it."""
STRICT = "!!"

_TOML_KEY = re.compile(r"""\s*(?:\[\s*(\w+)|["']?([\w.-]+)["']?\s*=)""")
_RICH_KEYS = ("strictly", "require", "prefer")


@dataclass(frozen=True)
class Reference:
    accessor: str


def accessor(table: str, alias: str) -> str:
    return f"{table}.{re.sub('[-_]', '.', alias)}".removeprefix("libraries.")


def bundle(aliases: list[str]) -> Value:
    return Value(tuple(Value(Reference(accessor("libraries", alias))) for alias in aliases))


def rich_version(parts: Mapping[str, object]) -> str:
    """From `strictly`, `require` and `prefer`. What is preferred decides within a range."""
    version = str(next((parts[key] for key in _RICH_KEYS if key in parts), ""))
    if is_range(version) and "prefer" in parts:
        version = str(parts["prefer"])
    return version + STRICT * ("strictly" in parts)


def parse_catalog(path: Path, content: bytes) -> dict[str, Value]:
    text = decode(path, content)
    try:
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        last = text.rstrip().count("\n") + 1
        raise BrokenBuild(f"{path}:{line[1] if line else last}: {error}") from None
    table, lines = "", {}
    for number, row in enumerate(text.split("\n"), 1):  # tomllib keeps no positions
        if match := _TOML_KEY.match(row):
            table = match[1] or table
            lines[table, (match[2] or "").partition(".")[0]] = number
    found = {}
    for table in ("versions", "plugins", "libraries", "bundles"):
        entries = tables.get(table)
        for alias, entry in entries.items() if isinstance(entries, dict) else ():
            where = f"{path}:{lines.get((table, alias), 1)}"
            for suffix, data in _parts_of(table, entry):
                found[accessor(table, alias) + suffix] = Value(data, where)
    return found


def _parts_of(table: str, entry: object) -> Iterator[tuple[str, object]]:
    if table == "bundles":
        yield "", bundle(list(map(str, entry)) if isinstance(entry, list) else []).data
    elif table == "versions":
        version = _version(entry)
        yield from (("", str(version).removesuffix(STRICT)), (VERSION, version))
    elif isinstance(entry, dict):
        name = entry.get("id") or entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"
        yield from (("", str(name)), (VERSION, _version(entry.get("version", ""))))
    elif table == "plugins":
        yield from zip(("", VERSION), str(entry).split(":"), strict=False)
    else:
        yield "", str(entry)


def _version(entry: object) -> str | Reference:
    if not isinstance(entry, dict):
        return str(entry)
    return (
        Reference(accessor("versions", str(entry["ref"])))
        if "ref" in entry
        else rich_version(entry)
    )
