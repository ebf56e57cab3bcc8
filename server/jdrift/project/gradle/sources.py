"""Recent of a build's files, in the form that `BuildFiles.parse` shares among modules."""

from dataclasses import dataclass
from heapq import merge
from pathlib import Path

from jdrift.project.files import BrokenBuild
from jdrift.project.gradle.project_lists import configured_by, last_name
from jdrift.project.gradle.statements import Parser
from jdrift.project.gradle.tokens import tokenize
from jdrift.project.gradle.tree import Node
from jdrift.workspace.disk import decode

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
