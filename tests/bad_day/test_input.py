"""Files at and past the limits, and text that is hardly Java."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from jdrift.completion.filters import polish
from jdrift.completion.limits import MAX_FILE_CHARACTERS, MAX_LINE_CHARACTERS, MAX_NESTING
from jdrift.java.availability import Target
from jdrift.java.guard import Guard
from jdrift.java.lexer import words
from jdrift.java.sites import find_site
from jdrift.project.detector import Detector
from support.checkpoints import ARGUMENT
from support.editor import editor_on
from support.scripted import CURSOR, in_a_method, write_files

PIECES = [
    *"(){}[];,.<>=\"'\n @?:",
    "->",
    "::",
    "(a, b)",
    "a",
    "b.c()",
    "if",
    "new A",
    "return",
    "case",
    "//",
    "/*",
    "var",
]
java = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
POM = (Path(__file__).parents[2] / "examples/shop/orders/pom.xml").read_text()
POM_PIECES = [
    "<",
    ">",
    "</",
    "${",
    "}",
    "&",
    "<!--",
    "\0",
    "<release>",
    "99999999999999999999",
    "${project.version}",
    "-",
    "\u0661\u0667",
]


def shapes(size, line, depth):
    return {
        "the file": in_a_method(f"f({CURSOR});" + "\nint a = b;" * ((size - 100) // 19)),
        "this line": in_a_method("a + " * ((line - 20) // 4) + CURSOR),
        "the nesting": in_a_method("f(" * (depth - 2) + CURSOR + ")" * (depth - 2) + ";"),
    }


async def test_each_limit_is_served_up_to_and_refused_past(served_home):
    within = shapes(MAX_FILE_CHARACTERS, MAX_LINE_CHARACTERS, MAX_NESTING)
    past = shapes(MAX_FILE_CHARACTERS + 200, MAX_LINE_CHARACTERS + 40, MAX_NESTING + 1)
    within["nesting elsewhere"] = in_a_method("f(\n" * 5000 + ")\n" * 5000 + f";\nf({CURSOR});")
    async with editor_on(served_home) as editor:
        for source in within.values():
            await editor.texts(editor.open(source))
            assert (await editor.status()).refusal is None
        for what, source in past.items():
            assert await editor.texts(editor.open(source)) == []
            assert (await editor.status()).refusal.startswith(what)
        assert (await editor.texts(editor.open(ARGUMENT)))[0] == "size"


@settings(max_examples=1000)
@given(java, java, java, st.booleans())
def test_the_filters_never_add_code_and_the_guard_never_fails(before, text, after, is_spaced):
    site = find_site("class A { void f() { " + before, after + "} }")
    shown = polish(text, site, is_spaced)
    assert "".join("".join(words(text)).split()).startswith("".join("".join(words(shown)).split()))
    assert all(
        0 <= one.start <= one.end <= len(text) for one in Guard().violations(site, text, Target(8))
    )


@settings(max_examples=300)
@given(
    st.integers(0, len(POM)), st.integers(0, 30), st.lists(st.sampled_from(POM_PIECES), max_size=3)
)
def test_a_mangled_pom_gives_a_level_or_a_reason(tmp_path_factory, start, cut, inserted):
    files = {
        "pom.xml": POM[:start] + "".join(inserted) + POM[start + cut :],
        "src/main/java/A.java": "",
    }
    root = write_files(tmp_path_factory.mktemp("pom"), files)
    level = Detector().level_of(root / "src/main/java/A.java")
    assert level.java is None or 1 <= level.java < 100
    assert level.source and "Error" not in (level.problem or "")
