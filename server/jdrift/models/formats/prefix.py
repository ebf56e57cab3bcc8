"""A left-to-right model, which sees only what precedes the cursor."""

import re

from jdrift.java.lexer import trailing_name
from jdrift.java.sites import Site
from jdrift.models.formats.base import PromptFormat
from jdrift.models.formats.window import last_tokens
from jdrift.models.prompt import Prompt, Query


class Prefix(PromptFormat):
    learns_running_text = True

    def _query(self, site: Site, written: str) -> Query:
        before = last_tokens(self.vocabulary, site.before + written, self._budget_before)
        kept, healing_prefix = self._back_up(before)
        return Query(Prompt((), tuple(kept or self.vocabulary.encode("\n"))), (healing_prefix,))

    def resumed(self, query: Query, typed: str) -> Query | None:
        """The prompt is cheap to renew, and each finished word may bring better context."""
        return super().resumed(query, typed) if trailing_name(typed) == typed else None

    @property
    def _budget_before(self) -> int:
        return self.manifest.context_tokens

    def _spelt_answer(self, query: Query, before: str, answer: str, after: str) -> str:
        """With what touches it, since `()` and a following `)` are one token."""
        touching = re.split(r"\s", after, maxsplit=1)[0]
        return super()._spelt_answer(query, before, answer, after) + touching
