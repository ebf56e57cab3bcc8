"""Who may use the host. A file for each token, named by its hash: replicas need no lock."""

import hashlib
import re
import secrets
import time
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.storage import Record, data_home

_NAME = re.compile(r"\w[\w.@+-]{0,63}")


class Grant(Record):
    name: str
    created: float


class Tokens:
    def __init__(self, home: Path | None = None) -> None:
        self.folder = (home or data_home()) / "host" / "tokens"

    def add(self, name: str) -> str:
        if not _NAME.fullmatch(name):
            raise JdriftError("a token's name is up to 64 letters, digits and any of . _ @ + -")
        if self._paths_of(name):
            raise JdriftError(f"{name} has a token: revoke it first, or choose another name")
        token = f"jdrift_{secrets.token_urlsafe(32)}"
        Grant(name=name, created=time.time()).write(self._path(token))
        return token

    def revoke(self, name: str) -> None:
        if not (paths := self._paths_of(name)):
            raise JdriftError(f"{name} has no token: see `jdrift host token list`")
        for path in paths:
            path.unlink(missing_ok=True)

    def grants(self) -> list[Grant]:
        return sorted(self._all().values(), key=lambda grant: grant.name)

    def owner(self, token: str) -> str | None:
        """Read each time, so that a revocation holds at once."""
        grant = _read(self._path(token))
        return grant.name if grant else None

    def _paths_of(self, name: str) -> list[Path]:
        return [path for path, grant in self._all().items() if grant.name == name]

    def _all(self) -> dict[Path, Grant]:
        return {path: grant for path in self.folder.glob("*.json") if (grant := _read(path))}

    def _path(self, token: str) -> Path:
        """It has 256 random bits, so a slow hash would add nothing."""
        return self.folder / f"{hashlib.sha256(token.encode(errors='replace')).hexdigest()}.json"


def _read(path: Path) -> Grant | None:
    """A damaged one lets nobody in."""
    try:
        return Grant.read(path)
    except (FileNotFoundError, JdriftError):
        return None
