"""From folders of Java to the training of a new GRU."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.models.vocabulary import Vocabulary
from jdrift.progress import Progress
from jdrift.storage import digest
from jdrift_training.dataset.prepare import is_public
from jdrift_training.dataset.records import Part
from jdrift_training.finetune.examples import TokenizedExample, in_windows
from jdrift_training.finetune.job import BlankStart, Recipe, TrainingJob
from jdrift_training.nlm.pieces import Cut, learn_tokenizer
from jdrift_training.nlm.projects import ProjectFile, files_of, is_dataset, projects_in

UNROLLED = 200
FEWEST_WORDS = 2_000
_HELD_OUT_ONE_IN = 20
_MOST_JUDGED = 200
# The paper's dropout suits code that is read many times over. On more, it only slows learning.
_DROPOUT, _LIGHT_DROPOUT, _MUCH_CODE = 0.5, 0.1, 2_000_000


def nlm_job(
    folders: Sequence[Path], cut: Cut, size: int, features: int, recipe: Recipe, progress: Progress
) -> TrainingJob:
    """Of a dataset, it reads only the training repositories."""
    progress("Reading the code")
    files = files_of(chain.from_iterable(projects_in(one, Part.TRAIN) for one in folders))
    files.sort(key=lambda file: digest(file.text))
    held_out = len(files) // _HELD_OUT_ONE_IN
    counts = Counter(chain.from_iterable(file.words() for file in files[held_out:]))
    if counts.total() < FEWEST_WORDS:
        raise JdriftError(
            f"there is too little Java: {counts.total():,} tokens, of the {FEWEST_WORDS:,} needed."
            " Add folders"
        )
    progress(f"Learning a vocabulary from {counts.total():,} tokens")
    tokenizer = learn_tokenizer(counts, cut, size)
    dropout = _DROPOUT if counts.total() < _MUCH_CODE else _LIGHT_DROPOUT
    start = BlankStart(
        "GRU", from_scratch=True, tokenizer=tokenizer.to_str(), features=features, dropout=dropout
    )
    vocabulary = Vocabulary(tokenizer)
    examples, judged = (
        examples_of(part, vocabulary) for part in (files[held_out:], files[:held_out])
    )
    judged = random.Random(0).sample(judged, min(len(judged), _MOST_JUDGED))
    is_private = not all(is_dataset(one) and is_public(one) for one in folders)
    return TrainingJob(start, recipe, examples, judged, is_private)


def examples_of(files: Iterable[ProjectFile], vocabulary: Vocabulary) -> list[TokenizedExample]:
    """One file runs into the next, so that nothing is padded."""
    pieces_of = cache(lambda word: vocabulary.encode(f"{word} "))
    pieces = [piece for file in files for word in file.words() for piece in pieces_of(word)]
    return list(in_windows(pieces, UNROLLED))
