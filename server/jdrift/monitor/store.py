"""The SQLite file that all editor windows share."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from jdrift.monitor import migration
from jdrift.monitor.database import explaining
from jdrift.monitor.rows import Row, count_row, parse_count, parse_score, score_row
from jdrift.monitor.sequential import REFERENCE_SCORES
from jdrift.monitor.signals import Count, Labels, Score, ServingAdapter, Use
from jdrift.permissions import make_private_folder
from jdrift.storage import data_home

RETENTION_DAYS = 180
MAX_SCORES = 50_000
NEW_LIBRARY_DAYS = 90
DAY_SECONDS = 86_400
_PARSERS: dict[str, Callable[[Row], object]] = {"counts": parse_count, "scores": parse_score}

_ADDING_UP = """
ON CONFLICT (day, java, site, model, adapter, signal, stage, bucket)
DO UPDATE SET times = times + excluded.times, seconds = seconds + excluded.seconds
"""
# Old counts live on as totals of day zero, since a counter that fell would look like a restart.
_FOLD_COUNTS = f"""
INSERT INTO counts SELECT 0, java, site, '', '', signal, stage, bucket, sum(times), sum(seconds)
FROM counts WHERE day BETWEEN 1 AND :day GROUP BY java, site, signal, stage, bucket {_ADDING_UP}
"""
# Beside its libraries, a module has a row for when it was first seen, and one for when last.
_FIRST_SEEN, _LAST_SEEN = "", "*"
_NEW_LIBRARIES = f"""
SELECT CAST(name AS TEXT) FROM libraries WHERE module = ? AND name != '{_LAST_SEEN}' AND time > ?
    AND time > (SELECT min(time) FROM libraries WHERE module = ? AND name != '{_LAST_SEEN}')
