"""How a command gets its model."""

from typing import Annotated

import typer

from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.runtime import Device, require_cuda
from jdrift.models.acquire import acquire, canonical_name
from jdrift.models.selection import selected_model, selection_of
from jdrift.models.store import ModelStore, StoredModel
from jdrift.models.upgrade import upgraded
from jdrift.progress import Progress
from jdrift.terminal import notice


def _available(device: Device) -> Device:
    """Before any download."""
    if device == Device.CUDA:
        require_cuda()
    return device


_DEVICE_HELP = "Where the model runs. `cuda` fails if it cannot be had."
DeviceOption = Annotated[Device, typer.Option(help=_DEVICE_HELP)]
"""For a command that goes on without it, and says why."""
NeededDevice = Annotated[Device, typer.Option(help=_DEVICE_HELP, callback=_available)]
Base = Annotated[
    str | None,
    typer.Option(help="For a bare state dict: the model whose config and tokenizer it has."),
]


def stored_model(
    progress: Progress, typed: str | None = None, base: str | None = None
) -> StoredModel:
    """The one that is named, or else the one in use. It is exported if need be."""
    store = ModelStore()
    if typed is None:
        return selected_model(store, progress, notice).stored
    model = named_model(progress, typed, base)
    if model.manifest.private:
        _say_if_it_served(store, model)
    return model


def named_model(progress: Progress, typed: str, base: str | None) -> StoredModel:
    store = ModelStore()
    lender = base and canonical_name(store, base)
    model = acquire(store, canonical_name(store, typed), progress, lender)
    return upgraded(store, model, progress, notice)


def _say_if_it_served(store: ModelStore, model: StoredModel) -> None:
    if (current := selection_of(store, model.manifest.name)) and not current.shared:
        notice(f"{current.name} is now private, and serves no more until it is shared")


def loaded(stored: StoredModel, device: Device) -> OnnxModel:
    return announced(load_model(stored, device), device)


def announced(model: OnnxModel, device: Device) -> OnnxModel:
    if device == Device.AUTO:
        notice(f"running on {model.device}: {model.device_reason}")
    return model
