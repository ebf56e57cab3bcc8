import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from benchmarks.host.rig import start_host
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.errors import JdriftError
from jdrift.host.laptop.choice import choice_path
from jdrift.models.adapters import built_in
from jdrift.models.selection import stored_selection
from jdrift.models.store import ModelStore
from jdrift.scoring.masking import masked_methods
from jdrift.scoring.places import SpanKind
from jdrift_training.adapt import built_in as maker
from jdrift_training.adapt import code as sources
from jdrift_training.adapt.code import code_of, public_entries
from jdrift_training.adapt.editor_prompts import EditorPrompts, line_start
from jdrift_training.adapt.gate import GateComparison, GateVerdict, replaces_built_in
from jdrift_training.adapt.training_data import TrainingData
from jdrift_training.adapt.training_files import read_training_files
from jdrift_training.corpus.manifest import ADAPTERS_MANIFEST, DEFAULT_MANIFEST, read_manifest
from jdrift_training.finetune.examples import ExampleWriter
from support import java
from support.process import in_process
from support.scripted import ScriptedModel

CHUNKED = ScriptedModel([], rope_frequencies=(1.0,))
QUICK = ["--gate-cases", 90, "--learning-rate", 0.01, "--json"]


def habit(chance, condition):
    """A condition and a statement's end that never vary. A tiny LoRA can learn one of them."""
    a, b, c = (f"N{chance.randrange(1000)}" for _ in range(3))
    body = f"        {b} {b.lower()};\n        if ({condition}) {{}}\n        price++;\n"
    return f"    void {a}(String name, {c} c) {{\n{body}        return price++;\n    }}\n"


def write_shop(folder, files=60, level=17, condition="name.isBlank()"):
    project, chance = java.write_project(folder, level, files=0), random.Random(folder.name)
    for number in range(files):
        text = java.source(f"C{number}", [habit(chance, condition) for _ in range(8)])
        (project / f"src/main/java/app/C{number}.java").write_text(text, "utf-8")
    return project


