"""A decoder that was trained to fill in the middle."""

from jdrift.java.sites import Site
from jdrift.models.formats.base import PromptFormat
from jdrift.models.formats.window import around_cursor
from jdrift.models.prompt import Prompt, Query

FIM_TOKENS = ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>")


class Fim(PromptFormat):
    answer_frame = (), ("<|endoftext|>",)

    def _query(self, site: Site, written: str) -> Query:
        prefix, suffix, middle = (self.vocabulary.controls[token] for token in FIM_TOKENS)
        before, after = around_cursor(
            self.vocabulary, site.before + written, site.after, self.manifest.context_tokens
        )
        kept, healing_prefix = self._back_up(before)
        return Query(Prompt((), (prefix, *kept, suffix, *after, middle)), (healing_prefix,))
