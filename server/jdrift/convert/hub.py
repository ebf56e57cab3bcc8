"""Downloads the files of a checkpoint that export reads, and no others."""

import glob
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import DryRunFileInfo, snapshot_download
from huggingface_hub.errors import DryRunError, HfHubHTTPError, LocalEntryNotFoundError
from tqdm.asyncio import tqdm_asyncio

from jdrift.convert.tokenizer import read_json
from jdrift.errors import JdriftError, needing_space
from jdrift.models.acquire import existing_path
from jdrift.models.adapters.peft_folder import CONFIG, PICKLED_WEIGHTS, WEIGHTS
from jdrift.models.hub_cache import draft_cache, repository_folder
from jdrift.models.store import ModelStore
from jdrift.models.trial import ModelTrial
from jdrift.progress import Progress

DESCRIPTION_FILES = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "merges.txt",
]
_WEIGHT_FILES = (
    ["model*.safetensors", "model.safetensors.index.json"],
    ["pytorch_model*.bin", "pytorch_model.bin.index.json"],
)


def description_folder(name: str, progress: Progress) -> Path:
    """Where its config and tokenizer are."""
    if Path(name).is_absolute():
        return existing_path(name)
    return download(name, DESCRIPTION_FILES, progress)


def weights_folder(name: str, progress: Progress) -> Path:
    for patterns in _WEIGHT_FILES:
        folder = Path(name) if Path(name).is_absolute() else download(name, patterns, progress)
        if any(folder.glob(patterns[0])):
            return folder
    raise JdriftError(f"{name} has no weights: it needs model.safetensors or pytorch_model.bin")


def weight_sizes(name: str) -> tuple[int, int]:
    """The bytes of a checkpoint's weights, and how many of them are still to be downloaded."""
    if not Path(name).is_absolute():
        with _explained(name), suppress(DryRunError):  # Without the hub, the cache may have them.
            for patterns in _WEIGHT_FILES:
                files = _listing(name, patterns)
                if any(fnmatch(file.filename, patterns[0]) for file in files):
                    missing = sum(file.file_size or 0 for file in files if file.will_download)
                    return sum(file.file_size or 0 for file in files), missing
    files_here = weight_files(weights_folder(name, _silent))
    return sum(file.stat().st_size for file in files_here), 0


def adapter_folder(name: str, progress: Progress) -> Path:
    folder = download(name, [CONFIG, WEIGHTS], progress)
    return folder if (folder / WEIGHTS).is_file() else download(name, [PICKLED_WEIGHTS], progress)


def weight_files(folder: Path) -> list[Path]:
    """Its one file, or the shards that its index names, since older ones may lie beside them."""
    shards, index = next(pair for pair in _WEIGHT_FILES if any(folder.glob(pair[0])))
    whole, files = folder / shards.replace("*", ""), sorted(folder.glob(shards))
    if whole.is_file():
        return [whole]
    places = read_json(folder / index).get("weight_map") if (folder / index).is_file() else None
    return [file for file in files if not isinstance(places, dict) or file.name in places.values()]


def download(name: str, patterns: list[str], progress: Progress) -> Path:
    """Gives the folder in the hub's cache that holds these files. Only whole files enter it."""
    with _explained(name):
        try:
            missing = [file for file in _listing(name, patterns) if file.will_download]
        except DryRunError as unreachable:
            with suppress(LocalEntryNotFoundError):
                return Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
            raise unreachable
        if missing:
            _fetch(name, missing, progress)
        # Every file is in the cache by now, so the hub's client only links them.
        bar = _bar(name, _silent)
        return Path(snapshot_download(name, allow_patterns=patterns, tqdm_class=bar))


def _listing(name: str, patterns: list[str]) -> list[DryRunFileInfo]:
    bar = _bar(name, _silent)
    return snapshot_download(name, allow_patterns=patterns, tqdm_class=bar, dry_run=True)


def _fetch(name: str, files: list[DryRunFileInfo], progress: Progress) -> None:
    repository = repository_folder(name)
    with draft_cache() as draft:
        snapshot = snapshot_download(
            name,
            revision=files[0].commit_hash,
            allow_patterns=[glob.escape(file.filename) for file in files],
            cache_dir=draft,
            tqdm_class=_bar(name, progress),
        )
        # Both caches have one layout. A snapshot links to a blob, or holds the file itself on a
        # file system without links.
        added, moves = [] if repository.exists() else [repository], {}
        for file in files:
            fetched = Path(snapshot, file.filename)
            entry = repository / "snapshots" / file.commit_hash / file.filename
            blob = repository / "blobs" / fetched.readlink().name if fetched.is_symlink() else entry
            moves[blob] = fetched.resolve()
            added += [entry] if blob.exists() else [entry, blob]
        ModelTrial(ModelStore(), name).note_downloaded(added)
        for blob, whole in moves.items():
            blob.parent.mkdir(parents=True, exist_ok=True)
            whole.replace(blob)


def _silent(step: str) -> None:
    pass


def _bar(name: str, progress: Progress) -> Any:
    """A progress bar class for the hub's client, which reports to `progress` and draws nothing."""
    shown = -1.0

    class Reporter(tqdm_asyncio):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            kwargs.update(disable=False, mininterval=1, file=io.StringIO())
            super().__init__(*args, **kwargs)

        def display(self, *args: Any, **kwargs: Any) -> None:
            nonlocal shown  # the hub's client keeps several bars, and redraws them as they close
            if self.unit == "B" and self.total and self.total > 10e6 and self.n > shown:
                shown = self.n
                progress(f"Downloading {name}: {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB")

    return Reporter


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        with needing_space(f"{name} in the Hugging Face cache"):
            yield
    except JdriftError:
        raise
    except Exception as error:  # its HTTP client's errors pass through unwrapped
        raise JdriftError(
            f"{name} could not be downloaded ({_cause(error)}): check the name and the network."
            f" If you meant a folder, {Path(name).absolute()} does not exist"
        ) from error


def _cause(error: BaseException) -> str:
    for candidate in (error, error.__cause__):
        if isinstance(candidate, HfHubHTTPError):
            return f"the hub answered {candidate.response.status_code}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return "the hub cannot be reached"
