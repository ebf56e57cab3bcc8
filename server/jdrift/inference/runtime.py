"""ONNX Runtime sessions, on the device that was asked for."""

import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from enum import StrEnum
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from jdrift.errors import JdriftError, first_line, pip_install
from jdrift.platforms import Platform

SATURATION_PROBE = "probe.onnx"
CUDA_NEEDS = "It needs a driver for CUDA 13, and a GPU of compute capability 7.5 or later"
_BUILDS = "onnxruntime", "onnxruntime-gpu"
_CUDA = "CUDAExecutionProvider"
_CPU = "CPUExecutionProvider"
_WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"
# Decoding is bound by memory, so more threads only take cores from the editor.
_MAX_THREADS = 4


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class CudaUnavailable(JdriftError):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"CUDA cannot be used: {cause}. {remedy}; or pass --device cpu")
        self.cause = cause


@cache
def onnxruntime() -> ModuleType:
    """The two builds install into one folder, where they spoil each other without a word."""
    if all(any(distributions(name=build)) for build in _BUILDS):
        raise JdriftError(
            f"both builds of ONNX Runtime are installed: uninstall {' and '.join(_BUILDS)},"
            f" and {pip_install('cpu')}, or the same with [cuda]"
        )
    try:
        import onnxruntime

        if onnxruntime.__file__ is None:  # an empty folder, which uninstalling both builds leaves
            raise ModuleNotFoundError
    except ModuleNotFoundError as error:
        raise JdriftError(f"ONNX Runtime is not installed: {pip_install()}") from error
    except ImportError as error:
        raise JdriftError(f"ONNX Runtime does not load: {first_line(error)}") from error
    module: ModuleType = onnxruntime
    module.disable_telemetry_events()  # Windows' own tracing ignores ORT_DISABLE_TELEMETRY
    return module


def has_cuda_build() -> bool:
    return _CUDA in onnxruntime().get_available_providers()


def require_cuda() -> None:
    if not has_cuda_build():
        remedy = Platform.current().lacks("cuda") or f"Uninstall it and {pip_install('cuda')}"
        raise CudaUnavailable("this ONNX Runtime is a CPU build", remedy)


def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else _MAX_THREADS
    return min(_MAX_THREADS, usable, max(2, psutil.cpu_count(logical=False) or 0))


class LoadedGraph:
    """One graph in an ONNX Runtime session. Its outputs stay on the device, but for the logits."""

    def __init__(self, graph: Path, device: Device, edited: bytes | None = None) -> None:
        """`edited` takes the place of the graph's own file, and has the same weights."""
        self._session = _open(graph, device, edited)
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self._device = device.value
        self.inputs = {entry.name: entry for entry in self._session.get_inputs()}
        self.optional_inputs = {e.name: e for e in self._session.get_overridable_initializers()}
        self.outputs: list[str] = [entry.name for entry in self._session.get_outputs()]
        self._values = onnxruntime().OrtValue

    def place(self, array: NDArray[Any]) -> Any:
        """On the CPU, the value shares the array's memory."""
        return self._values.ortvalue_from_numpy(np.ascontiguousarray(array), self._device)

    def taken(self, optional: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in optional.items() if name in self.optional_inputs}

    def binding(self, *placed: Mapping[str, Any]) -> Any:
        binding = self._session.io_binding()
        for values in placed:
            for name, value in values.items():
                binding.bind_ortvalue_input(name, value)
        return binding

    def run(self, arrays: Mapping[str, NDArray[Any]], *placed: Mapping[str, Any]) -> list[Any]:
        binding = self.binding(*placed)
        for name, array in arrays.items():
            binding.bind_cpu_input(name, array)
        for name in self.outputs:
            binding.bind_output(name, "cpu" if name == "logits" else self._device)
        return list(self.run_bound(binding))

    def run_bound(self, binding: Any) -> Any:
        binding.synchronize_inputs()
        self._session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return binding.get_outputs()


def _open(graph: Path, device: Device, edited: bytes | None) -> Any:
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
    if edited:
        options.add_session_config_entry(_WEIGHTS_FOLDER, str(graph.parent))
    source = edited or graph
    if device != Device.CUDA:
        return ort.InferenceSession(source, options, providers=[_CPU])

    try:
        with redirect_stdout(sys.stderr):  # it prints its complaints
            ort.preload_dlls()
        session = ort.InferenceSession(source, options, providers=[_CUDA], enable_fallback=False)
    except Exception as error:  # its error types share no base class
        raise CudaUnavailable(first_line(error), CUDA_NEEDS) from error
    if _CUDA not in session.get_providers():
        raise CudaUnavailable("the CUDA provider did not load", CUDA_NEEDS)
    return session


def _saturates(probe: Path) -> bool:
    """Whether this CPU's fast int8 product overflows, as on x86 without VNNI.

    The probe multiplies by a matrix of ones, so every operand is as large as it can be.
    """
    session = onnxruntime().InferenceSession(probe, providers=[_CPU])
    ones = np.ones(session.get_inputs()[0].shape, np.float32)
    return not np.allclose(session.run(None, {"x": ones})[0], ones.shape[-1], rtol=0.01)
