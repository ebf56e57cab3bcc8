"""torch writes each file, and is the judge of what it holds."""

import os
import pickle
import zipfile

import numpy as np
import pytest
import torch

from jdrift.models.tensors import UnreadableTensors, read_tensors

both_formats = pytest.mark.parametrize("is_zip", [True, False], ids=["zip", "legacy"])


def saved(folder, content, is_zip=True):
    torch.save(content, path := folder / "a.bin", _use_new_zipfile_serialization=is_zip)
    return path


@both_formats
def test_it_reads_views_shared_storage_and_each_float(tmp_path, is_zip):
    whole = torch.randn(6, 8)
    tensors = torch.nn.Linear(3, 2).state_dict()  # an OrderedDict with an attribute
    tensors |= {"whole": whole, "turned": whole.T, "part": whole[2:, 1::3], "one": whole[1, 1]}
    tensors |= {"parameter": torch.nn.Parameter(whole), "empty": torch.zeros(0, 3)}
    tensors |= {str(t): whole.to(t) for t in (torch.half, torch.bfloat16, torch.double, torch.long)}
    found = read_tensors(saved(tmp_path, tensors, is_zip))
    assert found.keys() == tensors.keys()
    for name, tensor in tensors.items():
        assert str(found[name].dtype) == str(tensor.dtype).removeprefix("torch.")
        np.testing.assert_array_equal(found[name].astype("f8"), tensor.detach().double())


@both_formats
def test_no_code_is_run(tmp_path, is_zip):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(UnreadableTensors, match="mkdir"):
        read_tensors(saved(tmp_path, {"a": torch.ones(2), "b": Payload()}, is_zip))
    assert not (tmp_path / "ran").exists()


@both_formats
@pytest.mark.parametrize(
    "content", [torch.nn.Linear(2, 2), [torch.ones(2)], {"step": 3}, {"a": {"b": torch.ones(2)}}]
)
def test_anything_but_named_tensors_is_refused(tmp_path, content, is_zip):
    with pytest.raises(UnreadableTensors):
        read_tensors(saved(tmp_path, content, is_zip))


@both_formats
def test_a_file_that_is_cut_short_anywhere_is_refused(tmp_path, is_zip):
    path = saved(tmp_path, {"a": torch.ones(40), "b": torch.ones(3)}, is_zip)
    for length in reversed(range(path.stat().st_size)):
        os.truncate(path, length)
        with pytest.raises(UnreadableTensors):
            read_tensors(path)


def test_a_small_file_cannot_ask_for_much_memory(tmp_path):
    with pytest.raises(UnreadableTensors, match="larger than its storage"):
        read_tensors(saved(tmp_path, {"a": torch.ones(1).expand(10**6, 10**6)}))
    with zipfile.ZipFile(path := tmp_path / "b.bin", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("b/data.pkl", pickle.dumps({}) + bytes(10**6))
    with pytest.raises(UnreadableTensors, match="compressed"):
        read_tensors(path)


@pytest.mark.parametrize("stride", [2**60, -(2**60), 2, -1])
def test_a_view_cannot_leave_its_storage(tmp_path, stride):
    class Strided:
        def __reduce__(self):
            rebuild, (storage, offset, shape, _, *rest) = torch.ones(5).__reduce_ex__(2)
            return rebuild, (storage, offset, shape, (stride,), *rest)

    with pytest.raises(UnreadableTensors):
        read_tensors(saved(tmp_path, {"a": Strided()}))
