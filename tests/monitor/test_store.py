"""An event store that is damaged, that an earlier release wrote, or that is on a network folder."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from jdrift.errors import JdriftError
from jdrift.monitor.dashboard import render
from jdrift.monitor.metrics import StoreCollector
from jdrift.monitor.signals import LATENCY, Count, Labels, Use
from jdrift.monitor.store import DAY_SECONDS, EventStore
from support.process import jdrift, jdrift_json
from support.scores import scores, upgrade

FORMAT_1 = Path(__file__).with_name("events-1.sql").read_text("utf-8")
MERE_USER = ["setpriv", "--bounding-set=-dac_override"] if getattr(os, "getuid", int)() == 0 else []
NOT_UTF8 = "CAST(x'fffe' AS TEXT)"
DAMAGE = {
    "TEXT": ["NULL", NOT_UTF8, "x'00'"],
    "INTEGER": ["NULL", NOT_UTF8, "'many'", "-1", "1.5", "9e18"],
    "REAL": ["NULL", NOT_UTF8, "'long'", "1e308", "9e999"],
    "marks": ["'['", "'7'", "'[[]]'"],
    "built_in": ["'[7, 1]'", "'[]'"],
    "trial": ["'[[], [1, 1]]'"],
    "git_commit": ["'main'"],
    "bucket": ["99"],
}


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def events(home, expect):
    rows = jdrift_json(home, "doctor", expect=expect)
    return next((row["state"], row["detail"]) for row in rows if row["check"] == "events")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("table", ["counts", "scores"])
def test_any_damaged_cell_costs_only_its_record(tmp_path, table):
    today, sound = int(time.time() // DAY_SECONDS), EventStore(tmp_path / "sound")
    counts = [Count(today, Labels(java), LATENCY, "total", 3, 2, 0.1) for java in (8, 11, 17)]
    sound.add(counts, scores(3, 0.5))
    rest = getattr(sound, table)()[1:]
    for _, column, kind, *_ in execute(sound.path, f"PRAGMA table_info({table})"):
        for value in DAMAGE[kind] + DAMAGE.get(column, []):
            store = EventStore(shutil.copy(sound.path, tmp_path / "damaged"))
            execute(store.path, f"UPDATE {table} SET {column} = {value} WHERE rowid = 1")
            assert getattr(store, table)() == rest, (column, value)
            assert store.count_damaged() == 1
            assert next(StoreCollector(store).collect()).samples[0].value == 1
            store.expire()
            assert getattr(store, table)() == rest
    assert "Java 8" in render(store)


def test_an_old_damaged_count_does_not_spoil_the_totals(tmp_path):
    store = EventStore(tmp_path / "events")
    store.add(Count(day, Labels(), Use.SHOWN) for day in (1, 2, 3))
    execute(store.path, "UPDATE counts SET times = -100 WHERE day = 1")
    store.expire()
    assert [(one.day, one.times) for one in store.counts()] == [(0, 2)]


def test_the_verdict_stands_and_the_doctor_tells_until_it_is_repaired(own_home):
    store = EventStore(own_home / "monitor/events.sqlite")
    store.add(scores=upgrade())
    execute(store.path, "UPDATE scores SET marks = '[' WHERE rowid = 920")
    assert "drifting" in jdrift(own_home, "drift", expect=3).stdout
    state, detail = events(own_home, expect=1)
    assert state == "wrong" and "1 damaged record" in detail and "monitor --repair" in detail
    assert jdrift(own_home, "monitor", "--repair").stdout == "Deleted 1 damaged record.\n"
    assert events(own_home, expect=None)[0] == "ok"
    assert len(store.scores()) == len(upgrade()) - 1


@pytest.mark.parametrize("damage", ["a page", "a column"])
def test_the_doctor_tells_of_damage_beyond_cells(own_home, damage):
    store = EventStore(own_home / "monitor/events.sqlite")
    store.add(scores=upgrade())
    if damage == "a page":
        store.path.write_bytes(store.path.read_bytes()[:-4096] + bytes(4096))
    else:
        execute(store.path, "ALTER TABLE scores RENAME workspace TO worksqace")
    assert "--erase" in events(own_home, expect=1)[1]
    with pytest.raises(JdriftError, match="is damaged"):
        store.scores()


@pytest.fixture
def window(tmp_path):
    """An earlier release's connection. Of its two scores, one is only in the write-ahead log."""
    (tmp_path / "open").mkdir()
    with closing(sqlite3.connect(tmp_path / "open/events.sqlite")) as db:
        db.executescript(
            f"{FORMAT_1} PRAGMA journal_mode = WAL; INSERT INTO scores SELECT * FROM scores;"
        )
        yield db


