"""Gives T5's English tokenizer the characters of Java that it lacks."""

import json
import string
from dataclasses import replace

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from jdrift_training.pretrained import Checkpoint

_STUDY_LINE_BREAK = "\\n"
# About that of a common piece, so that the new ones are chosen where they fit.
_SCORE = -8.0


def with_java_characters(checkpoint: Checkpoint) -> Checkpoint:
    old = checkpoint.tokenizer
    missing = [mark for mark in string.punctuation if old.token_to_id(mark) is None]
    if not isinstance(old.model, models.Unigram) or not missing:
        return checkpoint
    # As pieces, not added tokens: text after one of those would gain a space, as in `< =`.
    pieces = [*missing, *(f"▁{mark}" for mark in missing), _STUDY_LINE_BREAK]
    pieces = [piece for piece in pieces if old.token_to_id(piece) is None]
    description = json.loads(old.to_str())
    first = len(description["model"]["vocab"])
    description["model"]["vocab"] += [[piece, _SCORE] for piece in pieces]
    tokenizer = Tokenizer.from_str(json.dumps(description))
    tokenizer.normalizer = normalizers.Replace(Regex(r"\s+"), " ")
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")

    model = checkpoint.model
    if tokenizer.get_vocab_size() > model.config.vocab_size:
        model.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
    # T5's embeddings are so large that training hardly moves them, so they must start apart.
    for layer in (model.get_input_embeddings(), model.get_output_embeddings()):
        spread, centre = torch.std_mean(layer.weight.data[:first], dim=0)
        new = layer.weight.data[first : first + len(pieces)]
        new.copy_(centre + spread * torch.randn_like(new))
    return replace(checkpoint, tokenizer=tokenizer)
