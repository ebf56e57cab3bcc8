"""A left-to-right model, which sees only what precedes the cursor."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from jdrift.java.lexer import trailing_name
from jdrift.java.sites import Site
from jdrift.models.formats.base import PromptFormat
from jdrift.models.formats.chunks import (
    Tokens,
    awaits_a_word,
    code_of,
    file_chunks,
    in_chunks,
)
from jdrift.models.formats.window import NO_CONTEXT, Context, last_tokens
from jdrift.models.prompt import Prompt, Query

# A prompt holds what lies above the cursor.
_CHUNKS_BEHIND = 2


class PrefixFormat(PromptFormat):
    learns_running_text = True
    most_forced = 32

    def query(self, site: Site, written: str = "", context: Context = NO_CONTEXT) -> Query:
        if context == NO_CONTEXT:
            return self._query(site, written)
        parts = in_chunks(self.vocabulary, site, written, context, self._budget_before)
        return replace(
            self._healed(parts.chunks, parts.last_lines),
            awaits_a_word=awaits_a_word(site),
            windows=tuple(parts.windows),
            deferred=context.deferred,
        )

    def chunks_to_prefill(self, site: Site, context: Context) -> Iterator[Tokens]:
        prompt = in_chunks(self.vocabulary, site, "", context, self._budget_before).chunks
        yield from reversed(prompt)
        every = list(file_chunks(code_of(site.before + site.after)))
        here = len(list(file_chunks(code_of(site.before)))) - 1
        for at in sorted(range(len(every)), key=lambda at: abs(at - here + _CHUNKS_BEHIND)):
            if (chunk := tuple(self.vocabulary.encode(every[at]))) not in prompt:
                yield chunk

    def _query(self, site: Site, written: str) -> Query:
        before = last_tokens(self.vocabulary, site.before + written, self._budget_before)
        return self._healed([], before)

    def _healed(self, chunks: list[Tokens], rest: list[int]) -> Query:
        kept, healing_prefix = self._back_up(rest)
        ids = (*chain(*chunks), *(kept or self.vocabulary.encode("\n")))
        return Query(Prompt((), ids, chunks=tuple(map(len, chunks))), (healing_prefix,))

    def resumed(self, query: Query, typed: str) -> Query | None:
        """New context has the last lines read again, so it waits for a word that tells much."""
        has_first_word = query.awaits_a_word and trailing_name(typed) != typed
        may_open_a_comment = typed.startswith(("/", "*"))
        is_due = has_first_word or may_open_a_comment or "=" in typed or "(" in typed
        return None if is_due else super().resumed(query, typed)

    @property
    def _budget_before(self) -> int:
        return self.manifest.context_tokens

    def _spelt_answer(self, query: Query, before: str, answer: str, after: str) -> str:
        """With what touches it, since `()` and a following `)` are one token."""
        touching = re.split(r"\s", after, maxsplit=1)[0]
        return super()._spelt_answer(query, before, answer, after) + touching
