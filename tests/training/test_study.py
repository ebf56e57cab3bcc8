import json
import re
import shutil

import pytest

from jdrift.errors import JdriftError
from jdrift_eval.study import presets
from jdrift_eval.study.folder import open_study
from jdrift_training.dataset.records import SplitBy
from jdrift_training.pretrained import load_checkpoint
from support import java
from support.process import in_process

TEST_METHODS = 40
TINY = {"source_tokens": 48, "answer_tokens": 4, "base_cases": 32, "second_cases": 16, "evaluation_cases": 8, "cell_cases": 2, "experiment_cell_cases": 2}  # fmt: skip


def modernised(project, version):
    for path in project.rglob("*.java") if version > 8 else ():
        path.write_text(path.read_text("utf-8").replace("use(", "java.util.List.of("), "utf-8")
    return project


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    return [
        modernised(java.write_project(root / f"{v}{side}", v, files=20, methods=4), v)
        for v in (5, 8, 17)
        for side in "ab"
    ]


@pytest.mark.parametrize("split_by", SplitBy)
def test_the_contrasted_models_differ_only_in_whose_code_they_saw(sources, split_by, tmp_path):
    preset = presets.PRESETS["laptop"].model_copy(update=TINY | {"split_by": split_by})
    design = open_study(tmp_path, preset, sources, None, TEST_METHODS, print, print).design
    assert list(design.contrasts) == [5, 17]
    for version, contrast in design.contrasts.items():
        arms = contrast.far, contrast.unfamiliar, contrast.familiar
        assert len({(arm.parent.name, arm.recipe, len(arm.train)) for arm in arms}) == 1
        tested = {case.repository for case in contrast.cases}
        overlaps = [
            {case.repository in tested for case in arm.train} for arm in (contrast.base, *arms)
        ]
        assert overlaps == [{False}, {False}, {False}, {True}]
        assert [{case.java == version for case in arm.train} for arm in arms] == [
            {False},
            {True},
            {True},
        ]
        assert all(
            case.id in arm.tests for case in contrast.cases for arm in (contrast.base, *arms)
        )
        methods = {case.before + case.answer + case.after for case in contrast.cases}
        assert not methods & {c.before + c.answer + c.after for c in contrast.familiar.train}


def test_a_whole_study_resumes_and_reports(sources, codet5, tmp_path, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(tmp_path))
    monkeypatch.setitem(
        presets.PRESETS, "laptop", presets.PRESETS["laptop"].model_copy(update=TINY)
    )
    folder = tmp_path / "studies/laptop"
    command = ["study", *sources, "--model", codet5, "--test-methods", TEST_METHODS, "--json"]

    forecast = json.loads(in_process(*command, "--dry-run"))
    assert (
        all(hours > 0 for hours in forecast["hours"].values()) and not (folder / "models").exists()
    )
    assert {"java": 2, "part": "test", "methods": 0, "paper_methods": 3000} in forecast["corpus"]

    rows = json.loads(in_process(*command))
    assert [(r["subject"], r["java"], r["n"]) for r in rows if r["test"] == "own version"] == [
        (base, version, 6) for base in ("pretrained", "scratch") for version in (5, 17)
    ]
    assert [(r["subject"], r["java"], r["n"]) for r in rows if r["test"] == "idioms"] == [
        *(("pretrained", 17, 2), ("scratch", 17, 2))
    ]
    page = (folder / "report.html").read_text("utf-8")
    assert {"1", "2", "3", "5"} <= set(re.findall(r"<h2>Figure (\d)", page))
    assert "Idioms, by version" in page and "Idioms, before and after" in page
    trained = load_checkpoint(str(folder / "models/scratch"), None, print)
    assert (trained.prompt_format, trained.context_tokens) == ("study", 48)

    # As if it had been killed during one test, and before another training.
    kept = (folder / "models/pretrained/model.safetensors").stat().st_mtime_ns
    results = folder / "results/scratch.jsonl"
    results.write_bytes(results.read_bytes()[:-2000])
    shutil.rmtree(folder / "models/scratch-java17")
    assert json.loads(in_process(*command)) == rows
    assert (folder / "models/pretrained/model.safetensors").stat().st_mtime_ns == kept
    with pytest.raises(JdriftError, match="other settings"):
        in_process(*command, "--preset", "paper", "--out", folder)
