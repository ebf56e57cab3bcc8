import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from jdrift.java.lexer import words
from jdrift.scoring.masking import masked_methods
from jdrift.scoring.match import exact_match, mcnemar, study_match
from jdrift_training.dataset.cases import Origin
from support import java


def answers(body, scenario):
    [method] = masked_methods(f"class A {{\n  void f() {{\n{body}\n  }}\n}}")
    return method and [method.text[m.start : m.end] for m in method.masks if m.scenario == scenario]


@given(st.randoms(use_true_random=True), st.integers())
def test_unmasking_restores_the_source(chance, seed):
    source = java.source("A", [java.method(chance) for _ in range(3)])
    methods = list(masked_methods(source, seed))
    assert len(methods) == 3
    for method in methods:
        cases = [Origin("", "", "", None).case(method.text, method.start, m) for m in method.masks]
        assert 1 <= sum(case.scenario == "token" for case in cases) <= 3
        for case in cases:
            assert source[: case.start] + case.answer + source[case.end :] == source
            assert case.before + case.answer + case.after == method.text
            assert words(case.before) + words(case.answer) + words(case.after) == words(method.text)
            if case.scenario == "token":
                assert 3 <= len(words(case.answer)) <= 10
                assert case.answer.endswith(";") and "\n" not in case.answer


def test_constructs():
    body = """if ((a) && b) x(); while (c) y(); do z(); while (d); for (int i = 0; i < n; i++) ;
        for (T t : f(u)) ; for (;;) ; try (R r = r()) { } catch (A | B e) { } switch (s) { }"""
    assert answers(body, "construct") == [
        *("(a) && b", "c", "d", "int i = 0; i < n; i++", "T t : f(u)", "A | B e")
    ]


def test_a_block_has_one_to_three_statements_with_those_inside_them():
    body = "if (a) { if (b) { x(); y(); } }\nif (c) { }\nrun(() -> { /* why */ z(); });"
    assert answers(body, "block") == ["if (b) { x(); y(); }", "x(); y();", "/* why */ z();"]


@pytest.mark.parametrize(
    ("body", "is_kept"),
    [
        ("a();", False),
        ("a(); b();", True),
        ("a();" * 49, True),
        ("a();" * 50, False),
        ("for (int i = 0; ; ) { }", False),
        ('a(); b("\u00e9");', False),
        ("a(); b(); c(;", False),
    ],
)
def test_the_method_filters(body, is_kept):
    assert (answers(body, "token") is not None) == is_kept


def test_a_method_inside_another_is_not_counted_twice():
    inner = "new Runnable() { public void run() { a(); b(); } };"
    source = f"class A {{ A() {{ x = {inner} }} Object y = {inner} abstract void g(); }}"
    assert [method.text.split()[0] for method in masked_methods(source)] == ["A()", "public"]


def test_exact_match_compares_tokens_and_the_study_deletes_spaces():
    assert exact_match("a . b(\n x ); // so", "a.b(x);")
    assert not exact_match('f("a b");', 'f("ab");') and study_match('f("a b");', 'f("ab");')
    assert not exact_match("int x;", "intx;") and not study_match("a;", "b;")


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_mcnemar_is_the_exact_binomial_test(first, second):
    assert mcnemar(first, second) == pytest.approx(binomtest(first, first + second).pvalue)
