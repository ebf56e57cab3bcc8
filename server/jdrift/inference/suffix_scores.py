"""How surprised a left-to-right model is by the code after the cursor, once a text is inserted."""

from collections.abc import Sequence

import numpy as np

from jdrift.cancellation import CheckCancelled
from jdrift.inference.interface import Model
from jdrift.models.formats.base import Infill
from jdrift.models.prompt import Prompt


def suffix_nlls(
    model: Model, prompt: Prompt, infills: Sequence[Infill], check_cancelled: CheckCancelled
) -> list[float]:
    """For each infill, the NLL of its suffix.

    Each infill takes one pass, which only adds to the prompt's KV cache. So the next key finds
    the prompt still there. In sorted order, infills that begin alike share that work too.
    """
    nlls: dict[Infill, float] = {}
    for infill in sorted(set(infills)):
        check_cancelled()
        read = prompt.followed_by((*infill.text, *infill.suffix[:-1]))
        logits = model.scores(read, len(infill.suffix), check_cancelled)
        logits = logits[:, : len(model.vocabulary.spellings)]
        logits = logits - logits.max(axis=1, keepdims=True)
        chosen = logits[np.arange(len(logits)), infill.suffix]
        nlls[infill] = float((np.log(np.exp(logits).sum(axis=1)) - chosen).sum())
    return [nlls[one] for one in infills]
