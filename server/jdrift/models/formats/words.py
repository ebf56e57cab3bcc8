"""A GRU, which reads a space after each word and no other layout."""

import re

from jdrift.java.sites import Site
from jdrift.models.formats.base import PromptFormat
from jdrift.models.prompt import Prompt, Query
from jdrift.models.spaced import WORD, spaced_so_far


class Words(PromptFormat):
    takes_context = False  # it cannot copy from a hint

    def _query(self, site: Site, written: str) -> Query:
        """The start moves in strides, so that the next keystroke shares it."""
        budget = self.manifest.context_tokens
        stride = budget // 8
        every = re.findall(WORD, spaced_so_far("} " + site.before + written))
        *earlier, last = every[max(0, len(every) // stride - 2) * stride :]
        # A closed vocabulary has no piece for half a word, so an unfinished one is always healed.
        ids = self.vocabulary.encode("".join(earlier) + last * last.endswith(" "))
        healing_prefix = b"" if last.endswith(" ") else last.encode()
        return Query(Prompt((), tuple(ids[-budget:])), (healing_prefix,), is_spaced=True)
