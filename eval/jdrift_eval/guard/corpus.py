"""The repositories of a manifest, split into those that the guard was developed on and the rest."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from jdrift.java.resolve.names import package_of, source_roots
from jdrift.java.syntax import parse
from jdrift_training.corpus.manifest import read_manifest


class Split(StrEnum):
    DEVELOPMENT = "development"
    HELD_OUT = "held-out"
    ALL = "all"


@dataclass(frozen=True)
class Repository:
    name: str
    java: int
    root: Path
    """The source root that holds its probe file."""

    def files(self) -> list[Path]:
        return sorted(path for path in self.root.rglob("*.java") if "-" not in path.name)


def read_repositories(manifest: Path, checkouts: Path, split: Split) -> list[Repository]:
    """Every third row is for development. Checkouts are named owner+name."""
    repositories = []
    for index, entry in enumerate(read_manifest(manifest, also=("java", "probe_file"))):
        if split == Split.ALL or (index % 3 == 0) == (split == Split.DEVELOPMENT):
            probe = checkouts / entry.folder_name / entry.cells["probe_file"]
            root = source_roots(probe, package_of(parse(probe.read_bytes()).root_node))[0]
            repositories.append(Repository(entry.name, int(entry.cells["java"]), root))
    return repositories
