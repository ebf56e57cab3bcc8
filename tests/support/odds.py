"""A model that writes one of some lines, a character at a time, with given probabilities."""

from dataclasses import dataclass

import numpy as np

from support.scripted import VOCABULARY, ScriptedModel


@dataclass(frozen=True)
class OddsState:
    odds: dict
    line: bytes

    @property
    def logits(self):
        probs = np.full(len(VOCABULARY.spellings), 1e-12)
        for line, prob in self.odds.items():
            if line.encode().startswith(self.line) and (rest := line.encode()[len(self.line) :]):
                probs[VOCABULARY.first_token(rest[:1])] += prob
        return np.log(probs)[None].astype(np.float32)


class OddsModel(ScriptedModel):
    def __init__(self, odds, **manifest):
        super().__init__([], **manifest)
        self.odds = odds

    def step(self, prompt, check_cancelled=None):
        self.prompts.append(prompt)
        line = VOCABULARY.spell(prompt.decoder_ids).rpartition(b"\n")[2]
        return OddsState(self.odds, line.lstrip()).logits
