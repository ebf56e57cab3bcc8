"""The SQLite file that all editor windows share."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from jdrift.errors import JdriftError, first_line
from jdrift.monitor.sequential import REFERENCE_SCORES
from jdrift.monitor.signals import Count, Labels, Score, Setup
from jdrift.storage import data_home

SCHEMA_VERSION = 1
RETENTION_DAYS = 180
MAX_SCORES = 50_000
DAY_SECONDS = 86_400
_PATIENCE_SECONDS = 2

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


class EventStore:
    """Each call has a connection of its own, so that the file may be erased at any time."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or monitor_folder() / "events.sqlite"

    def add(self, counts: Iterable[Count] = (), scores: Iterable[Score] = ()) -> None:
        with self._open() as db:
            rows = ((one.day, *one.labels, *one[2:]) for one in counts)
            db.executemany(f"INSERT INTO counts VALUES ({_places(10)}) {_ADDING_UP}", rows)
            db.executemany(f"INSERT INTO scores VALUES ({_places(16)})", map(_row_of, scores))

    def counts(self) -> list[Count]:
        rows = self._select("SELECT * FROM counts ORDER BY day")
        return [Count(row[0], Labels(*row[1:5]), *row[5:]) for row in rows]

    def scores(self, workspace: str | None = None) -> list[Score]:
        """In the order in which they were taken."""
        query = "SELECT * FROM scores WHERE workspace = coalesce(?, workspace) ORDER BY rowid"
        return list(map(_score_of, self._select(query, workspace)))

    def scores_stamp(self) -> object:
        """Changes when any window has added one."""
        return self._select("SELECT max(rowid) FROM scores")

    def expire(self) -> None:
        if self.path.exists():
            oldest = time.time() - RETENTION_DAYS * DAY_SECONDS
            limits = {"time": oldest, "day": int(oldest // DAY_SECONDS)}
            with self._open() as db:
                db.execute(_FOLD_COUNTS, limits)
                db.execute("DELETE FROM counts WHERE day BETWEEN 1 AND :day", limits)
                db.execute(_DROP_SCORES, limits)

    def _select(self, query: str, *values: object) -> list[Any]:
        if not self.path.exists():
            return []
        with self._open() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """What is done inside is one transaction."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, _PATIENCE_SECONDS)) as db:
                [version] = db.execute("PRAGMA user_version").fetchone()
                if version > SCHEMA_VERSION:
                    raise JdriftError(
                        f"{self.path} has format {version}, which needs a newer jdrift"
                    )
                if not version:
                    db.execute("PRAGMA journal_mode = WAL")
                    db.executescript(_SCHEMA)
                with db:
                    yield db
        except (sqlite3.OperationalError, OSError) as error:
            raise JdriftError(f"{self.path} cannot be used now ({first_line(error)})") from error
        except sqlite3.DatabaseError as error:
            raise JdriftError(
                f"{self.path} is damaged ({first_line(error)}): run `jdrift monitor --erase`"
            ) from error


def _places(count: int) -> str:
    return ", ".join("?" * count)


def _row_of(one: Score) -> tuple[object, ...]:
    place = one.time, one.workspace, one.module, one.file, *one.setup, one.site
    result = one.exact, one.log_loss, json.dumps(one.marks), one.is_novel, one.commit
    return *place, one.model, one.adapter, *result


def _score_of(row: Any) -> Score:
    exact, log_loss, marks, is_novel, commit = row[11:]
    result = bool(exact), log_loss, tuple(json.loads(marks)), bool(is_novel), commit
    return Score(*row[:4], Setup(*row[4:8]), *row[8:11], *result)  # type: ignore[call-arg]
