"""Connections to a SQLite file that may be on a network folder, and their errors in plain words.

The file has SQLite's default rollback journal. WAL needs shared memory, which such folders lack.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import DiskFull, JdriftError, first_line, needing_space

_PATIENCE_SECONDS = 2
# The first is for a table or a column that is not there.
_DAMAGE = sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
_WAL_IN_HEADER = slice(18, 20), b"\2\2"


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    _leave_wal(path)
    with _connect(path) as db:
        yield db


@contextmanager
def connect_unchanged(path: Path) -> Iterator[sqlite3.Connection]:
    """Even reading rewrites a file in WAL mode, so a copy of such a one is opened.

    Not for a process with other connections: closing the file here would drop their locks.
    """
    place, mark = _WAL_IN_HEADER
    with path.open("rb") as file:
        is_wal = file.read(place.stop)[place] == mark
    if not is_wal:
        with _connect(path) as db:
            yield db
        return
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        copy = shutil.copyfile(path, Path(scratch, path.name))
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}-wal", f"{copy}-wal")
        with connect(copy) as db:
            yield db


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        with needing_space(path):
            yield
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # it may quote a damaged schema
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            raise DiskFull(path, first_line(error)) from error
        if code in _DAMAGE or not isinstance(error, sqlite3.OperationalError):
            raise JdriftError(
                f"{path} is damaged ({first_line(error)}): run `jdrift monitor --erase`"
            ) from error
        raise JdriftError(f"{path} cannot be used now ({first_line(error)})") from error
    except OSError as error:
        raise JdriftError(f"{path} cannot be used now ({first_line(error)})") from error


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, _PATIENCE_SECONDS)) as db:
        db.text_factory = bytes  # or one cell that is not UTF-8 would fail the whole query
        yield db


def _leave_wal(path: Path) -> None:
    """Converts a file that an earlier release wrote, with its pending log.

    Under an exclusive lock that needs no shared memory. One in use is left for a later call.
    """
    with suppress(sqlite3.OperationalError, OSError), closing(sqlite3.connect(path, 0)) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        if db.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",):
            Path(f"{path}-shm").unlink(missing_ok=True)
