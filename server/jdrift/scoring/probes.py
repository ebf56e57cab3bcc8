"""Judges a model at many places in one pass, by showing it the true text: teacher forcing."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.inference.interface import Logits, Model
from jdrift.java.sites import find_site
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.formats import PromptFormat
from jdrift.models.formats.plain import running_text
from jdrift.models.prompt import Prompt
from jdrift.models.vocabulary import Vocabulary
from jdrift.scoring.places import ScoredSpan, unwritten_until

# A window's first half is only context, and its second half is scored.
_HALF_WINDOW = 192
_MOST_PLACE_TOKENS = 64


class TokenSpan(NamedTuple):
    """The tokens that cover a scored span. The first and the last may reach past it."""

    place: ScoredSpan
    start: int
    end: int
    typed: bytes
    """The part of the first token that lies before the span."""
    last: bytes
    """The last token, as far as the span goes."""


@dataclass(frozen=True)
class Probe:
    prompt: Prompt
    tokens: tuple[int, ...]
    """The tokens that follow the prompt in the real file."""
    spans: tuple[TokenSpan, ...]


class SpanScore(NamedTuple):
    place: ScoredSpan
    is_right: bool
    """Each of its tokens is the model's first choice."""
    nll: float


class Tokenized:
    """A text's tokens, and a map from its character offsets to them."""

    def __init__(self, vocabulary: Vocabulary, text: str) -> None:
        self.ids = vocabulary.encode(text)
        self._text = text
        self._spellings = [vocabulary.spellings[token] for token in self.ids]
        ends = list(accumulate(map(len, self._spellings), initial=0))
        added = ends[-1] - len(text.encode())  # SentencePiece puts a space in front
        self._starts = [end - added for end in ends]

    def span(self, place: ScoredSpan) -> TokenSpan:
        start = len(self._text[: place.start].encode())
        end = start + len(self._text[place.start : place.end].encode())
        first, stop = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)
        typed = self._spellings[first][: start - self._starts[first]]
        last = self._spellings[stop - 1][: end - self._starts[stop - 1]]
        return TokenSpan(place, first, stop, typed, last)


def probes_of(format_: PromptFormat, text: str, places: Sequence[ScoredSpan]) -> Iterator[Probe]:
    """One probe a pass, from sorted `places`. Only a model of running text has several in one."""
    if not format_.learns_running_text:
        yield from (_masked(format_, text, place) for place in places)
        return
    half = min(_HALF_WINDOW, format_.manifest.context_tokens // 2)
    tokenized = Tokenized(format_.vocabulary, text)
    spans = [span for span in map(tokenized.span, places) if span.start]
    spans = [span for span in spans if span.end - span.start <= min(half, _MOST_PLACE_TOKENS)]
    while spans:
        start = spans[0].start
        inside = [span for span in spans if span.end <= start + half]
        spans = [span for span in spans if span.end > start + half]
        end = max(span.end for span in inside)
        yield Probe(
            running_text(tokenized.ids[max(0, end - 2 * half) : start]),
            tuple(tokenized.ids[start:end]),
            tuple(one._replace(start=one.start - start, end=one.end - start) for one in inside),
        )


def score(
    model: Model,
    probe: Probe,
    adapter: Adapter | None = None,
    check_cancelled: CheckCancelled = never_cancelled,
    step: int | None = None,
) -> list[SpanScore]:
    """Scores the probe's spans. A `step` limits each prefill, so that it is cancelled sooner."""
    whole = replace(probe.prompt.followed_by(probe.tokens[:-1]), adapter=adapter)
    length = len(whole.decoder_ids)
    first = length - len(probe.tokens)
    ends = [*range(step, length, step), length] if step else [length]
    wanted = {at for span in probe.spans for at in range(span.start, span.end)}
    rows: dict[int, Logits] = {}
    for start, end in pairwise([0, *ends]):
        check_cancelled()
        part = replace(whole, decoder_ids=whole.decoder_ids[:end])
        scored = end - max(start, first)
        logits = model.scores(part, max(1, scored), check_cancelled)
        places = range(max(start, first) - first, end - first)
        # The wanted rows are copied, so that the others, of 200 kB each, can be freed.
        rows |= {at: row.copy() for at, row in zip(places, logits, strict=False) if at in wanted}
    return [_score(model.vocabulary, rows, probe.tokens, span) for span in probe.spans]


def _masked(format_: PromptFormat, text: str, place: ScoredSpan) -> Probe:
    before, after = text[: place.start], text[unwritten_until(text, place) :]
    query = format_.query(find_site(before, after))
    tokens = format_.answer_tokens(query, before, text[place.start : place.end], "")
    opening, closing = map(len, format_.frame)
    tokens = tokens[: len(tokens) - closing][:_MOST_PLACE_TOKENS]
    last = format_.vocabulary.spellings[tokens[-1]]
    return Probe(query.prompt, tuple(tokens), (TokenSpan(place, opening, len(tokens), b"", last),))


def _score(
    vocabulary: Vocabulary, rows: Mapping[int, Logits], tokens: Sequence[int], span: TokenSpan
) -> SpanScore:
    is_right, nll = True, 0.0
    for at in range(span.start, span.end):
        row = rows[at][: len(vocabulary.spellings)]
        typed = span.typed if at == span.start else b""
        possible = vocabulary.starting_with(typed) if typed else slice(None)
        right = vocabulary.starting_with(span.last) if at == span.end - 1 else [tokens[at]]
        is_right &= bool(row[right].max() >= row[possible].max())
        nll += _log_sum_exp(row[possible]) - _log_sum_exp(row[right])
    return SpanScore(span.place, is_right, nll)


def _log_sum_exp(logits: Logits) -> float:
    largest = logits.max()
    return float(largest + np.log(np.exp(logits - largest).sum()))
