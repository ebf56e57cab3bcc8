"""How much a replica takes on, and how it says no."""

import time
from dataclasses import dataclass
from http import HTTPStatus

from jdrift.errors import JdriftError

REQUESTS_A_SECOND, BURST = 100, 300
EDITORS_A_USER = 4
RUNNING_A_USER = 8
"""Those that are being stopped count too."""


@dataclass(frozen=True)
class Limits:
    batch: int = 8
    cache_megabytes: int = 2048
    requests: int = 64


class Refusal(JdriftError):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class RateLimit:
    """A token bucket for each user."""

    def __init__(self) -> None:
        self._full_at: dict[str, float] = {}

    def spend(self, user: str) -> None:
        now = time.monotonic()
        full_at = max(now, self._full_at.get(user, now)) + 1 / REQUESTS_A_SECOND
        if full_at - now > BURST / REQUESTS_A_SECOND:
            reason = f"a token may make {REQUESTS_A_SECOND} requests a second"
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, reason)
        self._full_at[user] = full_at
