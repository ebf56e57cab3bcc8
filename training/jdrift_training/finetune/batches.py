"""Which examples each step learns from. It depends on the step alone, so a run can resume."""

import random
from collections.abc import Iterator, Sequence
from itertools import count, islice

from jdrift_training.finetune.examples import TokenizedExample

# Batches are cut from this many at once, sorted by length, so that they need little padding.
_BATCHES_SORTED_TOGETHER = 20


def batches(
    examples: Sequence[TokenizedExample], size: int, seed: int
) -> Iterator[list[TokenizedExample]]:
    """Without end. An epoch's last batch is filled from the next one."""
    chance = random.Random(seed)
    stream = (one for _ in count() for one in chance.sample(examples, len(examples)))
    per_epoch = -(-len(examples) // size)
    while True:
        for done in range(0, per_epoch, _BATCHES_SORTED_TOGETHER):
            many = size * min(_BATCHES_SORTED_TOGETHER, per_epoch - done)
            group = sorted(islice(stream, many), key=lambda one: len(one.answer))
            cut = [group[start : start + size] for start in range(0, many, size)]
            yield from chance.sample(cut, len(cut))
