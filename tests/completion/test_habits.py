import pytest

from jdrift.completion.constraints import NameConstraints
from jdrift.completion.habits import var_weight
from jdrift.index.lexicon import Lexicon
from jdrift.index.token_corpus import TokenCorpus
from jdrift.index.view import View
from jdrift.java.completions import ANYTHING


def weight_after(*types):
    body = "".join(
        f"{type_} n{number} = 0; n{number} += 1;\n" for number, type_ in enumerate(types)
    )
    return var_weight(View(TokenCorpus(Lexicon()), f"class A {{ void f() {{ {body}", "} }"))


@pytest.mark.parametrize("var", ["var", "final var"])
def test_var_is_as_likely_as_the_project_makes_it(var):
    never, seldom, mostly = (weight_after(*[var] * n, *["int"] * (50 - n)) for n in (0, 5, 40))
    assert never < 0.05 and seldom == pytest.approx(1) and mostly > 4


def test_a_few_declarations_are_no_habit():
    assert weight_after("int", "int", "int") == 1


def test_only_the_word_itself_is_weighed():
    weigh = NameConstraints("", lambda head: ANYTHING, lambda: 0.5).weigher("")
    assert [*map(weigh, ["var", " var", "variable", "int"])] == [0.5, 0.5, 1, 1]
