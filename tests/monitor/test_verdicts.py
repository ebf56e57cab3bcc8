import math
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import median

import pytest

from benchmarks.simulation import first_alarm
from jdrift.errors import JdriftError
from jdrift.monitor.signals import Count, Labels, Use
from jdrift.monitor.store import DAY_SECONDS, EventStore
from jdrift.monitor.verdicts import findings_of
from support.process import jdrift, jdrift_json, refusal
from support.scores import scores, upgrade

STABLE, DRIFTING, UNKNOWN = "stable", "drifting", "not enough data"
OLD = scores(2000, 0.6)


@pytest.mark.parametrize("level_rises", [True, False])
def test_simulated_streams(level_rises):
    assert sum(first_alarm(seed, 0, level_rises, 100) < math.inf for seed in range(40)) <= 2
    assert median(first_alarm(seed, 0.11, level_rises, 25) for seed in range(21)) <= 500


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
    current = [one for one in findings_of(history) if one.stream.is_current]
    assert [(one.reference_java, one.verdict) for one in current] == expected


def test_one_hard_file_is_not_drift():
    hard = [replace(one, file="the same") for one in scores(300, 0.0, 17)]
    assert findings_of(OLD + scores(150, 0.6, 17) + hard)[-1].verdict == UNKNOWN


@pytest.mark.parametrize(("rate", "worse"), [(0.3, "chosen"), (0.6, None)])
def test_a_chosen_adapter_is_compared_with_what_it_replaced(rate, worse):
    before, after = findings_of(OLD + scores(400, rate, 8, "chosen"))
    assert (before.stream.is_current, after.worse_adapter) == (False, worse)


def test_the_command_fails_only_for_drift_that_is_current(tmp_path):
    assert jdrift(tmp_path, "drift").stdout == "not enough data\n"
    store = EventStore(tmp_path / "monitor/events.sqlite")
    store.add(scores=upgrade(tmp_path / "shop"))
    assert "Missed most: a record" in jdrift(tmp_path, "drift", expect=3).stdout
    _, row = jdrift_json(tmp_path, "drift", tmp_path, expect=3)
    assert (row["java"], row["reference_java"], row["novelty"]) == (17, 8, 1)
    assert 0 < row["drop_interval"][0] < 0.3 < row["drop_interval"][1]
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
    db.execute("PRAGMA user_version = 2")
    with pytest.raises(JdriftError, match="needs a newer jdrift"):
        store.expire()
