"""Gradle's cache of downloads: GROUP/ARTIFACT/VERSION/HASH."""

from pathlib import Path

from jdrift.project.files import BuildFiles
from jdrift.project.maven.repository import Coordinates, MavenRepository
from jdrift.workspace.disk import stamp_of


class GradleCache(MavenRepository):
    """What it lacks is looked for in `maven_local`."""

    def __init__(self, home: Path, files: BuildFiles, maven_local: MavenRepository) -> None:
        super().__init__(home / "caches/modules-2/files-2.1", files)
        self._maven_local = maven_local
        self._listings: dict[Coordinates, list[Path]] = {}

    def versions(self, group: str, artifact: str) -> list[str]:
        return super().versions(group, artifact) or self._maven_local.versions(group, artifact)

    def _folder(self, group: str, artifact: str, *below: str) -> Path:
        return self._root / "/".join((group, artifact, *below))

    def _find_file(self, named: Coordinates, name: str) -> Path | None:
        if named not in self._listings:
            hashes = self._files.children(self._folder(*named))
            self._listings[named] = [path for one in hashes for path in self._files.children(one)]
        # A snapshot is kept once for each build of it.
        found = (path for path in self._listings[named] if path.name == name)
        newest = max(found, key=lambda path: stamp_of(path) or (), default=None)
        return newest or self._maven_local.find_file(named, name)
