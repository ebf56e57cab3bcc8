"""One model's installed adapters. Each level has a history, whose last entry serves."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import safetensors.numpy
from filelock import FileLock
from pydantic import BaseModel, Field, StringConstraints

from jdrift.errors import DiskFull, JdriftError
from jdrift.models.adapters.built_in import BuiltIn, built_in_adapters
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.manifest import Manifest
from jdrift.permissions import make_private_folder
from jdrift.storage import Record, data_home, digest, sha256, slug, write_atomically
from jdrift.workspace.disk import stamp_of

ROUTES_FILE = "routes.json"
SHORT_HASH = 10
_TOMBSTONE = ".removed"
_NO_BUILT_IN = "built-in.off"
_DAMAGED = "is missing or damaged: install it again"


class Installed(BaseModel, frozen=True):
    name: str
    """The hub name or folder that it came from."""
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
    base_stamp: str = ""
    """The model's `origin_stamp` when this was installed."""

    def is_called(self, name: str) -> bool:
        return name == self.name or (len(name) >= SHORT_HASH and self.sha256.startswith(name))


Histories = dict[int | None, list[Installed]]
"""By level. None stands for the project's adapter, which goes on top of any level's."""
Entry = tuple[int | None, Installed]


class Routes(Record):
    levels: dict[int, Annotated[list[Installed], Field(min_length=1)]] = Field(default_factory=dict)
    workspace: Path | None = None
    project: list[Installed] = Field(default_factory=list)

    @property
    def histories(self) -> Histories:
        every = [*self.levels.items(), (None, self.project)]
        return {java: list(history) for java, history in every if history}

    @classmethod
    def of(cls, histories: Histories, workspace: Path | None) -> "Routes":
        levels = {java: history for java, history in histories.items() if java and history}
        project = histories.get(None, [])
        return cls(levels=dict(sorted(levels.items())), workspace=workspace, project=project)


@lru_cache(256)  # each key asks for every folder above its file
def _routes_path(home: Path, model: str, workspace: Path | None) -> Path:
    folder = home / "adapters" / f"{slug(model)}-{digest(model)}"
    if workspace:
        folder /= f"workspaces/{slug(workspace.name)}-{digest(os.path.normcase(workspace))}"
    return folder / ROUTES_FILE


@lru_cache(64)
def _hash_of(path: Path, stamp: object) -> str:
    """The stamp is part of the cache's key, so a file is hashed again only when it changes."""
    return sha256(path)


