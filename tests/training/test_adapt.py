import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.errors import JdriftError
from jdrift.models.provenance import TRAINING_FILE
from jdrift_eval.adapt.data import dataset_of
from jdrift_eval.adapt.gate import Verdict
from jdrift_eval.adapt.training_data import TrainingData
from jdrift_eval.bench.suites import open_suite
from jdrift_training.dataset.records import DATASET_FILE, Dataset, Part
from jdrift_training.finetune.examples import ExampleWriter
from jdrift_training.finetune.job import Training
from support import java
from support.process import in_process
from support.scripted import ScriptedModel

QUICK = ["--gate-cases", 30, "--json"]


def habit(chance):
    """Its one learnable mask is a condition, which a tiny LoRA can learn."""
    a, b, c = (f"N{chance.randrange(1000)}" for _ in range(3))
    body = f"        {b} b;\n        if (price) {{}}\n        {c} c;\n"
    return f"    void {a}() {{\n{body}    }}\n"


@pytest.fixture
def home(own_home, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    return own_home


@pytest.fixture
def shop(tmp_path):
    project, chance = java.write_project(tmp_path / "shop", 17, files=0), random.Random(0)
    for number in range(40):
        text = java.source(f"C{number}", [habit(chance) for _ in range(5)])
        (project / f"src/main/java/app/C{number}.java").write_text(text, "utf-8")
    return project


def adapter_at(project):
    position = f"{project}/src/main/java/app/C0.java:6:9"
    return json.loads(in_process("complete", position, "--json"))["adapter"]


def test_an_adapter_of_ones_own_code_is_trained_judged_and_served_only_there(home, shop, tmp_path):
    command = ["train", "adapter", "--java", 17, shop, "--learning-rate", 0.02, *QUICK]
    [outcome] = json.loads(in_process(*command))
    assert outcome["installed"] and outcome["workspace"] == str(shop)
    assert outcome["gate"]["trained"] > outcome["gate"]["served"]
    assert adapter_at(shop) == outcome["folder"]
    assert adapter_at(shutil.copytree(shop, tmp_path / "other")) is None
    assert not [
        path for path in Path(outcome["folder"]).iterdir() if b"(price)" in path.read_bytes()
    ]
    assert json.loads(in_process(*command)) == [outcome | {"gate": None}]

    # It already knows all that there is to learn here.
    [project] = json.loads(in_process("train", "project", shop, "--minutes", 0.01, *QUICK))
    assert not project["installed"] and project["gate"]["served"] == outcome["gate"]["trained"]
    assert adapter_at(shop) == outcome["folder"]

    with pytest.raises(JdriftError, match="trained on private code"):
        in_process("adapter", "install", outcome["folder"], "--java", 17)
    in_process("adapter", "install", outcome["folder"], "--java", 17, "--share")
    assert adapter_at(tmp_path / "other") == outcome["folder"]


def test_a_project_adapter_is_one_pass(home, shop):
    [outcome] = json.loads(in_process("train", "project", shop, "--learning-rate", 0.03, *QUICK))
    assert outcome["installed"] and outcome["java"] is None
    assert adapter_at(shop) == outcome["folder"]
    training = Training.read(Path(outcome["folder"]) / TRAINING_FILE)
    assert training.steps == -(-training.examples // training.recipe.batch_size)


def test_a_full_second_fine_tuning_is_judged_but_never_installed(home, shop):
    command = ["train", "adapter", "--java", 17, shop, "--full", "--minutes", 0.02, *QUICK]
    [outcome] = json.loads(in_process(*command))
    assert (Path(outcome["folder"]) / "model.safetensors").exists() and outcome["gate"]["n"] == 30
    assert not outcome["installed"] and adapter_at(shop) is None


def test_mistakes_are_refused_before_any_training(home, shop, tmp_path):
    small = java.write_project(tmp_path / "small", 17, files=1)
    for arguments, reason in [
        (["adapter", "--java", 17, shop, small], "--workspace FOLDER, or --share"),
        (["adapter", "--java", 17, "--java", 21, shop], "too little Java 21"),
        (["adapter", "--java", 17, "default", shop, "--share"], "cannot be mixed"),
        (["project", small], "too little Java"),
        (["project", tmp_path / "missing"], "is not a folder"),
        (["base", tmp_path, "--out", tmp_path / "new"], "holds no dataset"),
    ]:
        with pytest.raises(JdriftError, match=reason):
            in_process("train", *arguments)
    assert not (home / "trained").exists()


def test_a_small_project_has_a_tenth_held_out(tmp_path):
    project = java.write_project(tmp_path / "few", 17, files=5, methods=4)
    with dataset_of([str(project)], None, None, print, print) as dataset:
        [version] = Dataset.read(dataset / DATASET_FILE).versions
    assert [version.parts[part].methods for part in Part] == [16, 4, 0]


@pytest.mark.parametrize(("p", "passes"), [(None, False), (0.06, False), (0.04, True)])
def test_a_gain_that_may_be_luck_does_not_pass(p, passes):
    assert Verdict(100, 0.4, 0.5, 10, 0, p).is_better == passes


def test_training_data_has_context_and_cursors_inside_words_but_no_held_out_code(tmp_path):
    project = java.write_project(tmp_path / "a", 17, files=20, methods=1)
    model = ScriptedModel([])
    with dataset_of([str(project)], None, None, print, print) as dataset:
        suite = open_suite(dataset, Part.TRAIN, 0)
        held_out = list(open_suite(dataset, Part.EVALUATION, 0).cases())
        data = TrainingData(model, suite, held_out, print)
        at_cursors, [snapshot] = data.at_cursors(list(suite.cases())), suite.folders.values()
        shutil.copytree(snapshot / "src/main", snapshot / "src/test")  # with held-out methods
        files = list(data.whole_files())

    def spelt(example):
        return b"".join(
            model.vocabulary.spellings[t] for t in example.decoder_ids + example.answer
        ).decode()

    secrets = {case.answer for case in held_out if len(case.answer) > 25}
    assert secrets and not any(s in spelt(one) for s in secrets for one in at_cursors + files)
    sources = [path.read_text("utf-8") for path in project.rglob("*.java")]
    assert any(all(spelt(one) not in source for source in sources) for one in at_cursors)
    assert sum(any(spelt(one) in source for source in sources) for one in files) > len(files) / 2


@pytest.mark.parametrize("typed", ["", "ord", "orders.", "orders.remove(", "orders.remove(i"])
def test_a_model_that_gives_the_lesson_back_completes_the_code(typed, tiny_codet5):
    before, after = (
        f"class A extends B {{\n  B f() {{\n    int i;\n    return {typed}",
        "\n  }\n}\n",
    )
    answer, request = "orders.remove(id);"[len(typed) :], Request(before + after, len(before))
    for real in (tiny_codet5, ScriptedModel([])):
        query = Completer(real).query(request)
        lesson = ExampleWriter(real.format).example(query, before, answer, after)
        assert Completer(Parrot(real, lesson)).complete(request).text == answer


class Parrot:
    """Knows one example, and nothing else."""

    def __init__(self, like, lesson):
        self.manifest, self.vocabulary, self.lesson = like.manifest, like.vocabulary, lesson
        self.format = like.format

    def read(self, prompt, checkpoint):
        known, asked = tuple(self.lesson.decoder_ids + self.lesson.answer), len(prompt.decoder_ids)
        self.logits = np.zeros((1, len(self.vocabulary.spellings)), np.float32)
        if (
            prompt.encoder_ids == tuple(self.lesson.encoder_ids)
            and known[:-1][:asked] == prompt.decoder_ids
        ):
            self.logits[0, known[asked]] = 50
        return self
