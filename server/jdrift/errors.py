"""Failures that are expected, as opposed to bugs."""

import sys
import traceback
from importlib.metadata import distributions


class JdriftError(Exception):
    """Its message is one line for the user: the cause and the remedy, and never source text."""


class Cancelled(Exception):
    """Nobody wants the result any more."""


def pip_install(extra: str | None = None) -> str:
    """The remedy for a missing package. pip adds the extra to the jdrift that is installed."""
    extra = extra or ("cuda" if any(distributions(name="onnxruntime-gpu")) else "cpu")
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'run `{python} -m pip install "jdrift[{extra}]"`'


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")


def kind_and_place(error: BaseException) -> str:
    """A bug, fit for the log: without its message, which may quote source text."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"
