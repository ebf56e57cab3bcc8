"""What a library finds in the environment as it is imported. ONNX Runtime itself never loads here."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.process import environment
from support.scripted import write_files

SWITCHES = "ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"
WITNESS = f"""
import json, os
print(json.dumps([os.environ.get(name) for name in {SWITCHES}]), flush=True)
os._exit(0)
"""


def python(home, *arguments, **more):
    """In an environment that has not inherited this process's switches."""
    opt_outs = (*SWITCHES, "DO_NOT_TRACK", "DISABLE_TELEMETRY")
    clean = {name: value for name, value in environment(home).items() if name not in opt_outs}
    command = [sys.executable, *arguments]
    more["PYTHONPATH"] = str(Path(__file__).parents[2])  # for the benchmarks
    return subprocess.check_output(command, env=clean | more, cwd=home, text=True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "jdrift", "doctor"],
        ["-m", "jdrift", "model", "export", "some/model", "folder"],
        ["-c", "from jdrift.inference.runtime import onnxruntime; onnxruntime()"],
        ["-c", "import jdrift_training, onnxruntime"],
        ["-c", "import benchmarks.speed.peer_worker, onnxruntime"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("inherited", [{}, dict.fromkeys(SWITCHES, "0")], ids=["unset", "on"])
def test_it_is_off_before_onnx_runtime_is_imported(tmp_path, arguments, inherited):
    write_files(tmp_path, {"onnxruntime.py": WITNESS})  # the working folder comes first on the path
    assert json.loads(python(tmp_path, *arguments, **inherited)) == ["1", "1"]


def test_the_hub_client_has_it_off_outside_an_export_too(tmp_path):
    code = "import jdrift.convert.hub, huggingface_hub.constants as c;"
    assert python(tmp_path, "-c", code + "print(c.HF_HUB_DISABLE_TELEMETRY)") == "True\n"
