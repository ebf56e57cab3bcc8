"""Reads what `torch.save` wrote, without torch, and without running any code that it names."""

import math
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

_ELEMENTS = {
    "DoubleStorage": np.float64,
    "FloatStorage": np.float32,
    "HalfStorage": np.float16,
    "BFloat16Storage": ml_dtypes.bfloat16,
    "LongStorage": np.int64,
    "IntStorage": np.int32,
    "CharStorage": np.int8,
    "ByteStorage": np.uint8,
    "BoolStorage": np.bool_,
}
_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C


class _Storage(NamedTuple):
    kind: str
    key: str


class _View(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Unpickler(pickle.Unpickler):
    """A pickle can call only what `find_class` gives it, and that only builds plain data."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.kinds: dict[str, str] = {}
        """Of each storage, by its key."""

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda *arguments: _View(*arguments[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda view, *_: view
            case "torch", _ if name in _ELEMENTS:
                return name
        raise pickle.UnpicklingError(f"it names {module}.{name}")

    def persistent_load(self, saved: Any) -> _Storage:
        _, kind, key, *_ = saved
        self.kinds[key] = kind
        return _Storage(kind, key)


def read_state_dict(path: Path) -> dict[str, NDArray[Any]]:
    """A damaged file may raise nearly any error, as it may in pickle itself."""
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        views, storages = (_read_zip if is_zip else _read_legacy)(file, path.stat().st_size)
    return {str(name): _array(view, storages[view.storage.key]) for name, view in views.items()}


def _read_zip(file: IO[bytes], size: int) -> tuple[Any, dict[str, bytes]]:
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > size:
            raise pickle.UnpicklingError("it is compressed, which torch never does")
        root = archive.namelist()[0].partition("/")[0]
        order = f"{root}/byteorder"
        if order in archive.namelist() and archive.read(order) != b"little":
            raise pickle.UnpicklingError("it is big-endian")
        with archive.open(f"{root}/data.pkl") as pickled:
            views = (unpickler := _Unpickler(pickled)).load()
        return views, {key: archive.read(f"{root}/data/{key}") for key in unpickler.kinds}


def _read_legacy(file: IO[bytes], size: int) -> tuple[Any, dict[str, bytes]]:
    """Before torch 1.6: five pickles, and then each storage after its length."""

    def load() -> Any:
        return _Unpickler(file).load()

    if load() != _LEGACY_MAGIC:
        raise pickle.UnpicklingError("torch did not write it")
    _version, _machine = load(), load()
    views = (unpickler := _Unpickler(file)).load()
    storages = {}
    for key in load():
        count = int.from_bytes(file.read(8), "little")
        length = count * np.dtype(_ELEMENTS[unpickler.kinds[key]]).itemsize
        storages[key] = file.read(min(length, size))
    return views, storages


def _array(view: _View, storage: bytes) -> NDArray[Any]:
    element = np.dtype(_ELEMENTS[view.storage.kind])
    numbers = (view.offset, *view.shape, *view.strides)
    if not all(isinstance(one, int) and 0 <= one < 2**63 for one in numbers):
        raise pickle.UnpicklingError("a tensor has an impossible shape")
    # Not left to numpy, whose check of the bounds can overflow.
    steps = zip(view.shape, view.strides, strict=True)
    end = view.offset + 1 + sum((size - 1) * stride for size, stride in steps)
    count = math.prod(view.shape)
    if count and max(count, end) * element.itemsize > len(storage):
        raise pickle.UnpicklingError("a tensor is larger than its storage")
    strides = [stride * element.itemsize for stride in view.strides]
    return np.ndarray(view.shape, element, storage, view.offset * element.itemsize, strides)
