"""What the code around the cursor asks for."""

import pytest

from jdrift.completion.analysis import analyse
from jdrift.completion.completer import Completer
from jdrift.completion.forced_prefixes import forced_prefixes_at
from jdrift.completion.request import Ablation, Request
from jdrift.java.availability import Target
from jdrift.java.insertion import ParseCache
from support.odds import OddsModel
from support.scripted import CURSOR

BRANCH = "int f(boolean b) { int n; if (b) { n = 1; } else { f(b);\n▮\n} return n; }"
WITH_VAR = "void g() { " + "".join(f"var v{n} = 1; " for n in range(9)) + "}"


def request(members, java=17):
    source = f"class A {{ {members} }}"
    return Request(source.replace(CURSOR, ""), source.index(CURSOR), False, Target(java))


@pytest.mark.parametrize(
    ("members", "seeds"),
    [
        ("int f() { ▮ return n; }", ["int n ="]),
        ("void f() { ▮ n = 1L; }", ["long n"]),
        ("void g() { int s = 1; int[] a; } void h(String s) {} void f() { ▮ s.trim(); }", ["String s ="]),
        ("void f() { ▮ n.go(); }", []),
        (WITH_VAR + "void f() { ▮ n.go(); }", ["var n ="]),
        (BRANCH, ["n ="]),
        (BRANCH.replace("n = 1;", ""), []),
        (BRANCH.replace("return n", "return 0"), []),
        ("int f() { int n; try { n = f(); } catch (Error e) { ▮ } return n; }", []),
        ("final int a, b; A(int a) { this.a = a; ▮ }", ["this.b ="]),
        ("final int a, b; A() { ▮ a = 1; }", ["b ="]),
        ("final int a, b, c; A(int a) { this.a = a; ▮ }", []),
        ("final int a; A() { ▮ super(); }", []),
        ("final int a; A() { this(1); ▮ } A(int a) { this.a = a; }", []),
        ("final int a; A(int n) { if (n < 0) { ▮ } }", []),
    ],
)  # fmt: skip
def test_seeds(members, seeds):
    assert forced_prefixes_at(analyse(request(members), ParseCache())) == seeds


def test_a_statement_that_leaves_a_variable_without_its_value_is_doubted():
    model = OddsModel({"f(true);": 0.9, "n = 2;": 0.05, "n = 3;": 0.05})
    options = Completer.local(model, [Ablation.CACHE]).complete(request(BRANCH)).options
    doubted = {one.choice.text.strip(): one.has_warnings for one in options if one.is_whole}
    assert doubted == {"n = 2;": False, "n = 3;": False, "f(true);": True}
