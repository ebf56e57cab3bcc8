import json
import math
import pickle
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
import safetensors.torch
import torch
from tokenizers import Tokenizer, models, pre_tokenizers

from jdrift.errors import JdriftError
from jdrift.models.adapters.adapter import Adapter, stacked
from jdrift.models.adapters.peft_folder import WEIGHTS, read_peft_folder
from jdrift.models.prompt import Prompt
from jdrift.models.provenance import TRAINING_FILE
from jdrift.models.vocabulary import Vocabulary
from jdrift_training.finetune import checkpoints, run
from jdrift_training.finetune.batches import batches
from jdrift_training.finetune.examples import TokenizedExample
from jdrift_training.finetune.greedy import greedy_answers
from jdrift_training.finetune.java_characters import with_java_characters
from jdrift_training.finetune.job import AdapterRecipe, Recipe, Start, Training, TrainingJob
from jdrift_training.finetune.learner import Learner, load_start
from jdrift_training.nlm.job import nlm_job
from jdrift_training.parity import greedy_tokens
from jdrift_training.pretrained import load_checkpoint
from support import java
from support.checkpoints import write_adapter, write_decoder
from support.graphs import in_precision, prompt_for
from support.process import environment, in_process

CPU = torch.device("cpu")
RECIPE = Recipe(learning_rate=3e-3, batch_size=4, epochs=3, evaluations=3, dropout=True)
DISTILLED = AdapterRecipe(
    learning_rate=1e-2, batch_size=8, epochs=3, rank=4, share_of_blocks=0.5, share_distilled=0.8
)
TRAIN_IN_PIECES = """
import pathlib, pickle, sys
from jdrift_training.finetune import learner, run, workers
learner._TOKENS_AT_ONCE["decoder"] = 40
job, out = map(pathlib.Path, sys.argv[1:])
with workers.leading():
    run.train(pickle.loads(job.read_bytes()), out, print)
"""


def quiet(message):
    pass


def made_up(many, has_source=True):
    chance = random.Random(0)

    def tokens():
        return chance.choices(range(10, 200), k=chance.randint(1, 9))

    return [
        TokenizedExample.of(*((tokens(), [0]) if has_source else ((), tokens())), tokens())
        for _ in range(many)
    ]


def weights(folder, name="model.safetensors"):
    return safetensors.torch.load_file(folder / name)


@pytest.fixture
def job(codet5):
    return TrainingJob(Start(str(codet5)), RECIPE, made_up(16), made_up(4))


@pytest.mark.parametrize("family", ["codet5", "llama"])
def test_padding_changes_neither_loss_nor_exact_match(family, request):
    learner = Learner(Start(str(request.getfixturevalue(family))), RECIPE, CPU, quiet).eval()
    examples = made_up(6, has_source=family == "codet5")
    with torch.no_grad():
        for at in (1, 4):
            prompt = Prompt(tuple(examples[at].encoder_ids), tuple(examples[at].decoder_ids))
            own = tuple(greedy_tokens(learner.model, prompt, at))
            examples[at] = TokenizedExample.of(prompt.encoder_ids, prompt.decoder_ids, own)
        loss, right = learner(examples)
        assert float(loss) == pytest.approx(sum(float(learner([e])[0]) for e in examples), rel=1e-4)
    assert right == 2


