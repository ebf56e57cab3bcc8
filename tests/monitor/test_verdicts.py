import math
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.simulation import CHANGES, QUIET, first_alarm
from jdrift.errors import JdriftError
from jdrift.monitor import wording
from jdrift.monitor.migration import converted_score
from jdrift.monitor.signals import Count, Installation, Labels, Outcome, Trial, Use
from jdrift.monitor.store import DAY_SECONDS, EventStore
from jdrift.monitor.verdicts import findings_of
from support.process import jdrift, jdrift_json, refusal
from support.scores import idioms, scores, upgrade

STABLE, DRIFTING, UNKNOWN = "stable", "drifting", "not enough data"
OLD = scores(2000, 0.6)


def test_no_false_alarm_while_the_acceptance_rate_doubles():
    story = QUIET["acceptance doubles"]
    assert all(first_alarm(seed, story, 50) == (math.inf, None) for seed in range(10))


@pytest.mark.parametrize("cause", CHANGES)
def test_a_simulated_change_is_told_from_the_others(cause):
    assert {first_alarm(seed, CHANGES[cause], 25)[1] for seed in range(3)} == {cause}


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        pytest.param(
            scores(30, 0.6) + scores(900, 0.6, 11) + scores(500, 0.3, 17),
            [(11, DRIFTING)],
            id="a brief first level",
        ),
        pytest.param(
            scores(110, 0.6) + scores(3000, 0.6, 17) + scores(3000, 0.48, 17),
            [(17, DRIFTING)],
            id="a small reference fills up",
        ),
        pytest.param(
            OLD + scores(8000, 0.6) + scores(200, 0.42),
            [(8, UNKNOWN)],
            id="a late drop is not yet certain",
        ),
        pytest.param(
            OLD + scores(500, 0.3) + scores(1, 0.5, module="quiet") + scores(50, 0.6, 8, "trained"),
            [(8, UNKNOWN)],
            id="a quiet module does not keep an alarm on",
        ),
        pytest.param(scores(300, 0.6), [(8, UNKNOWN)], id="few scores"),
        pytest.param(OLD + scores(1500, 0.6), [(8, STABLE)], id="no change"),
        pytest.param(OLD + scores(1500, 0.9), [(8, STABLE)], id="better"),
        pytest.param(
            OLD + scores(6000, 0.6) + scores(1000, 0.4), [(8, DRIFTING)], id="late change"
        ),
        pytest.param(scores(500, 0.6) + scores(400, 0.3), [(8, DRIFTING)], id="early change"),
        pytest.param(
            OLD + scores(500, 0.4, 17, "for 17"), [(8, DRIFTING)], id="level and adapter rise"
        ),
        pytest.param(
            OLD + scores(50, 0.6, 11) + scores(500, 0.4, 17), [(8, DRIFTING)], id="two rises"
        ),
        pytest.param(
            OLD + scores(200, 0.2, 8, "chosen"), [(8, UNKNOWN)], id="an adapter is chosen"
        ),
        pytest.param(
            OLD + scores(200, 0.2, 17, model="new"), [(17, UNKNOWN)], id="a model is chosen"
        ),
        pytest.param(
            OLD + scores(9, 0.2, 8, "x") + scores(500, 0.3), [(8, DRIFTING)], id="a rollback"
        ),
        pytest.param(
            scores(20, 0.9) + scores(200, 0.2, 17), [(17, UNKNOWN)], id="a tiny reference"
        ),
        pytest.param(
            OLD + scores(1500, 0.6) + scores(200, 0.2, 17, module="b"),
            [(8, STABLE), (17, UNKNOWN)],
            id="another module was always newer",
        ),
        pytest.param(
            scores(1800, 0.7)
            + scores(200, 0.2, site="block")
            + scores(2000, 0.2, 17, site="block"),
            [(8, STABLE)],
            id="only the mix of sites changes",
        ),
    ],
)
def test_the_current_streams_reference_and_verdict(history, expected):
    rows = [wording.as_json(one) for one in findings_of(history) if one.is_current]
    assert [(row["reference_java"], row["verdict"]) for row in rows] == expected


def said(history):
    return wording.as_json(findings_of(history)[-1])


