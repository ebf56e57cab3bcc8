"""How much a model downloads, and how much disk and memory its export takes."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import psutil

from jdrift.errors import JdriftError
from jdrift.models.hub_cache import hub_cache

# The fp32 graphs and the 8-bit ones, each with a second copy of a tied embedding.
_DISK_BYTES_A_PARAMETER = 6.3
# An export holds the checkpoint in fp32 while it runs the graphs.
_MEMORY_BYTES_A_PARAMETER = 10


@dataclass(frozen=True)
class Footprint:
    """Sizes are in bytes. All but the download's are estimates."""

    download: float
    parameters: float

    @property
    def export(self) -> float:
        return self.parameters * _DISK_BYTES_A_PARAMETER

    @property
    def disk(self) -> float:
        return self.download + self.export

    @property
    def memory(self) -> float:
        return self.parameters * _MEMORY_BYTES_A_PARAMETER

    def describe(self, name: str) -> str:
        download = f"is a download of {size_text(self.download)}, and " if self.download else ""
        return (
            f"{name} {download}needs about {size_text(self.disk)} of disk,"
            f" and {size_text(self.memory)} of memory while it is exported"
        )

    def require_room(self, name: str, target: Path, may_swap: bool) -> None:
        """The export goes to `target`. The download goes to the hub's cache, on any disk."""
        cache, target = _nearest_existing(hub_cache()), _nearest_existing(target)
        is_one_disk = cache.stat().st_dev == target.stat().st_dev
        needs = {target: self.disk} if is_one_disk else {cache: self.download, target: self.export}
        for folder, needed in needs.items():
            if (free := shutil.disk_usage(folder).free) < needed:
                raise JdriftError(
                    f"there is no room for {name} (it needs about {size_text(needed)} of disk,"
                    f" and {size_text(free)} is free): free some space on the disk of {folder}"
                )
        free = psutil.virtual_memory().available + (psutil.swap_memory().free if may_swap else 0)
        if free < self.memory:
            raise JdriftError(
                f"there is too little memory for {name} (its export needs about"
                f" {size_text(self.memory)}, and {size_text(free)} is free): close other programs,"
                " or import a model that was exported on another machine"
            )


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.{int(size < 1e7)}f} MB"


def _nearest_existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.absolute().parents) if folder.exists())
