"""Runs a hidden `jdrift model` command. Its memory goes back to the system with its process."""

import os
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

from jdrift.errors import JdriftError
from jdrift.progress import Progress

_PROGRESS_PREFIX = "progress: "
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)  # Windows has no niceness


def run_child(arguments: list[str], what: str, progress: Progress, background: bool) -> None:
    """In the `background`, it gives way to every other program."""
    with subprocess.Popen(
        # -P: the working directory may be a project, whose files must not be imported.
        [sys.executable, "-P", "-m", "jdrift", "model", *arguments],
        stdin=subprocess.PIPE,  # it exits when this closes, so it cannot outlive us
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"PYTHONUTF8": "1"},
    ) as child:
        assert child.stdout
        if background:
            with suppress(psutil.Error):
                psutil.Process(child.pid).nice(_LOW_PRIORITY)
        last_words = ""
        for line in map(str.strip, child.stdout):
            if line.startswith(_PROGRESS_PREFIX):
                progress(line.removeprefix(_PROGRESS_PREFIX))
            else:
                last_words = line or last_words
        code = child.wait()
    if code not in (0, 1, 2):
        raise JdriftError(f"{what} was killed, perhaps for lack of memory: try again")
    if code:
        raise JdriftError(last_words.removeprefix("jdrift: "))


def attach_to_parent() -> Progress:
    """Call it after the imports: on Windows, a blocked read of stdin stalls their loading."""

    def exit_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    return lambda step: print(f"\n{_PROGRESS_PREFIX}{step}", flush=True)
