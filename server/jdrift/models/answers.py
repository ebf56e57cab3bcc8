"""The tokens with which a model should answer a query. Training and scoring both use them."""

import re

from jdrift.java.lexer import trailing_name
from jdrift.models.manifest import Manifest, PromptFormatName
from jdrift.models.prompts import SENTINEL, Query
from jdrift.models.vocabulary import Vocabulary

# The control tokens before and after an answer, of which a model has some.
_FRAMES: dict[PromptFormatName, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "study": (("<s>",), ("</s>",)),
    "span": (("<s>", SENTINEL), ("<extra_id_1>",)),
    "fim": ((), ("<|endoftext|>",)),
    "prefix": ((), ()),
    "words": ((), ()),
}


def answer_tokens(
    manifest: Manifest, vocabulary: Vocabulary, query: Query, before: str, answer: str, after: str
) -> list[int]:
    """They begin with the text at the cursor that the query left out."""
    if manifest.family == "t5":
        name = trailing_name(before) if any(query.retyped) else ""
        answer = " " * before.removesuffix(name)[-1:].isspace() + name + answer
    else:
        answer = query.spell(query.retyped[0], answer).decode(errors="ignore")
    if manifest.prompt_format == "prefix":  # `()` and a following `)` are one token
        answer += re.split(r"\s", after, maxsplit=1)[0]
    start, end = frame(manifest, vocabulary)
    return [*start, *vocabulary.encode(answer.replace("\n", query.newline)), *end]


def frame(manifest: Manifest, vocabulary: Vocabulary) -> list[list[int]]:
    return [
        [vocabulary.controls[token] for token in side if token in vocabulary.controls]
        for side in _FRAMES[manifest.prompt_format]
    ]
