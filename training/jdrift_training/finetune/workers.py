"""The processes that train together. The first runs the command, and sends the others its jobs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import Any

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast_object_list

from jdrift.errors import JdriftError

# The others wait while the first one builds a dataset, or tests a model.
_PATIENCE = timedelta(days=7)


@cache
def accelerator() -> Any:
    on_cpu = not torch.accelerator.is_available()
    waiting = InitProcessGroupKwargs(timeout=_PATIENCE)
    precision = "bf16" if _has_bf16(on_cpu) else "no"
    return Accelerator(cpu=on_cpu, mixed_precision=precision, kwargs_handlers=[waiting])


def is_on_cpu() -> bool:
    return bool(accelerator().device.type == "cpu")


def hardware() -> str:
    workers = accelerator()
    precision = "bf16" if workers.mixed_precision == "bf16" else "fp32"
    processes = f", {workers.num_processes} processes" if workers.num_processes > 1 else ""
    return f"{workers.device.type}, {precision}{processes}"


def together(work: Callable[..., Any], *arguments: Any, **own: Any) -> Any:
    """Every process calls `work`. Only this one passes `own`, and gets a result."""
    broadcast_object_list([(work, arguments)])
    return work(*arguments, **own)


@contextmanager
def leading() -> Iterator[None]:
    """Only the first process enters. The others do as `together` tells them, and then exit."""
    workers = accelerator()
    if not workers.is_main_process:
        while order := broadcast_object_list([None])[0]:
            work, arguments = order
            work(*arguments)
        workers.end_training()
        raise SystemExit(0)
    try:
        yield
    except JdriftError:  # a refusal, which comes while they wait
        _dismiss()
        raise
    _dismiss()


def _dismiss() -> None:
    broadcast_object_list([None])
    accelerator().end_training()


def _has_bf16(on_cpu: bool) -> bool:
    """In hardware: emulated, it is slower than fp32. Never fp16, in which T5 overflows."""
    if on_cpu:
        abilities = torch.cpu.get_capabilities()
        return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
