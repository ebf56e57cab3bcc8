import pytest

from jdrift.java.idioms import idioms_in
from jdrift.java.layout import without_block_comments
from jdrift.scoring.places import SpanKind, places_in, unwritten_until

HEAD = "import java.net.http.HttpClient;\nimport java.util.*;\n\n// Café 😀\n"
METHOD = "class A {\n  Object f(List<String> all, Object o, int n, lib.B b) {\n    %s\n  }\n}\n"


def marked(code, baseline=8):
    text = HEAD + METHOD % code
    return [
        (one.name, one.since, text[one.start : one.end])
        for one in idioms_in(text, baseline=baseline)
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("return List.of(n);", [("List.of", 9, "List.of(")]),
        ("return all.stream().toList();", [("Stream.toList", 16, "toList(")]),
        ("var first = all.getFirst();", [("`var`", 10, "var"), ("List.getFirst", 21, "getFirst(")]),
        ("return o instanceof String s;", [("a pattern in instanceof", 16, " s")]),
        ("switch (n) { case 1 -> n++; }", [("an arrow in a switch", 14, " ->")]),
        ('return """\n      a""";', [("a text block", 15, '"""')]),
        ("return all.stream().map(s -> s).count();", []),
        ("return b.stream().toList();", []),
    ],
)
def test_an_idiom_is_what_java_8_lacks(code, expected):
    assert marked(code) == expected


def test_the_baseline_can_be_another_level():
    code = "return List.of(all.getFirst(), all.stream().map(s -> s));"
    assert [name for name, _, _ in marked(code, 17)] == ["List.getFirst"]
    assert "a lambda" in [name for name, _, _ in marked(code, 7)]


@pytest.mark.parametrize(
    ("code", "unwritten"),
    [
        ("return List.of(n, n).size();", "List.of(n, n).size();"),
        ("use(1, List.of(n), 2).go();", "List.of(n), 2"),
        ("if (o instanceof String s && n > 0) {}", " s && n > 0"),
        ("switch (n) { case 1 -> { n++; } }", " ->"),
    ],
)
def test_what_is_unwritten_at_an_idiom(code, unwritten):
    text = HEAD + METHOD % code
    [place] = [one for one in places_in(text, idioms_in(text)) if one.kind == SpanKind.IDIOM]
    assert text[place.start : unwritten_until(text, place)] == unwritten


def test_no_plain_statement_holds_an_idiom():
    text = METHOD % "n = n + n * 2;\n    var a = n + 1 + 2 + 3 + 4 + 5;\n    return all.getFirst();"
    text = HEAD + text
    kinds = [one.kind for one in places_in(text, idioms_in(text))]
    assert kinds == [SpanKind.STATEMENT, SpanKind.VAR, SpanKind.STATEMENT, SpanKind.IDIOM]


def test_block_comments_go_with_their_lines():
    text = 'class A {\n  /**\n   * Doc.\n   */\n  int/* a */b = f("/* c */"); // d\n}\n'
    assert without_block_comments(text) == 'class A {\n  int b = f("/* c */"); // d\n}\n'
