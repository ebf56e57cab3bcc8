"""Opens an event store of any age in the current format. Only this module knows the older ones.

Format 1 differs in three ways. Its file may be in SQLite's WAL mode, it lacks some tables and
columns, and its scores are of whole suggestions.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import JdriftError
from jdrift.monitor.database import connect
from jdrift.monitor.signals import Measure, Score

# The statements that make each format from the one before.
_FORMATS = (
    (
        """CREATE TABLE counts (
            day INTEGER, java INTEGER, site TEXT, model TEXT, adapter TEXT,
            signal TEXT, stage TEXT, bucket INTEGER, times INTEGER, seconds REAL,
            PRIMARY KEY (day, java, site, model, adapter, signal, stage, bucket)
        )""",
        """CREATE TABLE scores (
            time REAL, workspace TEXT, module TEXT, file TEXT,
            java INTEGER, model_hash TEXT, level_adapter TEXT, project_adapter TEXT,
            site TEXT, model TEXT, adapter TEXT,
            exact INTEGER, log_loss REAL, marks TEXT, is_novel INTEGER, git_commit TEXT
        )""",
    ),
    (
        "ALTER TABLE scores ADD kind TEXT DEFAULT ''",
        "ALTER TABLE scores ADD module_name TEXT DEFAULT ''",
        "ALTER TABLE scores ADD built_in TEXT DEFAULT 'null'",
        "ALTER TABLE scores ADD trial TEXT DEFAULT 'null'",
        "CREATE TABLE libraries (module TEXT, name TEXT, time REAL, PRIMARY KEY (module, name))",
        "CREATE TABLE serving (model TEXT, place TEXT, java INTEGER, adapter TEXT)",
    ),
)
_CURRENT_FORMAT = len(_FORMATS)
_WAL_IN_HEADER = slice(18, 20), b"\2\2"


class _SuggestionScore(Score):
    """A score of format 1, which judged a whole suggestion. Its `kind` is empty.

    Its log-loss is in nats a token, and its marks name every idiom on its lines.
    """

    measure = Measure("Pieces of new code", error=0.05, least_drop=0, includes_idioms=True)

    def shares_snapshot_with(self, other: Score) -> bool:
        """Replays had no last pass over the whole tree, so any recent score stands for it."""
        return True


def converted_score(score: Score) -> Score:
    """Gives a stored score of format 1 its own measure, since it cannot be taken again."""
    if score.kind:
        return score
    return _SuggestionScore(*(getattr(score, field.name) for field in fields(score)))


@contextmanager
def open_to_write(path: Path) -> Iterator[sqlite3.Connection]:
    """Creates or converts the store, in one transaction with all that is done inside."""
    _leave_wal(path)
    with connect(path) as db, db:
        db.execute("BEGIN IMMEDIATE")
        _convert(db, _format_of(db, path))
        yield db


@contextmanager
def open_to_read(path: Path) -> Iterator[sqlite3.Connection]:
    """Converts an older store. If it is read-only, busy or on a full disk, a copy is converted."""
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        with open_unchanged(path) as db:
            yield db
        return
    _leave_wal(path)
    with connect(path) as db:
        if 0 < _format_of(db, path) < _CURRENT_FORMAT:
            with suppress(sqlite3.OperationalError), connect(path) as writer, writer:
                writer.execute("PRAGMA busy_timeout = 0")  # a reader should not wait to write
                writer.execute("BEGIN IMMEDIATE")
                _convert(writer, _format_of(writer, path))  # another window may have been first
        with _in_current_format(db, path) as current:
            yield current


@contextmanager
def open_unchanged(path: Path) -> Iterator[sqlite3.Connection]:
    """Leaves the file as it is. Even reading rewrites a file in WAL mode, so that is copied.

    A process that is writing the store must not call this: closing the file drops its locks.
    """
    place, mark = _WAL_IN_HEADER
    with path.open("rb") as file:
        is_wal = file.read(place.stop)[place] == mark
    with (
        _copy_without_wal(path) if is_wal else nullcontext(path) as source,
        connect(source) as db,
        _in_current_format(db, path) as current,
    ):
        yield current


@contextmanager
def open_empty() -> Iterator[sqlite3.Connection]:
    """A store in memory, with the current format's tables and no records."""
    with connect(":memory:") as db:
        _convert(db, 0)
        yield db


@contextmanager
def _in_current_format(db: sqlite3.Connection, path: Path) -> Iterator[sqlite3.Connection]:
    """Gives the store itself, or a converted copy in memory if its format is older."""
    db.execute("BEGIN")  # so that the format cannot change before the records are read
    if (found := _format_of(db, path)) == _CURRENT_FORMAT:
        yield db
        return
    with connect(":memory:") as copy:
        db.backup(copy)
        _convert(copy, found)
        yield copy


def _format_of(db: sqlite3.Connection, path: Path) -> int:
    """The format's number, which is zero while the file is empty."""
    [found] = db.execute("PRAGMA user_version").fetchone()
    if found > _CURRENT_FORMAT:
        raise JdriftError(f"{path} has format {found}, which needs a newer jdrift")
    return int(found)


def _convert(db: sqlite3.Connection, old_format: int) -> None:
    for number, statements in enumerate(_FORMATS[old_format:], old_format + 1):
        for statement in (*statements, f"PRAGMA user_version = {number}"):
            db.execute(statement)


@contextmanager
def _copy_without_wal(path: Path) -> Iterator[Path]:
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        copy = shutil.copyfile(path, Path(scratch, path.name))
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}-wal", f"{copy}-wal")
        _leave_wal(copy)
        yield copy


def _leave_wal(path: Path) -> None:
    """Moves a file in WAL mode, with its pending log, to SQLite's rollback journal.

    The exclusive lock needs no shared memory. A file that is in use is left for a later call.
    """
    with suppress(sqlite3.OperationalError, OSError), closing(sqlite3.connect(path, 0)) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        if db.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",):
            Path(f"{path}-shm").unlink(missing_ok=True)
