import json
import shlex
import shutil
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import crystalbleu
import pytest

from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.runtime import Device
from jdrift.java.lexer import words
from jdrift.lsp.client import start_editor
from jdrift.models.store import ModelStore
from jdrift.project.detector import Detector
from jdrift_eval.bench.ages import AgeJudge
from jdrift_eval.bench.results import read_run
from jdrift_eval.bench.run import run_benchmark
from jdrift_eval.bench.sampling import choose
from jdrift_eval.bench.scratch import scratch_copy
from jdrift_eval.bench.similarity import crystal_bleu, edit_similarity
from jdrift_eval.bench.subjects import Deployed, OverLsp
from jdrift_eval.bench.suites import open_suite
from jdrift_training.dataset.records import Part
from support import cheating_server, checkpoints, java
from support.process import JDRIFT, jdrift, jdrift_json, refusal
from support.scripted import ScriptedModel

CHEAT = [sys.executable, cheating_server.__file__]
STORED = Path(__file__).with_name("stored")
SECRETS = """package app;
class Vault {
    void open() {
        first.turn(key, zq1);
        if (key.fits(zq2)) {
            second.turn(key, zq3);
        }
        if (key.fits(zq4)) {
            third.turn(key, zq5);
        }
    }
}
"""


@pytest.fixture
def vault(tmp_path):
    """Its one source is also in its history and its build output."""
    project = java.write_project(tmp_path / "vault", 8, files=0)
    (project / "src/main/java/app/Vault.java").write_text(SECRETS)
    java.commit_all(project)
    shutil.copytree(project / "src", project / "target/sources")
    return project


def run(subject, path, out, limit=None):
    suite = open_suite(path, Part.TEST, 0)
    cases = choose(suite.cases(), limit, 0)
    return run_benchmark(subject, suite, cases, path, out, lambda step: None).predictions


def texts(cells):
    return {p.case.id: p.text for p in read_run(Path(cells[0]["results"])).predictions}


async def test_the_cheating_server_does_find_an_answer_on_disk(vault):
    before, after = SECRETS.split("zq1")
    async with start_editor(CHEAT, vault) as editor:
        found = await editor.complete(vault / "src/main/java/app/Vault.java", before, after)
    assert found.text == "zq1"


def test_a_server_can_find_no_answer_on_disk_or_in_its_memory(vault, tmp_path, monkeypatch):
    monkeypatch.chdir(vault)
    predictions = run(OverLsp(CHEAT), vault, tmp_path / "run.jsonl", limit=4)
    assert [one.text for one in predictions] == ["none"] * 4
    assert (vault / "src/main/java/app/Vault.java").read_text() == SECRETS


def test_the_completer_is_never_shown_an_answer(vault, tmp_path, served_home):
    """Not in a prompt, nor through what an earlier case left behind."""
    prompts = []

    class Watcher(ScriptedModel):
        lora_widths = adapters = None

        def forget(self):
            self.prompts = []
            prompts.append(self.prompts)

    subject = Deployed(ModelStore(served_home).scan()[0][0], Device.CPU)
    subject.__dict__["model"] = watcher = Watcher([])
    predictions = run(subject, vault, tmp_path / "run.jsonl")
    assert len(predictions) == len(prompts) == 7
    for one, read in zip(predictions, prompts, strict=True):
        shown = b"".join(
            watcher.vocabulary.spellings[t] for p in read for t in p.decoder_ids
        ).decode()
        [secret] = [word for word in words(one.case.answer) if word.startswith("zq")]
        assert "class Vault" in shown
        assert secret not in shown + one.text


def test_a_project_gets_the_same_predictions_in_process_and_over_lsp(served_home, tmp_path):
    project = java.write_project(tmp_path / "shop", 11, files=2)
    command = ["bench", project, "--limit", 7, "--out"]
    direct = jdrift_json(served_home, *command, tmp_path / "a.jsonl")
    assert [(c["java"], c["scenario"], c["n"], c["mode"]) for c in direct] == [
        *((11, "token", 3, "editor"), (11, "construct", 2, "editor"), (11, "block", 2, "editor"))
    ]
    server = shlex.join([*JDRIFT, "serve"])
    served = jdrift_json(served_home, *command, tmp_path / "b.jsonl", "--server", server)
    assert served[0]["model"] == direct[0]["model"]
    assert texts(served) == texts(direct) and any(texts(direct).values())


def test_a_run_resumes_after_a_kill_and_grows_with_its_limit(own_home, tmp_path):
    project = java.write_project(tmp_path / "shop", 11, files=2)
    command = ["bench", project, "--mode", "paper", "--limit"]
    path = Path(jdrift_json(own_home, *command, 6)[0]["results"])
    header, kept, cut, *_ = path.read_text().splitlines()
    forged = json.loads(kept)
    forged["text"] = forged["case"]["answer"]
    path.write_text(f"{header}\n{json.dumps(forged)}\n{cut[:50]}")

    cells = jdrift_json(own_home, *command, 9)
    assert sum(cell["n"] * cell["exact_match"] for cell in cells) == 1
    assert len(path.read_text().splitlines()) == 1 + 9

    (project / "src/main/java/app/New.java").write_text("class New {}")
    assert "another model, mode, source" in refusal(own_home, *command, 9, "--out", path)
    assert len(read_run(path).predictions) == 9


