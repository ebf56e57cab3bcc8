"""A checkpoint's tokenizer, read without AutoTokenizer, which fails on CodeT5's."""

import json
import re
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers

from jdrift.errors import JdriftError, first_line

_CONTROL_TOKEN = re.compile(r"<[^\s<>]+>")


def load_tokenizer(folder: Path) -> Tokenizer:
    """Every control token is marked special: Qwen leaves its fill-in-the-middle ones plain."""
    try:
        if (folder / "tokenizer.json").is_file():
            tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8-sig"))
        else:
            tokenizer = _from_vocabulary(folder)
    except FileNotFoundError as error:
        raise JdriftError(
            f"{folder} has no tokenizer: it needs tokenizer.json, or vocab.json and merges.txt"
        ) from error
    except Exception as error:  # tokenizers raises nothing narrower
        raise JdriftError(f"the tokenizer in {folder} is damaged: {first_line(error)}") from error

    added = tokenizer.get_added_tokens_decoder().values()
    plain = [t.content for t in added if not t.special and _CONTROL_TOKEN.fullmatch(t.content)]
    tokenizer.add_special_tokens(plain)
    return tokenizer


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise JdriftError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(content, dict):
        raise JdriftError(f"{path} does not hold a JSON object")
    return content


def _from_vocabulary(folder: Path) -> Tokenizer:
    """Byte-level BPE, laid out as in CodeT5's repositories."""
    vocabulary = read_json(folder / "vocab.json")
    lines = (folder / "merges.txt").read_text("utf-8-sig").split("\n")
    pairs = (line.split() for line in lines if line and not line.startswith("#version"))
    merges = [(left, right) for left, right in pairs]
    if (folder / "added_tokens.json").is_file():
        vocabulary |= read_json(folder / "added_tokens.json")
    if "<s>" in vocabulary and "<extra_id_0>" not in vocabulary:
        top = len(vocabulary) + 99
        vocabulary |= {f"<extra_id_{number}>": top - number for number in range(100)}

    tokenizer = Tokenizer(models.BPE(vocabulary, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    # BPE never joins letters to punctuation, so an entry like <pad> can only be a control token.
    tokenizer.add_special_tokens(
        [
            AddedToken(piece, lstrip=piece.startswith("<extra_id_"), special=True)
            for piece in vocabulary
            if _CONTROL_TOKEN.fullmatch(piece) and re.search("[a-z]", piece)
        ]
    )
    return tokenizer
