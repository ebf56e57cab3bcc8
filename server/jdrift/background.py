"""Keeps a background thread alive, and its log short, when one input fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from jdrift.errors import kind_and_place


class FailureLog:
    """Logs each distinct failure once, since a thread that polls meets it again and again."""

    def __init__(self, logger: logging.Logger) -> None:
        self._logger = logger
        self._logged: set[str] = set()

    def report(self, message: str, error: Exception | None = None) -> None:
        """The error's own message is left out, because it may quote source text."""
        text = f"{message}: {kind_and_place(error)}" if error else message
        if text not in self._logged:
            self._logged.add(text)
            self._logger.error("%s", text)

    @contextmanager
    def surviving(self, message: str) -> Iterator[None]:
        """Reports and swallows any error that the block raises."""
        try:
            yield
        except Exception as error:
            self.report(message, error)