def test_one_hard_file_is_not_drift():
    hard = [replace(one, file="the same") for one in scores(300, 0.0, 17) + idioms(50)]
    assert said(OLD + scores(150, 0.6, 17) + hard)["verdict"] == UNKNOWN


def test_a_newer_java_is_named_with_its_gap_and_its_remedy():
    behind = {"built_in": Outcome(1, 0.5), "module_name": "billing", "marks": ("Stream.toList",)}
    row = said(scores(50, 0.6, 17, "for 17") + idioms(12, 21, "for 17", **behind))
    assert row["summary"] == (
        "Since billing moved to Java 21, idioms such as Stream.toList are completed 0% of the time,"
        " where a Java 21 adapter gets 100% on the same code (12 places)."
    )
    assert (row["cause"], row["command"]) == ("newer java", ["train", "adapter", "--java", "21"])
    assert said(idioms(12, 21, **behind))["command"] == ["adapter", "built-in", "on"]
    assert "in other projects" in said(idioms(12, 21))["summary"]


@pytest.mark.parametrize(
    "fitting",
    [{"is_novel": False}, {"built_in": Outcome(0.5, 29.9)}, {"built_in": Outcome(0, 1.0)}],
    ids=["it serves", "it is about as sure", "it is no more often right"],
)
def test_idioms_are_no_drift_for_being_hard(fitting):
    assert said(OLD + scores(1000, 0.6, 17) + idioms(500, **fitting))["verdict"] == STABLE


def test_what_the_old_adapter_knows_does_not_hide_what_it_lacks():
    known = idioms(300, rate=1, is_novel=False, marks=("List.of",), built_in=Outcome(1, 30.0))
    assert said(known + idioms(12, built_in=Outcome(1, 0.5)))["cause"] == "newer java"


def test_the_idioms_that_are_named_are_those_at_which_most_is_lost():
    known = idioms(20, rate=1, marks=("List.of",), built_in=Outcome(1, 29.0))
    row = said(known + idioms(12, built_in=Outcome(1, 0.5)))
    assert "idioms such as a record are completed" in row["summary"]


def test_an_idiom_counts_once_a_file_even_if_two_commits_share_a_second():
    first = idioms(1, time=5.0, commit="a" * 40)
    assert said(first + idioms(1, time=5.0, commit="b" * 40))["scores"] == 1


def test_it_says_how_much_more_it_needs_and_is_about_right():
    row = said(idioms(3))
    assert row["verdict"] == UNKNOWN and f"about {row['needed']} more idioms" in row["summary"]
    assert said(idioms(3 + row["needed"] + 1))["verdict"] == DRIFTING
    row = said(scores(30, 0.6))
    assert "needs about 320 more statements" in row["summary"]
    assert said(scores(30 + row["needed"], 0.6))["reference_exact_match"] is not None


def test_a_quiet_module_asks_for_no_more_data_beside_a_verdict():
    finding = findings_of(OLD + scores(1000, 0.6, 17) + scores(5, 0.6, 17, module="quiet"))[-1]
    assert (finding.verdict, wording.details(finding)) == (STABLE, [])


@pytest.mark.parametrize(
    "first",
    [
        pytest.param(scores(3, 0.5, marks=("a:new:2",), is_novel=True), id="a new library"),
        pytest.param(idioms(3, rate=1, log_loss=0.1), id="idioms, with no adapter"),
    ],
)
def test_the_first_scores_need_not_be_of_ordinary_statements(first):
    row = said(first)
    assert row["verdict"] == UNKNOWN
    assert row["summary"] == "No ordinary statement has been scored yet."


def test_a_new_library_is_held_against_the_other_libraries():
    def uses(count, rate, name, **more):
        return scores(count, rate, marks=(name,), module_name="billing", **more)

    before = uses(1000, 0.3, "a:old:1") + OLD
    assert said(before + uses(400, 0.3, "a:new:2", is_novel=True))["cause"] is None
    row = said(before + uses(400, 0.05, "a:new:2", is_novel=True))
    assert row["summary"].startswith("Since billing took up new 2, statements that use it")
    assert (row["cause"], row["command"]) == ("new library", ["train", "project", "/w"])


