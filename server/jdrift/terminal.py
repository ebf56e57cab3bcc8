"""Results go to stdout; progress and notices go to stderr."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.table import Table
from rich.text import Text

from jdrift.progress import Milestone, Progress

_stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def notice(message: str) -> None:
    _stderr.print(f"jdrift: {message}")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*headings, box=None, pad_edge=False, show_header=any(headings))
    for row in rows:
        table.add_row(*map(Text, row))
    # Wide enough that a path is never cut short, and can be copied.
    with (console := Console(width=1000)).capture() as drawn:
        console.print(table)
    for line in drawn.get().splitlines():
        print(line.rstrip())  # padding would wrap into blank lines


class Titled(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def records(self) -> list[dict[str, str]]: ...


def print_tables(tables: Iterable[Titled]) -> None:
    """Those that have rows."""
    for number, table in enumerate(table for table in tables if table.records):
        print(f"\n{table.title}" if number else table.title)
        print_table(list(table.records[0]), (list(row.values()) for row in table.records))


@contextmanager
def progress_line() -> Iterator[Progress]:
    """A spinner in a terminal; one line a step elsewhere."""
    if not _stderr.is_terminal:
        yield _stderr.print
        return
    with _stderr.status("") as status:

        def show(step: str) -> None:
            if isinstance(step, Milestone):
                _stderr.print(step)
            else:
                status.update(Text(step))

        yield show
