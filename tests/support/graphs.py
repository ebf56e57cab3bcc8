"""A checkpoint as jdrift's graphs and as transformers' model, to compare the two."""

import numpy as np
import torch

from jdrift.convert.description import describe
from jdrift.convert.pipeline import Converter
from jdrift.models.prompt import Prompt
from jdrift_training.pretrained import load_checkpoint


def silent(message):
    pass


def in_precision(source, folder, precision):
    return Converter(describe(str(source), None, silent), silent).build(folder, precision)


def reference(source):
    return load_checkpoint(str(source), None, silent).model


def prompt_for(model, length=150):
    ids = tuple(np.random.default_rng(0).integers(5, 500, length).tolist())
    return Prompt(ids, (0,)) if model.manifest.family == "t5" else Prompt((), ids)


def torch_logits(model, source, tokens):
    ids = torch.tensor([tokens])
    inputs = (
        {"input_ids": torch.tensor([source]), "decoder_input_ids": ids}
        if source
        else {"input_ids": ids}
    )
    return model(**inputs).logits[0].detach().numpy()
