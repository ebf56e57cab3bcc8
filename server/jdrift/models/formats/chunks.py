"""A left-to-right prompt in KV chunks, most of which are the same wherever the cursor is.

outline | chunks of the file | members and similar statements | more chunks | the last lines
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from jdrift.java.layout import without_block_comments
from jdrift.java.lexer import trailing_name
from jdrift.java.sites import Site
from jdrift.models.formats.window import Context, fitting, without_licence
from jdrift.models.vocabulary import Vocabulary

Tokens = tuple[int, ...]

# Shares of the budget. What is retrieved has to be read at every jump, so it is short.
_OUTLINE, _RETRIEVED, _BRIEF = 0.1, 0.085, 0.43
# In characters. A chunk ends at the first blank line past this length, or else at a line's end.
_CHUNK_CHARACTERS = 400
_LAST_LINES = 200
# Nearer to the cursor, retrieved lines are taken for the code that is being written.
_RETRIEVED_DISTANCE = 300
# Before a line break, no token spans the cut.
_BLANK_LINE = re.compile(r"(?<=\S)[ \t]*\n[ \t]*\n")
_LINE_END = re.compile(r"(?<=\S)[ \t]*\n")


def file_chunks(code: str) -> Iterator[str]:
    """Where one ends depends only on the text up to there, and mostly on its last lines."""
    start = 0
    while start < len(code):
        least, usual, most = (start + times * _CHUNK_CHARACTERS for times in (1, 2, 3))
        cut = _BLANK_LINE.search(code, least, usual) or _LINE_END.search(code, usual, most)
        yield code[start : (start := cut.start() if cut else most)]


def code_of(text: str) -> str:
    return without_block_comments(without_licence(text))


def outline_chunk(vocabulary: Vocabulary, site: Site, context: Context, budget: int) -> Tokens:
    lines = (f"{line};" for line in context.outline)
    return _block(vocabulary, lines, site.unit, int(budget * _OUTLINE))


def in_chunks(
    vocabulary: Vocabulary, site: Site, written: str, context: Context, budget: int
) -> tuple[list[Tokens], list[int]]:
    """The KV chunks, and the last lines, which attend to them all."""
    code = code_of(site.before)
    line_start = max(0, code.rfind("\n"), len(code) - _CHUNK_CHARACTERS)
    cut = len(code[: max(0, code.rfind("\n", 0, max(0, line_start - _LAST_LINES)))].rstrip())
    cut = max(cut, line_start - _CHUNK_CHARACTERS - _LAST_LINES)  # within a very long line

    retrieved = _retrieved(vocabulary, site, context, int(budget * _RETRIEVED))
    outline = outline_chunk(vocabulary, site, context, budget)
    room = budget - len(outline) - len(retrieved)
    last_lines = vocabulary.encode(code[cut:] + written)[-room:]
    room -= len(last_lines) + context.is_brief * int(budget * (1 - _BRIEF))

    method, _ = site.enclosing_method()
    own = len(without_block_comments(method)) if method != site.before else 0
    distance = max(own - len(code) + cut, _RETRIEVED_DISTANCE)
    far: list[Tokens] = []
    near: list[Tokens] = []
    for text in reversed(list(file_chunks(code[:cut]))):
        tokens = tuple(vocabulary.encode(text))
        if (room := room - len(tokens)) < 0:
            break
        (near if distance > 0 else far).insert(0, tokens)
        distance -= len(text)
    return list(filter(None, [outline, *far, retrieved, *near])), last_lines


def awaits_a_word(site: Site) -> bool:
    """With none to search by, what is retrieved misleads as often as it helps."""
    return len(site.statement) <= bool(trailing_name(site.before))


def _retrieved(vocabulary: Vocabulary, site: Site, context: Context, budget: int) -> Tokens:
    if awaits_a_word(site):
        return ()
    members = _block(vocabulary, (f"{one};" for one in context.members), site.indent, budget // 2)
    left = budget - 2 * len(members) // 3
    return members + _block(vocabulary, context.similar, site.indent, left)


def _block(vocabulary: Vocabulary, snippets: Iterable[str], indent: str, budget: int) -> Tokens:
    text = "".join(chain("\n", reversed(fitting(vocabulary, snippets, indent, budget))))
    return tuple(vocabulary.encode(text.rstrip()))