@pytest.fixture
def home(own_home, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    monkeypatch.setattr("jdrift_training.adapt.training_data.near_any", lambda *keys: [False])
    return own_home


@pytest.fixture
def shop(tmp_path):
    return write_shop(tmp_path / "shop")


@pytest.fixture
def mirrors(tmp_path, monkeypatch):
    """In place of the public repositories: one for Java 17, and one that must not be needed."""
    commit = java.commit_all(write_shop(tmp_path / "mirrors/public+shop"))
    manifest = tmp_path / "adapters.tsv"
    manifest.write_text(
        f"repo\tcommit\tadapters\npublic/shop\t{commit}\t11 17\npublic/gone\t{commit}\t8\n"
    )
    monkeypatch.setattr(sources, "ADAPTERS_MANIFEST", manifest)
    return tmp_path / "mirrors"


def adapter_at(project):
    position = f"{project}/src/main/java/app/C0.java:6:9"
    return json.loads(in_process("complete", position, "--json"))["adapter"]


def test_an_adapter_of_ones_own_code_is_trained_judged_and_served_only_there(home, shop, tmp_path):
    command = ["train", "adapter", "--java", 17, shop, *QUICK]
    [outcome] = json.loads(in_process(*command))
    assert outcome["installed"] and outcome["workspace"] == str(shop)
    assert outcome["gate"]["aim"] == "idiom"
    assert outcome["gate"]["idioms"]["trained"] > outcome["gate"]["idioms"]["served"]
    assert adapter_at(shop) == outcome["folder"]
    assert adapter_at(shutil.copytree(shop, tmp_path / "other")) is None
    assert not [path for path in Path(outcome["folder"]).iterdir() if b"price" in path.read_bytes()]
    assert json.loads(in_process(*command)) == [outcome | {"gate": None}]
    assert json.loads(in_process("train", "levels", shop, "--json")) == []

    with pytest.raises(JdriftError, match="trained on private code"):
        in_process("adapter", "install", outcome["folder"], "--java", 17)
    in_process("adapter", "install", outcome["folder"], "--java", 17, "--share")
    assert adapter_at(tmp_path / "other") == outcome["folder"]


def test_a_project_adapter_has_to_be_better_at_statements(home, tmp_path):
    shop = write_shop(tmp_path / "shop", condition="name.isEmpty()")
    idle = ["--gate-cases", 90, "--learning-rate", 1e-9, "--minutes", 0.01, "--json"]
    [outcome] = json.loads(in_process("train", "project", shop, *idle))
    assert not outcome["installed"] and adapter_at(shop) is None

    [outcome] = json.loads(in_process("train", "project", shop, *QUICK))
    assert (outcome["installed"], outcome["java"]) == (True, None)
    assert outcome["gate"]["aim"] == "statement" and adapter_at(shop) == outcome["folder"]


def test_training_on_a_laptop_says_that_the_host_serves_without_it(home, shop, monkeypatch):
    monkeypatch.setattr("jdrift_training.adapt.gate.GateVerdict.is_better", True)
    with start_host(shutil.copytree(home, home.with_name("host"))) as host:
        host.new_user().write(choice_path())
        said = in_process("train", "project", shop, "--gate-cases", 90, "--minutes", 0.01)
    assert f"still gets no project adapter from {host.url}" in said and "now gets" not in said


def test_a_full_second_fine_tuning_is_judged_but_never_installed(home, shop):
    command = ["train", "adapter", "--java", 17, shop, "--full", "--minutes", 0.02, *QUICK]
    [outcome] = json.loads(in_process(*command))
    assert (Path(outcome["folder"]) / "model.safetensors").exists() and outcome["gate"]["idioms"]
    assert not outcome["installed"] and adapter_at(shop) is None


def test_one_command_trains_the_levels_that_lack_an_adapter(
    home, shop, mirrors, tmp_path, monkeypatch
):
    monkeypatch.setattr("jdrift_training.adapt.gate.GateVerdict.is_better", True)
    command = ["train", "levels", shop, "--mirrors", mirrors, "--minutes", 0.02, "--json"]
    [outcome] = json.loads(in_process(*command))
    assert (outcome["java"], outcome["workspace"]) == (17, None)
    assert adapter_at(shop) == outcome["folder"]
    assert json.loads(in_process(*command)) == []
    command[2] = write_shop(tmp_path / "newer", 1, 20)  # which is in that adapter's reach
    assert json.loads(in_process(*command)) == []


def test_the_newest_public_code_teaches_later_levels(home, mirrors):
    with code_of([], 26, mirrors, print, print) as code:
        assert len(code.training) + len(code.held_out) == 60


def test_built_in_adapters_serve_until_ones_own_does(home, shop, mirrors, tmp_path, monkeypatch):
    monkeypatch.setattr("jdrift_training.adapt.gate.GateVerdict.is_better", True)
    monkeypatch.setattr(built_in, "_folder", lambda model: tmp_path / "weights")
    monkeypatch.setattr(maker, "_EXAMPLES", {17: 40})
    monkeypatch.setattr(maker, "_GATE_WINDOWS", 90)
    maker.main(mirrors)
    modes = [(tmp_path / name).stat().st_mode for name in ("weights", "weights/17.safetensors")]
    assert modes == [one.stat().st_mode for one in (shop, shop / "pom.xml")]  # not private
    built_in.built_in_adapters.cache_clear()
    try:
        newer, older = (write_shop(tmp_path / f"at{level}", 1, level) for level in (21, 11))
        assert [*map(adapter_at, (older, shop, newer))] == [None, *["built-in Java 17"] * 2]
        [row] = json.loads(in_process("adapter", "list", "--json"))
        assert (row["java"], row["built_in"], row["serving"]) == (17, True, True)
        in_process("adapter", "built-in", "off")
        assert adapter_at(shop) is None
        in_process("adapter", "built-in", "on")

        idle = ["--learning-rate", 1e-9, "--minutes", 0.01, "--gate-cases", 90, "--json"]
        [own] = json.loads(in_process("train", "adapter", "--java", 17, shop, *idle))
        # It began as the built-in one, and learnt nothing more.
        assert own["gate"]["idioms"]["nats_saved"] == pytest.approx([0, 0], abs=0.01)
        assert [*map(adapter_at, (shop, newer))] == [own["folder"], "built-in Java 17"]
        rollback = ["adapter", "rollback", "--java", 17, "--workspace", shop]
        assert "now gets built-in Java 17" in in_process(*rollback)

        # So does one of public code, at full strength, for a level that the built-in one reaches.
        command = ["train", "adapter", "--java", 18, "--mirrors", mirrors, *idle]
        [public] = json.loads(in_process(*command))
        assert public["gate"]["idioms"]["nats_saved"] == pytest.approx([0, 0], abs=0.001)
    finally:
        built_in.built_in_adapters.cache_clear()


def test_no_built_in_adapter_is_judged_on_what_an_older_one_learnt(tmp_path, monkeypatch):
    repositories = {name: sources.SourceRepository(name, tmp_path, {}) for name in "abcd"}
    files = {name: sources.JavaFile(one, "A.java") for name, one in repositories.items()}
    splits = {11: ("a", "bcd"), 17: ("b", "acd"), 21: ("c", "abd")}

    def public_code(entries, level, *more):
        return sources.TrainingCode(
            *([files[name] for name in part] for part in splits[level]), False
        )

    monkeypatch.setattr(maker, "public_code", public_code)
    by_level = maker._code_by_level([*splits], None)
    gates = [[one.repository.name for one in code.held_out] for code in by_level.values()]
    assert gates == [["b", "c", "d"], ["c", "d"], ["d"]]


def test_a_built_in_adapter_goes_on_from_the_shipped_one_and_is_judged_against_it(
    home, llama, mirrors, tmp_path, monkeypatch
):
    in_process("model", "import", llama)
    in_process("model", "use", llama)
    judged = []
    monkeypatch.setattr(maker, "replaces_built_in", lambda *both: judged.append(both) or True)
    monkeypatch.setattr(built_in, "_folder", lambda model: tmp_path / "weights")
    monkeypatch.setattr(maker, "_EXAMPLES", {17: 40})
    monkeypatch.setattr(maker, "_GATE_WINDOWS", 30)
    monkeypatch.setattr(maker, "_WARM_LEARNING_RATE", 1e-9)
    for _ in range(2):
        try:
            maker.main(mirrors)
        finally:
            built_in.built_in_adapters.cache_clear()
    (_, against_none), (_, against_shipped) = judged
    assert against_none.nats_saved[0] > 0.05
    assert against_shipped.nats_saved == pytest.approx([0, 0], abs=0.01)


def test_what_a_built_in_adapter_learns_is_handed_on_but_not_to_java_8(home, tmp_path, monkeypatch):
    name = stored_selection(ModelStore()).stored.manifest.name
    monkeypatch.setattr(built_in, "_folder", lambda model: tmp_path / "weights")
    for level in (8, 11, 17, 21):
        built_in.write_built_in(name, level, {"q.lora_A": np.full((1, 1), 10 * level)})

    def train_adapter(self, start):
        return None, None, {key: matrix + 1 for key, matrix in start.matrices.items()}

    monkeypatch.setattr(maker, "_EXAMPLES", dict.fromkeys((11, 17, 21, 8), 1))
    monkeypatch.setattr(maker, "_code_by_level", lambda levels, _: dict.fromkeys(levels))
    monkeypatch.setattr(maker.Adaptation, "require_enough", lambda self: None)
    monkeypatch.setattr(maker.Adaptation, "train_adapter", train_adapter)
    monkeypatch.setattr(maker.Adaptation, "judge", lambda self, *more: self.java)
    monkeypatch.setattr(maker.Adaptation, "judge_prompts", lambda *more: None)
    monkeypatch.setattr(maker, "replaces_built_in", lambda level, lines: level != 17)
    built_in.built_in_adapters.cache_clear()
    try:
        maker.main()
        shipped = built_in.built_in_adapters(name)
    finally:
        built_in.built_in_adapters.cache_clear()
    weights = {level: one.matrices()["q.lora_A"].item() for level, one in shipped.items()}
    assert weights == {8: 81, 11: 111, 17: 170, 21: 213}


def test_mistakes_are_refused_before_any_training(home, shop, tmp_path):
    small = java.write_project(tmp_path / "small", 17, files=1)
    (tmp_path / "empty").mkdir()
    for arguments, reason in [
        (["adapter", "--java", 17, shop, small], "--workspace FOLDER, or --share"),
        (["adapter", "--java", 17, "--java", 21, shop], "too little Java 21"),
        (["adapter", "--java", 17, "default", shop, "--share"], "cannot be mixed"),
        (["project", small], "too little Java"),
        (["project", tmp_path / "missing"], "is not a folder"),
        (["levels", tmp_path / "empty"], "states a Java level"),
        (["base", tmp_path, "--out", tmp_path / "new"], "holds no dataset"),
    ]:
        with pytest.raises(JdriftError, match=reason):
            in_process("train", *arguments)
    assert not (home / "trained").exists()


def test_public_code_is_permissive_and_apart_from_what_is_benchmarked():
    entries = read_manifest(ADAPTERS_MANIFEST)
    assert {one.cells["licence"] for one in entries} == {"Apache-2.0", "MIT"}
    assert not {one.repo for one in entries} & {one.repo for one in read_manifest(DEFAULT_MANIFEST)}
    assert public_entries(14) == public_entries(17) != public_entries(21)
    assert {*public_entries(21, and_newer=True)} == {*public_entries(21), *public_entries(25)}


BETTER = GateComparison(100, 0.4, 0.5, (-0.01, 0.2), (0.1, 0.3))
LEVEL = GateComparison(100, 0.4, 0.39, (-0.05, 0.03), (-0.08, -0.02))
WORSE = GateComparison(100, 0.4, 0.3, (-0.2, -0.01), (-0.1, 0.1))
LUCKY = GateComparison(100, 0.4, 0.5, (-0.01, 0.2), (-0.01, 0.3))


@pytest.mark.parametrize(
    ("aim", "idioms", "statements", "passes"),
    [
        (SpanKind.IDIOM, BETTER, LEVEL, True),
        (SpanKind.IDIOM, BETTER, WORSE, False),
        (SpanKind.IDIOM, LUCKY, BETTER, False),
        (SpanKind.STATEMENT, None, BETTER, True),
        (SpanKind.STATEMENT, WORSE, BETTER, False),
        (SpanKind.STATEMENT, BETTER, LEVEL, False),
    ],
)
def test_it_passes_if_better_at_its_aim_and_no_worse_elsewhere(aim, idioms, statements, passes):
    assert GateVerdict(aim, idioms, statements).is_better == passes


SAME = GateComparison(100, 0.4, 0.39, (-0.05, 0.03), (-0.02, 0.08))


@pytest.mark.parametrize(
    ("lines", "idioms", "statements", "passes"),
    [
        (BETTER, SAME, LEVEL, True),
        (BETTER, None, LEVEL, True),
        (BETTER, LEVEL, BETTER, False),
        (BETTER, BETTER, WORSE, False),
        (LUCKY, BETTER, BETTER, False),
        (None, BETTER, LEVEL, True),
    ],
)
def test_a_built_in_adapter_has_to_gain_lines_and_keep_idioms(lines, idioms, statements, passes):
    assert replaces_built_in(GateVerdict(SpanKind.IDIOM, idioms, statements), lines) == passes


def test_a_prompt_has_the_projects_windows_but_not_the_lines_that_follow_it(tmp_path):
    project = java.write_project(tmp_path / "a", 17, files=30)
    lead = "    void pay() {\n        ledger.open(invoice);\n"
    hidden = "".join(
        f"    void hidden{n}() {{\n        ledger.hidden({n});\n    }}\n" for n in "12"
    )
    far = f"    int {'a' * 700};\n    void far() {{}}\n"
    methods = {
        "Own": f"{lead}        ledger.hidden(invoice);\n    }}\n{hidden}{far}",
        "Other": f"{lead}        ledger.shown(invoice);\n    }}\n",
        "HeldOut": f"{lead}        ledger.hidden(invoice);\n    }}\n",
    }
    folder = project / "src/main/java/app"
    for name, text in methods.items():
        (folder / f"{name}.java").write_text(java.source(name, [text]), "utf-8")
    name = "src/main/java/app/Own.java"
    repository = sources.SourceRepository("a", project, {name: None}, [folder / "HeldOut.java"])
    [source] = read_training_files([sources.JavaFile(repository, name)], None)
    cursor = line_start(source.text, source.text.index("hidden"))

    probe = EditorPrompts(CHUNKED).probe(source, cursor, repository.seen_in_training)

    chunks, last_lines = probe.prompt.split()
    spell = CHUNKED.vocabulary.spell
    assert any(b"ledger.shown(invoice);" in spell(one) for one in chunks)
    assert any(b"void far();" in spell(one) for one in chunks)
    assert b"hidden" not in spell(probe.prompt.decoder_ids)
    assert (
        source.text[: source.text.index("\n    int a")]
        .encode()
        .endswith(spell(last_lines + probe.tokens))
    )
    lines = [spell(probe.tokens[one.start : one.end]).strip() for one in probe.spans]
    assert lines[:3] == [b"ledger.hidden(invoice);", b"void hidden1() {", b"ledger.hidden(1);"]


def spelt(model, example):
    return model.vocabulary.spell(example.decoder_ids + example.answer).decode(errors="replace")


def test_training_has_windows_and_prompts_but_no_held_out_code(tmp_path, monkeypatch):
    monkeypatch.setattr("jdrift_training.adapt.training_data._SHARE_OF_PROMPTS", 0.3)
    project, model = java.write_project(tmp_path / "a", 17, files=40, methods=2), CHUNKED
    with code_of([str(project)], None, None, print, print) as code:
        held_out = list(read_training_files(code.held_out, None))
        examples = TrainingData(model, print, held_out).examples(
            read_training_files(code.training, None), 200, False
        )
    secrets = [m.text.split("(")[0] for one in held_out for m in masked_methods(one.text) if m]
    texts = [spelt(model, one) for one in examples]
    assert secrets and not any(secret + "(" in text for secret in secrets for text in texts)
    windows = sum(not one.chunks for one in examples)
    assert len(examples) / 2 < windows < len(examples)


def test_a_copy_of_a_held_out_method_is_not_learnt(tmp_path):
    shared = "    void copied() {\n        one.two(3, four);\n        five.six(7, eight);\n    }\n"
    project, model = java.write_project(tmp_path / "a", 17, 30, 8, [shared]), ScriptedModel([])
    with code_of([str(project)], None, None, print, print) as code:
        data = TrainingData(model, print, read_training_files(code.held_out, None))
        examples = data.examples(read_training_files(code.training, None), 200, False)
    assert examples and not any(
        b"five.six" in model.vocabulary.spell(one.answer) for one in examples
    )


def test_a_level_learns_its_idioms_and_nothing_newer(tmp_path):
    modern = [
        f"    Object {name}(java.util.List<String> all) {{\n        return {value};\n    }}\n{' ' * 300}\n"
        for name, value in [("a", "all.stream().toList()"), ("b", "all.getFirst()")]
    ]
    project, model = java.write_project(tmp_path / "a", 21, 30, 2, modern), ScriptedModel([])
    with code_of([str(project)], 17, None, print, print) as code:
        examples = TrainingData(model, print).examples(
            read_training_files(code.training, 17), 30, True
        )
    learnt = [model.vocabulary.spell(one.answer) for one in examples]
    emphasised = {
        model.vocabulary.spell(
            t for t, weight in zip(one.answer, one.weights, strict=False) if weight > 1
        )
        for one in examples
    }
    assert sum(b"toList" in one for one in learnt) > len(learnt) / 2
    assert not any(b"getFirst" in one for one in learnt)
    assert len(emphasised) > 1 and all(b"toList" in one for one in emphasised - {b""})


@pytest.mark.parametrize("typed", ["", "ord", "orders.", "orders.remove(", "orders.remove(i"])
def test_a_model_that_gives_the_lesson_back_completes_the_code(typed, tiny_codet5):
    before, after = (
        f"class A extends B {{\n  B f() {{\n    int i;\n    return {typed}",
        "\n  }\n}\n",
    )
    answer, request = "orders.remove(id);"[len(typed) :], Request(before + after, len(before))
    for real in (tiny_codet5, ScriptedModel([])):
        query = Completer.local(real).query(request)
        lesson = ExampleWriter(real.format).example(query, before, answer, after)
        assert Completer.local(Parrot(real, lesson)).complete(request).text == answer


class Parrot:
    """Knows one example, and nothing else."""

    def __init__(self, like, lesson):
        self.manifest, self.vocabulary, self.lesson = like.manifest, like.vocabulary, lesson
        self.format = like.format

    def step(self, prompt, check_cancelled):
        known, asked = tuple(self.lesson.decoder_ids + self.lesson.answer), len(prompt.decoder_ids)
        logits = np.zeros((1, len(self.vocabulary.spellings)), np.float32)
        if (
            prompt.encoder_ids == tuple(self.lesson.encoder_ids)
            and known[:-1][:asked] == prompt.decoder_ids
        ):
            logits[0, known[asked]] = 50
        return logits
