"""A model that says what a test tells it to, so that everything around it can be checked."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from jdrift.completion.completer import Completer
from jdrift.completion.request import Ablation, Request
from jdrift.java.availability import Target
from jdrift.models.formats import format_of
from jdrift.models.manifest import Manifest
from jdrift.models.vocabulary import Vocabulary
from jdrift.scoring.cases import line_cases
from jdrift.workspace.disk import with_line_feeds

CURSOR = "▮"


def java_tokenizer(controls):
    """Byte-level BPE, learnt from the built-in samples."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=1000,
        special_tokens=controls,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    texts = {case.before + case.answer + case.after for case in line_cases()}
    tokenizer.train_from_iterator([*sorted(texts), " // /* " * 3], trainer)
    return tokenizer


VOCABULARY = Vocabulary(java_tokenizer(["</s>"]))


@dataclass(frozen=True)
class ScriptedState:
    scripts: tuple[bytes, ...]
    text: bytes = b""

    @property
    def logits(self):
        """The longest token that follows the first script which the text still fits."""
        logits = np.full((1, len(VOCABULARY.spellings)), -100, np.float32)
        logits[0, VOCABULARY.controls["</s>"]] = -90
        for rank, script in reversed(list(enumerate(self.scripts))):
            rest = script[len(self.text) :][:30] if script.startswith(self.text) else b""
            if rest:
                logits[0, VOCABULARY.prefixes_of(rest + b"\0")[-1]] = -1.4 * rank
        return logits


class ScriptedModel:
    vocabulary = VOCABULARY
    device, device_reason = "cpu", ""

    def __init__(self, scripts, **manifest):
        self.scripts = tuple(script.encode() for script in scripts)
        self.prompts = []
        self.manifest = Manifest(
            name="scripted",
            family="decoder",
            architecture="llama",
            prompt_format="prefix",
            context_tokens=100_000,
            **manifest,
        )

    @property
    def format(self):
        return format_of(self.manifest, VOCABULARY)

    def step(self, prompt, check_cancelled=None):
        self.prompts.append(prompt)
        return ScriptedState(self.scripts, VOCABULARY.spell(prompt.decoder_ids)).logits

    def scores(self, prompt, keep, check_cancelled=None):
        """It is sure of every token that it is given, so rescoring favours no script."""
        logits = np.zeros((keep, len(VOCABULARY.spellings)), np.float32)
        given = prompt.decoder_ids[len(prompt.decoder_ids) - keep + 1 :]
        logits[np.arange(keep - 1), np.array(given, int)] = 100
        return logits


def scripted_model(source, says, **manifest):
    """`says` is what it writes at the cursor; a list gives its second and later choices too."""
    before = with_line_feeds(source.partition(CURSOR)[0]).removeprefix("\ufeff")
    choices = [says] if isinstance(says, str) else says
    return ScriptedModel([before + choice for choice in choices], **manifest)


def suggest(model, source, automatic=False, java=None):
    request = Request(
        source.replace(CURSOR, ""), source.index(CURSOR), automatic, java and Target(java)
    )
    # A script is tied to its prompt, and its later choices are too unlikely to outvote the cache.
    return Completer.local(model, [Ablation.CONTEXT, Ablation.CACHE]).complete(request).text


def in_a_method(code):
    body = code.replace("\n", "\n        ")
    return f"class A extends Unknown {{\n    Unknown f() {{\n        {body}\n    }}\n}}\n"


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root
