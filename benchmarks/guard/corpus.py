"""The repositories of a manifest, split into those that the guard was developed on and the rest."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from jdrift.index.project_index import ProjectIndex
from jdrift.java.symbols.table import Header, SourceSet
from jdrift.workspace.walk import own_files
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

    def index(self) -> ProjectIndex:
        project = ProjectIndex(self.root)
        project.refresh()
        return project

    def files(self) -> list[Path]:
        return sorted(path for path in own_files(self.root, ".java") if "-" not in path.name)


def read_repositories(manifest: Path, checkouts: Path, split: Split) -> list[Repository]:
    """Every third row is for development. Checkouts are named owner+name."""
    repositories = []
    for index, entry in enumerate(read_manifest(manifest, also=("java", "probe_file"))):
        if split == Split.ALL or (index % 3 == 0) == (split == Split.DEVELOPMENT):
            probe = checkouts / entry.folder_name / entry.cells["probe_file"]
            package = Header.read(probe, probe.read_text("latin-1"), SourceSet()).package
            root = probe.parents[package.count(".") + 1]
            repositories.append(Repository(entry.name, int(entry.cells["java"]), root))
    return repositories
