import platform
import subprocess
import sys

import pytest

SCRIPT = """
import ctypes, threading
from jdrift.heap import share_one_heap

share_one_heap()
(thread := threading.Thread(target=bytearray, args=[10_000])).start()
thread.join()
ctypes.CDLL(None).malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has arenas")
def test_a_new_thread_gets_no_arena_of_its_own():
    report = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True).stderr
    assert report.count("Arena ") == 1
