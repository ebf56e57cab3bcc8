"""Gets a model into the store from a hub name, a checkpoint, or another machine's export."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.models.child import run_child
from jdrift.models.hub_cache import repository_folder
from jdrift.models.manifest import MANIFEST, TOKENIZER, Manifest
from jdrift.models.store import ModelStore, StoredModel
from jdrift.models.trial import ModelTrial
from jdrift.progress import Progress

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_WEIGHT_SUFFIXES = ".bin", ".safetensors", ".pt"


def canonical_name(store: ModelStore, typed: str) -> str:
    """A hub name as it is; a path made absolute, whether or not it exists."""
    path = Path(os.path.expanduser(typed))  # noqa: PTH111 - Path's raises for an unknown user
    return typed if _is_hub_name(typed) or store.find(typed) else str(path.resolve())


def _is_hub_name(typed: str) -> bool:
    """`adapters/my-lroa` has the form OWNER/NAME, but is a path if the folder `adapters` exists."""
    path = Path(typed)
    if not _HUB_NAME.fullmatch(typed) or path.exists() or path.suffix in _WEIGHT_SUFFIXES:
        return False
    return not path.parent.is_dir() or repository_folder(typed).is_dir()


def existing_path(name: str) -> Path:
    """For a canonical name that is not a hub name."""
    if not Path(name).exists():
        raise JdriftError(
            f"{name} does not exist: give a folder, or a hub name as OWNER/NAME"
            " from a folder that has no OWNER in it"
        )
    return Path(name)


def stored_name(name: str) -> str:
    """An exported folder is stored under the name that it was exported from."""
    return Manifest.read(Path(name) / MANIFEST).name if _is_export(name) else name


def acquire(
    store: ModelStore, name: str, progress: Progress, base: str | None = None
) -> StoredModel:
    """Gets a model that the user named. jdrift never removes such a model by itself.

    Names are canonical. `base` lends its config and tokenizer to a bare state dict.
    """
    trial = ModelTrial(store, stored_name(name))
    trial.keep_model(progress)
    model = _store(store, name, progress, base)
    trial.keep_model(progress)  # A review may have fetched the model while this waited.
    return model


def acquire_candidate(store: ModelStore, name: str, progress: Progress) -> StoredModel:
    """Gets a model to try as the default. It is on trial unless it was stored already."""
    return _store(store, name, progress, base=None, is_candidate=True)


def _store(
    store: ModelStore, name: str, progress: Progress, base: str | None, is_candidate: bool = False
) -> StoredModel:
    """Exports only what the store does not already hold, whole and up to date."""
    if model := _up_to_date(store, name, base):
        return model
    with store.writing(progress) as scratch:
        if model := _up_to_date(store, name, base):  # stored while we waited
            return model
        if is_candidate and not store.copies(name):
            ModelTrial(store, name).open()
        if Path(name).is_absolute():
            existing_path(name)
        if _is_export(name):
            progress(f"Copying {name}")
            _copy_export(Path(name), scratch)
        else:
            export_in_child(name, scratch, base, progress)
        return store.add(scratch)


def fp16_caveat(manifest: Manifest) -> str | None:
    """What to tell the user if export tried half precision, and left it out."""
    if "fp16" not in manifest.agreement or "fp16/decoder.onnx" in manifest.files:
        return None
    return f"{manifest.name} overflows or loses accuracy in fp16, so CUDA runs it in fp32"


def origin_stamp(name: str) -> str:
    """Changes when a checkpoint's files do. Empty for a hub name."""
    path = Path(name)
    if not path.is_absolute() or not path.exists():
        return ""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    facts = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _is_export(name: str) -> bool:
    path = Path(name)
    return path.is_absolute() and (path / MANIFEST).is_file() and (path / "fp32").is_dir()


def _up_to_date(store: ModelStore, name: str, base: str | None) -> StoredModel | None:
    if _is_export(name):
        manifest = Manifest.read(Path(name) / MANIFEST)
        model = store.find(manifest.name)
        same = model is not None and _stands_for(model.manifest, manifest)
    else:
        model = store.find(name)
        same = model is not None and origin_stamp(name) in ("", model.manifest.origin_stamp)
    if not (model and same and base in (None, model.manifest.base)):
        return None
    try:
        model.manifest.verify(model.folder)
    except JdriftError:
        return None
    return model


def _stands_for(stored: Manifest, offered: Manifest) -> bool:
    """The stored copy may have been calibrated since, or exported again in a newer format."""
    if stored.format_version > offered.format_version:
        return (stored.identity, stored.private) == (offered.identity, offered.private)
    return stored.model_dump(exclude={"tuning"}) == offered.model_dump(exclude={"tuning"})


def _copy_export(folder: Path, target: Path) -> None:
    manifest = Manifest.read(folder / MANIFEST)
    needed = {TOKENIZER, "fp32/decoder.onnx", f"{manifest.precision}/decoder.onnx"}
    try:
        if not needed <= manifest.files.keys():
            raise JdriftError(f"{folder / MANIFEST} does not list the model's files")
        manifest.verify(folder)
    except JdriftError as error:
        raise JdriftError(f"{error}: copy the exported folder again") from error
    for name in manifest.files:
        (target / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(folder / name, target / name)
    manifest.write(target / MANIFEST)


def export_in_child(
    name: str,
    target: Path,
    base: str | None,
    progress: Progress,
    previous: Path | None = None,
    background: bool = False,
) -> None:
    """An export in the `background` was not asked for, so it reads only what the cache holds."""
    arguments = ["export", name, str(target)]
    arguments += ["--base", base] if base else []
    arguments += ["--previous", str(previous)] if previous else []
    run_child(arguments, f"the export of {name}", progress, background, offline=background)
