"""Proposes the next tag that a signature calls for, with what the project says of it elsewhere."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.derived.options import RuleOption
from jdrift.completion.text.descriptions import ProjectJavadoc, TagDescription
from jdrift.completion.text.options import likeliest
from jdrift.java.comments import Comment
from jdrift.java.javadoc import is_at_a_tag, member_declared_by, tags_in

# A tag that is less likely than this is not worth a search of other files.
_WORTH_DESCRIBING = 0.2


def javadoc_tags(analysis: Analysis) -> Iterator[Candidate]:
    if not ((javadoc := analysis.comment) and is_at_a_tag(javadoc)):
        return
    rules, typed = JavadocRules(analysis, javadoc), javadoc.typed
    gap = " " * analysis.site.before.endswith("*") * (not typed)
    tags = [(one.text, chance) for one, chance in likeliest(rules.tag_options())]
    for head, chance in [(rules.typed_head, 1.0)] if rules.typed_head else tags:
        options = rules.description_options(head) if chance >= _WORTH_DESCRIBING else []
        left = 1.0
        for one, share in likeliest(options):
            if not rules.is_secret(one.text):
                rest = f"{head} {one.text}".removeprefix(typed)
                yield Candidate.in_text(one.kind, gap + rest, chance * share)
                left -= share
        if not rules.typed_head:
            yield Candidate.in_text("javadoc_tag", gap + head.removeprefix(typed), chance * left)


class JavadocRules:
    """Serves one request."""

    def __init__(self, analysis: Analysis, javadoc: Comment) -> None:
        self._analysis, self._javadoc = analysis, javadoc
        self._member = member_declared_by(javadoc.code_below)
        self._project = ProjectJavadoc(analysis, javadoc)
        self._found: defaultdict[str, list[TagDescription]] = defaultdict(list)

    @cached_property
    def typed_head(self) -> str:
        """The tag on the cursor's line, if the user has come to its description."""
        typed = self._javadoc.typed
        heads = (one.head for one in tags_in(typed) if typed.startswith(f"{one.head} "))
        return next((one for one in heads if " " in one or one == "@return"), "")

    def tag_options(self) -> list[RuleOption]:
        javadoc, site = self._javadoc, self._analysis.site
        lines, typed = javadoc.lines_above, javadoc.typed
        last = lines[-1] if lines else ""
        has_tags = any(line.startswith("@") for line in lines)
        facts = {
            "is_begun": bool(typed),
            "is_well_begun": len(typed) > 1,
            "has_no_summary": not typed and not any(lines),
            "follows_a_gap": not typed and any(lines) and not last,
            "follows_a_tag": not typed and last.startswith("@"),
            "follows_a_full_line": not typed and len(last) + len(site.line_before) > 75,
            "follows_a_full_stop": not typed and last.endswith("."),
            "has_tags": has_tags,
            "file_has_tags": "* @param" in site.before or "* @param" in javadoc.code_below,
        }
        heads = [one for one in self._undocumented if one.startswith(typed) and one != typed]
        return [
            RuleOption(
                "javadoc_tag",
                head,
                facts
                | {
                    "is_next": head == heads[0],
                    "is_a_type_parameter": head.endswith(">"),
                    "is_a_result": head == "@return",
                    "is_an_exception": head.startswith("@throws"),
                },
            )
            for head in heads
        ]

    def description_options(self, head: str) -> list[RuleOption]:
        typed, member = (
            self._javadoc.typed[len(head) + 1 :],
            self._member.name if self._member else "",
        )
        by_text: defaultdict[str, list[TagDescription]] = defaultdict(list)
        for one in self._project.descriptions(head, member):
            if one.text.startswith(typed) and one.text != typed:
                by_text[one.text].append(one)
                self._found[one.text].append(one)
        total = sum(map(len, by_text.values()))
        return [
            RuleOption(
                "javadoc_description",
                text,
                {
                    "typed": math.log1p(len(typed)),
                    "share": math.log(len(found) / total),
                    "uses": math.log(len(found)),
                    "length": math.log(len(text) - len(typed)),
                    "is_in_this_file": found[0].file.is_own,
                    "is_of_a_namesake": any(one.member == member for one in found),
                    "is_of_an_overload": any(x.member == member and x.file.is_own for x in found),
                    "is_inherited": any(
                        one.member == member and one.file.is_a_supertype for one in found
                    ),
                },
            )
            for text, found in by_text.items()
        ]

    def is_secret(self, description: str) -> bool:
        """Whether it gives away a credential of the file that it comes from."""
        return self._found[description][0].file.secrets.are_revealed_by(description)

    @cached_property
    def _undocumented(self) -> list[str]:
        """Those that come after the last tag above the cursor are the first."""
        javadoc, heads = self._javadoc, self._member.heads if self._member else ()
        above = [one.head for one in tags_in("\n".join(javadoc.lines_above))]
        written = {*above, *(one.head for one in tags_in(javadoc.below))}
        last = max((heads.index(one) for one in above if one in heads), default=0)
        return [one for one in (*heads[last:], *heads[:last]) if one not in written]
