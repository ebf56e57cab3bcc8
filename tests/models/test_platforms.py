import subprocess
import sys

import pytest

from jdrift import platforms
from jdrift.errors import pip_install
from jdrift.platforms import Platform

LINUX = Platform("Linux", "x86-64", (2, 36), (3, 11))
MAC = Platform("macOS", "arm64", (14, 2), (3, 14))
WINDOWS_ON_ARM = Platform("Windows", "arm64", (), (3, 13))


@pytest.mark.parametrize(
    ("platform", "extra", "says"),
    [
        (LINUX, "cuda", None),
        (MAC, "train", None),
        (WINDOWS_ON_ARM, "cpu", None),
        (WINDOWS_ON_ARM, "train", "torch has no current build for Windows on arm64"),
        (WINDOWS_ON_ARM._replace(python=(3, 11)), "cpu", "a Python from 3.12"),
        (MAC, "cuda", "Use the CPU"),
        (MAC._replace(processor="x86-64", python=(3, 9)), "cpu", "use an arm64 Python"),
        (MAC._replace(release=(13, 6)), "cpu", "needs macOS 14"),
        (LINUX._replace(release=()), "cpu", "needs glibc 2.28"),  # musl
        (LINUX._replace(processor="arm64", release=(2, 31)), "cuda", "needs glibc 2.34"),
        (LINUX._replace(processor="32 bits"), "cpu", "Linux on 32 bits"),
        (LINUX._replace(python=(3, 15)), "cpu", "Python 3.15. Install a Python from 3.11 to 3.14"),
    ],
)
def test_what_is_missing(platform, extra, says):
    problem = platform.lacks(extra)
    assert says in problem if says else problem is None


def test_no_remedy_is_a_command_that_must_fail(monkeypatch):
    assert "pip install" in pip_install("train")
    monkeypatch.setattr(Platform, "current", lambda: WINDOWS_ON_ARM)
    assert pip_install("train") == WINDOWS_ON_ARM.lacks("train")


def test_the_file_runs_with_nothing_installed():
    subprocess.run([sys.executable, "-I", "-S", platforms.__file__, "cpu", "train"], check=True)
