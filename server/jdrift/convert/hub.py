"""Downloads the files of a checkpoint that export reads, and no others."""

import io
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError
from tqdm.asyncio import tqdm_asyncio

from jdrift.convert.tokenizer import read_json
from jdrift.errors import JdriftError, needing_space
from jdrift.models.adapters.peft_folder import CONFIG, PICKLED_WEIGHTS, WEIGHTS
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
    return Path(name) if Path(name).is_absolute() else download(name, DESCRIPTION_FILES, progress)


def weights_folder(name: str, progress: Progress) -> Path:
    for patterns in _WEIGHT_FILES:
        folder = Path(name) if Path(name).is_absolute() else download(name, patterns, progress)
        if any(folder.glob(patterns[0])):
            return folder
    raise JdriftError(f"{name} has no weights: it needs model.safetensors or pytorch_model.bin")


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

    try:
        with needing_space(f"{name} in the Hugging Face cache"):
            return Path(snapshot_download(name, allow_patterns=patterns, tqdm_class=Reporter))
    except JdriftError:
        raise
    except Exception as error:  # its HTTP client's errors pass through unwrapped
        raise JdriftError(
            f"{name} could not be downloaded ({_cause(error)}): check the name and the network,"
            " or import a folder"
        ) from error


def _cause(error: BaseException) -> str:
    for candidate in (error, error.__cause__):
        if isinstance(candidate, HfHubHTTPError):
            return f"the hub answered {candidate.response.status_code}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return "the hub cannot be reached"
