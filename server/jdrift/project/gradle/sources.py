"""Parsers of a build's files, in the form that `BuildFiles.parse` shares among modules."""

import re
import tomllib
from dataclasses import dataclass
from heapq import merge
from pathlib import Path

from jdrift.project.files import BrokenBuild
from jdrift.project.gradle.project_lists import configured_by, last_name
from jdrift.project.gradle.statements import Parser
from jdrift.project.gradle.tokens import tokenize
from jdrift.project.gradle.tree import Node
from jdrift.project.gradle.values import Value
from jdrift.workspace.disk import decode

_TOML_KEY = re.compile(r"""\s*(?:\[\s*(\w+)|["']?([\w.-]+)["']?\s*=)""")

Numbered = list[tuple[int, Node]]


@dataclass(frozen=True)
class Script:
    path: Path
    general: Numbered
    by_name: dict[str, Numbered]
    """`project(':x') { … }` blocks, kept apart so that no module reads every other's."""

    def statements(self, projects: tuple[str, ...]) -> tuple[Node, ...]:
        own = (self.by_name.get(last_name(project), []) for project in projects)
        return tuple(dict(merge(self.general, *own)).values())


def parse_script(path: Path, content: bytes) -> Script:
    script = Script(path, [], {})
    for index, node in enumerate(parse_statements(path, content)):
        names = configured_by(node)
        for name in names or ():
            script.by_name.setdefault(name, []).append((index, node))
        if names is None:
            script.general.append((index, node))
    return script


def parse_statements(path: Path, content: bytes) -> tuple[Node, ...]:
    tokens = tokenize(path, decode(path, content))
    parser = Parser(path, tokens)
    try:
        return parser.statements()
    except RecursionError:
        line = tokens[min(parser.at, len(tokens) - 1)].line
        raise BrokenBuild(f"{path}:{line}: the code is nested too deeply") from None


def parse_catalog(path: Path, content: bytes) -> dict[str, Value]:
    """Versions and plugin ids by accessor, such as `versions.java.release`."""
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
    for table in ("versions", "plugins"):
        entries = tables.get(table)
        for alias, entry in entries.items() if isinstance(entries, dict) else ():
            if isinstance(entry, dict):
                keys = ("id", "strictly", "require", "prefer")
                entry = next((entry[key] for key in keys if key in entry), "")
            where = f"{path}:{lines.get((table, alias), 1)}"
            found[accessor(table, alias)] = Value(str(entry).partition(":")[0], where)
    return found


def accessor(table: str, alias: str) -> str:
    return f"{table}.{re.sub('[-_]', '.', alias)}"
