import pytest

from jdrift.java.symbols.outline import outline


@pytest.mark.parametrize(
    "marked",
    [
        'class A { int[] a = {«1»}; A() throws E {« if (a) { f("}"); } »} static {« g(); »} }',
        'record R(@Alias({"a"}) int a) implements I { R {« a = 1; »} int b() {« return a; »} }',
        "enum E { A(1) {« void f() {} »}; @Of(A.class) interface I { void f(); } }",
        "class A { void record(Record record) {« class B {} »} /* class C */ Runnable r = () -> {« f(); »}; }",
        "class A { void f() { if (a) { } void g() { h(); } }",
        "class A { void f( { g(); } void h() { g(); } }",
    ],
)
def test_only_bodies_are_emptied(marked):
    kept = "".join(part.rpartition("»")[2] for part in marked.split("«"))
    assert outline(marked.replace("«", "").replace("»", "")) == kept
