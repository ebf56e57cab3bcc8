"""A T5 as it was pretrained: it writes the short span that a sentinel hides."""

from typing import ClassVar

from jdrift.java.lexer import ends_in_comment_or_literal, trailing_name
from jdrift.java.sites import Site
from jdrift.models.formats.base import Frame, PromptFormat
from jdrift.models.formats.window import around_cursor
from jdrift.models.prompt import Prompt, Query

SENTINEL = "<extra_id_0>"


class SpanFormat(PromptFormat):
    answer_frame: ClassVar[Frame] = ("<s>", SENTINEL), ("<extra_id_1>",)
    most_forced = 3

    def _query(self, site: Site, written: str) -> Query:
        return self._masked("", site.before + written, site.after, "\n")

    def _masked(self, heading: str, before: str, after: str, newline: str) -> Query:
        """The sentinel swallows the whitespace on its left, which the answer may repeat."""
        name = trailing_name(before)
        # The study's line break is text, which the sentinel leaves alone.
        code = before.removesuffix(name).rstrip(None if newline == "\n" else " \t")
        if ends_in_comment_or_literal(code) and not ends_in_comment_or_literal(before):
            code += "\n"  # or the mask would stand in the comment above
        gap = before[len(code) : len(before) - len(name)]
        gaps = dict.fromkeys(["", " ", gap.replace("\n", newline)] if name else [""])

        head = self._start + self.vocabulary.encode(heading.rstrip())
        code = " " + code if heading else code
        left, right = around_cursor(
            self.vocabulary,
            code.replace("\n", newline),
            after.replace("\n", newline),
            self.manifest.context_tokens - len(head) - 2,
        )
        return Query(
            self._prompt([*head, *left], right),
            healing_prefixes=tuple((gap + name).encode() for gap in gaps),
            preamble=frozenset([*self._start, self.vocabulary.controls[SENTINEL]]),
            newline=newline,
            hides_gap=bool(gap and not name),
            gap=" " * bool(gap),
        )

    def _prompt(self, left: list[int], right: list[int]) -> Prompt:
        controls = self.vocabulary.controls
        ids = (*left, controls[SENTINEL], *right, controls["</s>"])
        return Prompt(ids, (self.manifest.decoder_start or 0,))

    @property
    def _start(self) -> list[int]:
        return [self.vocabulary.controls["<s>"]] if "<s>" in self.vocabulary.controls else []

    def _spelt_answer(self, query: Query, before: str, answer: str, after: str) -> str:
        name = trailing_name(before) if any(query.healing_prefixes) else ""
        return " " * before.removesuffix(name)[-1:].isspace() + name + answer
