"""The benchmarks of cut statements, of DotPrompts and of single-line infilling."""

import shutil
from collections import Counter
from pathlib import Path

import pyarrow.parquet
import pytest

import jdrift
from benchmarks.quality import cuts, dot_prompts, gaps, infilling
from benchmarks.quality.servers import open_servers
from jdrift.errors import JdriftError
from jdrift_eval.bench.results import CompileError, CompileVerdict, Prediction
from jdrift_eval.bench.sampling import choose
from support import java

SOURCE = """package app;
class A {
    int field = "caf\u00e9".length();
    int f(String s) {
        int n = 1;
        for (int i = 0; i < n; i++) n += s.length();
        Runnable later = () -> { return; };
        return (n);
    }
}
"""


@pytest.fixture
def project(tmp_path):
    project = java.write_project(tmp_path / "wuba+WLock", 11, files=0)
    (project / "src/main/java/app/A.java").write_text(SOURCE, "utf-8")
    (project / "src/main/java/app/ATest.java").write_text("class ATest { void f() { f(); } }")
    return project


@pytest.fixture
def tree(tmp_path):
    shutil.copytree(Path(jdrift.__file__).parent, tmp_path / "tree/server/jdrift")
    return tmp_path / "tree"


def answer(case, text, **more):
    return Prediction(case=case, text=text, ms=0, too_new=None, new_apis=(), **more)


def test_each_statement_without_a_body_is_cut_once_in_each_way(project):
    found = {
        (cuts.cut_of(c), c.answer) for seed in range(20) for c in cuts.project_cuts(project, seed)
    }
    assert found == {
        *(("start", text) for text in ("int n = 1;", "n += s.length();", "return;", "return (n);")),
        ("dot", "length();"),
        *(("value", text) for text in ("1;", "(n);", "n);")),
    }
    cases = list(cuts.project_cuts(project, 0))
    assert len(cases) == 7 and all(SOURCE[c.start : c.end] == c.answer for c in cases)
    assert Counter(map(cuts.cut_of, choose(cases, 3, 0, cuts.cell_of))) == dict.fromkeys(
        cuts.Cut, 1
    )


def test_a_line_uses_a_library_if_it_names_its_class_or_a_variable_of_one(project):
    uses = ["Json.parse(s);", "check(s);", "field.run();", "client.get();", "Client c = null;"]
    others = ["s.trim();", "new B();", "List.of();", "all.clear();"]
    source = f"""package app;
        import lib.Json; import lib.Client; import static lib.Api.check;
        import app.B; import java.util.List;
        class A {{
            Client field; List<Client> all;
            void f(String s, Client client) {{ {" ".join(uses + others)} }}
            void g(Client s) {{}}
        }}"""
    (project / "src/main/java/app/A.java").write_text(source, "utf-8")
    found = cuts.project_cuts(project, 0, libraries=True)
    assert [one.answer for one in found if cuts.cut_of(one) == "start"] == uses


def test_each_share_has_its_own_denominator(project):
    cases = list(cuts.project_cuts(project, 0))[:4]
    fine, half = CompileVerdict(is_finished=True), CompileVerdict(is_finished=False)
    bad = CompileVerdict(
        is_finished=True, errors=[CompileError(line=1, message="", is_outside=False)]
    )
    new = [
        answer(cases[0], cases[0].answer, verdict=fine, unasked="int", automatic_verdict=half),
        answer(cases[1], "x;", verdict=bad, unasked="x;", automatic_verdict=bad),
        answer(cases[2], "x", verdict=half, unasked="", automatic_verdict=half),
        answer(cases[3], "y;", verdict=fine, unasked="", automatic_verdict=half),
    ]
    old = [answer(case, "x;", verdict=bad, unasked="", automatic_verdict=half) for case in cases]
    _, by_cut, differences = gaps.tables({"old": old, "new": new})
    assert [text.split()[-1] for text in by_cut.rows[-1]] == [
        *("all", "new", "(1/4)", "(3/4)", "(2/3)", "(0/1)", "(2/4)", "(1/2)", "(0/1)")
    ]
    overall = {r["measure"]: r["difference"] for r in differences.records if r["cut"] == "all"}
    assert (overall["exact"], overall["compiles"], overall["auto right"]) == ("+25.0", "+66.7", "-")


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")
def test_only_a_changed_tree_is_asked_again(project, tree, served_home, tmp_path, capsys):
    def asked():
        gaps.main([project], [f"new={tree},{served_home}"], tmp_path / "out", 3, misses=True)
        return "0 of 3 cases" in capsys.readouterr().err

    assert [asked(), asked()] == [True, False]
    assert "truth:" in (tmp_path / "out/new.misses.txt").read_text("utf-8")
    (tree / "server/jdrift/__main__.py").write_text("")  # so it is the tree that serves
    with pytest.raises(JdriftError, match="server failed"):
        asked()


