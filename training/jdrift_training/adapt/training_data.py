"""What an adapter learns from: windows that are rich in idioms, and the editor's prompts."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from jdrift.inference.interface import Model
from jdrift.java.lexer import ends_in_comment_or_literal, words
from jdrift.progress import Progress
from jdrift.scoring.masking import masked_methods
from jdrift.scoring.places import ScoredSpan, SpanKind, unwritten_until
from jdrift.scoring.probes import Tokenized, TokenSpan
from jdrift_training.adapt.editor_prompts import MOST_CHARACTERS, EditorPrompts, line_start
from jdrift_training.adapt.training_files import TrainingFile
from jdrift_training.dataset.duplicates import Keys, near_any, near_keys
from jdrift_training.finetune.examples import MAX_ANSWER_TOKENS, ExampleWriter, TokenizedExample

_WINDOW = 192
# A window's first tokens have no context, so they are left out of the loss.
_SHARE_ONLY_READ = 1 / 6
_TOKENS_AFTER_A_PLACE = 4, 48
_SHARE_AT_IDIOMS = 0.65
# Training on an editor's prompt costs as much as four windows. More prompts are used when the aim
# is better statements, since those depend on the prompt's context.
_SHARE_OF_PROMPTS, _SHARE_OF_PROMPTS_WITH_IDIOMS = 0.3, 0.06
_SHARE_TYPED_INTO = 0.5
_SHARE_AT_LINE_STARTS = 0.5
# An idiom is a hundredth of a window's tokens, and would be drowned by the rest.
_EMPHASIS, _EMPHASISED_TOKENS = 4.0, 4
# Files are read until they hold this many times the spans that are wanted.
_TO_CHOOSE_FROM = 1.5
_MOST_FILES_FOR_EACH = 1
_MOST_ALIKE_IN_A_FILE = 4


class Example(NamedTuple):
    """A span of a training file that was chosen to be learnt."""

    source: TrainingFile
    place: ScoredSpan


@dataclass
class TrainingData:
    model: Model
    progress: Progress
    held_out: Iterable[TrainingFile] = ()
    """The gate's files. Copies of their methods are not trained on, as that would fool it."""
    share_of_prompts: float | None = None
    """How many of a left-to-right model's examples are prompts. By default, few are."""
    _chance: random.Random = field(default_factory=lambda: random.Random(0))

    def __post_init__(self) -> None:
        self._prompts, self._writer = EditorPrompts(self.model), ExampleWriter(self.model.format)
        methods = (m for one in self.held_out for m in masked_methods(one.text) if m)
        self._copied: Keys = np.array([near_keys(words(method.text)) for method in methods])

    def examples(
        self, sources: Iterable[TrainingFile], count: int, has_idioms: bool
    ) -> list[TokenizedExample]:
        """Returns at most `count` examples. `has_idioms` favours the spans that are idioms."""
        chosen = self._choose(sources, count, round(count * _SHARE_AT_IDIOMS) * has_idioms)
        examples: list[TokenizedExample | None] = []
        tokenized: tuple[TrainingFile, Tokenized] | None = None
        usual = _SHARE_OF_PROMPTS_WITH_IDIOMS if has_idioms else _SHARE_OF_PROMPTS
        share = usual if self.share_of_prompts is None else self.share_of_prompts
        for source, place in chosen:
            if len(examples) % 200 == 0:
                self.progress(f"Building examples: {len(examples):,} of {len(chosen):,}")
            is_prompted = self._chance.random() < share
            if not self.model.format.learns_running_text:
                examples.append(self._masked(source, place, has_idioms))
            elif is_prompted:
                examples.append(self._lines(source, place, has_idioms))
            else:
                if not tokenized or tokenized[0] is not source:
                    tokenized = source, Tokenized(self.model.vocabulary, source.text)
                examples.append(self._window(*tokenized, place, has_idioms))
        return [example for example in examples if example]

    def _choose(self, sources: Iterable[TrainingFile], count: int, at_idioms: int) -> list[Example]:
        """Draws `count` spans, `at_idioms` of them at idioms, sorted by file and position."""
        idioms: list[Example] = []
        others: list[Example] = []
        order: dict[int, int] = {}
        for number, source in enumerate(sources, 1):
            if number % 200 == 0:
                self.progress(f"Read {number:,} files")
            order[id(source)] = number
            for place in self._spread(source):
                is_wanted = at_idioms and place.kind == SpanKind.IDIOM
                (idioms if is_wanted else others).append(Example(source, place))
            has_idioms = len(idioms) >= _TO_CHOOSE_FROM * at_idioms
            if len(others) >= _TO_CHOOSE_FROM * count and (
                has_idioms or number >= _MOST_FILES_FOR_EACH * count
            ):
                break
        # A rare idiom has most to teach.
        often = Counter(one.place.name for one in idioms)
        idioms.sort(key=lambda one: self._chance.expovariate(often[one.place.name] ** -0.3))
        chosen = idioms[:at_idioms]
        chosen += self._chance.sample(others, min(len(others), count - len(chosen)))
        return sorted(chosen, key=lambda one: (order[id(one.source)], one.place))

    def _spread(self, source: TrainingFile) -> Iterator[ScoredSpan]:
        """The file's spans, thinned out so that their windows do not repeat each other."""
        copies = list(self._copies_in(source.text))
        alike: Counter[str] = Counter()
        done = dict.fromkeys(SpanKind, 0)
        ahead = MOST_CHARACTERS if self.model.format.learns_running_text else 100
        for place in source.places:
            is_near_a_copy = any(a - ahead < place.end and place.start < b + 800 for a, b in copies)
            is_spent = place.name and alike[place.name] == _MOST_ALIKE_IN_A_FILE
            if place.start >= done[place.kind] and not (is_near_a_copy or is_spent):
                alike[place.name] += 1
                done[place.kind] = place.end + (300 if place.kind == SpanKind.STATEMENT else 100)
                yield place

    def _copies_in(self, text: str) -> Iterator[tuple[int, int]]:
        for method in filter(None, masked_methods(text) if len(self._copied) else ()):
            if near_any(near_keys(words(method.text))[np.newaxis], self._copied)[0]:
                yield method.start, method.start + len(method.text)

    def _window(
        self, source: TrainingFile, text: Tokenized, place: ScoredSpan, has_idioms: bool
    ) -> TokenizedExample | None:
        """A window of text around the span, or None if it holds code too new for the level."""
        size = min(_WINDOW, self.model.manifest.context_tokens)
        end = text.span(place).end + self._chance.randint(*_TOKENS_AFTER_A_PLACE)
        start = max(0, min(end, len(text.ids)) - size)
        ids = text.ids[start : start + size]

        def inside(places: Iterable[ScoredSpan]) -> Iterator[TokenSpan]:
            near = (one for one in places if abs(one.start - place.start) < 20 * size)
            return (
                one for one in map(text.span, near) if start < one.end and one.start < start + size
            )

        if any(inside(ScoredSpan(one.start, one.end, SpanKind.IDIOM) for one in source.too_new)):
            return None
        weights = np.ones(len(ids))
        for span in inside(
            one for one in source.places if has_idioms and one.kind == SpanKind.IDIOM
        ):
            weights[max(0, span.start - start) : span.end - start][:_EMPHASISED_TOKENS] = _EMPHASIS
        read = max(1, round(_SHARE_ONLY_READ * size) * (start > 0))
        return TokenizedExample.of((), ids[:read], ids[read:], weights[read:].tolist())

    def _lines(
        self, source: TrainingFile, place: ScoredSpan, has_idioms: bool
    ) -> TokenizedExample | None:
        """The editor's prompt at the span or at the start of its line, and the next lines."""
        cursor = place.start + self._typed_length(source.text, place)
        if self._chance.random() < _SHARE_AT_LINE_STARTS:
            cursor = line_start(source.text, place.start)
        if _has_too_new(source, cursor, cursor + MOST_CHARACTERS):
            return None
        probe = self._prompts.probe(source, cursor, source.file.repository.seen_in_training)
        if probe is None:
            return None
        weights = np.ones(len(probe.tokens))
        for span in probe.spans:
            if has_idioms and span.place.kind == SpanKind.IDIOM:
                weights[span.start : span.end][:_EMPHASISED_TOKENS] = _EMPHASIS
        # A model that keeps no KV chunks is served each prompt whole.
        has_chunks = bool(self.model.manifest.rope_frequencies)
        prompt = probe.prompt if has_chunks else replace(probe.prompt, chunks=())
        example = TokenizedExample.after(prompt, probe.tokens, weights.tolist())
        return example.also_learning(len(probe.prompt.split()[1]) - 1)

    def _masked(
        self, source: TrainingFile, place: ScoredSpan, has_idioms: bool
    ) -> TokenizedExample | None:
        """For a model that fills a gap: the editor's prompt at the span, or a little way in."""
        text = source.text
        end = unwritten_until(text, place)
        if _has_too_new(source, place.start, end):
            return None
        cursor = place.start + self._typed_length(text, place)
        before, after = text[:cursor], text[end:]
        query = self._prompts.query(source, before, after, source.file.repository.seen_in_training)
        if query is None:
            return None
        example = self._writer.example(query, before, text[cursor:end], after)
        if len(example.answer) > MAX_ANSWER_TOKENS:
            return None
        if has_idioms and place.kind == SpanKind.IDIOM:
            idiom = self._writer.example(query, before, text[cursor : place.end], "")
            length = len(idiom.answer) - len(self.model.format.frame[1])
            return example.emphasising(min(_EMPHASISED_TOKENS, length), _EMPHASIS)
        return example

    def _typed_length(self, text: str, place: ScoredSpan) -> int:
        """How much of a statement's end is typed already. The cursor may be inside a word."""
        answer = text[place.start : place.end]
        is_typed_into = (
            place.kind == SpanKind.STATEMENT and self._chance.random() < _SHARE_TYPED_INTO
        )
        cut = self._chance.randrange(len(answer)) if is_typed_into else 0
        return 0 if ends_in_comment_or_literal(answer[:cut]) else cut


def _has_too_new(source: TrainingFile, start: int, end: int) -> bool:
    """Whether this text, or the last lines of its prompt, hold code too new for the level."""
    return any(start - 600 < one.end and one.start < end for one in source.too_new)
