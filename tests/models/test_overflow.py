import pytest
import transformers

from jdrift.convert import pipeline
from jdrift.models.manifest import MANIFEST, Manifest
from support import checkpoints
from support.process import jdrift


@pytest.mark.filterwarnings("ignore:overflow encountered", "ignore:Specified provider")
def test_an_export_goes_on_without_half_precision_and_says_so(tmp_path, monkeypatch):
    source = checkpoints.write_decoder(tmp_path / "source", "llama")
    model = transformers.LlamaForCausalLM.from_pretrained(source)
    # The same function in fp32, through values that fp16 cannot hold.
    attention = model.model.layers[0].self_attn
    attention.v_proj.weight.data *= 1e6
    attention.o_proj.weight.data /= 1e6
    model.save_pretrained(source)
    monkeypatch.setattr(pipeline, "has_cuda_build", lambda: True)

    (folder := tmp_path / "export").mkdir()
    steps = []
    pipeline.export(str(source), folder, None, steps.append)
    assert "The fp16 graphs overflow: going on without them" in steps
    assert not (folder / "fp16").exists()
    assert not any(name.startswith("fp16/") for name in Manifest.read(folder / MANIFEST).files)
    assert "CUDA runs it in fp32" in jdrift(tmp_path, "model", "import", folder).stderr
    jdrift(tmp_path, "model", "check")
