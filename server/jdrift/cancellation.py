"""Stopping work whose result nobody wants any more."""

import threading
from collections.abc import Callable

CheckCancelled = Callable[[], None]
"""Called between steps. It raises Cancelled to stop the work."""


class Cancelled(Exception):
    pass


def never_cancelled() -> None:
    pass


def cancelled_by(stop: threading.Event) -> CheckCancelled:
    def check_cancelled() -> None:
        if stop.is_set():
            raise Cancelled

    return check_cancelled
