"""The file without what is being typed. That parses, and stays the same from key to key."""

import re
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from jdrift.completion.analysis import Analysis
from jdrift.java.insertion import InsertionReader, Recent
from jdrift.java.sites import Site

T = TypeVar("T")
_REST_OF_STATEMENT = re.compile(r"(?:\s*\))*[^{};\n]*;?")


class _Memory(threading.local):
    def __init__(self) -> None:
        self.recent = Recent()
        self.made: dict[object, tuple[object, Any]] = {}


_memory = _Memory()


def from_surroundings(
    make: Callable[[InsertionReader, Analysis], T],
    analysis: Analysis,
    depth: int,
    start: int,
    end: int,
) -> T:
    """Without `before[start:]` and `after[:end]`, which lie inside `depth` braces."""
    site, classes = analysis.site, analysis.reader.classes
    before, after, classpath = site.before[:start], site.after[end:], classes.classpath
    key = before, after, classes.target, classpath, classpath.table.revision
    if make not in _memory.made or _memory.made[make][0] != key:
        empty = replace(site, before=before, after=after, start=start, braces=site.braces[:depth])
        empty = replace(empty, statement=(), brackets=())
        reader = InsertionReader(empty, classes.target, classpath, _memory.recent)
        _memory.made[make] = key, make(reader, analysis)
    made: T = _memory.made[make][1]
    return made


def around_the_statement(make: Callable[[InsertionReader, Analysis], T], analysis: Analysis) -> T:
    site = analysis.site
    return from_surroundings(make, analysis, len(site.braces), site.start, statement_end(site))


def statement_end(site: Site) -> int:
    """In `after`, and before any body."""
    found = _REST_OF_STATEMENT.match(site.after)
    return found.end() if found and site.statement_goes_on else 0
