"""One model's installed adapters. Each level has a history, whose last entry serves."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import safetensors.numpy
from filelock import FileLock
from pydantic import BaseModel, Field, StringConstraints

from jdrift.errors import JdriftError
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.interface import Adapter
from jdrift.models.manifest import Manifest
from jdrift.storage import Record, data_home, digest, slug, write_atomically

ROUTES_FILE = "routes.json"
SHORT_HASH = 10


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


class Routes(Record):
    levels: dict[int, Annotated[list[Installed], Field(min_length=1)]] = Field(default_factory=dict)
    workspace: Path | None = None
    project: list[Installed] = Field(default_factory=list)

    @property
    def histories(self) -> Histories:
        every = [*self.levels.items(), (None, self.project)]
        return {java: list(history) for java, history in every if history}


class Shelf:
    """The adapters that serve everywhere, or those that serve only below a workspace's folder."""

    def __init__(
        self, model: Manifest, home: Path | None = None, workspace: Path | None = None
    ) -> None:
        self.model = model
        self.workspace = workspace
        self._home = home or data_home()
        self.folder = self._home / "adapters" / f"{slug(model.name)}-{digest(model.name)}"
        if workspace:
            self.folder /= (
                f"workspaces/{slug(workspace.name)}-{digest(os.path.normcase(workspace))}"
            )
        self.routes_path = self.folder / ROUTES_FILE

    def of_workspace(self, workspace: Path | None) -> "Shelf":
        """Its path is resolved already."""
        return Shelf(self.model, self._home, workspace)

    def serving(self, path: Path | None) -> list["Shelf"]:
        """Those of the workspaces that hold the path, innermost first, and then the shared one."""
        real = Path(os.path.realpath(path)) if path else None
        around = map(self.of_workspace, (real, *real.parents)) if real else ()
        return [*(shelf for shelf in around if shelf.routes_path.exists()), self.of_workspace(None)]

    def routes_paths(self) -> list[Path]:
        """The shared shelf's, and every workspace's."""
        shared = self.of_workspace(None)
        return [shared.routes_path, *sorted(shared.folder.glob(f"workspaces/*/{ROUTES_FILE}"))]

    def all_shelves(self) -> list["Shelf"]:
        return [self.of_workspace(_read(path).workspace) for path in self.routes_paths()]

    def routes(self) -> Routes:
        return _read(self.routes_path)

    def matrices(self, installed: Installed) -> Matrices:
        """Its errors finish a sentence that begins with the adapter's name."""
        if installed.base_stamp != self.model.origin_stamp:
            raise JdriftError(f"is for an earlier {self.model.name}: install it again if it fits")
        path = self._path(installed.sha256)
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != installed.sha256:
            raise JdriftError("is missing or damaged: install it again")
        return safetensors.numpy.load(content)

    def problem(self, installed: Installed) -> str | None:
        try:
            self.matrices(installed)
        except JdriftError as error:
            return f"it {error}"
        return None

    def install(self, name: str, matrices: Matrices, levels: Sequence[int | None]) -> None:
        assert self.workspace or None not in levels
        content = safetensors.numpy.save(matrices)
        sha256 = hashlib.sha256(content).hexdigest()
        new = Installed(name=name, sha256=sha256, base_stamp=self.model.origin_stamp)
        with self._changing() as histories:
            write_atomically(self._path(sha256), content)
            for java in levels:
                histories[java] = [*(old for old in histories.get(java, ()) if old != new), new]

    def roll_back(self, java: int | None) -> None:
        if java not in self.routes().histories:
            raise JdriftError(
                f"{self.describe(java)} has no adapter of its own: see `jdrift adapter list`"
            )
        with self._changing() as histories:
            histories[java] = histories.get(java, [])[:-1]

    def remove(self, name: str | None, java: int | None) -> int:
        """Takes out every entry that has this name or hash, and this level, and counts them.

        With neither, it takes out the project's.
        """
        if not self.routes_path.exists():
            return 0
        with self._changing() as histories:
            before = sum(map(len, histories.values()))
            for level, history in histories.items():
                if level == java or (name and not java):
                    history[:] = [one for one in history if name and not one.is_called(name)]
            return before - sum(map(len, histories.values()))

    def describe(self, *levels: int | None) -> str:
        if None in levels:
            return str(self.workspace)
        place = f" in {self.workspace}" if self.workspace else ""
        return f"Java {', '.join(map(str, levels))}{place}"

    @contextmanager
    def _changing(self) -> Iterator[Histories]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            histories = self.routes().histories
            before = _hashes(histories)
            yield histories
            levels = {java: history for java, history in histories.items() if java and history}
            Routes(
                levels=dict(sorted(levels.items())),
                workspace=self.workspace,
                project=histories.get(None, []),
            ).write(self.routes_path)
            for dropped in before - _hashes(histories):
                self._path(dropped).unlink(missing_ok=True)

    def _path(self, sha256: str) -> Path:
        return self.folder / f"{sha256}.safetensors"


def as_adapter(name: str, matrices: Matrices) -> Adapter:
    """With the hash that it would have once installed."""
    return Adapter(name, hashlib.sha256(safetensors.numpy.save(matrices)).hexdigest(), matrices)


def _read(path: Path) -> Routes:
    try:
        return Routes.read(path)
    except FileNotFoundError:
        return Routes()
    except JdriftError as error:
        raise JdriftError(f"{error}: mend it, or delete it and install again") from error


def _hashes(histories: Histories) -> set[str]:
    return {one.sha256 for history in histories.values() for one in history}
