"""Runs an earlier jdrift, out of git's history."""

import io
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

ROOTS = "server", "training", "eval"


def environment_of(commit, folder):
    """The variables with which `jdrift` is that commit's, unpacked in the folder."""
    command = ["git", "archive", commit, *ROOTS]
    if not shutil.which("git"):
        pytest.skip("there is no git")
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("this clone lacks the release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": os.pathsep.join(str(folder / root) for root in ROOTS)}
