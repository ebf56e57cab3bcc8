"""Which machines and Pythons have wheels for each extra.

The VS Code extension runs this file, before anything is installed, on each Python that it finds:
`python platforms.py cpu train` fails with what is missing. So it imports only the standard
library, and parses on an old Python 3.
"""

from __future__ import annotations

import platform
import sys
import sysconfig
from typing import NamedTuple

_OLDEST_PYTHON, _NEWEST_PYTHON = (3, 11), (3, 14)
_OLDEST_SYSTEM = {"Linux": (2, 28), "macOS": (14,), "Windows": ()}
_X64, _ARM64 = "x86-64", "arm64"
_PROCESSORS = {"x86_64": _X64, "amd64": _X64, "aarch64": _ARM64, "arm64": _ARM64}
_LINUX = {("Linux", _X64), ("Linux", _ARM64)}
_WHEELS = {
    "cpu": ("ONNX Runtime", _LINUX | {("Windows", _X64), ("Windows", _ARM64), ("macOS", _ARM64)}),
    "cuda": ("ONNX Runtime's CUDA build", _LINUX | {("Windows", _X64)}),
    "train": ("torch", _LINUX | {("Windows", _X64), ("macOS", _ARM64)}),
}


class Platform(NamedTuple):
    system: str
    processor: str
    """That this Python was built for, which under emulation is not the machine's."""
    release: tuple[int, ...]
    """Of macOS, or of Linux's glibc."""
    python: tuple[int, ...]

    @classmethod
    def current(cls) -> Platform:
        system = platform.system().replace("Darwin", "macOS")
        built_for = sysconfig.get_platform().rpartition("-")[2]
        processor = built_for if system == "Windows" else platform.machine()
        libc, libc_version = platform.libc_ver()
        release = libc_version if libc == "glibc" else platform.mac_ver()[0]
        return cls(
            system,
            _PROCESSORS.get(processor, processor) if sys.maxsize > 2**32 else "32 bits",
            tuple(int(part) for part in release.split(".") if part.isdigit()),
            sys.version_info[:2],
        )

    def lacks(self, extra: str) -> str | None:
        """Why the extra cannot be installed here, and what to do."""
        library, built = _WHEELS.get(extra, _WHEELS["cpu"])  # the others ask no more
        if (self.system, self.processor) not in built:
            here = f"{library} has no current build for {self.system} on {self.processor}"
            if (self.system, self.processor) == ("macOS", _X64) and extra != "cuda":
                return f"{here}. On Apple silicon, use an arm64 Python; on Intel, the container"
            return f"{here}. Use {'the CPU' if extra == 'cuda' else 'another machine for that'}"
        is_cuda_on_arm = (extra, self.processor) == ("cuda", _ARM64)
        oldest = (2, 34) if is_cuda_on_arm else _OLDEST_SYSTEM[self.system]
        if self.release < oldest:
            needed = f"{'glibc' if self.system == 'Linux' else self.system} {_dotted(oldest)}"
            return f"{library} needs {needed} or later. Upgrade the system, or use the container"
        # PyYAML, which the hub's client needs, has no wheel for 3.11 there.
        is_windows_on_arm = (self.system, self.processor) == ("Windows", _ARM64)
        first = (3, 12) if is_windows_on_arm else _OLDEST_PYTHON
        if not first <= self.python <= _NEWEST_PYTHON:
            return (
                f"some packages have no build for Python {_dotted(self.python)}."
                f" Install a Python from {_dotted(first)} to {_dotted(_NEWEST_PYTHON)}"
            )
        return None


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


if __name__ == "__main__":
    problem = next(filter(None, map(Platform.current().lacks, sys.argv[1:])), None)
    sys.exit(problem and f"unsupported: {problem}")
