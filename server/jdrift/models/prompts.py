"""Prompt formats. Serving and training both build their prompts here."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from jdrift.java.lexer import ends_in_prose, mask, trailing_name
from jdrift.java.sites import Site, SiteKind
from jdrift.models.interface import Prompt
from jdrift.models.manifest import Manifest, PromptFormatName
from jdrift.models.vocabulary import Vocabulary
from jdrift.models.window import (
    NO_CONTEXT,
    SUFFIX_SHARE,
    Context,
    around_cursor,
    last_tokens,
    with_context,
)
from jdrift.models.words import WORD, spaced, spaced_so_far
from jdrift.workspace.disk import with_line_feeds

SENTINEL = "<extra_id_0>"
FIM_TOKENS = ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>")
TAKING_CONTEXT = "prefix", "fim", "span"
"""A checkpoint of the study's has only ever seen a method, and a GRU cannot copy from a hint."""
_SCENARIO_WORDS = {
    SiteKind.STATEMENT: "TOKEN",
    SiteKind.CONDITION: "CONSTRUCT",
    SiteKind.BLOCK: "BLOCK",
}
# The control tokens around a prompt.
_FRAME_TOKENS = 4
_HEALED_TOKENS = 4


@dataclass(frozen=True)
class Query:
    """A prompt, and how to read the model's answer to it."""

    prompt: Prompt
    retyped: tuple[bytes, ...]
    """Text at the cursor was left out. The answer must begin with one of its spellings."""
    preamble: frozenset[int] = frozenset()
    """Control tokens that may come before the answer."""
    newline: str = "\n"
    """How the model writes one."""
    hides_gap: bool = False
    """The prompt lacks the whitespace before the cursor, so the answer may begin with it."""
    gap: str = ""
    """A space, if one is hidden in front of the retyped text or the cursor."""
    is_resumed: bool = False
    """It was made for an earlier cursor, and has been told what was typed since."""
    is_spaced: bool = False
    """The model reads and writes a space after each word, and no other layout."""

    def spell(self, so_far: bytes, text: str) -> bytes:
        """Java that goes on from the model's own text, as it would write that."""
        if not self.is_spaced:
            return so_far + text.encode()
        ends_a_word = so_far[-1:].strip() and not trailing_name(text[:1])
        return so_far + (" " * bool(ends_a_word) + spaced(text)).encode()

    def read_answer(self, answer: bytes) -> str:
        text = self._with_line_feeds(answer.decode(errors="ignore"))  # it may end in a character
        return text.lstrip() if self.hides_gap else text

    def _with_line_feeds(self, text: str) -> str:
        if self.newline == "\n":
            return with_line_feeds(text)
        # Inside a literal, the same two characters are Java's own escape.
        code = mask(text)
        return re.sub(
            r"\\n?",
            lambda at: at[0] if code[at.start()] == '"' else "\n" * (len(at[0]) - 1),
            text,
        )


def build_query(
    manifest: Manifest,
    vocabulary: Vocabulary,
    site: Site,
    written: str = "",
    context: Context = NO_CONTEXT,
) -> Query:
    """Asks what follows the cursor, and whatever has been `written` there so far."""
    if context != NO_CONTEXT and manifest.prompt_format in TAKING_CONTEXT:
        budget = manifest.context_tokens
        budget -= (
            0 if manifest.prompt_format == "prefix" else budget // SUFFIX_SHARE + _FRAME_TOKENS
        )
        site = replace(site, before=with_context(vocabulary, site, context, budget))
    return _FORMATS[manifest.prompt_format](manifest, vocabulary, site, written)


