"""A manual trigger inside a string, which is asked as if the literal were still to be written."""

from dataclasses import dataclass, replace
from itertools import takewhile

from jdrift.completion.analysis import Analysis
from jdrift.completion.request import Choice, Request, Suggestion
from jdrift.java.lexer import comments_and_literals, ends_in_comment_or_literal, tokens

_NEAREST_CALLS, _WORDS_AHEAD = 50, 16


@dataclass(frozen=True)
class StringMessage:
    request: Request
    """The request with the literal taken out, and the cursor in its place."""
    is_closed: bool
    """The editor has put the closing quote there."""

    @classmethod
    def at(cls, request: Request) -> "StringMessage | None":
        before, after = request.text[: request.offset], request.text[request.offset :]
        if request.automatic or not ends_in_comment_or_literal(before):
            return None
        *_, last = comments_and_literals(before)
        is_closed = after.startswith('"')
        is_at_its_end = is_closed or not after.partition("\n")[0].strip(" \t\r);")
        if not last[0].startswith('"') or last[0].startswith('"""') or not is_at_its_end:
            return None
        text = before[: last.start()] + after[is_closed:]
        return cls(replace(request, text=text, offset=last.start(), begun=last[0]), is_closed)

    def answer(self, suggestion: Suggestion) -> Suggestion:
        """Cuts each choice down to the rest of the literal."""
        begun = self.request.begun
        literals = (tokens(one.text)[0].text for one in suggestion.choices)
        rests = (
            one[len(begun) : -self.is_closed or None] for one in literals if one.startswith(begun)
        )
        return replace(suggestion, choices=tuple(map(Choice, filter(None, dict.fromkeys(rests)))))


def has_precedent(analysis: Analysis) -> bool:
    """Whether the project passes a message to this method elsewhere. Else any text would do."""
    view, brackets = analysis.view, analysis.site.brackets
    calls = (
        view.places_of(view.ids([brackets[-1].keyword]))[:-1] if brackets else view.places_of([])
    )
    for at in calls[-_NEAREST_CALLS:].tolist():
        following = map(view.lexicon.word, view.code.ids[at : at + _WORDS_AHEAD].tolist())
        if any(word[:1] == '"' and " " in word for word in takewhile(";".__ne__, following)):
            return True
    return False
