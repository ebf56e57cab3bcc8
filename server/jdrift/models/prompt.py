"""What a model reads, as plain data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Annotated

from pydantic import Field

from jdrift.java.lexer import mask, trailing_name
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.spaced import spaced
from jdrift.workspace.disk import with_line_feeds

# Only the editor's side plans what to prefill, so a call to a host omits these.
_ChunksKeptLocally = Annotated[tuple[tuple[int, ...], ...], Field(exclude=True)]


@dataclass(frozen=True)
class Prompt:
    encoder_ids: tuple[int, ...]
    """Empty without an encoder."""
    decoder_ids: tuple[int, ...]
    """What the decoder reads before it writes. Never empty."""
    adapter: Adapter | None = None
    draft: tuple[int, ...] = field(default=(), compare=False)
    """A guess at the next tokens, which a model may score in one step (speculative decoding)."""
    chunks: Annotated[tuple[int, ...], Field(alias="pieces")] = ()
    """The lengths of the KV chunks with which `decoder_ids` begins. A model may prefill each one
    by itself, and keep it for other prompts. The tokens that follow them attend to them all."""

    def followed_by(self, tokens: Sequence[int]) -> "Prompt":
        return Prompt(self.encoder_ids, (*self.decoder_ids, *tokens), self.adapter, (), self.chunks)

    def split(self) -> tuple[list[tuple[int, ...]], tuple[int, ...]]:
        """The tokens of each KV chunk, and the tokens that follow the chunks."""
        starts, ids = list(accumulate(self.chunks, initial=0)), self.decoder_ids
        return [ids[start:end] for start, end in pairwise(starts)], ids[starts[-1] :]


@dataclass(frozen=True)
class Query:
    """A prompt, and how to read the model's answer to it."""

    prompt: Prompt
    healing_prefixes: tuple[bytes, ...]
    """Text at the cursor was left out. The answer must begin with one of these spellings of it."""
    preamble: frozenset[int] = frozenset()
    """Control tokens that may come before the answer."""
    newline: str = "\n"
    """How the model writes one."""
    hides_gap: bool = False
    """The prompt lacks the whitespace before the cursor, so the answer may begin with it."""
    gap: str = ""
    """A space, if one is hidden in front of the healing prefix or the cursor."""
    is_resumed: bool = False
    """The prompt was made for an earlier cursor, and the text typed since is appended to it."""
    awaits_a_word: bool = False
    """No similar code was retrieved, since the statement had no word to search by."""
    is_spaced: bool = False
    """The model reads and writes a space after each word, and no other layout."""
    windows: _ChunksKeptLocally = field(default=(), compare=False)
    """The prompt's KV chunks that were retrieved, the most useful first."""
    deferred: _ChunksKeptLocally = field(default=(), compare=False)
    """The windows that were left out because they were not prefilled, the most useful first."""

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
