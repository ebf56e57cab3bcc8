"""The SQLite file that all editor windows share."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.monitor.database import connect, connect_unchanged, explaining
from jdrift.monitor.rows import Row, count_row, parse_count, parse_score, score_row
from jdrift.monitor.sequential import REFERENCE_SCORES
from jdrift.monitor.signals import Count, Score
from jdrift.permissions import make_private_folder
from jdrift.storage import data_home

SCHEMA_VERSION = 1
RETENTION_DAYS = 180
MAX_SCORES = 50_000
DAY_SECONDS = 86_400
_PARSERS: dict[str, Callable[[Row], object]] = {"counts": parse_count, "scores": parse_score}

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS counts (
    day INTEGER, java INTEGER, site TEXT, model TEXT, adapter TEXT,
    signal TEXT, stage TEXT, bucket INTEGER, times INTEGER, seconds REAL,
    PRIMARY KEY (day, java, site, model, adapter, signal, stage, bucket)
);
CREATE TABLE IF NOT EXISTS scores (
    time REAL, workspace TEXT, module TEXT, file TEXT,
    java INTEGER, model_hash TEXT, level_adapter TEXT, project_adapter TEXT,
    site TEXT, model TEXT, adapter TEXT,
    exact INTEGER, log_loss REAL, marks TEXT, is_novel INTEGER, git_commit TEXT
);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
_ADDING_UP = """
ON CONFLICT (day, java, site, model, adapter, signal, stage, bucket)
DO UPDATE SET times = times + excluded.times, seconds = seconds + excluded.seconds
"""
# Old counts live on as totals of day zero, since a counter that fell would look like a restart.
_FOLD_COUNTS = f"""
INSERT INTO counts SELECT 0, java, site, '', '', signal, stage, bucket, sum(times), sum(seconds)
FROM counts WHERE day BETWEEN 1 AND :day GROUP BY java, site, signal, stage, bucket {_ADDING_UP}
"""
# A reference stays for as long as its workspace is in use.
_DROP_SCORES = f"""
DELETE FROM scores WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, time, max(time) OVER (PARTITION BY workspace) AS last_used,
            row_number() OVER (ORDER BY rowid DESC) AS age,
            row_number() OVER (
                PARTITION BY workspace, java, model_hash, level_adapter, project_adapter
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


def every_store() -> list["EventStore"]:
    """The editor's, and each replay's."""
    return list(map(EventStore, sorted(monitor_folder().rglob("*.sqlite"))))


class EventStore:
    """Each call has a connection of its own, so that the file may be erased at any time.

    A record with a damaged cell is skipped, and the rest still count.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or monitor_folder() / "events.sqlite"

    def add(self, counts: Iterable[Count] = (), scores: Iterable[Score] = ()) -> None:
        with self._writing() as db:
            rows = map(count_row, counts)
            db.executemany(f"INSERT INTO counts VALUES ({_places(10)}) {_ADDING_UP}", rows)
            db.executemany(f"INSERT INTO scores VALUES ({_places(16)})", map(score_row, scores))

    def counts(self) -> list[Count]:
        rows = self._select("SELECT * FROM counts ORDER BY day")
        return list(filter(None, map(parse_count, rows)))

    def scores(self, workspace: str | None = None) -> list[Score]:
        """In the order in which they were taken."""
        query = "SELECT * FROM scores WHERE workspace = coalesce(?, workspace) ORDER BY rowid"
        return list(filter(None, map(parse_score, self._select(query, workspace))))

    def scores_stamp(self) -> object:
        """Changes when any window has added one."""
        return self._select("SELECT max(rowid) FROM scores")

    def expire(self) -> None:
        if self._exists():
            oldest = time.time() - RETENTION_DAYS * DAY_SECONDS
            limits = {"time": oldest, "day": int(oldest // DAY_SECONDS)}
            with self._writing() as db:
                # They would spoil the totals.
                _delete_damaged(db, "counts", f"day BETWEEN 1 AND {limits['day']}")
                db.execute(_FOLD_COUNTS, limits)
                db.execute("DELETE FROM counts WHERE day BETWEEN 1 AND :day", limits)
                db.execute(_DROP_SCORES, limits)

    def count_damaged(self) -> int:
        """It changes nothing, and raises if the damage goes beyond cells."""
        with explaining(self.path), connect_unchanged(self.path) as db:
            if not self._has_schema(db):
                return 0
            if db.execute("PRAGMA integrity_check(1)").fetchall() != [(b"ok",)]:
                raise sqlite3.DatabaseError("it fails SQLite's integrity check")
            if _columns(db) != _expected_columns():
                raise sqlite3.DatabaseError("its tables have changed")
            return sum(len(_damaged_rows(db, table)) for table in _PARSERS)

    def delete_damaged(self) -> int:
        with self._writing() as db:
            return sum(_delete_damaged(db, table) for table in _PARSERS)

    def _exists(self) -> bool:
        with explaining(self.path):  # the folder may be another user's
            return self.path.exists()

    def _select(self, query: str, *values: object) -> list[Row]:
        if not self._exists():
            return []
        with explaining(self.path), connect(self.path) as db:
            return db.execute(query, values).fetchall() if self._has_schema(db) else []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """What is done inside is one transaction."""
        with explaining(self.path):
            make_private_folder(self.path.parent)
            with connect(self.path) as db:
                if not self._has_schema(db):
                    db.executescript(_SCHEMA)
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    yield db

    def _has_schema(self, db: sqlite3.Connection) -> bool:
        [version] = db.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            raise JdriftError(f"{self.path} has format {version}, which needs a newer jdrift")
        return bool(version)


def _places(count: int) -> str:
    return ", ".join("?" * count)


def _columns(db: sqlite3.Connection) -> list[list[Row]]:
    return [db.execute(f"PRAGMA table_info({table})").fetchall() for table in _PARSERS]


def _expected_columns() -> list[list[Row]]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.text_factory = bytes
        db.executescript(_SCHEMA)
        return _columns(db)


def _damaged_rows(db: sqlite3.Connection, table: str, condition: str = "TRUE") -> list[Row]:
    rows = db.execute(f"SELECT rowid, * FROM {table} WHERE {condition}").fetchall()
    return [row[:1] for row in rows if not _PARSERS[table](row[1:])]


def _delete_damaged(db: sqlite3.Connection, table: str, condition: str = "TRUE") -> int:
    damaged = _damaged_rows(db, table, condition)
    db.executemany(f"DELETE FROM {table} WHERE rowid = ?", damaged)
    return len(damaged)
