"""The server must not outlive its editor, which may die without closing the pipe."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import psutil

_POLL_SECONDS = 0.5

before_exit: list[Callable[[], None]] = []
"""Each must return quickly."""


def exit_now(code: int) -> NoReturn:
    """An orderly exit would wait for threads that are reading stdin or downloading."""
    for finish in before_exit:
        finish()
    sys.stderr.flush()
    os._exit(code)


def exit_with(process_id: int) -> None:
    """Does nothing for a process that cannot be seen from here, as from a container."""

    def watch(editor: psutil.Process) -> None:
        with suppress(psutil.NoSuchProcess):
            while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_SECONDS)
        exit_now(1)

    with suppress(psutil.Error, ValueError):
        threading.Thread(target=watch, args=[psutil.Process(process_id)], daemon=True).start()
