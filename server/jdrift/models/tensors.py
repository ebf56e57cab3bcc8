"""A file of weights as numpy arrays, in either of the hub's formats."""

from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from jdrift.errors import first_line
from jdrift.models.torch_pickle import read_state_dict

# Importing ml_dtypes is also what lets safetensors give numpy a bfloat16.
FLOATS = tuple(map(np.dtype, (np.float64, np.float32, np.float16, ml_dtypes.bfloat16)))


class UnreadableTensors(Exception):
    """Its message is the cause alone."""


def read_tensors(path: Path) -> dict[str, NDArray[Any]]:
    """Each keeps the type that it was stored in."""
    try:
        if path.suffix == ".safetensors":
            return safetensors.numpy.load_file(path)
        return read_state_dict(path)
    except (PermissionError, MemoryError):
        raise
    except Exception as error:  # pickle, zipfile and safetensors each have several
        raise UnreadableTensors(first_line(error)) from error