def test_distillation_mixes_in_the_base_model_but_for_emphasised_tokens(llama):
    learner = Learner(Start(str(llama)), DISTILLED, CPU, quiet).float().eval()
    trained = [one for one in learner.parameters() if one.requires_grad]
    for one in trained:  # so that the adapter differs from its base
        torch.nn.init.normal_(one, std=0.2)
    examples = [one.emphasising(at % 3, 4.0) for at, one in enumerate(made_up(6, has_source=False))]

    def log_probs(one):
        ids = torch.tensor([[*one.decoder_ids, *one.answer[:-1]]])
        return learner.model(input_ids=ids).logits[0, -len(one.answer) :].log_softmax(-1)

    with torch.no_grad(), learner.model.disable_adapter():
        base = [log_probs(one).exp() for one in examples]
    expected = 0
    for one, probs in zip(examples, base, strict=True):
        for at, (token, own) in enumerate(zip(one.answer, log_probs(one), strict=True)):
            is_emphasised = at < len(one.weights)
            expected -= (
                4 * own[token] if is_emphasised else 0.2 * own[token] + 0.8 * probs[at] @ own
            )
    loss, _ = learner(examples)
    assert [*map(id, trained)] == [id(one) for one in learner.parameters() if one.requires_grad]
    ours, theirs = ([one, *torch.autograd.grad(one, trained)] for one in (loss, expected))
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize("architecture", ["llama", "qwen2"])
def test_training_on_kv_chunks_gives_the_logits_that_are_served(architecture, tmp_path):
    source = write_decoder(tmp_path / "source", architecture)
    (tmp_path / "onnx").mkdir()
    model = in_precision(source, tmp_path / "onnx", "fp32")
    ids = prompt_for(model, 120).decoder_ids
    prompt, answer = Prompt((), ids[:100], chunks=(30, 1, 44, 20)), ids[100:]
    served = torch.tensor(model.scores(prompt.followed_by(answer[:-1]), len(answer)))
    learner = Learner(Start(str(source)), RECIPE, CPU, quiet).eval()
    seen = []
    learner.model.lm_head.register_forward_hook(lambda *call: seen.append(call[-1][0].detach()))
    example = TokenizedExample.after(prompt, answer)
    learner([example])
    learner([replace(example, chunks=())])
    chunked, whole = (float((one - served).norm() / served.norm()) for one in seen)
    assert chunked < 0.04 < whole / 2  # Serving rounds a chunk's keys and values to 8 bits.


def test_a_batch_with_kv_chunks_is_learnt_whole_and_their_tokens_are_not(llama):
    learner = Learner(Start(str(llama)), DISTILLED, CPU, quiet).float()
    prompt = Prompt((), tuple(range(10, 40)), chunks=(12, 10))
    chunked = TokenizedExample.after(prompt, [50, 51]).also_learning(100)
    assert list(chunked.answer) == [*range(33, 40), 50, 51]
    plain = made_up(2, has_source=False)
    parts = list(learner.micro_batches([chunked, *plain, chunked]))
    assert parts == [plain, [chunked], [chunked]]
    learner([chunked])[0].backward()
    assert all(one.grad.any() for name, one in learner.named_parameters() if "lora_B" in name)


def test_an_epoch_has_each_example_once():
    examples = made_up(120)
    epoch = [id(one) for batch in islice(batches(examples, 4, 0), 30) for one in batch]
    assert Counter(epoch) == Counter(map(id, examples))


