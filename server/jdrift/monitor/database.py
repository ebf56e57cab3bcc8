"""Connections to a SQLite file that may be on a network folder, and their errors in plain words.

The file has SQLite's default rollback journal. WAL needs shared memory, which such folders lack.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from jdrift.errors import DiskFull, JdriftError, first_line, needing_space

_PATIENCE_SECONDS = 2
# SQLITE_ERROR is raised for a table or a column that is missing.
_DAMAGE = sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB


@contextmanager
def connect(path: Path | str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, _PATIENCE_SECONDS)) as db:
        db.text_factory = bytes  # or one cell that is not UTF-8 would fail the whole query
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