def verbatim_study_query(
    manifest: Manifest, vocabulary: Vocabulary, heading: str, before: str, after: str
) -> Query:
    """The study's own input, except that a long method never loses its mask."""
    controls = vocabulary.controls
    head = [*_start(vocabulary), *vocabulary.encode(f"{heading}:")]
    left = vocabulary.encode(" " + before.lstrip().replace("\n", "\\n").rstrip())
    right = vocabulary.encode(after.replace("\n", "\\n"))
    room = manifest.context_tokens - len(head) - 2
    left = left[-(room - min(len(right), room // 4)) :]
    source = (*head, *left, controls[SENTINEL], *right[: room - len(left)], controls["</s>"])
    return Query(Prompt(source, (manifest.decoder_start or 0,)), retyped=(b"",), newline="\\n")


def _prefix(manifest: Manifest, vocabulary: Vocabulary, site: Site, written: str) -> Query:
    before = last_tokens(vocabulary, site.before + written, manifest.context_tokens)
    kept, retyped = back_up(vocabulary, before)
    return Query(Prompt((), tuple(kept or vocabulary.encode("\n"))), (retyped,))


def _words(manifest: Manifest, vocabulary: Vocabulary, site: Site, written: str) -> Query:
    """The start moves in strides, so that the next keystroke shares it."""
    stride = manifest.context_tokens // 8
    every = re.findall(WORD, spaced_so_far("} " + site.before + written))
    *earlier, last = every[max(0, len(every) // stride - 2) * stride :]
    # A closed vocabulary has no piece for half a word, so an unfinished one is always retyped.
    opening = vocabulary.encode("".join(earlier) + last * last.endswith(" "))
    retyped = b"" if last.endswith(" ") else last.encode()
    return Query(Prompt((), tuple(opening[-manifest.context_tokens :])), (retyped,), is_spaced=True)


def _fim(manifest: Manifest, vocabulary: Vocabulary, site: Site, written: str) -> Query:
    prefix, suffix, middle = (vocabulary.controls[token] for token in FIM_TOKENS)
    before, after = around_cursor(
        vocabulary, site.before + written, site.after, manifest.context_tokens
    )
    kept, retyped = back_up(vocabulary, before)
    return Query(Prompt((), (prefix, *kept, suffix, *after, middle)), (retyped,))


def _span(manifest: Manifest, vocabulary: Vocabulary, site: Site, written: str) -> Query:
    return _masked(manifest, vocabulary, "", site.before + written, site.after, "\n")


def _study(manifest: Manifest, vocabulary: Vocabulary, site: Site, written: str) -> Query:
    before, after = site.enclosing_method()
    scenario = f"{_SCENARIO_WORDS[site.kind]}: "
    return _masked(manifest, vocabulary, scenario, before + written, after, "\\n")


_FORMATS: dict[PromptFormatName, Callable[[Manifest, Vocabulary, Site, str], Query]] = {
    "prefix": _prefix,
    "fim": _fim,
    "words": _words,
    "span": _span,
    "study": _study,
}


def _masked(
    manifest: Manifest, vocabulary: Vocabulary, heading: str, before: str, after: str, newline: str
) -> Query:
    """T5's form. Its sentinel swallows the whitespace on its left, which the answer may repeat."""
    name = trailing_name(before)
    # The study's line break is text, which the sentinel leaves alone.
    code = before.removesuffix(name).rstrip(None if newline == "\n" else " \t")
    if ends_in_prose(code) and not ends_in_prose(before):
        code += "\n"  # or the mask would stand in the comment above
    gap = before[len(code) : len(before) - len(name)]
    gaps = dict.fromkeys(["", " ", gap.replace("\n", newline)] if name else [""])

    controls = vocabulary.controls
    start = _start(vocabulary)
    head = start + vocabulary.encode(heading.rstrip())
    code = " " + code if heading else code
    left, right = around_cursor(
        vocabulary,
        code.replace("\n", newline),
        after.replace("\n", newline),
        manifest.context_tokens - len(head) - 2,
    )
    source = (*head, *left, controls[SENTINEL], *right, controls["</s>"])
    return Query(
        Prompt(source, (manifest.decoder_start or 0,)),
        retyped=tuple((gap + name).encode() for gap in gaps),
        preamble=frozenset([*start, controls[SENTINEL]]),
        newline=newline,
        hides_gap=bool(gap and not name),
        gap=" " * bool(gap),
    )


def _start(vocabulary: Vocabulary) -> list[int]:
    return [vocabulary.controls["<s>"]] if "<s>" in vocabulary.controls else []


def back_up(vocabulary: Vocabulary, tokens: list[int]) -> tuple[list[int], bytes]:
    """Token healing: drops the last tokens if a longer token could begin with their text."""
    for count in range(min(_HEALED_TOKENS, len(tokens)), 0, -1):
        tail = b"".join(vocabulary.spellings[token] for token in tokens[-count:])
        if tail and (count == 1 or vocabulary.starting_with(tail)):
            return tokens[:-count], tail
    return tokens, b""
