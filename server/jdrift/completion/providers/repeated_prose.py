"""Proposes how this file's other comments go on, after the words that were just typed."""

import re
from collections import Counter
from collections.abc import Iterator

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.java.comments import comment_spans, prose_of
from jdrift.models.formats.window import without_licence

# It marks a comment's start, which says as much as a few words do.
_OPENING = "\0" * 6
# In characters of context. A match of `_EVEN_ODDS` goes on alike half of the time.
_LENGTHS, _EVEN_ODDS = (48, 32, 20, 14, 9, len(_OPENING)), 20
_MOST_PLACES, _MOST_TEXTS = 24, 3
_REST_OF_THE_LINE = re.compile(r"\n?[^\n\0]*")


def repeated_prose(analysis: Analysis) -> Iterator[Candidate]:
    if not (comment := analysis.comment):
        return
    # The nearest comments above come last, so that they are found first.
    texts = comment.code_below, without_licence(analysis.site.before)
    prose = "".join(
        _OPENING + prose_of(text[start:end]) for text in texts for start, end in comment_spans(text)
    )
    unwrapped = prose.replace("\n", " ")
    gap = " " * (not comment.typed and not comment.above[-1].isspace())
    for length in _LENGTHS:
        context = unwrapped[-length:]
        found = re.finditer(re.escape(context), unwrapped[:-1])
        ends = [one.end() for one in found][: -_MOST_PLACES - 1 : -1]
        if rests := Counter(filter(None, (_rest_of_the_line(prose, end) for end in ends))):
            trust = len(context) / (len(context) + _EVEN_ODDS)
            for rest, count in rests.most_common(_MOST_TEXTS):
                yield Candidate.in_text("repeated_prose", gap + rest, trust * count / len(ends))
            return


def _rest_of_the_line(prose: str, start: int) -> str:
    """It may be the next line's, since the two comments can wrap at different words."""
    found = _REST_OF_THE_LINE.match(prose, start)
    # The line that is being typed has no end yet.
    return found[0].replace("\n", " ").rstrip() if found and found.end() < len(prose) else ""
