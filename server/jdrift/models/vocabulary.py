"""A tokenizer, seen as bytes: source text in, the exact spelling of each token out."""

import operator
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import takewhile

from tokenizers import Tokenizer, decoders


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        added = tokenizer.get_added_tokens_decoder()
        self.controls: dict[str, int] = {
            token.content: index for index, token in added.items() if token.special
        }
        self.control_ids = frozenset(self.controls.values())

        byte_level = isinstance(tokenizer.decoder, decoders.ByteLevel)
        spell = _byte_level_speller() if byte_level else _spell_sentencepiece
        pieces = tokenizer.get_vocab()
        self.spellings = [b""] * (max(pieces.values()) + 1)
        """By id. Empty for a control token."""
        for piece, index in pieces.items():
            if index not in self.control_ids:
                self.spellings[index] = piece.encode() if index in added else spell(piece)
        self._by_spelling = sorted(range(len(self.spellings)), key=self.spellings.__getitem__)

    def encode(self, text: str) -> list[int]:
        """Source text is plain text, even where it spells a control token."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        ids: list[int] = []
        for index, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            # SentencePiece vocabularies hold their control tokens as ordinary pieces too.
            if index in self.control_ids and text[start:end] in self.controls:
                ids += self.encode(text[start]) + self.encode(text[start + 1 : end])
            else:
                ids.append(index)
        return ids

    def spell(self, tokens: Iterable[int]) -> bytes:
        return b"".join(self.spellings[token] for token in tokens)

    def starting_with(self, prefix: bytes) -> list[int]:
        """Never a control token, unless the prefix is empty."""
        return self._by_spelling[self._position(prefix) : self._position(prefix + b"\xff")]

    def prefixes_of(self, text: bytes) -> list[int]:
        """The tokens that spell a shorter beginning of the text."""
        return [
            index
            for end in range(1, len(text))
            for index in self._by_spelling[
                self._position(text[:end]) : self._position(text[:end] + b"\0")
            ]
        ]

    def first_token(self, text: bytes) -> int | None:
        """The longest that spells a beginning of the text."""
        while text:
            nearest = self._by_spelling[self._position(text + b"\0") - 1]
            spelling = self.spellings[nearest]
            if text.startswith(spelling):
                return nearest if spelling else None
            text = text[: sum(takewhile(bool, map(operator.eq, text, spelling)))]
        return None

    def spelling_out(self, text: bytes) -> list[int]:
        """As `encode` has it, unless that adds a space in front: then longest tokens first."""
        if self.spell(tokens := self.encode(text.decode(errors="ignore"))) == text:
            return tokens
        tokens = []
        while (token := self.first_token(text)) is not None:
            tokens.append(token)
            text = text[len(self.spellings[token]) :]
        return tokens

    def _position(self, spelling: bytes) -> int:
        return bisect_left(self._by_spelling, spelling, key=self.spellings.__getitem__)


def _byte_level_speller() -> Callable[[str], bytes]:
    """Byte-level BPE writes printable bytes as themselves, and the rest from U+0100 up."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    hidden = [byte for byte in range(256) if byte not in printable]
    table = {0x100 + rank: byte for rank, byte in enumerate(hidden)}
    return lambda piece: piece.translate(table).encode("latin-1", errors="ignore")


def _spell_sentencepiece(piece: str) -> bytes:
    if byte := re.fullmatch(r"<0x([0-9A-F]{2})>", piece):
        return bytes.fromhex(byte[1])
    return piece.replace("▁", " ").encode()