@pytest.mark.parametrize(
    ("replaced", "verdict"), [(Outcome(1, 0.1), DRIFTING), (Outcome(0, 3.0), STABLE)]
)
def test_an_adapter_is_held_against_what_it_replaced_on_the_same_code(replaced, verdict):
    """The code has become harder meanwhile, which is neither's fault."""
    trial = Trial(Installation("chosen", 8, "/w"), replaced)
    row = said(OLD + scores(120, 0.3, 8, "chosen", trial=trial))
    rollback = ["adapter", "rollback", "--java", "8", "--workspace", "/w", "--from", "chosen"]
    expected = ("chosen", rollback) if verdict == DRIFTING else (None, None)
    assert (row["verdict"], row["worse_adapter"], row["command"]) == (verdict, *expected)


def test_scores_of_the_first_format_count_until_newer_ones_can_speak():
    first = {"kind": "", "site": "block"}
    stored = [*map(converted_score, scores(600, 0.6, **first) + scores(400, 0.3, 17, **first))]
    assert said(stored + scores(50, 0.1, 17))["cause"] == "newer java"
    assert said(stored + scores(3000, 0.1, 17))["verdict"] == STABLE
    calm = map(converted_score, scores(3000, 0.6, **first))
    assert said([*calm, *scores(300, 0.1)])["verdict"] == STABLE


def test_the_command_fails_only_for_drift_that_is_current(tmp_path):
    assert jdrift(tmp_path, "drift").stdout == "not enough data\n"
    store = EventStore(tmp_path / "monitor/events.sqlite")
    store.add(scores=upgrade(tmp_path / "shop"))
    text = jdrift(tmp_path, "drift", expect=3).stdout
    assert "`jdrift train adapter --java 17`" in text and "Missed most: a record" in text
    assert "  moved to Java 17  " in text
    _, row = jdrift_json(tmp_path, "drift", tmp_path, expect=3)
    assert (row["java"], row["scores"], row["novelty"]) == (17, 30, 30 / 330)
    assert jdrift_json(tmp_path, "drift", tmp_path / "monitor") == []
    store.add(scores=scores(5, 0.5, 17, "trained", workspace=tmp_path / "shop"))
    assert "(past): drifting" in jdrift(tmp_path, "drift").stdout

    store.path.write_bytes(b"not a database, but long enough to be read as one" * 9)
    assert "--erase" in refusal(tmp_path, "drift")
    jdrift(tmp_path, "monitor", "--erase")
    assert not store.path.exists()


def test_retention_keeps_totals_and_the_references_in_use(tmp_path):
    store, now = EventStore(tmp_path / "events"), time.time()
    then = now - 200 * DAY_SECONDS
    counts = [
        Count(int(at // DAY_SECONDS), Labels(8, "block", "m"), Use.SHOWN) for at in (then, now)
    ]
    store.add(
        counts * 2,
        scores(2100, 0.6, time=then)
        + scores(7, 0.6)
        + scores(9, 0.6, workspace="/gone", time=then),
    )
    for _ in range(2):
        store.expire()
        assert [(one.labels.model, one.times) for one in store.counts()] == [("", 2), ("m", 2)]
        assert [one.time > then for one in store.scores()] == [False] * 2000 + [True] * 7


def test_windows_share_a_store_from_its_first_moment(tmp_path):
    def write(_):
        store = EventStore(tmp_path / "events")
        for _ in range(20):
            try:
                return store.add([Count(1, Labels(), Use.SHOWN)])
            except JdriftError:  # as the recorder does, it tries again later
                time.sleep(0.05)
        return None

    with ThreadPoolExecutor(5) as windows:
        list(windows.map(write, range(50)))
    assert [one.times for one in EventStore(tmp_path / "events").counts()] == [50]


def test_the_first_format_opens_and_a_later_one_is_left_alone(tmp_path):
    store = EventStore(tmp_path / "events")
    db = sqlite3.connect(store.path)
    db.executescript(Path(__file__).with_name("events-1.sql").read_text("utf-8"))
    [score], [count] = store.scores(), store.counts()
    assert (score.setup.java, score.marks, score.exact, count.times) == (17, ("a record",), True, 3)
    assert store.count_damaged() == 0
    store.add(scores=(new := idioms(1, built_in=Outcome(1, 0.5))))
    assert (store.scores(), store.counts(), store.count_damaged()) == ([score, *new], [count], 0)
    db.execute("PRAGMA user_version = 3")
    with pytest.raises(JdriftError, match="needs a newer jdrift"):
        store.expire()
