"""All that can be tried without a GPU."""

import pytest
import typer

from benchmarks.speed import gpu
from jdrift.inference import runtime
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import CudaUnavailable, Device
from jdrift.models.store import ModelStore

pytestmark = pytest.mark.skipif(runtime.has_cuda_build(), reason="this is the CUDA build")


@pytest.fixture
def stored(served_home):
    return ModelStore(served_home).scan()[0][0]


def test_auto_says_why_it_took_the_cpu(stored):
    model = load_model(stored, Device.AUTO)
    assert (model.device, model.device_reason) == ("cpu", "this ONNX Runtime is a CPU build")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_is_listed_and_does_not_load_is_never_hidden(stored, monkeypatch):
    listed = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(runtime.onnxruntime(), "get_available_providers", lambda: listed)
    with pytest.raises(CudaUnavailable, match="provider did not load"):
        load_model(stored, Device.CUDA)
    assert load_model(stored, Device.AUTO).device_reason == "the CUDA provider did not load"


def test_the_gpu_check_passes_on_the_cpu_and_fails_without_cuda(stored, capsys):
    for device, code in ((Device.CPU, 0), (Device.CUDA, 1)):
        with pytest.raises(typer.Exit) as ended:
            gpu.main([str(stored.folder)], device)
        assert ended.value.exit_code == code
    assert "cases a second" in capsys.readouterr().out