@pytest.fixture
def killed(window, tmp_path):
    """What that window leaves if it is killed."""
    folder = shutil.copytree(tmp_path / "open", tmp_path / "monitor")
    assert (folder / "events.sqlite-wal").stat().st_size
    return EventStore(folder / "events.sqlite")


def test_a_new_store_has_a_rollback_journal(tmp_path):
    (store := EventStore(tmp_path / "events")).add(scores=scores(1, 0.5))
    assert execute(store.path, "PRAGMA journal_mode") == [("delete",)]


def test_a_wal_store_opens_whole_without_shared_memory(killed, monkeypatch):
    connect = sqlite3.connect

    def as_on_a_network_folder(path, *arguments):
        return connect(f"{path.as_uri()}?vfs=unix-dotfile", *arguments, uri=True)

    monkeypatch.setattr(sqlite3, "connect", as_on_a_network_folder)
    assert (len(killed.scores()), len(killed.counts())) == (2, 1)
    killed.add(scores=scores(1, 0.5))
    assert len(killed.scores()) == 3
    assert list(contents(killed.path.parent)) == ["events.sqlite"]


def test_windows_that_open_a_wal_store_at_once_lose_nothing(killed):
    def write(_):
        for _ in range(100):
            try:
                return killed.add(scores=scores(1, 0.5))
            except JdriftError:  # as the recorder does, it tries again later
                time.sleep(0.05)
        return None

    with ThreadPoolExecutor(5) as windows:
        list(windows.map(write, range(20)))
    assert len(killed.scores()) == 22
    assert execute(killed.path, "PRAGMA journal_mode") == [("delete",)]


def test_a_wal_store_is_shared_with_an_earlier_release_that_has_it_open(window, tmp_path):
    store = EventStore(tmp_path / "open/events.sqlite")
    store.add(scores=scores(1, 0.5))
    assert window.execute("SELECT count(*) FROM scores").fetchall() == [(3,)]
    window.close()
    assert len(store.scores()) == 3
    assert execute(store.path, "PRAGMA journal_mode") == [("delete",)]


def test_the_doctor_reads_a_pending_log_and_changes_nothing(window, tmp_path):
    window.executescript("UPDATE scores SET log_loss = NULL WHERE rowid = 2")
    before = contents(folder := shutil.copytree(tmp_path / "open", tmp_path / "monitor"))
    assert "1 damaged record" in events(tmp_path, expect=1)[1]
    assert contents(folder) == before


def test_an_old_store_is_converted_when_it_is_first_read(killed):
    assert len(killed.counts()) == 1
    assert execute(killed.path, "PRAGMA user_version") == [(2,)]


def test_an_old_store_is_read_while_another_window_is_writing_it(window, tmp_path):
    window.execute("BEGIN IMMEDIATE")
    assert len(EventStore(tmp_path / "open/events.sqlite").scores()) == 2
    assert window.execute("PRAGMA user_version").fetchall() == [(1,)]


@pytest.mark.skipif(sys.platform != "linux", reason="it drops root's rights with setpriv")
@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_an_old_store_opens_whole_in_a_read_only_folder(killed, tmp_path, journal):
    if journal == "DELETE":
        execute(killed.path, "PRAGMA journal_mode = DELETE")
    before = contents(folder := killed.path.parent)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    [row] = jdrift_json(tmp_path, "drift", under=MERE_USER)
    assert (row["java"], row["scores"], contents(folder)) == (17, 2, before)


def test_an_empty_file_is_an_empty_store(tmp_path):
    (store := EventStore(tmp_path / "events")).path.touch()
    assert (store.scores(), store.counts(), store.count_damaged()) == ([], [], 0)
    assert not store.path.read_bytes()


def test_a_modules_libraries_are_forgotten_once_it_is_out_of_use(tmp_path):
    store, now = EventStore(tmp_path / "events.sqlite"), time.time()
    for module in ("left", "in use"):
        assert store.new_libraries(module, ["g:old:1"], now - 400 * DAY_SECONDS) == set()
    assert store.new_libraries("in use", ["g:old:1"], now - DAY_SECONDS) == set()
    # A history's dates may go backwards.
    assert store.new_libraries("left", ["g:old:1"], now - 401 * DAY_SECONDS) == set()
    store.expire()
    with closing(sqlite3.connect(store.path)) as db:
        assert db.execute("SELECT DISTINCT module FROM libraries").fetchall() == [("in use",)]
    assert store.new_libraries("in use", ["g:old:1", "g:new:1"], now) == {"g:new:1"}
