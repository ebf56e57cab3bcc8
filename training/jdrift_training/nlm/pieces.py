"""The three ways of cutting a word into the pieces that a model knows."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from jdrift.models.spaced import WORD

Cut = Literal["bpe", "tokens", "subtokens"]
UNKNOWN = "<unk>"
SUBTOKEN = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^A-Za-z0-9]+"
"""By Java's conventions, as in `HTTP`, `Client` and `2`."""
_MOST_WORDS = 3_000_000


def learn_tokenizer(counts: Counter[str], cut: Cut, size: int) -> Tokenizer:
    """`size` counts BPE's merges, or the entries of a closed vocabulary."""
    splits = [WORD, *[f"(?:{SUBTOKEN}) ?"] * (cut == "subtokens")]
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer: trainers.Trainer
    if cut == "bpe":
        tokenizer = Tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(
            vocab_size=len(alphabet) + size,
            initial_alphabet=alphabet,
            min_frequency=2,
            show_progress=False,
        )
    else:
        tokenizer = Tokenizer(models.WordLevel(unk_token=UNKNOWN))
        trainer = trainers.WordLevelTrainer(
            vocab_size=size, special_tokens=[UNKNOWN], min_frequency=2, show_progress=False
        )
    steps = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in splits]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*steps, as_bytes])
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.train_from_iterator(_in_proportion(counts), trainer)
    return tokenizer


def subtokens(word: str) -> list[str]:
    return re.findall(SUBTOKEN, word)


def _in_proportion(counts: Counter[str]) -> Iterator[str]:
    """A large corpus is thinned evenly, since the trainer takes text and no counts."""
    share, owed = min(1.0, _MOST_WORDS / max(1, counts.total())), 0.0
    for word, count in sorted(counts.items()):
        times, owed = divmod(owed + count * share, 1)
        yield f"{word} " * int(times)
