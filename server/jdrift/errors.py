"""Failures that are expected, as opposed to bugs."""

import errno
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions

from jdrift.platforms import Platform

TRAINING_PACKAGES = "torch", "transformers", "peft", "accelerate"
EXTRA_OF = dict.fromkeys(TRAINING_PACKAGES, "train") | {"pyarrow": "dataset"}
_NO_SPACE = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


class JdriftError(Exception):
    """Its message is one line for the user: the cause and the remedy, and never source text."""


class DiskFull(JdriftError):
    def __init__(self, what: object, cause: str) -> None:
        super().__init__(
            f"there is no room for {what} ({cause}): free some space on that disk, as with"
            " `jdrift model remove` or `jdrift adapter remove`, and try again"
        )


@contextmanager
def needing_space(what: object) -> Iterator[None]:
    """Raises DiskFull for a write that found no room, in whichever library."""
    try:
        yield
    except JdriftError:
        raise
    except Exception as error:
        if cause := _lack_of_space(error):
            raise DiskFull(getattr(error, "filename", None) or what, cause) from error
        raise


def _lack_of_space(error: BaseException | None) -> str | None:
    """Rust libraries only quote the system's words, and torch raises an error of its own on top."""
    while error:
        for code in _NO_SPACE:
            if getattr(error, "errno", None) == code or f"{os.strerror(code)} (os" in str(error):
                return os.strerror(code)
        if isinstance(error, FileNotFoundError) and "No usable temporary" in str(error):
            return "no temporary folder can be written to"
        error = error.__context__
    return None


def pip_install(extra: str | None = None) -> str:
    """The remedy for a missing package. pip adds the extra to the jdrift that is installed."""
    extra = extra or ("cuda" if any(distributions(name="onnxruntime-gpu")) else "cpu")
    if problem := Platform.current().lacks(extra):
        return problem
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'run `{python} -m pip install "jdrift[{extra}]"`'


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")


def kind_and_place(error: BaseException) -> str:
    """A bug, fit for the log: without its message, which may quote source text."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"