"""
_DROP_LIBRARIES = """
DELETE FROM libraries
WHERE module IN (SELECT module FROM libraries GROUP BY module HAVING max(time) < :time)
"""
# A reference stays for as long as its workspace is in use.
_DROP_SCORES = f"""
DELETE FROM scores WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, time, max(time) OVER (PARTITION BY workspace) AS last_used,
            row_number() OVER (ORDER BY rowid DESC) AS age,
            row_number() OVER (
                PARTITION BY workspace, java, model_hash, level_adapter, project_adapter, kind
                ORDER BY rowid
            ) AS place
        FROM scores
    )
    WHERE last_used < :time
        OR (place > {REFERENCE_SCORES} AND (time < :time OR age > {MAX_SCORES}))
)
"""


def monitor_folder() -> Path:
    return data_home() / "monitor"


def today() -> int:
    return int(time.time() // DAY_SECONDS)


def every_store() -> list["EventStore"]:
    """The editors' store, and each replay's."""
    return list(map(EventStore, sorted(monitor_folder().rglob("*.sqlite"))))


class EventStore:
    """Each call has a connection of its own, so that the file may be erased at any time.

    A record with a damaged cell is skipped, and the rest still count.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or monitor_folder() / "events.sqlite"
        self.replays = self.path.with_name("replays")

    def add(self, counts: Iterable[Count] = (), scores: Iterable[Score] = ()) -> None:
        with self._writing() as db:
            _add_counts(db, counts)
            db.executemany(f"INSERT INTO scores VALUES ({_places(20)})", map(score_row, scores))

    def new_libraries(self, module: str, names: Iterable[str], now: float) -> frozenset[str]:
        """Notes a module's libraries. Returns those that it has gained lately."""
        with self._writing() as db:
            rows = ((module, name, now) for name in (_FIRST_SEEN, *names))
            db.executemany("INSERT OR IGNORE INTO libraries VALUES (?, ?, ?)", rows)
            db.execute("REPLACE INTO libraries VALUES (?, ?, ?)", (module, _LAST_SEEN, now))
            found = db.execute(
                _NEW_LIBRARIES, (module, now - NEW_LIBRARY_DAYS * DAY_SECONDS, module)
            )
            return frozenset(name.decode(errors="replace") for [name] in found)

    def count_swaps(self, model: str, serving: Mapping[str, ServingAdapter]) -> None:
        """Counts a swap for each adapter in `serving` that changed since this model's last call."""
        with self._writing() as db:
            rows = db.execute("SELECT place, java, adapter FROM serving WHERE model = ?", [model])
            before = set(rows.fetchall())
            now = {(at.encode(), java, name.encode()) for at, (java, name) in serving.items()}
            now.add((b"", 0, b""))  # it may begin with none
            changed = {row[:2] for row in before ^ now if before and isinstance(row[1], int)}
            labels = (Labels(java, model=model) for _, java in changed)
            _add_counts(db, (Count(today(), one, Use.SWAPS) for one in labels))
            if before != now:
                db.execute("DELETE FROM serving WHERE model = ?", [model])
                texts = ((model, at.decode(), java, name.decode()) for at, java, name in now)
                db.executemany("INSERT INTO serving VALUES (?, ?, ?, ?)", texts)

    def counts(self) -> list[Count]:
        rows = self._select("SELECT * FROM counts ORDER BY day")
        return list(filter(None, map(parse_count, rows)))

    def scores(self, workspace: str | None = None) -> list[Score]:
        """The scores, in the order in which they were taken."""
        query = "SELECT * FROM scores WHERE workspace = coalesce(?, workspace) ORDER BY rowid"
        scores = filter(None, map(parse_score, self._select(query, workspace)))
        return list(map(migration.converted_score, scores))

    def workspaces(self) -> list[str]:
        rows = self._select(
            "SELECT DISTINCT workspace FROM scores WHERE typeof(workspace) = 'text'"
        )
        return [name.decode(errors="replace") for [name] in rows]

    def scores_stamp(self) -> object:
        """A value that changes when any window has added a score."""
        return self._select("SELECT max(rowid) FROM scores")

    def expire(self) -> None:
        if self.exists():
            oldest = time.time() - RETENTION_DAYS * DAY_SECONDS
            limits = {"time": oldest, "day": int(oldest // DAY_SECONDS)}
            with self._writing() as db:
                # Damaged counts would spoil the totals.
                _delete_damaged(db, "counts", f"day BETWEEN 1 AND {limits['day']}")
                db.execute(_FOLD_COUNTS, limits)
                db.execute("DELETE FROM counts WHERE day BETWEEN 1 AND :day", limits)
                db.execute(_DROP_SCORES, limits)
                db.execute(_DROP_LIBRARIES, limits)

    def count_damaged(self) -> int:
        """Counts damaged records, and changes nothing. It raises if the file itself is damaged."""
        with explaining(self.path), migration.open_unchanged(self.path) as db:
            if db.execute("PRAGMA integrity_check(1)").fetchall() != [(b"ok",)]:
                raise sqlite3.DatabaseError("it fails SQLite's integrity check")
            with migration.open_empty() as expected:
                if _columns(db) != _columns(expected):
                    raise sqlite3.DatabaseError("its tables have changed")
            return sum(len(_damaged_rows(db, table)) for table in _PARSERS)

    def delete_damaged(self) -> int:
        with self._writing() as db:
            return sum(_delete_damaged(db, table) for table in _PARSERS)

    def exists(self) -> bool:
        with explaining(self.path):  # the folder may be another user's
            return self.path.exists()

    def _select(self, query: str, *values: object) -> list[Row]:
        if not self.exists():
            return []
        with explaining(self.path), migration.open_to_read(self.path) as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """A connection on which everything is one transaction."""
        with explaining(self.path):
            make_private_folder(self.path.parent)
            with migration.open_to_write(self.path) as db:
                yield db


def _add_counts(db: sqlite3.Connection, counts: Iterable[Count]) -> None:
    rows = map(count_row, counts)
    db.executemany(f"INSERT INTO counts VALUES ({_places(10)}) {_ADDING_UP}", rows)


def _places(count: int) -> str:
    return ", ".join("?" * count)


def _columns(db: sqlite3.Connection) -> list[list[Row]]:
    return [db.execute(f"PRAGMA table_info({table})").fetchall() for table in _PARSERS]


def _damaged_rows(db: sqlite3.Connection, table: str, condition: str = "TRUE") -> list[Row]:
    rows = db.execute(f"SELECT rowid, * FROM {table} WHERE {condition}").fetchall()
    return [row[:1] for row in rows if not _PARSERS[table](row[1:])]


def _delete_damaged(db: sqlite3.Connection, table: str, condition: str = "TRUE") -> int:
    damaged = _damaged_rows(db, table, condition)
    db.executemany(f"DELETE FROM {table} WHERE rowid = ?", damaged)
    return len(damaged)
