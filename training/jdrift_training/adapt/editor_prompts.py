"""The editor's prompt at a place in a finished file, and the lines that were written there."""

import re
from collections.abc import Iterator

from jdrift.completion.completer import Completer
from jdrift.completion.limits import PastLimit
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.interface import Model
from jdrift.java.lexer import Token, nesting, tokens
from jdrift.models.prompt import Query
from jdrift.scoring.places import ScoredSpan, SpanKind
from jdrift.scoring.probes import Probe, Tokenized
from jdrift_training.adapt.training_files import TrainingFile

MOST_CHARACTERS = 700
"""How far the lines after a prompt may reach. The prompt costs the same however many there are."""
# A token may reach past the end of a line.
_LOOKAHEAD = 40
# A line without a word, such as a lone brace, says nothing about a model.
_LINE = re.compile(r"(?=.*\w)\S(?:.*\S)?")
_END_OF_LINE = re.compile(r"[ \t]*(?://.*)?(?:\n|\Z)")


def line_start(text: str, offset: int) -> int:
    """Where the cursor stands after Enter, on the line that holds this offset."""
    return offset - len(text[text.rfind("\n", 0, offset) + 1 : offset].lstrip())


class EditorPrompts:
    def __init__(self, model: Model) -> None:
        self._vocabulary, self._completer = model.vocabulary, Completer.local(model)

    def query(
        self, source: TrainingFile, before: str, after: str, project: ProjectIndex
    ) -> Query | None:
        file = source.file
        try:
            return self._completer.query(
                Request(before + after, len(before), False, file.target, file.path, project)
            )
        except PastLimit:
            return None

    def probe(self, source: TrainingFile, cursor: int, project: ProjectIndex) -> Probe | None:
        """For a left-to-right model. The spans are the next lines, and the idioms in them."""
        text = source.text
        following = [Token(one.text, cursor + one.start) for one in tokens(text[cursor:])]
        ends = (one.end for one in following if _ends_a_line(text, one))
        end = max((one for one in ends if one <= cursor + MOST_CHARACTERS), default=None)
        if end is None:
            return None
        query = self.query(source, text[:cursor], _still_written(text, following, end), project)
        if query is None:
            return None

        healed = query.healing_prefixes[0].decode(errors="ignore")
        answer = Tokenized(self._vocabulary, healed + text[cursor : end + _LOOKAHEAD])
        shift = len(healed) - cursor
        spans = tuple(
            answer.span(one._replace(start=one.start + shift, end=one.end + shift))
            for one in _places(source, cursor, end)
        )
        length = answer.span(ScoredSpan(0, end + shift, SpanKind.STATEMENT)).end
        return Probe(query.prompt, tuple(answer.ids[:length]), spans)


def _ends_a_line(text: str, token: Token) -> bool:
    return token.text in (";", "{", "}") and bool(_END_OF_LINE.match(text, token.end))


def _still_written(text: str, following: list[Token], end: int) -> str:
    """The text after the cursor, without the lines up to `end`, which retrieval must not find.

    A block that those lines open goes with them. The brackets that they close stay.
    """
    closers, depth = "", 0
    for token in following:
        depth += nesting(token.text)
        if depth < 0:
            closers, depth = closers + "\n" * (token.text == "}") + token.text, 0
            if "}" in closers and text.startswith(";", token.end):  # as in `});`
                closers += ";"
        if not depth and token.end >= end and _ends_a_line(text, token):
            return closers + text[token.end :]
    return closers


def _places(source: TrainingFile, start: int, end: int) -> Iterator[ScoredSpan]:
    for line in _LINE.finditer(source.text, start, end):
        yield ScoredSpan(*line.span(), SpanKind.STATEMENT)
    idioms = (one for one in source.places if one.kind == SpanKind.IDIOM)
    yield from (one for one in idioms if start <= one.start and one.end <= end)
