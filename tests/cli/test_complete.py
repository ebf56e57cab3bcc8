import onnxruntime
import pytest

from support.checkpoints import ARGUMENT
from support.process import jdrift, jdrift_json, refusal

POM = (
    "<project><properties><maven.compiler.source>1.8</maven.compiler.source></properties></project>"
)
TEXT = ARGUMENT.replace("▮", "")
POSITION = "3:25"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "pom.xml").write_text(POM)
    (path := tmp_path / "A.java").write_text(TEXT, "utf-8")
    return path


def test_json(served_home, codet5, file):
    answer = jdrift_json(served_home, "complete", f"{file}:{POSITION}")
    expected = {"text": "size", "java": 8, "model": str(codet5), "adapter": None, "source": "model"}
    assert answer.items() >= expected.items()
    assert answer["ms"] > 0


def test_only_the_suggestion_goes_to_stdout(served_home, file):
    result = jdrift(served_home, "complete", f"{file}:{POSITION}")
    assert result.stdout == "size\n"
    assert "Java 8" in result.stderr


def test_a_file_saved_on_windows(served_home, file):
    file.write_text(TEXT, "utf-8-sig", newline="\r\n")
    assert jdrift(served_home, "complete", f"{file}:{POSITION}").stdout == "size\n"


def test_another_encoding_must_be_named(served_home, file):
    file.write_text(TEXT, "utf-16")
    position = f"{file}:{POSITION}"
    assert "--encoding" in refusal(served_home, "complete", position)
    assert jdrift(served_home, "complete", position, "--encoding", "utf-16").stdout == "size\n"


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("A.java", "FILE:LINE:COL"),
        ("B.java:1:1", "cannot be read"),
        ("A.java:0:1", "no line 0"),
        ("A.java:1:99", "no column 99"),
    ],
)
def test_a_bad_position_is_refused_before_any_download(file, position, cause):
    assert cause in refusal(file.parent / "home", "complete", position, cwd=file.parent)


@pytest.mark.skipif(onnxruntime.get_device() == "GPU", reason="this is the CUDA build")
def test_cuda_never_falls_back(served_home, file):
    message = refusal(served_home, "complete", f"{file}:{POSITION}", "--device", "cuda")
    assert "CUDA cannot be used" in message