def test_a_published_checkpoint_is_scored_on_published_files(own_home, tmp_path, codet5):
    lesson = "class A {\n  int f() {\n    return ▮\n  }\n}\n"
    checkpoint = tmp_path / "pytorch_model.bin"
    checkpoints.write_study_checkpoint(checkpoint, codet5, {lesson: ["a + b;"]})
    for version, answer in ((8, "a+b;"), (17, "a - b;")):
        (folder := tmp_path / "files" / str(version)).mkdir(parents=True)
        line = "TOKEN: int f() {\\n    return <extra_id_0>\\n  }\n"
        (folder / "test_masked_code").write_text(line)
        (folder / "test_mask").write_text(answer)
    cells = jdrift_json(own_home, "bench", folder.parent, "--model", checkpoint, "--base", codet5)
    assert [(c["java"], c["exact_match"], c["mode"]) for c in cells] == [
        *((8, 1, "paper"), (17, 0, "paper"))
    ]
    options = ["--model", checkpoint, "--batch", 4, "--out", tmp_path / "batched.jsonl"]
    assert [c["exact_match"] for c in jdrift_json(own_home, "bench", folder.parent, *options)] == [
        1,
        0,
    ]


def test_what_the_first_format_stored_still_opens(served_home, tmp_path):
    options = ["--corpus", STORED / "corpus", "--limit", 3, "--out", tmp_path / "run.jsonl"]
    jdrift(served_home, "bench", STORED / "dataset", *options)
    old = read_run(STORED / "results.jsonl").predictions
    assert [p.case for p in read_run(tmp_path / "run.jsonl").predictions] == [p.case for p in old]


def test_a_limit_is_shared_among_versions_and_scenarios(tmp_path):
    java.write_project(tmp_path / "old", 8, files=30)
    java.write_project(tmp_path / "new", 21, files=2)
    cases = list(open_suite(tmp_path, Part.TEST, 0).cases())
    chosen = choose(cases, 30, 0)
    assert list(Counter((case.java, case.scenario) for case in chosen).values()) == [5] * 6
    assert set(chosen) < set(choose(reversed(cases), 31, 0))
    assert len(choose(cases, 500, 0)) == 500


def test_a_changed_file_is_refused(vault):
    case = next(open_suite(vault, Part.TEST, 0).cases())
    with scratch_copy(vault) as workspace:
        for changed in (replace(case, answer="x"), replace(case, path=f"{vault}/{case.path}")):
            with pytest.raises(JdriftError, match="has changed"), workspace.hiding(changed):
                pass


@pytest.mark.parametrize("has_build", [True, False])
def test_the_scratch_copy_ranks_a_modules_files_as_the_editor_does(has_build, tmp_path):
    project = java.write_project(tmp_path / "shop", 11, files=2)
    (project / "src/main/java/Elsewhere.java").write_text("class Elsewhere {}")
    case = next(open_suite(project, Part.TEST, 0).cases())
    (editors := ProjectIndex(project)).refresh()
    expected = editors.around(project / case.path)[0].nearness.tolist()
    if not has_build:
        (project / "pom.xml").unlink()
    with scratch_copy(project) as workspace:
        (index := ProjectIndex(workspace.root)).refresh()
        with workspace.hiding(case) as question:
            assert index.around(question.path)[0].nearness.tolist() == expected
            assert Detector().level_of(question.path).java == 11


def test_a_level_that_was_stated_for_one_case_leaves_other_modules_alone(tmp_path):
    java.write_project(tmp_path / "module", 11, files=1)
    own = next(open_suite(tmp_path, Part.TEST, 0).cases())
    shutil.copy(tmp_path / own.path, tmp_path)
    with scratch_copy(tmp_path) as workspace:
        for case, module in ((replace(own, path="C0.java"), ""), (own, "module")):
            with workspace.hiding(case) as question:
                assert Detector().module_of(question.path).folder == workspace.root / module


def test_ages(tmp_path):
    project = java.write_project(tmp_path / "shop", 11, files=0)
    (project / "src/main/java/app/A.java").write_text(
        "class A { void f(String s, Own own) { own.lines(); if (s.isEmpty()) s.strip(); } }"
    )
    [case] = [c for c in open_suite(project, Part.TEST, 0).cases() if c.scenario == "construct"]
    with scratch_copy(project) as workspace, workspace.hiding(case) as question:
        judge = AgeJudge(workspace.project)
        assert judge.is_too_new(question, 's.formatted() == ""')
        assert not judge.is_too_new(question, "s.isBlank()")
        assert judge.new_apis(question, case.answer) == ("String.strip",)


def test_similarity():
    guess, answer = "return foo.bar(x, z);", "return foo.bar(x, y);"
    assert crystal_bleu(guess, answer, frozenset()) == pytest.approx(0.70711, abs=1e-5)
    trivial = frozenset({("return",), (")", ";"), (";",), (")",)})
    assert crystal_bleu(guess, answer, trivial) == pytest.approx(
        crystalbleu.sentence_bleu([words(answer)], words(guess), ignoring=trivial)
    )
    assert [crystal_bleu(text, "x);", trivial) for text in ("x );", "", "y);")] == [1, 0, 0]
    assert [crystal_bleu(text, ");", trivial) for text in (");", ")")] == [1, 0]
    assert edit_similarity("a+b", "a - b") == pytest.approx(0.8)


def test_mistakes(served_home, tmp_path):
    assert "has no cases" in refusal(served_home, "bench", tmp_path)
    project = java.write_project(tmp_path / "shop", 11)
    options = ["bench", project, "--out", tmp_path / "run.jsonl", "--server"]
    assert "cannot be started" in refusal(served_home, *options, str(tmp_path / "none"))
    assert "server failed" in refusal(served_home, *options, f"{sys.executable} -c pass")
