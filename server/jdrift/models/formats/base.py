"""What every prompt format does, and where one may differ."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

from jdrift.java.layout import without_block_comments
from jdrift.java.sites import Site, find_site
from jdrift.models.formats.window import NO_CONTEXT, SUFFIX_SHARE, Context, with_context
from jdrift.models.manifest import Manifest
from jdrift.models.prompt import Query
from jdrift.models.vocabulary import Vocabulary

# The control tokens around a prompt.
_FRAME_TOKENS = 4
_HEALED_TOKENS = 4
# The suffix is looked for in this much text, most of which may be a comment.
_SUFFIX_CHARACTERS = 3000

Frame = tuple[tuple[str, ...], tuple[str, ...]]


class Infill(NamedTuple):
    """The tokens that follow a prompt: a text at the cursor, and then the code after the cursor."""

    text: tuple[int, ...]
    suffix: tuple[int, ...]
    """A token that spans both, such as `());`, counts as the suffix's."""


@dataclass(frozen=True)
class PromptFormat(ABC):
    manifest: Manifest
    vocabulary: Vocabulary

    takes_context: ClassVar[bool] = True
    learns_running_text: ClassVar[bool] = False
    """Its prompt is plain source, so that every token of a file is a lesson."""
    ends_its_answers: ClassVar[bool] = False
    """It was taught to stop where a site does."""
    answer_frame: ClassVar[Frame] = (), ()
    """The control tokens before and after an answer, of which a model has some."""
    most_forced: ClassVar[int] = 8
    """How many typed tokens may be forced after a prompt that is kept."""

    @abstractmethod
    def _query(self, site: Site, written: str) -> Query: ...

    def query(self, site: Site, written: str = "", context: Context = NO_CONTEXT) -> Query:
        """Asks what follows the cursor, and whatever has been `written` there so far."""
        if context != NO_CONTEXT and self.takes_context:
            before = with_context(self.vocabulary, site, context, self._budget_before)
            site = replace(site, before=before)
        return self._query(site, written)

    def chunks_to_prefill(self, site: Site, context: Context) -> Iterator[tuple[int, ...]]:
        """The KV chunks that prompts anywhere in this file share, the nearest first."""
        return iter(())

    def method_query(self, heading: str, before: str, after: str) -> Query:
        """As in the study: a method alone. `heading` is its word for the scenario."""
        return self.query(find_site(before, after))

    def answer_tokens(self, query: Query, before: str, answer: str, after: str) -> list[int]:
        """What the model should write. It begins with the healing prefix."""
        text = self._spelt_answer(query, before, answer, after).replace("\n", query.newline)
        start, end = self.frame
        return [*start, *self.vocabulary.encode(text), *end]

    def suffix(self, site: Site, tokens: int) -> str:
        """The first tokens of the code after the cursor, as the model would read on into it.

        Empty unless the prompt is plain source. Most other prompts hold that code already.
        """
        if not self.learns_running_text:
            return ""
        code = without_block_comments(site.after[:_SUFFIX_CHARACTERS]).rstrip()
        spellings = self.vocabulary.spell(self.vocabulary.encode(code)[:tokens])
        # SentencePiece puts a space in front, which the file does not have.
        added = len(self.vocabulary.spell(self.vocabulary.encode("a"))) - 1
        return spellings[added:].decode(errors="ignore")

    def infill(self, query: Query, text: str, suffix: str) -> Infill:
        """The two are encoded together, since a model has only seen them so."""
        healing_prefix = query.healing_prefixes[0].decode(errors="ignore")
        tokens = self.vocabulary.encode(healing_prefix + text + suffix)
        start, left = len(tokens), len(suffix.encode())
        while start and left > 0:
            start -= 1
            left -= len(self.vocabulary.spellings[tokens[start]])
        return Infill(tuple(tokens[:start]), tuple(tokens[start:]))

    def resumed(self, query: Query, typed: str) -> Query | None:
        """The same prompt, with typed text forced as if the model wrote it.

        None once it is time for a new prompt.
        """
        wants_members = "." in typed and self.takes_context
        if wants_members or "\n" in typed or "\r" in typed or self.manifest.spaced_output:
            return None
        text = query.gap + query.healing_prefixes[0].decode(errors="replace") + typed
        tokens = self.vocabulary.encode(text)
        spelt = self.vocabulary.spell(tokens).decode(errors="replace")
        # SentencePiece puts a space in front, which is harmless only after a mask.
        if spelt != text and not (query.prompt.encoder_ids and spelt == f" {text}"):
            return None
        forced, healing_prefix = self._back_up(tokens)
        if len(forced) > self.most_forced:
            return None
        return replace(
            query,
            prompt=query.prompt.followed_by([*self.frame[0], *forced]),
            healing_prefixes=(healing_prefix,),
            preamble=frozenset(),
            hides_gap=False,
            is_resumed=True,
        )

    @property
    def frame(self) -> list[list[int]]:
        controls = self.vocabulary.controls
        return [[controls[one] for one in side if one in controls] for side in self.answer_frame]

    @property
    def _budget_before(self) -> int:
        """For what precedes the cursor."""
        budget = self.manifest.context_tokens
        return budget - budget // SUFFIX_SHARE - _FRAME_TOKENS

    def _spelt_answer(self, query: Query, before: str, answer: str, after: str) -> str:
        return query.spell(query.healing_prefixes[0], answer).decode(errors="ignore")

    def _back_up(self, tokens: list[int]) -> tuple[list[int], bytes]:
        """Token healing: drops the last tokens if a longer token could begin with their text."""
        for count in range(min(_HEALED_TOKENS, len(tokens)), 0, -1):
            tail = self.vocabulary.spell(tokens[-count:])
            if tail and (count == 1 or self.vocabulary.starting_with(tail)):
                return tokens[:-count], tail
        return tokens, b""