@pytest.mark.parametrize("rank", [None, 4])
def test_a_resumed_training_ends_with_the_same_weights(job, rank, tmp_path, monkeypatch):
    job = replace(job, recipe=RECIPE.model_copy(update={"rank": rank}))
    whole = run.train(job, tmp_path / "whole", quiet)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(checkpoints, "SAVING_ONE_IN", 0)

    def interrupt(message):
        if message.startswith("step 8,"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.train(job, tmp_path / "parts", interrupt)
    assert not (tmp_path / "parts").exists()
    with pytest.raises(JdriftError, match="other data or settings"):
        run.train(replace(job, examples=made_up(15)), tmp_path / "parts", quiet)

    said = []
    assert run.train(job, tmp_path / "parts", said.append).evaluations == whole.evaluations
    assert "resuming from step 7" in said and not (tmp_path / "parts.checkpoint").exists()
    name = WEIGHTS if rank else "model.safetensors"
    torch.testing.assert_close(
        *(weights(tmp_path / f, name) for f in ("whole", "parts")), rtol=0, atol=0
    )


def test_a_finished_training_is_neither_repeated_nor_overwritten(job, tmp_path):
    first, said = run.train(job, tmp_path / "out", quiet), []
    assert run.train(job, tmp_path / "out", said.append) == first and not said
    with pytest.raises(JdriftError, match="holds another training"):
        run.train(replace(job, examples=made_up(15)), tmp_path / "out", quiet)
    with pytest.raises(JdriftError, match="holds other files"):
        run.train(job, tmp_path, quiet)


def test_the_best_checkpoint_is_kept_and_not_the_last(job, tmp_path):
    """It is judged on answers that its training contradicts."""
    prompts = [(one.encoder_ids, one.decoder_ids) for one in job.examples]
    taught, judged = ([TokenizedExample.of(*p, [token]) for p in prompts] for token in (50, 60))
    training = run.train(replace(job, examples=taught, evaluation=judged), tmp_path / "out", quiet)
    assert training.best.step < training.steps
    with torch.no_grad():
        loss, _ = Learner(Start(str(tmp_path / "out")), RECIPE, CPU, quiet).eval()(judged)
    nearest = min(training.evaluations, key=lambda one: abs(one.loss - loss / len(judged)))
    assert nearest == training.best


def test_the_search_takes_the_rate_that_learns(job, tmp_path):
    job = replace(job, recipe=RECIPE.model_copy(update={"epochs": 10}))
    assert run.train(job, tmp_path / "out", quiet, [1e-9, 3e-3, 1e30]).recipe.learning_rate == 3e-3


def test_the_time_budget_ends_a_training(job, tmp_path):
    endless = RECIPE.model_copy(update={"epochs": 10**9, "minutes": 0.005})
    training = run.train(replace(job, recipe=endless), tmp_path / "out", quiet)
    assert training.evaluations[-1].step == training.steps


def test_a_diverging_training_says_so_and_leaves_no_model(job, tmp_path):
    wild = RECIPE.model_copy(update={"learning_rate": 1e30})
    with pytest.raises(JdriftError, match="diverged"):
        run.train(replace(job, recipe=wild), tmp_path / "out", quiet)
    assert not (tmp_path / "out").exists()


def test_one_batch_that_overflows_costs_only_that_batch(job, tmp_path, monkeypatch):
    forward, calls = Learner.forward, count()

    def overflowing_once(learner, examples):
        loss, right = forward(learner, examples)
        return loss * (math.inf if next(calls) == 2 else 1), right

    monkeypatch.setattr(Learner, "forward", overflowing_once)
    training = run.train(job, tmp_path / "out", quiet)
    assert training.steps == 12
    assert all(one.isfinite().all() for one in weights(tmp_path / "out").values())


def test_a_saved_gru_is_the_one_that_was_judged(tmp_path):
    project = java.write_project(tmp_path / "shop", 17, files=24)
    job = nlm_job([project], "bpe", 100, 32, RECIPE.model_copy(update={"epochs": 10}), quiet)
    best = run.train(job, tmp_path / "out", quiet).best
    with torch.no_grad():
        loss, _ = Learner(Start(str(tmp_path / "out")), RECIPE, CPU, quiet).eval()(job.evaluation)
    assert loss / sum(len(one.answer) for one in job.evaluation) == pytest.approx(best.loss, 0.01)


def test_stacked_adapters_serve_as_they_were_trained(codet5, tiny_codet5, tmp_path):
    def served(folder):
        matrices = read_peft_folder(folder, str(codet5), tiny_codet5.lora_widths)
        return tiny_codet5.adapters.pin(Adapter.of("", matrices), matrices)

    write_adapter(
        tmp_path / "lower", load_checkpoint(str(codet5), None, quiet).model, target_modules=["q"]
    )
    lower = served(tmp_path / "lower")
    above = load_start(
        Start(str(codet5), beneath=lower, matrices=tiny_codet5.adapters.weights(lower)), quiet
    ).model
    trained = write_adapter(tmp_path / "upper", above, r=3)
    source = (1, 40, 50, 60, 2)
    ours = tiny_codet5.step(Prompt(source, (0, 1), stacked(lower, served(tmp_path / "upper"))))
    theirs = trained(
        input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([[0, 1]])
    ).logits
    np.testing.assert_allclose(ours[-1], theirs[0, -1].detach(), atol=0.15)  # 8-bit weights


def test_answers_in_a_batch_are_those_given_alone(codet5):
    model = load_checkpoint(str(codet5), None, quiet).model
    prompts = [Prompt(tuple(one.encoder_ids), (0,)) for one in made_up(12)]
    first = tuple(greedy_tokens(model, prompts[0], 4))
    answers = greedy_answers(model, prompts, end := first[-1], 6)
    assert answers[0] == list(first[: first.index(end)])
    assert answers == [greedy_answers(model, [prompt], end, 6)[0] for prompt in prompts]
    assert len({len(answer) for answer in answers}) > 1


def test_an_english_tokenizer_learns_to_spell_java(codet5):
    pieces = ["<pad>", "</s>", "<unk>", "▁", *'abifn()=;"']
    english = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 2, False))
    english.pre_tokenizer = pre_tokenizers.Metaspace()
    checkpoint = replace(load_checkpoint(str(codet5), None, quiet), tokenizer=english)
    vocabulary, code = (
        Vocabulary(with_java_characters(checkpoint).tokenizer),
        'if (a<=b) {\\n a ^= ~"\\"`"; }',
    )
    assert (
        b"".join(vocabulary.spellings[token] for token in vocabulary.encode(code)).decode() == code
    )


