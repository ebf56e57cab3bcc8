"""The share of real statements that the checks would not let a model write.

python -m benchmarks.guard.false_vetoes PROJECT...
"""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import typer
from tree_sitter import Node

from jdrift.completion.analysis import Silence, analyse
from jdrift.completion.checks import level, types
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.completions import completions_at
from jdrift.java.insertion import InsertionReader, ParseCache
from jdrift.java.lexer import is_name, tokens
from jdrift.java.syntax import parse, parts

_STATEMENTS_PER_FILE = 8
_MAX_STATEMENT_BYTES = 400


def main(projects: list[Path], statements: int = 1000) -> None:
    """Prints each veto. All count as wrong, though code may break its own level."""
    total = vetoed = 0
    recent = ParseCache()
    for folder in projects:
        (project := ProjectIndex(folder.resolve())).refresh()
        for request, text in islice(_sample(project), statements):
            if isinstance(analysis := analyse(request, recent), Silence):
                continue
            total += 1
            if reason := _veto(analysis.reader, text):
                vetoed += 1
                print(f"{request.path}: {reason}: {' '.join(text.split())}")
    print(f"{vetoed} of {total} statements vetoed: {vetoed / total:.3%}")


def _veto(reader: InsertionReader, text: str) -> str | None:
    reading = reader.read(text)
    if found := level.violation(reading) or types.violation(reading.in_file):
        return found.veto or f"the types, at {found.start}"
    for token in tokens(text):
        name = token.text
        if is_name(name) and not completions_at(reader, text[: token.start]).allows(name):
            return f"{name} cannot be written"
    return None


def _sample(project: ProjectIndex) -> Iterator[tuple[Request, str]]:
    rng, files = random.Random(0), sorted(project.paths())
    for path in rng.sample(files, len(files)):
        source = (project.workspace.read(path) or "").encode()
        target = project.detector.level_of(path).target
        nodes = list(_statements(parse(source).root_node))
        for node in rng.sample(nodes, min(len(nodes), _STATEMENTS_PER_FILE)):
            start, end = node.byte_range
            before, text, after = source[:start].decode(), source[start:end], source[end:].decode()
            yield Request(before + after, len(before), False, target, path, project), text.decode()


def _statements(root: Node) -> Iterator[Node]:
    """The largest that are short enough."""
    stack = [root]
    while stack:
        node = stack.pop()
        for child in parts(node):
            is_short = child.end_byte - child.start_byte <= _MAX_STATEMENT_BYTES
            if is_short and node.type in ("block", "constructor_body"):
                yield child
            else:
                stack.append(child)


if __name__ == "__main__":
    typer.run(main)
