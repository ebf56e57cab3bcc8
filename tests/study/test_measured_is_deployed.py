"""A benchmark runs what the editor runs, and says where it does not."""

from dataclasses import asdict, replace
from pathlib import Path

import pytest

from jdrift.completion.config import DECODING
from jdrift.errors import JdriftError
from jdrift.inference.runtime import Device
from jdrift.lsp.client import Editor
from jdrift.models.store import ModelStore
from jdrift_eval.bench import subjects
from jdrift_eval.bench.departures import DEPARTURES
from jdrift_eval.bench.results import read_run
from jdrift_eval.bench.run import run_benchmark
from jdrift_eval.bench.sampling import choose
from jdrift_eval.bench.scratch import scratch_copy
from jdrift_eval.bench.subjects import Deployed, OverLsp
from jdrift_eval.bench.suites import open_suite
from jdrift_eval.typing.cases import typing_cases
from jdrift_eval.typing.session import TypingSession
from jdrift_eval.typing.typist import type_again
from jdrift_training.dataset.records import Part
from support import java
from support.process import JDRIFT, jdrift

BASKET = """package app;

import java.util.ArrayList;
import java.util.List;

class Basket {
    private String owner;
    private int count;

    Basket(String owner, int count) {
        this.owner = owner;
        this.count = count;
    }

    List<String> owners() {
        if (count > 0) {
            return new ArrayList<>(List.of(owner));
        }
        return null;
    }
}
"""


def deployed(home):
    return Deployed(ModelStore(home).scan()[0][0], Device.CPU)


def suggestion_at_each_key(subject, project):
    offers = []
    members = [one for one in typing_cases(("shop", ""), project) if one.scenario == "member"]
    with scratch_copy(project) as scratch, subject.working_in(scratch) as prepare:
        for case in members:
            with scratch.hiding(case) as question, prepare() as respondent:
                session = TypingSession(case, question)

                def ask(cursor, session=session, respondent=respondent):
                    offers.append((cursor, respondent.predict(session.question_at(cursor), True)))
                    return ""  # so that every key is typed, also along a suggestion

                type_again(session.draft, ask)
    return offers


def test_the_same_keys_get_the_same_suggestions_in_process_and_from_the_server(
    served_home, tmp_path, monkeypatch
):
    project = java.write_project(tmp_path / "shop", 11, files=0)
    (project / "src/main/java/app/Basket.java").write_text(BASKET)
    changes, send = [], Editor.change
    monkeypatch.setattr(Editor, "change", lambda *change: (changes.append(change), send(*change)))
    monkeypatch.setenv("JDRIFT_HOME", str(served_home))

    direct = suggestion_at_each_key(deployed(served_home), project)
    served = suggestion_at_each_key(OverLsp([*JDRIFT, "serve", "--device", "cpu"]), project)
    assert served == direct
    assert sum(bool(choice.text) for _, choice in direct) >= 20
    assert len(changes) > 0.9 * len(served), "keys reach the server as changes to an open file"


def test_a_run_says_how_it_differs_from_the_editor(served_home, tmp_path):
    project = java.write_project(tmp_path / "shop", 11, files=1)
    options = "--limit", 1, "--without", "cache", "--out", tmp_path / "run.jsonl"
    said = jdrift(served_home, "bench", project, *options).stderr
    assert all(one in said for one in (*DEPARTURES["editor"], "without cache"))


def test_the_docs_explain_each_difference():
    page = (Path(__file__).parents[2] / "docs" / "bench.md").read_text("utf-8").lower()
    assert all(f"| {one} |" in page for listed in DEPARTURES.values() for one in listed)


def test_a_run_records_the_constants_of_its_search(served_home, tmp_path, monkeypatch):
    project, out = java.write_project(tmp_path / "shop", 11, files=1), tmp_path / "run.jsonl"
    suite, subject = open_suite(project, Part.TEST, 0), deployed(served_home)
    arguments = subject, suite, choose(suite.cases(), 1, 0), project, out, print
    run_benchmark(*arguments)
    assert read_run(out).header.decoding == asdict(DECODING)

    monkeypatch.setattr(subjects, "DECODING", replace(DECODING, width=DECODING.width + 1))
    with pytest.raises(JdriftError, match="name a new file"):
        run_benchmark(*arguments)


def test_results_from_before_the_constants_were_recorded_still_open():
    run = read_run(Path(__file__).with_name("stored") / "results.jsonl")
    assert run.predictions and run.header.decoding is None
