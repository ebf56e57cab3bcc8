"""The study's filter: a repository must compile with Maven. This runs its code."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import JdriftError

_SECONDS = 1200


def find_maven() -> str:
    if maven := shutil.which("mvn"):
        return maven
    raise JdriftError("mvn is not on the PATH: install Maven, or leave out --compile")


def require_compiles(maven: str, folder: Path) -> None:
    """Builds a copy, so that the snapshot stays as it is."""
    if not (folder / "pom.xml").is_file():
        raise JdriftError("it has no pom.xml at its top")
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        try:
            result = subprocess.run(
                [maven, "--batch-mode", "--quiet", "compile"],
                cwd=shutil.copytree(folder, Path(scratch) / "project"),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise JdriftError(f"`mvn compile` took over {_SECONDS // 60} minutes") from error
    if result.returncode:
        raise JdriftError("`mvn compile` failed")