def test_a_retuned_model_keeps_its_answers_apart(tree, own_home, tmp_path):
    def folder():
        with open_servers([f"new={tree},{own_home}"], tmp_path) as [server]:
            return server.answers

    first = folder()
    assert folder() == first
    [manifest] = own_home.glob("models/*/manifest.json")
    manifest.write_text(manifest.read_text() + "\n")
    assert folder() != first


def test_dot_prompts_hides_the_rest_of_the_method(project, tmp_path):
    (project / "src/main/java/app/A.java").write_text(SOURCE, "utf-8", newline="\r\n")
    start, dot, stop = SOURCE.index("s) {") + 3, SOURCE.rindex(".length"), SOURCE.rindex("}\n}")
    heading = "repo,classFileName,methodStartIdx,methodStopIdx,dot_idx\nother/one,B.java,1,3,2\n"
    row = f"wuba/WLock,src/main/java/app/A.java,{start},{stop},"
    (dataset := tmp_path / "dataset.csv").write_text(f"{heading}{row}{dot}\n")
    [case] = dot_prompts.read_cases(dataset, tmp_path)
    assert (SOURCE[: case.start][-7:], SOURCE[case.end :]) == ("n += s.", "\n    }\n}\n")
    texts = ("length() + 1;", "len", "lengthy();", "")
    [table] = dot_prompts.tables({"new": [answer(case, text) for text in texts]})
    assert table.records[-1]["right"] == "25.0% (1/4)"

    dataset.write_text(f"{heading}{row}{dot + 1}\n")
    with pytest.raises(JdriftError, match="is not the dataset's"):
        list(dot_prompts.read_cases(dataset, tmp_path))


PROGRAM = [
    "class Problem {",
    "  int f(int a) {",
    "    if (a > 0) {",
    "      return a;",
    "    }",
    "    return 0;",
    "  }",
    "}",
]


@pytest.fixture
def hidden_lines(tmp_path):
    rows = [
        {
            "name": f"sign.json-L{at}",
            "language": language,
            "prompt": "\n".join(PROGRAM[:at]),
            "canonical_solution": PROGRAM[at],
            "suffix": "\n".join(PROGRAM[at + 1 :]),
        }
        for at in range(2, 6)
        for language in ("java", "js")
    ]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path := tmp_path / "rows.parquet")
    return path


def test_infilling_hides_each_java_line_but_a_lone_brace(hidden_lines):
    cases = list(infilling.read_cases(hidden_lines))
    assert [one.answer for one in cases] == ["if (a > 0) {", "return a;", "return 0;"]
    assert {(one.repository, one.method) for one in cases} == {
        ("sign.json", "\n".join(PROGRAM) + "\n")
    }
    old = map(answer, cases, ["if (a > 0)", "return a + 1;", ""])
    new = map(answer, cases, ["if (a>0) {", "return a;\n    }", "return 0"])
    shares, differences = infilling.tables({"old": list(old), "new": list(new)})
    assert [one["right"].split()[-1] for one in shares.records] == [
        *("(0/3)", "(2/3)", "(1/3)", "(2/3)")
    ]
    assert [one["difference"] for one in differences.records] == ["+66.7", "+33.3"]


def test_infilling_asks_each_line_once(hidden_lines, tree, served_home, tmp_path, capsys):
    def asked():
        infilling.main(hidden_lines, [f"new={tree},{served_home}"], tmp_path / "out")
        return "0 of 3 cases" in capsys.readouterr().err

    assert [asked(), asked()] == [True, False]
