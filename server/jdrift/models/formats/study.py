"""A T5 as the study fine-tuned it: on one method, after a word for the scenario."""

from jdrift.java.sites import Site, SiteKind
from jdrift.models.formats.span import SpanFormat
from jdrift.models.prompt import Query

_HEADINGS = {
    SiteKind.STATEMENT: "TOKEN",
    SiteKind.STRING: "TOKEN",
    SiteKind.CONDITION: "CONSTRUCT",
    SiteKind.BLOCK: "BLOCK",
}
_NEWLINE = "\\n"


class StudyFormat(SpanFormat):
    takes_context = False  # it has only ever seen a method
    ends_its_answers = True
    answer_frame = ("<s>",), ("</s>",)
    most_forced = 6

    def _query(self, site: Site, written: str) -> Query:
        before, after = site.enclosing_method()
        return self._masked(f"{_HEADINGS[site.kind]}: ", before + written, after, _NEWLINE)

    def method_query(self, heading: str, before: str, after: str) -> Query:
        """The study's own input, except that a long method never loses its mask."""
        encode = self.vocabulary.encode
        head = [*self._start, *encode(f"{heading}:")]
        left = encode(" " + before.lstrip().replace("\n", _NEWLINE).rstrip())
        right = encode(after.replace("\n", _NEWLINE))
        room = self.manifest.context_tokens - len(head) - 2
        left = left[-(room - min(len(right), room // 4)) :]
        return Query(self._prompt(head + left, right[: room - len(left)]), (b"",), newline=_NEWLINE)
