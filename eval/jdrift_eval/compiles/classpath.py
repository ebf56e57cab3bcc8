"""The classpath that a user gives."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from jdrift.errors import JdriftError

_ARCHIVES = (".jar", ".zip")


def read_classpath(given: Iterable[str], warn: Callable[[str], None]) -> list[Path]:
    """Each is a path list, or a file that holds one."""
    found: list[Path] = []
    for value in given:
        entries = list(_entries(_listed_in(value)))
        missing = [entry for entry in entries if not os.path.exists(entry)]  # noqa: PTH110
        if missing and missing == entries:
            raise JdriftError(
                f"--classpath names {missing[0]}, which does not exist: give jars and folders, or"
                " the file that `mvn dependency:build-classpath -Dmdep.outputFile=FILE` writes"
            )
        if missing:  # as javac allows, and as builds list folders that they have not made
            warn(f"{len(missing)} of the classpath's entries do not exist, such as {missing[0]}")
        found += (entry for entry in entries if entry not in missing)
    return list(dict.fromkeys(found))


def _listed_in(value: str) -> str:
    # pathlib would raise for a list that is longer than a file's name may be.
    if os.path.isfile(value) and not value.lower().endswith(_ARCHIVES):  # noqa: PTH113
        return Path(value).read_text("utf-8-sig", errors="replace")
    return value


def _entries(listed: str) -> Iterator[Path]:
    for line in listed.splitlines():
        for name in filter(None, map(str.strip, line.split(os.pathsep))):
            path = Path(name).expanduser().absolute()
            if path.name == "*" and path.parent.is_dir():  # javac's launcher does this, not its API
                yield from sorted(jar for jar in path.parent.iterdir() if jar.suffix == ".jar")
            else:
                yield path
