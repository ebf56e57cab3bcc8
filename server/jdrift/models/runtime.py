"""ONNX Runtime sessions, on the device that was asked for."""

import os
from enum import StrEnum
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import psutil

from jdrift.errors import JdriftError, first_line

SATURATION_PROBE = "probe.onnx"
_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
# Decoding is bound by memory, so more threads only take cores from the editor.
_MAX_THREADS = 4


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class CudaUnavailable(JdriftError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"CUDA cannot be used: {cause}; or pass --device cpu")


def onnxruntime() -> ModuleType:
    try:
        import onnxruntime
    except ImportError as error:
        raise JdriftError(
            'ONNX Runtime is not installed: run `pip install ".[cpu]"` in jdrift\'s folder'
        ) from error
    module: ModuleType = onnxruntime
    module.disable_telemetry_events()
    return module


def require_cuda() -> None:
    if _CUDA not in onnxruntime().get_available_providers():
        raise CudaUnavailable(
            'this ONNX Runtime is a CPU build. Uninstall it and run `pip install ".[cuda]"`'
        )


def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else _MAX_THREADS
    return min(_MAX_THREADS, usable, max(2, psutil.cpu_count(logical=False) or 0))


def open_session(graph: Path, device: Device) -> Any:
    ort = onnxruntime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = thread_count()
    # Its warning about inputs that have defaults would repeat for each LoRA matrix.
    options.log_severity_level = 3
    # Shapes change at every step, so a memory plan would never be reused.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    probe = graph.with_name(SATURATION_PROBE)
    if probe.is_file() and _saturates(probe):
        options.add_session_config_entry("session.x64quantprecision", "1")  # exact, but slower
    if device != Device.CUDA:
        return ort.InferenceSession(graph, options, providers=[_CPU])

    try:
        ort.preload_dlls()
        session = ort.InferenceSession(graph, options, providers=[_CUDA], enable_fallback=False)
    except Exception as error:  # its error types share no base class
        raise CudaUnavailable(f"{first_line(error)}. Check the NVIDIA driver") from error
    if _CUDA not in session.get_providers():
        raise CudaUnavailable("its provider did not load. Check the NVIDIA driver and cuDNN")
    return session


def _saturates(probe: Path) -> bool:
    """Whether this CPU's fast int8 product overflows, as on x86 without VNNI.

    The probe multiplies by a matrix of ones, so every operand is as large as it can be.
    """
    session = onnxruntime().InferenceSession(probe, providers=[_CPU])
    ones = np.ones(session.get_inputs()[0].shape, np.float32)
    return not np.allclose(session.run(None, {"x": ones})[0], ones.shape[-1], rtol=0.01)