class Registry:
    """The adapters that serve everywhere, or those that serve only below a workspace's folder."""

    def __init__(
        self, model: Manifest, home: Path | None = None, workspace: Path | None = None
    ) -> None:
        self.model = model
        self.workspace = workspace
        self._home = home or data_home()
        self.routes_path = _routes_path(self._home, model.name, workspace)
        self.folder = self.routes_path.parent

    def of_workspace(self, workspace: Path | None) -> "Registry":
        """Its path is resolved already."""
        return Registry(self.model, self._home, workspace)

    def serving(self, path: Path | None) -> list["Registry"]:
        """Those of the workspaces that hold the path, innermost first, and then the shared one."""
        real = Path(os.path.realpath(path)) if path else None
        around = map(self.of_workspace, (real, *real.parents)) if real else ()
        return [
            *(registry for registry in around if registry.routes_path.exists()),
            self.of_workspace(None),
        ]

    def routes_paths(self) -> list[Path]:
        """The shared registry's, and every workspace's."""
        shared = self.of_workspace(None)
        return [shared.routes_path, *sorted(shared.folder.glob(f"workspaces/*/{ROUTES_FILE}"))]

    def stamp(self) -> object:
        """Changes with what this registry serves."""
        return stamp_of(self.routes_path), self._tombstones(), self._off_switch.exists()

    def all_registries(self) -> list["Registry"]:
        return [self.of_workspace(_read(path).workspace) for path in self.routes_paths()]

    def routes(self) -> Routes:
        removed, routes = self._tombstones(), _read(self.routes_path)
        if not removed:
            return routes
        kept = {
            java: [one for one in history if self._tombstone(java, one) not in removed]
            for java, history in routes.histories.items()
        }
        return Routes.of(kept, routes.workspace)

    def built_in(self) -> dict[int, BuiltIn]:
        """None if they are turned off."""
        return {} if self._off_switch.exists() else built_in_adapters(self.model.name)

    def serve_built_in(self, is_on: bool) -> None:
        if is_on:
            self._off_switch.unlink(missing_ok=True)
        else:
            make_private_folder(self._off_switch.parent)
            self._off_switch.touch()

    @property
    def _off_switch(self) -> Path:
        return self.of_workspace(None).folder / _NO_BUILT_IN

    def matrices(self, installed: Installed) -> Matrices:
        """Its errors finish a sentence that begins with the adapter's name."""
        if mismatch := self.mismatch(installed):
            raise JdriftError(mismatch)
        path = self._path(installed.sha256)
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != installed.sha256:
            raise JdriftError(_DAMAGED)
        return safetensors.numpy.load(content)

    def installed_at(self, installed: Installed) -> float:
        return self._path(installed.sha256).stat().st_mtime

    def mismatch(self, installed: Installed) -> str | None:
        """Says so if the model's folder has been imported anew since the adapter was installed."""
        if installed.base_stamp == self.model.origin_stamp:
            return None
        return f"is for an earlier {self.model.name}: install it again if it fits"

    def problem(self, installed: Installed) -> str | None:
        """What `matrices` would raise. Asking again costs only a `stat`."""
        path = self._path(installed.sha256)
        is_intact = path.is_file() and _hash_of(path, stamp_of(path)) == installed.sha256
        return self.mismatch(installed) or (None if is_intact else _DAMAGED)

    def install(self, name: str, matrices: Matrices, levels: Sequence[int | None]) -> None:
        assert self.workspace or None not in levels
        content = safetensors.numpy.save(matrices)
        hashed = hashlib.sha256(content).hexdigest()
        new = Installed(name=name, sha256=hashed, base_stamp=self.model.origin_stamp)
        with self._changing() as histories:
            write_atomically(self._path(hashed), content)
            for java in levels:
                histories[java] = [*(old for old in histories.get(java, ()) if old != new), new]

    def roll_back(self, java: int | None, name: str | None = None) -> None:
        """With a name or a hash, only if that is the newest."""
        if java not in self.routes().histories:
            raise JdriftError(
                f"{self.describe(java)} has no adapter of its own: see `jdrift adapter list`"
            )
        with self._changing() as histories:
            history = histories.get(java, [])
            if name and not (history and history[-1].is_called(name)):
                raise JdriftError(
                    f"{name} is not the newest adapter of {self.describe(java)}:"
                    " see `jdrift adapter list`"
                )
            histories[java] = history[:-1]

    def remove(self, name: str | None, java: int | None) -> int:
        """Takes out every entry that has this name or hash, and this level, and counts them.

        With neither, it takes out the project's.
        """

        def is_meant(level: int | None, one: Installed) -> bool:
            is_its_level = level == java or bool(name and not java)
            return is_its_level and (not name or one.is_called(name))

        if not any(is_meant(*entry) for entry in _entries(self.routes().histories)):
            return 0
        with self._changing() as histories:
            before = len(_entries(histories))
            for level, history in histories.items():
                history[:] = [one for one in history if not is_meant(level, one)]
            return before - len(_entries(histories))

    def describe(self, *levels: int | None) -> str:
        if None in levels:
            return str(self.workspace)
        place = f" in {self.workspace}" if self.workspace else ""
        return f"Java {', '.join(map(str, levels))}{place}"

    @contextmanager
    def _changing(self) -> Iterator[Histories]:
        make_private_folder(self.folder)
        with FileLock(self.folder / ".lock"):
            histories = self.routes().histories
            before = _entries(histories)
            yield histories
            after = _entries(histories)
            try:
                Routes.of(histories, self.workspace).write(self.routes_path)
            except DiskFull:
                if not after < before:
                    self._delete_weights_but(before)
                    raise
                # Freed space may go to another program, but an empty file needs none.
                self._delete_weights_but(after)
                for entry in before - after:
                    self._tombstone(*entry).touch()
            else:
                for tombstone in self._tombstones():
                    tombstone.unlink()
                self._delete_weights_but(after)

    def _delete_weights_but(self, kept: set[Entry]) -> None:
        """Those that a failed or killed install left go too."""
        needed = {self._path(one.sha256) for _, one in kept}
        for path in set(self.folder.glob("*.safetensors*")) - needed:
            path.unlink()

    def _tombstones(self) -> set[Path]:
        return set(self.folder.glob(f"*{_TOMBSTONE}"))

    def _tombstone(self, java: int | None, one: Installed) -> Path:
        """Stands for the removal of an entry, until the routes can be written again."""
        return self.folder / f"{digest(java, one.name, one.sha256, one.base_stamp)}{_TOMBSTONE}"

    def _path(self, sha256: str) -> Path:
        return self.folder / f"{sha256}.safetensors"


def _read(path: Path) -> Routes:
    try:
        return Routes.read(path)
    except FileNotFoundError:
        return Routes()
    except JdriftError as error:
        raise JdriftError(f"{error}: mend it, or delete it and install again") from error


def _entries(histories: Histories) -> set[Entry]:
    return {(java, one) for java, history in histories.items() for one in history}