def in_two_processes(home, *arguments):
    options = "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"
    result = subprocess.run(
        [sys.executable, "-m", "torch.distributed.run", *options, *map(str, arguments)],
        env=environment(home, CUDA_VISIBLE_DEVICES=""),  # two cannot share one GPU
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result


def test_two_processes_distil_as_one_does(llama, tmp_path):
    job = TrainingJob(Start(str(llama)), DISTILLED, made_up(16, has_source=False))
    plain = replace(job, recipe=DISTILLED.model_copy(update={"share_distilled": 0}))
    run.train(job, tmp_path / "one", quiet)
    run.train(plain, tmp_path / "plain", quiet)
    (tmp_path / "job").write_bytes(pickle.dumps(job))
    (tmp_path / "train.py").write_text(TRAIN_IN_PIECES)
    in_two_processes(tmp_path, *(tmp_path / name for name in ("train.py", "job", "two")))

    assert Training.read(tmp_path / "two" / TRAINING_FILE).recipe == DISTILLED
    one, two, undistilled = (
        torch.cat([matrix.flatten() for matrix in weights(tmp_path / name, WEIGHTS).values()])
        for name in ("one", "two", "plain")
    )
    assert (two - one).norm() < (undistilled - one).norm() / 3


def test_two_processes_learn_what_one_does(llama, tmp_path, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(tmp_path))
    in_process("corpus", java.write_project(tmp_path / "a", 8, files=12, methods=1))
    in_process("dataset", "--workers", 1)
    command = ["train", "base", "--model", llama, "--epochs", 1, "--learning-rate", 1e-3, "--json"]
    alone = Training(**json.loads(in_process(*command, "--out", tmp_path / "one")))

    result = in_two_processes(tmp_path, "-m", "jdrift", *command, "--out", tmp_path / "two")
    together = Training.read(tmp_path / "two" / TRAINING_FILE)
    assert json.loads(result.stdout)["device"].endswith("2 processes")  # and only one reports
    losses = [[one.loss for one in side.evaluations] for side in (alone, together)]
    assert losses[1] == pytest.approx(losses[0], abs=0.02) and losses[1][-1] < losses[1][0] - 0.04

    with pytest.raises(JdriftError, match="trained on private code"):
        in_process("model", "use", tmp_path / "two")
    assert "Using" in in_process("model", "use", tmp_path / "two", "--share")
