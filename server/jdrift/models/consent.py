"""Which models the user has allowed an idle server to download. Every window shares the answer."""

import time
from collections.abc import Iterable
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.models.store import ModelStore
from jdrift.storage import Record


class Consent(Record):
    allowed: tuple[str, ...] = ()
    at: float = 0


def read_consent(store: ModelStore) -> Consent:
    try:
        return Consent.read(_path(store))
    except (JdriftError, OSError):
        return Consent()


def allow_downloads(store: ModelStore, names: Iterable[str]) -> None:
    Consent(allowed=tuple(names), at=time.time()).write(_path(store))


def was_asked(store: ModelStore) -> bool:
    return _path(store).exists()


def claim_question(store: ModelStore) -> bool:
    """True for the first caller only. It leaves an empty file, which allows nothing."""
    try:
        _path(store).touch(0o600, exist_ok=False)
    except OSError:
        return False
    return True


def _path(store: ModelStore) -> Path:
    return store.root / "consent.json"
