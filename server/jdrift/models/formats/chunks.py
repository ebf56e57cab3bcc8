"""A left-to-right prompt in KV chunks, most of which are the same wherever the cursor is.

similar file | windows | outline | chunks of the file | statements | more chunks | the last lines
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from typing import NamedTuple

from jdrift.java.comments import comment_at
from jdrift.java.layout import without_block_comments
from jdrift.java.lexer import trailing_name
from jdrift.java.sites import Site, SiteKind
from jdrift.models.formats.window import Context, fitting, without_licence
from jdrift.models.vocabulary import Vocabulary

Tokens = tuple[int, ...]

# Shares of the budget. What is retrieved has to be read at every jump, so it is short.
_OUTLINE, _RETRIEVED, _BRIEF = 0.1, 0.085, 0.43
_WINDOWS = 0.45
# In tokens.
_SHORTEST_WINDOW = 60
# In characters. A chunk ends at the first blank line past this length, or else at a line's end.
_CHUNK_CHARACTERS = 400
_LAST_LINES = 200
# Nearer to the cursor, retrieved lines are taken for the code that is being written.
_RETRIEVED_DISTANCE = 300
# Before a line break, no token spans the cut.
_BLANK_LINE = re.compile(r"(?<=\S)[ \t]*\n[ \t]*\n")
_LINE_END = re.compile(r"(?<=\S)[ \t]*\n")


class ChunkedPrompt(NamedTuple):
    chunks: list[Tokens]
    last_lines: list[int]
    """They attend to all the chunks."""
    windows: list[Tokens]
    """Those of the chunks that were retrieved for this line, the most useful first."""


def file_chunks(code: str) -> Iterator[str]:
    """Where one ends depends only on the text up to there, and mostly on its last lines."""
    start = 0
    while start < len(code):
        least, usual, most = (start + times * _CHUNK_CHARACTERS for times in (1, 2, 3))
        cut = _BLANK_LINE.search(code, least, usual) or _LINE_END.search(code, usual, most)
        yield code[start : (start := cut.start() if cut else most)]


def code_of(text: str) -> str:
    return without_block_comments(without_licence(text))


def _outline(vocabulary: Vocabulary, site: Site, context: Context, budget: int) -> Tokens:
    lines = (f"{line};" for line in context.outline)
    return _block(vocabulary, lines, site.unit, int(budget * _OUTLINE))


def in_chunks(
    vocabulary: Vocabulary, site: Site, written: str, context: Context, budget: int
) -> ChunkedPrompt:
    comment = comment_at(site.before, site.after) if site.kind == SiteKind.COMMENT else None
    being_written = comment.above if comment else ""
    code = code_of(site.before.removesuffix(being_written)) + being_written
    line_start = max(0, code.rfind("\n"), len(code) - _CHUNK_CHARACTERS)
    cut = len(code[: max(0, code.rfind("\n", 0, max(0, line_start - _LAST_LINES)))].rstrip())
    cut = max(cut, line_start - _CHUNK_CHARACTERS - _LAST_LINES)  # within a very long line

    retrieved = _retrieved(vocabulary, site, context, int(budget * _RETRIEVED))
    outline = _outline(vocabulary, site, context, budget)
    room = budget - len(outline) - len(retrieved)
    last_lines = vocabulary.encode(code[cut:] + written)[-room:]
    room -= len(last_lines) + context.is_brief * int(budget * (1 - _BRIEF))

    # The windows leave room for the statements, so that they stay when those are retrieved.
    reserved = max(0, int(budget * _RETRIEVED) - len(retrieved))
    texts = list(file_chunks(code[:cut]))[::-1]
    own = _leading(_encoded(vocabulary, texts), room)
    share = 0 if context.is_brief else int(budget * _WINDOWS)
    nearest = _leading(own, room - reserved - share) or own[:1]
    candidates = (one for one in _encoded(vocabulary, context.windows) if one not in nearest)
    windows = _packed(candidates, min(share, room - reserved - _size(nearest)))
    # A window that the file's own chunks reach is shown in its place, and costs nothing more.
    unretrieved = _leading((() if one in windows else one for one in own), room - _size(windows))
    own = own[: len(unretrieved)]
    windows = [one for one in windows if one not in own]

    similar: list[Tokens] = []
    if len(own) == len(texts) and share:
        start = (one for one in _encoded(vocabulary, context.similar_file) if one not in windows)
        similar = _leading(start, room - reserved - _size(own) - _size(windows))

    method, _ = site.enclosing_method()
    in_method = len(without_block_comments(method)) if method != site.before else 0
    distance = max(in_method - len(code) + cut, _RETRIEVED_DISTANCE)
    near = sum(start < distance for start in accumulate(map(len, texts), initial=0))
    chunks = [*similar, *windows[::-1], outline, *own[near:][::-1], retrieved, *own[:near][::-1]]
    return ChunkedPrompt(list(filter(None, chunks)), last_lines, windows + similar)


def _encoded(vocabulary: Vocabulary, texts: Iterable[str]) -> Iterator[Tokens]:
    return (tuple(vocabulary.encode(text)) for text in texts)


def _size(chunks: list[Tokens]) -> int:
    return sum(map(len, chunks))


def _leading(chunks: Iterable[Tokens], room: int) -> list[Tokens]:
    """The chunks up to the first that does not fit."""
    chosen = []
    for chunk in chunks:
        if (room := room - len(chunk)) < 0:
            break
        chosen.append(chunk)
    return chosen


def _packed(chunks: Iterable[Tokens], room: int) -> list[Tokens]:
    """Each chunk that still fits in its turn."""
    chosen = []
    for chunk in chunks:
        if len(chunk) <= room:
            chosen.append(chunk)
            room -= len(chunk)
        if room < _SHORTEST_WINDOW:
            break
    return chosen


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
