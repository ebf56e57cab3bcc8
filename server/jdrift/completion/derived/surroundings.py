"""The file without what is being typed. That parses, and stays the same from key to key."""

import re
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.java.insertion import InsertionReader, ParseCache
from jdrift.java.sites import Site

T = TypeVar("T")
Make = Callable[[InsertionReader, Analysis], T]
_REST_OF_STATEMENT = re.compile(r"(?:\s*\))*[^{};\n]*;?")


class _Memory(threading.local):
    def __init__(self) -> None:
        self.recent = ParseCache()
        self.made: dict[object, tuple[object, Any]] = {}


_memory = _Memory()


def from_surroundings(make: Make[T], analysis: Analysis, depth: int, start: int, end: int) -> T:
    """Made once without `before[start:]` and `after[:end]`, which lie inside `depth` braces."""
    site, classes = analysis.site, analysis.reader.classes
    before, after, classpath = site.before[:start], site.after[end:], classes.classpath
    key = before, after, classes.target, classpath, classpath.table.revision
    if make not in _memory.made or _memory.made[make][0] != key:
        site = replace(site, before=before, after=after, start=start, braces=site.braces[:depth])
        site = replace(site, statement=(), brackets=())
        reader = InsertionReader(site, classes.target, classpath, _memory.recent)
        _memory.made[make] = key, make(reader, analysis)
    made: T = _memory.made[make][1]
    return made


def around_the_statement(make: Make[T], analysis: Analysis) -> T:
    site = analysis.site
    return from_surroundings(make, analysis, len(site.braces), site.start, statement_end(site))


def statement_end(site: Site) -> int:
    """In `after`, and before any body."""
    found = _REST_OF_STATEMENT.match(site.after)
    return found.end() if found and site.statement_goes_on else 0


def opened_by_the_last_brace(reader: InsertionReader) -> Node | None:
    brace = node_at(reader, reader.site.braces[-1].offset)
    return brace and brace.parent


def node_at(reader: InsertionReader, offset: int) -> Node | None:
    at = len(reader.site.before[:offset].encode())
    return reader.in_file("", 1).tree.root_node.descendant_for_byte_range(at, at + 1)
