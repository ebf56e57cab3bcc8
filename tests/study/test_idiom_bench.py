import json
from collections import Counter
from pathlib import Path

import pytest

from jdrift.scoring.match import begins_with_idiom
from jdrift_eval.bench.results import read_run
from jdrift_eval.bench.sampling import choose
from jdrift_eval.bench.suites import open_suite
from jdrift_training.dataset.records import Part
from support import java
from support.process import jdrift, jdrift_json, refusal

MODERN = """package app;
import java.util.*;

/** Café 😀 */
class Modern {
    static final Set<Integer> ODD = Set.of(1, 3);
    enum Side { LEFT; int twice(Object o) { return o instanceof Integer n ? 2 * n : 0; } }
    record Pair(int a, int b) {}

    Object f(Shelf shelf) {
        var first = shelf.names().stream().toList();
        use(List.of(1), List.of(2), List.of(3), List.of(4), List.of(5));
        return shelf.names().getFirst();
    }
}
"""


@pytest.fixture
def shop(tmp_path):
    project = java.write_project(tmp_path / "shop", 17, files=0)
    (project / "src/main/java/app/Modern.java").write_text(MODERN, "utf-8")
    (project / "src/main/java/app/Shelf.java").write_text(
        "package app; interface Shelf { java.util.List<String> names(); }"
    )
    return project


def test_a_projects_idioms(shop):
    cases = list(open_suite(shop, Part.TEST, 0).idioms())
    assert Counter(case.feature for case in cases)["List.of"] == 3
    assert all(MODERN[case.start : case.end] == case.answer for case in cases)
    assert [
        (c.scenario, c.idiom, c.answer, c.method.split("\n")[0]) for c in cases if c.feature != "List.of"
    ] == [
        ("idiom", "Set.of(", "Set.of(1, 3);", "    static final Set<Integer> ODD = Set.of(1, 3);"),
        ("idiom", " n", " n ? 2 * n : 0;", " int twice(Object o) { return o instanceof Integer n ? 2 * n : 0; }"),
        ("idiom", "record", "record Pair(int a, int b)", "    record Pair(int a, int b) {}"),
        ("var", "var", "var first = shelf.names().stream().toList();", "    Object f(Shelf shelf) {"),
        ("idiom", "toList(", "toList();", "    Object f(Shelf shelf) {"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("before", "idiom", "prediction", "is_right"),
    [
        ("return ", "List.of(", "List . of(other);", True),
        ("return ", "List.of(", "List.of", False),
        ("", "var", "variable = 1;", False),
        ("o instanceof String", " s", " s) {", True),
        ("o instanceof String", " s", "s) {", False),
        ("case 1", " ->", "-> f();", True),
        ("return ", '"""', '"""\n  a""";', True),
        ("return ", '"""', '"";', False),
        ("return ", '"""', "", False),
    ],
)
def test_a_match_begins_with_the_idiom(before, idiom, prediction, is_right):
    assert begins_with_idiom(prediction, idiom, before) == is_right


def test_var_takes_a_tenth_of_the_limit_at_most(tmp_path):
    method = "    void f() { var a = 1; var b = 2; var c = java.util.List.of(); }\n"
    project = java.write_project(tmp_path / "shop", 17, files=30, methods=0, also=[method])
    cases = list(open_suite(project, Part.TEST, 0).idioms())
    assert Counter(c.scenario for c in choose(cases, 20, 0)) == {"idiom": 18, "var": 2}
    assert Counter(c.scenario for c in choose(cases, 100, 0)) == {"idiom": 30, "var": 10}
    assert all(set(choose(cases, n, 0)) < set(choose(cases, n + 1, 0)) for n in range(1, 25))


def test_a_datasets_idioms_are_in_its_test_methods(tmp_path):
    sources = [java.write_project(tmp_path / name, 17, files=20) for name in "ab"]
    for path in tmp_path.rglob("*.java"):
        path.write_text(path.read_text("utf-8").replace("use(", "java.util.List.of("), "utf-8")
    jdrift(tmp_path, "corpus", *sources)
    jdrift(tmp_path, "dataset", "--test-methods", 40)
    suite = open_suite(tmp_path / "dataset", Part.TEST, 0)
    idioms = {(case.path, case.method) for case in suite.idioms()}
    assert idioms and idioms < {(case.path, case.method) for case in suite.cases()}


def test_idioms_are_reported_by_version_and_feature(served_home, shop, tmp_path):
    first, second = tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    command = ["bench", shop, "--scenario", "idiom", "--out", first]
    assert "Stream.toList" in jdrift(served_home, *command).stdout
    header, *lines = first.read_text().splitlines()
    forged = [json.loads(line) for line in lines]
    for path, texts in ((first, {}), (second, {"Set.of": "Set.of(2);", "Stream.toList": "toList();", "`var`": "var"})):  # fmt: skip
        rows = (json.dumps(one | {"text": texts.get(one["case"]["feature"], "")}) for one in forged)
        path.write_text("\n".join([header, *rows, ""]))

    idiom, var = jdrift_json(served_home, *command[:-1], second)
    assert (idiom["n"], idiom["exact_match"], idiom["whole_match"]) == (7, 2 / 7, 1 / 7)
    assert idiom["features"][1] == {"feature": "Set.of", "n": 1, "exact_match": 1, "whole_match": 0}
    assert (var["scenario"], var["n"], var["exact_match"]) == ("var", 1, 1)

    page = tmp_path / "report.html"
    rows = jdrift_json(served_home, "compare", first, second, "--html", page)
    gains = {(r["scenario"], r["feature"]): r["difference"] for r in rows if r["test"] == "idioms"}
    assert (gains["idiom", None], gains["idiom", "Set.of"]) == (2 / 7, 1)
    assert [row["n"] for row in rows if row["scenario"] == "all"] == [7]
    assert "Stream.toList" in page.read_text("utf-8")


def test_idioms_are_not_among_the_default_scenarios(served_home, shop, tmp_path):
    cells = jdrift_json(served_home, "bench", shop, "--limit", 10, "--out", tmp_path / "a.jsonl")
    assert not any(one.case.idiom for one in read_run(Path(cells[0]["results"])).predictions)
    old = java.write_project(tmp_path / "old", 8)
    assert "has no idioms" in refusal(served_home, "bench", old, "--scenario", "idiom")
