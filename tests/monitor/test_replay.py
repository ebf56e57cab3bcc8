"""Histories, and the places that are chosen in them, with tiny models."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from transformers import T5ForConditionalGeneration

from jdrift.index.project_index import ProjectIndex
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import Route, Router
from jdrift.inference.runtime import Device
from jdrift.models.adapters import built_in
from jdrift.models.adapters.registry import Registry
from jdrift.models.store import ModelStore
from jdrift.monitor.baseline import baseline
from jdrift.monitor.dashboard import render
from jdrift.monitor.shadow import score_window
from jdrift.monitor.store import DAY_SECONDS, EventStore
from jdrift.monitor.windows import ChangedFile, windows_of
from jdrift.scoring import probes
from support import java
from support.checkpoints import write_adapter
from support.process import jdrift, jdrift_json, refusal
from support.scripted import write_files

HEAD = "import java.util.List;\nimport org.acme.cart.Cart;\nclass B {\n  Cart cart;\n"
MODERN = """  void f(Object o) {
    for (var a : List.of(1)) {}
    for (var b : List.of(2)) {}
    cart.add(a, 3);
    other.add(a, 4);
    if (o instanceof String s) {}
  }
}
"""


def one_statement(code):
    return f"import java.util.List;\nclass B {{\n  void f() {{\n    int i;\n    {code}\n  }}\n}}\n"


@pytest.fixture(scope="module")
def decoder(tmp_path_factory, llama):
    jdrift(home := tmp_path_factory.mktemp("home"), "model", "import", llama)
    return load_model(ModelStore(home).scan()[0][0], Device.CPU, exact=True)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(tmp_path / "home"))
    return java.write_project(tmp_path / "shop", 17, files=0)


def windows(model, shop, is_new=True, java=None, day=0, scored=()):
    path = write_files(shop / "src/main/java", {"B.java": HEAD + MODERN}) / "B.java"
    (project := ProjectIndex(shop)).refresh()
    time = day * DAY_SECONDS
    change = ChangedFile(str(shop), project, path, HEAD + MODERN, time, lambda *_: is_new, scored)
    return windows_of(change, model.format, Route(java=java), EventStore())


def names(found):
    return [place.name for window in found for place in window.places]


def test_many_places_share_a_pass_and_each_idiom_is_taken_once(decoder, shop):
    [window] = windows(decoder, shop)
    assert names([window]) == ["List.of", "", "", "a pattern in instanceof"]
    whole, stepwise = (probes.score(decoder, window.probe, step=step) for step in (None, 7))
    assert [one.nll for one in stepwise] == pytest.approx([one.nll for one in whole], abs=1e-3)


def test_old_code_gives_only_the_idioms_that_its_adapter_lacks(decoder, shop):
    assert names(windows(decoder, shop, False, 11)) == ["a pattern in instanceof"]
    assert names(windows(decoder, shop, False, scored={"a pattern in instanceof"})) == ["List.of"]
    assert windows(decoder, shop, False, 17) == []


def test_a_library_is_new_for_a_while_when_its_major_version_changes(decoder, shop):
    plain = (pom := shop / "pom.xml").read_text()

    def uses(version, day):
        named = (
            f"<groupId>org.acme</groupId><artifactId>cart</artifactId><version>{version}</version>"
        )
        more = f"<dependencies><dependency>{named}</dependency></dependencies></project>"
        pom.write_text(plain.replace("</project>", more))
        [window] = windows(decoder, shop, day=day)
        scores = score_window(decoder, window, Route(), 0)
        return [(one.name, one.is_novel) for one in scores if one.kind == "statement"]

    assert uses("1.0", 1) == uses("1.5", 2) == [("org.acme:cart:1", False), ("", False)]
    assert uses("2.0", 3) == uses("2.1", 50) == [("org.acme:cart:2", True), ("", False)]
    assert uses("2.1", 100)[0] == ("org.acme:cart:2", False)


def test_the_built_in_adapter_is_asked_too_when_it_does_not_serve(decoder, shop, monkeypatch):
    monkeypatch.setattr(built_in, "WEIGHTS_FOLDER", shop / "weights")
    (a, inputs), (b, outputs), *_ = decoder.lora_widths.items()
    chance = np.random.default_rng(0)
    matrices = {a: chance.normal(size=(inputs, 2)), b: chance.normal(size=(2, outputs))}
    built_in.write_built_in(decoder.manifest.name, 17, matrices)
    built_in.built_in_adapters.cache_clear()
    try:
        [window] = windows(decoder, shop)
        on = score_window(decoder, window, Router(decoder).route(17), 0)
        Registry(decoder.manifest).serve_built_in(False)
        off = score_window(decoder, window, Router(decoder).route(17), 0)
    finally:
        built_in.built_in_adapters.cache_clear()
    assert not any(one.built_in or one.is_novel for one in on)
    assert [one.built_in for one in off] == [
        (one.exact, pytest.approx(one.log_loss)) if one.kind == "idiom" else None for one in on
    ]
    assert off[0].log_loss != on[0].log_loss


def test_the_baseline_was_measured_with_the_adapters_that_ship():
    """If not, run `python -m benchmarks.baseline`."""
    shipped = built_in.built_in_adapters(baseline().model)
    assert baseline().adapters == {java: one.adapter.sha256 for java, one in shipped.items()}


def test_a_history_is_replayed_at_each_commits_level(own_home, tmp_path):
    repository = java.write_project(tmp_path / "repository", 8, files=2, methods=1)
    sources, pom = repository / "src/main/java/app", repository / "pom.xml"
    java.commit_all(repository)

    def commit(**files):
        write_files(sources, {f"{name}.java": text for name, text in files.items()})
        return java.commit_all(repository)

    commit(B=one_statement("eight(a, b);"))
    commit(C0=(sources / "C0.java").read_text("utf-8").replace("    ", "\t").replace(", ", ",\n"))
    commit(**{f"Bulk{n}": one_statement(f"bulk(a, {n});") for n in range(31)})
    commit(BTest=one_statement("tested(a, b);"))
    pom.write_text(pom.read_text().replace(">8<", ">17<"))
    last = commit(D=one_statement("use(List.of(a, b));"))

    rows = jdrift_json(own_home, "drift", "--git", "HEAD", cwd=sources)
    assert [(r["java"], r["scores"], r["novelty"] > 0, r["current"]) for r in rows] == [
        *((8, 1, False, False), (17, 1, True, True))
    ]
    again = jdrift(own_home, "drift", repository, "--git", "HEAD", "--json")
    assert json.loads(again.stdout) == rows and not (own_home / "monitor/events.sqlite").exists()
    [stored] = (own_home / "monitor/replays").glob("*.sqlite")
    with closing(sqlite3.connect(stored)) as db, db:
        db.execute("UPDATE scores SET git_commit = ? WHERE java = 17", ["0" * 40])
    assert jdrift_json(own_home, "drift", repository, "--git", "HEAD") == rows
    rows = jdrift_json(own_home, "drift", repository, "--git", f"{last}^..{last}")
    assert [row["java"] for row in rows] == [17]
    assert "not a range of commits" in refusal(own_home, "drift", repository, "--git=--all")


def test_the_first_day_has_a_verdict_for_the_present_level(own_home, codet5, tmp_path):
    """The last commit changes only the build, and a migration has brought the idioms."""
    repository = java.write_project(tmp_path / "shop", 8, files=0)
    sources, pom = repository / "src/main/java/app", repository / "pom.xml"
    java.commit_all(repository)
    write_files(sources, {"Old.java": one_statement("eight(a, b);")})
    java.commit_all(repository)
    write_files(sources, {f"M{n}.java": one_statement(f"use(List.of({n}));") for n in range(40)})
    java.commit_all(repository)
    pom.write_text(pom.read_text().replace(">8<", ">21<"))
    java.commit_all(repository)

    result = jdrift(own_home, "drift", repository, "--git", "HEAD", expect=3)
    assert "Since shop moved to Java 21, idioms such as List.of" in result.stdout
    assert "`jdrift train adapter --java 21`" in result.stdout and "commits" in result.stderr
    assert "  moved to Java 21  " in result.stdout

    write_adapter(lora := tmp_path / "lora", T5ForConditionalGeneration.from_pretrained(codet5))
    jdrift(own_home, "adapter", "install", lora, "--workspace", repository)
    again = jdrift(own_home, "drift", repository, "--git", "HEAD", expect=3)
    assert again.stdout == result.stdout
    assert "own adapters are left out" in again.stderr and "left out" not in result.stderr

    shutil.rmtree(repository)
    assert "moved to Java 21</b>" in render(EventStore(own_home / "monitor/events.sqlite"))
