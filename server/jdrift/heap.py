"""The C allocator of a process that runs for days."""

import ctypes
import platform

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Before any thread starts. glibc gives each its own arena, and keeps what is freed there."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
