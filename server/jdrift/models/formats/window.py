"""What fits in a prompt: the code around the cursor, and lines from the rest of the project."""

from collections.abc import Iterable
from dataclasses import dataclass

from jdrift.java.lexer import mask
from jdrift.java.sites import Site
from jdrift.models.vocabulary import Vocabulary

SUFFIX_SHARE = 4
"""What follows the cursor gets one part in this many of the budget."""
# Shares of the rest.
_OUTLINE, _MEMBERS, _SIMILAR = 0.1, 0.06, 0.26
# Text further than this many characters per token of budget is not worth encoding.
_CHARACTERS_PER_TOKEN = 12
_STRIDE_LINES = 12
_SHORTEST_LINE = 8


@dataclass(frozen=True)
class Context:
    """Code from beyond the window, each list with its most useful first."""

    outline: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    similar: tuple[str, ...] = ()
    windows: tuple[str, ...] = ()
    """Passages like the lines above the cursor, from other files and far parts of this one."""
    similar_file: tuple[str, ...] = ()
    """The first windows of the most similar file, in order, if this file is short."""
    deferred: tuple[tuple[int, ...], ...] = ()
    """The KV chunks of the windows that there is no time to read."""
    is_brief: bool = False
    """There is no time to read much of the file."""


NO_CONTEXT = Context()


def with_context(vocabulary: Vocabulary, site: Site, context: Context, budget: int) -> str:
    """The end of the text before the cursor, with the context just above the current method.

    All that comes before the context stays the same as the user types.
    """
    text = without_licence(site.before)
    first, _ = _first_line(vocabulary, text, int(budget * (1 - _OUTLINE - _MEMBERS - _SIMILAR)))
    window = "\n".join(text.split("\n")[first:])
    method, _ = site.enclosing_method()
    own = method if method != site.before else site.line_before
    at = window.rfind("\n", 0, max(0, len(window) - len(own))) + 1

    outline = (f"{line};" for line in context.outline if line not in window)
    members = (f"{line};" for line in context.members)
    parts = (outline, _OUTLINE), (members, _MEMBERS), (context.similar, _SIMILAR)
    # The most useful lines come last, nearest to the cursor.
    block = "".join(
        "".join(reversed(fitting(vocabulary, lines, site.indent, int(budget * share))))
        for lines, share in parts
    )
    return window[:at] + block + "\n" * bool(block) + window[at:]


def around_cursor(
    vocabulary: Vocabulary, before: str, after: str, budget: int
) -> tuple[list[int], list[int]]:
    share = budget // SUFFIX_SHARE
    right = vocabulary.encode(after[: share * _CHARACTERS_PER_TOKEN])[:share]
    return last_tokens(vocabulary, before, budget - len(right)), right


def last_tokens(vocabulary: Vocabulary, text: str, budget: int) -> list[int]:
    text = without_licence(text)
    first, is_strided = _first_line(vocabulary, text, budget)
    kept = "\n".join(text.split("\n")[first:]) if is_strided else text
    return vocabulary.encode(kept[-budget * _CHARACTERS_PER_TOKEN :])[-budget:]


def _first_line(vocabulary: Vocabulary, text: str, budget: int) -> tuple[int, bool]:
    """It moves in strides where it can, so that the next keystroke shares this prompt's start."""
    reach = budget * _CHARACTERS_PER_TOKEN
    tokens = vocabulary.encode(text[-reach:])
    if len(tokens) <= budget and len(text) <= reach:
        return 0, False
    whole_lines = sum(vocabulary.spellings[token].count(b"\n") for token in tokens[-budget:])
    first = text.count("\n") + 1 - max(1, whole_lines)
    if first <= 1 or whole_lines < 2 * _STRIDE_LINES:
        return first, False
    return first + -first % _STRIDE_LINES, True


def fitting(vocabulary: Vocabulary, snippets: Iterable[str], indent: str, budget: int) -> list[str]:
    chosen = []
    for snippet in snippets:
        lines = "".join(f"{indent}{line}\n" for line in snippet.split("\n"))
        if (size := len(vocabulary.encode(lines))) <= budget:
            chosen.append(lines)
            budget -= size
        if budget < _SHORTEST_LINE:
            break
    return chosen


def without_licence(text: str) -> str:
    """Drops the comment above the package declaration."""
    code = mask(text[:10_000])
    return text[len(code) - len(code.lstrip()) :] if code.split()[:1] == ["package"] else text
