"""Results that are worked out once, with no lock that unrelated work would wait for."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


@dataclass
class Slot:
    content: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Memo:
    """A lock for each key, so a thread waits only for a result that it needs itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots: dict[Hashable, Slot] = {}

    @contextmanager
    def slot(self, *key: Hashable) -> Iterator[Slot]:
        with self._lock:
            slot = self._slots.get(key) or self._slots.setdefault(key, Slot())
        with slot.lock:
            yield slot


class cached_property(Generic[Result]):
    """Before Python 3.12, that of functools holds one lock for all instances of a class."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> Result:
        result = vars(instance)[self._compute.__name__] = self._compute(instance)
        return result
