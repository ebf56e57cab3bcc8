"""Where code uses syntax or an API newer than Java 8: the places where the version matters."""

import math
import re
from typing import NamedTuple

from jdrift.java.availability import Target
from jdrift.java.guard import LevelViolation, violations_in
from jdrift.java.insertion import Insertion, ParseResult
from jdrift.java.lexer import KEYWORDS, trailing_name
from jdrift.java.resolve.source_files import SourceFiles
from jdrift.java.symbols.classpath import NO_PROJECT, Classpath
from jdrift.java.syntax import parse_text

BASELINE = 8
VAR = "`var`"
"""A project's habit more than a level's, and so counted apart."""
_PACKAGE = re.compile(r"\b(?:[a-z]\w*\.)+(?=[A-Z])")


class Idiom(NamedTuple):
    start: int
    end: int
    """From where older Java would have gone another way, until the text shows that it has not."""
    name: str
    """A feature, or an API such as `List.of`."""
    since: int
    is_api: bool


def idioms_in(
    text: str, classpath: Classpath = NO_PROJECT, baseline: int = BASELINE
) -> list[Idiom]:
    """What the guard would veto in a whole file at `baseline`, in order and without overlap."""
    tree = parse_text(text)
    files = SourceFiles(classpath, Target(baseline), text)
    whole = Insertion(tree, 0, bytes(len(text)), 0, math.inf, files, "", 0)
    imports = (node for node in tree.root_node.children if node.type == "import_declaration")
    done = max((node.end_byte for node in imports), default=0)
    idioms = []
    for found in sorted(
        violations_in(ParseResult(whole, None)), key=lambda one: (one.start, -one.end)
    ):
        since = found.availability.since or found.availability.preview_since or 0
        if since > baseline and found.start >= done:
            idioms.append(idiom := _idiom(text, found, since))
            done = idiom.end
    return idioms


def _idiom(text: str, found: LevelViolation, since: int) -> Idiom:
    start = found.start
    while start and text[start - 1] == " ":
        start -= 1
    # The space in `case A ->` or `instanceof A a` would give the idiom away.
    name = trailing_name(text[max(0, start - 100) : start])
    if found.is_api or not name or name in KEYWORDS:
        start = found.start
    first_line = text[found.start : found.end].partition("\n")[0].rstrip()
    end = found.start + len(first_line)
    return Idiom(start, end, _PACKAGE.sub("", found.name), since, found.is_api)
