import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jdrift.java.lexer import CLOSER_OF, words
from support.scripted import CURSOR, in_a_method, scripted_model, suggest

CASES = tomllib.loads(Path(__file__).with_name("editor_cases.toml").read_text("utf-8"))
SAVED_AS = {
    "LF": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
}


def check(
    source, says, whole_file=False, automatic=False, java=None, save=SAVED_AS["LF"], **manifest
):
    if not whole_file:
        source = in_a_method(source)
    marked = re.search("⟦(.*)⟧", source, re.DOTALL)
    expected = marked[1] if marked else ""
    source = "\ufeff" + save(source.replace(marked[0], CURSOR) if marked else source)
    model = scripted_model(source, says, **manifest)
    assert suggest(model, source, automatic, java) == save(expected)
    return model.prompts


@pytest.mark.parametrize("name", CASES)
def test_case_with_every_line_ending(name):
    prompts = [check(**CASES[name], save=save) for save in SAVED_AS.values()]
    assert prompts[0] == prompts[1] == prompts[2]


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("x = ⟦a.b(c, d)[0];⟧", "a . b ( c , d ) [ 0 ] ;"),
        ("⟦if (a) {\n    b();\n}\nc();⟧", "if ( a ) { b ( ) ; } c ( ) ; }"),
        ("x = new Array⟦List<Map<K, V[]>>();⟧", "List < Map < K , V [ ] > > ( ) ;"),
        (
            "start();\n⟦List<? extends T> a = List.<T>of();⟧",
            "List < ? extends T > a = List . < T > of ( ) ;",
        ),
        (
            "for (⟦int i = -1; i < n - 1 && !done; i++⟧) {}",
            "int i = - 1 ; i < n - 1 && ! done ; i ++ )",
        ),
        (
            'x⟦ = (int) (a >> 2) + f("a , b", T::g);⟧',
            ' = ( int ) ( a >> 2 ) + f ( "a , b" , T :: g ) ;',
        ),
    ],
)
def test_spacing_is_restored(source, says):
    check(source, says, spaced_output=True)


PIECES = ["a", " ", "\n", ";", ",", ".", "if ", "for ", "new ", "->", "=", '"', "//", *"(){}[]"]
SOUP = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(before=SOUP, says=SOUP, after=SOUP)
def test_a_suggestion_never_leaves_a_bracket_open(before, says, after):
    source = in_a_method(before + CURSOR + after)
    opened = []
    for word in words(suggest(scripted_model(source, says), source)):
        if word in CLOSER_OF:
            opened.append(word)
        elif opened and word in CLOSER_OF.values():
            assert CLOSER_OF[opened.pop()] == word
    assert opened == []
