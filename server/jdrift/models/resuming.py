"""A prompt that is kept while the user types: the new text is forced, as if the model wrote it."""

from dataclasses import replace

from jdrift.java.lexer import trailing_name
from jdrift.models.answers import frame
from jdrift.models.manifest import Manifest, PromptFormatName
from jdrift.models.prompts import TAKING_CONTEXT, Query, back_up
from jdrift.models.vocabulary import Vocabulary

# How many tokens may be forced. A raw T5 has only seen short spans.
_MOST_FORCED: dict[PromptFormatName, int] = {"prefix": 8, "fim": 8, "study": 6, "span": 3}


def resumed(manifest: Manifest, vocabulary: Vocabulary, query: Query, typed: str) -> Query | None:
    """None once it is time for a new prompt."""
    # A left-to-right prompt is cheap to renew, and each finished word may bring better context.
    is_new_word = manifest.prompt_format == "prefix" and trailing_name(typed) != typed
    wants_members = "." in typed and manifest.prompt_format in TAKING_CONTEXT
    if is_new_word or wants_members or "\n" in typed or "\r" in typed or manifest.spaced_output:
        return None
    text = query.gap + query.retyped[0].decode(errors="replace") + typed
    tokens = vocabulary.encode(text)
    spelt = b"".join(vocabulary.spellings[token] for token in tokens).decode(errors="replace")
    # SentencePiece puts a space in front, which is harmless only after a mask.
    if spelt != text and not (query.prompt.source and spelt == f" {text}"):
        return None
    forced, retyped = back_up(vocabulary, tokens)
    if len(forced) > _MOST_FORCED[manifest.prompt_format]:
        return None
    prompt = query.prompt.followed_by([*frame(manifest, vocabulary)[0], *forced])
    return replace(
        query,
        prompt=prompt,
        retyped=(retyped,),
        preamble=frozenset(),
        hides_gap=False,
        is_resumed=True,
    )
