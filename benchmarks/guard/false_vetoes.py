"""The share of real statements that the guard vetoes at their own level.

python -m benchmarks.guard.false_vetoes MANIFEST.tsv CHECKOUTS
"""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import typer
from tree_sitter import Node

from benchmarks.guard.corpus import Repository, Split, read_repositories
from jdrift.java.guard import Guard
from jdrift.java.sites import find_site
from jdrift.java.syntax import parse, parts
from jdrift.project.detector import Detector
from jdrift.project.workspace import open_workspace

_STATEMENTS_PER_REPOSITORY = 500
_STATEMENTS_PER_FILE = 25
_MAX_STATEMENT_BYTES = 400


def main(manifest: Path, checkouts: Path, split: Split = Split.HELD_OUT) -> None:
    """Prints each veto. All count as wrong, though code may break its own level."""
    guard, detector = Guard(), Detector()
    total = vetoed = 0
    for repository in read_repositories(manifest, checkouts, split):
        project = repository.index()
        for path, before, text, after in islice(_sample(repository), _STATEMENTS_PER_REPOSITORY):
            if target := detector.level_of(path).target:
                total += 1
                for found in guard.violations(
                    find_site(before, after), text, target, project.classpath(path)
                )[:1]:
                    vetoed += 1
                    print(f"{repository.name} {path.name}, Java {target.java}: {found.reason}")
    print(f"{vetoed} of {total} statements vetoed: {vetoed / total:.3%}")


def _sample(repository: Repository) -> Iterator[tuple[Path, str, str, str]]:
    workspace = open_workspace(repository.root)
    rng, files = random.Random(0), repository.files()
    for path in rng.sample(files, len(files)):
        source = (workspace.read(path) or "").encode()
        nodes = list(_statements(parse(source).root_node))
        for node in rng.sample(nodes, min(len(nodes), _STATEMENTS_PER_FILE)):
            start, end = node.byte_range
            yield path, source[:start].decode(), source[start:end].decode(), source[end:].decode()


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
