"""One model's installed adapters. Each level has a history, whose last entry serves."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import safetensors.numpy
from filelock import FileLock
from pydantic import BaseModel, Field, StringConstraints

from jdrift.errors import JdriftError
from jdrift.models.adapters.peft_folder import Matrices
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


class Routes(Record):
    levels: dict[int, Annotated[list[Installed], Field(min_length=1)]] = Field(default_factory=dict)


class Shelf:
    def __init__(self, model: Manifest, home: Path | None = None) -> None:
        self.model = model
        self.folder = (
            (home or data_home()) / "adapters" / f"{slug(model.name)}-{digest(model.name)}"
        )
        self.routes_path = self.folder / ROUTES_FILE

    def routes(self) -> Routes:
        try:
            return Routes.read(self.routes_path)
        except FileNotFoundError:
            return Routes()
        except JdriftError as error:
            raise JdriftError(f"{error}: mend it, or delete it and install again") from error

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

    def install(self, name: str, matrices: Matrices, levels: list[int]) -> None:
        content = safetensors.numpy.save(matrices)
        sha256 = hashlib.sha256(content).hexdigest()
        new = Installed(name=name, sha256=sha256, base_stamp=self.model.origin_stamp)
        with self._changing() as histories:
            write_atomically(self._path(sha256), content)
            for java in levels:
                histories[java] = [*(old for old in histories.get(java, ()) if old != new), new]

    def roll_back(self, java: int) -> None:
        with self._changing() as histories:
            if java not in histories:
                raise JdriftError(
                    f"Java {java} has no adapter of its own: see `jdrift adapter list`"
                )
            histories[java].pop()

    def remove(self, name: str | None, java: int | None) -> int:
        """Takes out every entry that has this name or hash, and this level, and counts them."""
        with self._changing() as histories:
            before = sum(map(len, histories.values()))
            for level, history in histories.items():
                if java in (None, level):
                    history[:] = [one for one in history if name and not one.is_called(name)]
            return before - sum(map(len, histories.values()))

    @contextmanager
    def _changing(self) -> Iterator[dict[int, list[Installed]]]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            histories = self.routes().levels
            before = _hashes(histories)
            yield histories
            kept = {java: history for java, history in sorted(histories.items()) if history}
            Routes(levels=kept).write(self.routes_path)
            for dropped in before - _hashes(kept):
                self._path(dropped).unlink(missing_ok=True)

    def _path(self, sha256: str) -> Path:
        return self.folder / f"{sha256}.safetensors"


def _hashes(histories: dict[int, list[Installed]]) -> set[str]:
    return {one.sha256 for history in histories.values() for one in history}
