"""One step of a decoder, and the search over its steps: odds in, texts and probabilities out."""

import math

import pytest

from jdrift.cancellation import never_cancelled
from jdrift.completion.checks.violation import Violation
from jdrift.completion.constraints import NameConstraints
from jdrift.completion.decoding import ModelDecoder
from jdrift.completion.search import Budget, search
from jdrift.java.completions import ANYTHING, Completions, no_other
from jdrift.java.sites import find_site
from support.odds import OddsModel


def decoder(typed, odds, names=None, fitting=""):
    """`names` can follow the dot that was typed last."""
    only = Completions(
        frozenset((names or "").split()), frozenset(fitting.split()), no_other, is_required=True
    )
    constraints = NameConstraints(typed, lambda head: ANYTHING if head or names is None else only)
    model = OddsModel({typed.rpartition(".")[0] + "." + rest: prob for rest, prob in odds.items()})
    return ModelDecoder(
        model, find_site(f"{{\n{typed}", "\n}"), never_cancelled, constraints=constraints
    )


@pytest.mark.parametrize(
    ("typed", "odds", "names", "fitting", "text", "prob"),
    [
        ("a.", {"x;": 0.6, "y;": 0.4}, None, "", "x", 0.6),
        # What was typed is certain.
        ("a.s", {"sx;": 0.01, "y;": 0.99}, None, "", "x", 1),
        # A name that does not exist gives most of its share to those that do.
        ("a.", {"x;": 0.6, "y;": 0.4}, "y", "", "y;", 0.4 / (0.4 + 0.06)),
        ("a.", {"1;": 0.6, "y;": 0.4}, "y", "", "y;", 0.4 / (0.4 + 0.06)),
        ("a.", {"y;": 0.6, "yz;": 0.4}, "yz", "", "yz;", 0.4 / (0.4 + 0.06)),
        # Names are ranked whole, and not by their first letters.
        ("a.", {"gx;": 0.6, "gy;": 0.1, "m;": 0.3}, "gy m", "", "m;", 0.3 / (0.4 + 0.06)),
        ("a.", {"x;": 0.6, "y;": 0.4}, "x y", "y", "y;", 1.2 / 1.8),
        ("a.", {"x;": 1}, "y", "", None, None),
    ],
)  # fmt: skip
def test_the_first_step(typed, odds, names, fitting, text, prob):
    one = decoder(typed, odds, names, fitting)
    best = [(found.text, math.exp(-found.nll)) for found in one.successors(one.root())[:1]]
    assert best == ([(text, pytest.approx(prob, abs=0.01))] if text else [])


class Forbidding:
    def __init__(self, violations):
        self.violations = violations

    def violation(self, text, extent):
        return next((one for start, one in self.violations.items() if text.startswith(start)), None)

    def scores(self, results):
        return sorted(result.nll for result in results)


ODDS = {"xa();": 0.25, "xb();": 0.2, "xc();": 0.15, "y();": 0.399, "z();": 0.001}


@pytest.mark.parametrize(
    ("budget", "violations", "texts"),
    [
        (Budget(), {}, ["xa();"]),
        (Budget(2, 3), {}, ["xa();", "y();"]),
        (Budget(3, 0.1), {}, ["xa();", "y();"]),
        (Budget(), {"xa": Violation(0, 2)}, ["y();"]),
        (Budget(), {"x": Violation(0, 1), "y": Violation(0, 1)}, ["z();"]),
        # Nobody would write so unlikely a way round the level.
        (Budget(), {"x": Violation(0, 1, "too new"), "y": Violation(0, 1)}, []),
        (Budget(), {"x": Violation(0, 1, "too new", "z(")}, ["z();"]),
        (Budget(max_nll=1), {}, [""]),
        # What is ruled out no longer counts against the rest.
        (Budget(max_nll=0.5), {"x": Violation(0, 1)}, [""]),
        (Budget(max_nll=0.6), {"x": Violation(0, 1)}, ["y();"]),
    ],
)
def test_the_search(budget, violations, texts):
    results = search(decoder("a.", ODDS), Forbidding(violations), budget)
    assert [result.text for result in results] == texts
