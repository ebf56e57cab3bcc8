import json
import random
from html.parser import HTMLParser

import pytest

from jdrift.scoring.masking import Scenario
from jdrift_eval.bench.results import Prediction, RunHeader, resuming
from jdrift_eval.statistics.analysis import analyse
from jdrift_eval.statistics.eras import pool_versions
from jdrift_eval.statistics.new_apis import compare_new_apis, on_the_study_list
from jdrift_training.bootstrap import interval
from jdrift_training.dataset.cases import MaskedCase
from support.process import jdrift, jdrift_json

MARKUP = "</pre><script>alert(1)</script>$x^$"


def predictions(java, repositories, right, wrong, before="f() { ", new_apis=()):
    """`right` and `wrong` are for each repository."""
    return [
        Prediction(
            case=MaskedCase(
                java, False, Scenario.TOKEN, name, "", "A.java", at, at, before, "a;", "}"
            ),
            text="a;" if at < right else MARKUP,
            ms=1,
            too_new=False,
            new_apis=new_apis,
        )
        for name in repositories
        for at in range(right + wrong)
    ]


def write_run(path, kept, model="m"):
    with resuming(path, RunHeader(model=model, mode="editor", source="", fingerprint="")) as (
        _,
        keep,
    ):
        for prediction in kept:
            keep(prediction)
    return path


def test_versions_eras_and_two_runs(tmp_path):
    old = predictions(8, "abcde", 6, 4) + predictions(17, "fghij", 3, 7)
    new = predictions(8, "abcde", 6, 4) + predictions(17, "fghij", 5, 5)
    rows = jdrift_json(
        tmp_path, "compare", write_run(tmp_path / "old", old), write_run(tmp_path / "new", new)
    )
    assert all(
        {"model", "java", "scenario", "odds_ratio", "p_adjusted"} <= set(row) for row in rows
    )
    found = {(row["test"], row["model"], row["java"]): row for row in rows}
    assert found["versions", "m (old)", 17]["odds_ratio"] == pytest.approx(3.45, abs=0.01)
    assert found["eras", "m (old)", 17]["difference_interval"] == pytest.approx([-0.3, -0.3])
    paired = found["runs", "m (new)", 17]
    assert (paired["against"], paired["gained"], paired["lost"]) == ("m (old)", 10, 0)
    assert (paired["p"], paired["p_adjusted"]) == pytest.approx((2 / 1024, 4 / 1024))
    assert found["runs", "m (new)", None]["difference"] == pytest.approx(0.1)


def test_the_printed_summary_gives_the_same_odds_as_its_predictions(tmp_path):
    run = write_run(tmp_path / "run", predictions(11, "a", 20, 10) + predictions(17, "a", 10, 20))
    cells = [
        {"model": "m", "java": java, "scenario": "token", "n": 30, "exact_match": right / 30}
        for java, right in ((11, 20), (17, 10))
    ]
    (summary := tmp_path / "summary.json").write_text(json.dumps(cells))
    [row] = analyse([summary]).versions
    assert row.reference == 11 and [row] == analyse([run]).versions
    assert analyse([run], reference=17).versions[0].odds_ratio == pytest.approx(1 / row.odds_ratio)


def test_the_bootstrap_sees_that_repositories_differ():
    def scores(rates):
        return [(f"r{i}", at < rate) for i, rate in enumerate(rates) for at in range(100)]

    assert interval(scores([50] * 6)) == pytest.approx((0.5, 0.5))
    low, high = interval(scores([10, 90] * 3))
    assert low < 0.3 and high > 0.7
    assert interval(scores([50] * 4)) is None
    assert interval(scores([50] * 6), minus=scores([50] * 4)) is None


def test_neighbours_are_pooled_until_they_have_five_repositories():
    by_version = {2: "ab", 5: "bcd", 6: "e", 8: "fghij", 11: "klmno", 17: "p"}
    run = [one for java, names in by_version.items() for one in predictions(java, names, 1, 0)]
    assert pool_versions(run, 17) == [[2, 5, 6], [8], [11, 17]]
    assert pool_versions(run[2:], 8) == [[5, 6], [8], [11, 17]]
    assert pool_versions(predictions(8, "abcd", 1, 0), 8) == []


def test_new_apis_by_the_table_and_by_the_studys_list():
    real = predictions(11, "a", 1, 3, "f() { s.strip(); ", ("java.lang.String.strip",))
    namesake = predictions(11, "b", 4, 0, "f() { own.lines(); ")
    plain = predictions(11, "c", 10, 10, 'f() { pipelines("lines("); s.formatted(); ')
    assert not on_the_study_list(plain[0])
    by_table, by_list = compare_new_apis("m", real + namesake + plain)
    assert (by_table.n, by_table.exact_match, by_table.others_exact_match) == (4, 0.25, 14 / 24)
    assert (by_list.n, by_list.exact_match) == (8, 5 / 8)
    assert len(by_table.subsets) == 100 and set(by_table.subsets) <= {0, 0.25, 0.5, 0.75, 1}


def test_the_report_stands_alone_and_code_in_it_stays_text(tmp_path):
    chance = random.Random(0)
    run = [
        one
        for java in (8, 17)
        for name in "abcde"
        for apis in ((), ("java.util.List.of",))
        for one in predictions(java, [MARKUP + name], chance.randrange(5), 3, f"f({apis}) {{", apis)
    ]
    page = tmp_path / "report.html"
    jdrift(tmp_path, "compare", write_run(tmp_path / "run", run, MARKUP), "--html", page)

    tags, addresses, text = [], [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            addresses.extend(value for name, value in attributes if name in ("src", "href"))

        def handle_data(self, data):
            text.append(data)

    Reader().feed(page.read_text("utf-8"))
    assert "script" not in tags and MARKUP in text
    assert [address[:18] for address in addresses] == ["data:image/svg+xml"] * 3
    assert {"1.78", "study, scratch", "Figure 4: new APIs"} <= set(text)
    order = ["Exact match by version", "Examples of misses", "Beside the study"]
    assert sorted(order, key=text.index) == order
