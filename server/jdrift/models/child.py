"""Runs a hidden `jdrift model` command. Its memory goes back to the system with its process."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from jdrift.cancellation import Cancelled
from jdrift.errors import JdriftError
from jdrift.progress import Milestone, Progress

_PROGRESS_PREFIX = "progress: "
_MILESTONE_PREFIX = "milestone: "
_POLL_SECONDS = 0.2
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)  # Windows has no niceness


def run_child(
    arguments: list[str],
    what: str,
    progress: Progress,
    background: bool,
    offline: bool = False,
    must_stop: Callable[[], bool] | None = None,
) -> None:
    """In the `background`, it gives way to every other program. `offline` forbids downloads."""
    with subprocess.Popen(
        # -P: the working directory may be a project, whose files must not be imported.
        [sys.executable, "-P", "-m", "jdrift", "model", *arguments],
        stdin=subprocess.PIPE,  # it exits when this closes, so it cannot outlive us
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"PYTHONUTF8": "1"} | ({"HF_HUB_OFFLINE": "1"} if offline else {}),
    ) as child:
        assert child.stdout and child.stdin
        if must_stop:
            threading.Thread(target=_stop_when, args=[must_stop, child], daemon=True).start()
        if background:
            with suppress(psutil.Error):
                psutil.Process(child.pid).nice(_LOW_PRIORITY)
        last_words = ""
        for line in map(str.strip, child.stdout):
            if line.startswith(_PROGRESS_PREFIX):
                progress(line.removeprefix(_PROGRESS_PREFIX))
            elif line.startswith(_MILESTONE_PREFIX):
                progress(Milestone(line.removeprefix(_MILESTONE_PREFIX)))
            else:
                last_words = line or last_words
        code = child.wait()
        if code and child.stdin.closed:
            raise Cancelled
    if code not in (0, 1, 2):
        raise JdriftError(f"{what} was killed, perhaps for lack of memory: try again")
    if code:
        raise JdriftError(last_words.removeprefix("jdrift: "))


def _stop_when(must_stop: Callable[[], bool], child: "subprocess.Popen[str]") -> None:
    while child.returncode is None and not must_stop():
        time.sleep(_POLL_SECONDS)
    assert child.stdin
    if child.returncode is None:
        child.stdin.close()


def attach_to_parent(clean_up: Callable[[], None] = lambda: None) -> Progress:
    """Once the parent is gone, this process calls `clean_up` and exits.

    Call it after the imports: on Windows, a blocked read of stdin stalls their loading.
    """

    def leave() -> None:
        clean_up()
        os._exit(1)

    def wait_for_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        leave()

    def report(step: str) -> None:
        prefix = _MILESTONE_PREFIX if isinstance(step, Milestone) else _PROGRESS_PREFIX
        try:
            print(f"\n{prefix}{step}", flush=True)
        except OSError:
            leave()

    # Closing a terminal signals this process too. Windows has no SIGHUP.
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(number, lambda *_: leave())
    threading.Thread(target=wait_for_parent, daemon=True).start()
    return report
