import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift_eval.bench.scratch import scratch_copy
from jdrift_eval.bench.suites import open_suite
from jdrift_training.dataset.records import Part
from support.process import jdrift_json
from support.scripted import in_a_method

ASKING = in_a_method("title.set(")
CURSOR = ASKING.index("set(") + 4
ENCODINGS = [("ISO-8859-1", "Größe"), ("GBK", "订单"), ("Shift_JIS", "表示")]


def declare(root, encoding):
    properties = f"<project.build.sourceEncoding>{encoding}</project.build.sourceEncoding>"
    (root / "pom.xml").write_text(f"<project><properties>{properties}</properties></project>")


def suggestion(index):
    index.refresh()
    return (
        Completer.local(None)
        .complete(Request(ASKING, CURSOR, path=index.root / "A.java", project=index))
        .text
    )


@pytest.mark.parametrize(("encoding", "word"), ENCODINGS)
def test_sources_are_read_as_the_build_declares(tmp_path, encoding, word):
    (tmp_path / "B.java").write_text(in_a_method(f'title.set("{word}");'), encoding)
    suggestion(index := ProjectIndex(tmp_path))
    declare(tmp_path, encoding)
    assert suggestion(index) == f'"{word}");'


def test_the_terminal_needs_no_option_for_a_declared_encoding(tmp_path):
    declare(tmp_path, "GBK")
    (tmp_path / "A.java").write_text(f"// 订单\n{ASKING}", "gbk")
    (tmp_path / "B.java").write_text(in_a_method('title.set("订单");'), "gbk")
    assert (
        jdrift_json(tmp_path / "home", "complete", f"{tmp_path / 'A.java'}:4:19")["text"]
        == '"订单");'
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_mark_or_a_stray_byte_changes_nothing(tmp_path, encoding):
    text = "// é\n" + in_a_method("title.set(name);")
    (tmp_path / "B.java").write_text(text, encoding, newline="\r\n")
    assert suggestion(ProjectIndex(tmp_path)) == "name);"


def test_a_utf16_source_is_named(tmp_path):
    (tmp_path / "B.java").write_text(in_a_method("title.set(name);"), "utf-16")
    assert "name" not in suggestion(index := ProjectIndex(tmp_path))
    assert "B.java is UTF-16" in index.workspace.problem


def test_a_case_that_was_cut_under_another_decoding_is_found(tmp_path):
    source = "// 订单订单\n" + in_a_method("a.b(c, d);\ne.f(g, h);")
    (tmp_path / "A.java").write_text(source, "gbk")
    case = next(open_suite(tmp_path, Part.TEST, 0).cases())
    declare(tmp_path, "GBK")
    with scratch_copy(tmp_path) as scratch, scratch.hiding(case) as asked:
        assert asked.before + case.answer + asked.after == source
        assert asked.path.read_text("gbk") == asked.before + asked.after
