"""Generated code can be as deep as it is long. It overflows no stack, and its cost stays linear."""

import sys

import pytest

from jdrift.completion.analysis import analyse
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.java.availability import Target
from jdrift.java.insertion import ParseCache
from support.deep_code import SHAPES
from support.scripted import CURSOR, scripted_model

# These end in a dot after a String.
CHAINS = ["calls", "fields", "conditionals", "parentheses"]
MOST_FRAMES = 600
# Each class has a list of its own supertypes, which grows until it has a hundred.
SMALLER_DEPTH = {"superclasses": 200, "a cycle": 110, "anonymous classes": 14}


def request_at(source):
    return Request(source.replace(CURSOR, ""), source.index(CURSOR), False, Target(17))


def names_at(source):
    return analyse(request_at(source), ParseCache()).at_cursor.names


def cost_of(source):
    """The Python calls of one request, and its deepest stack. A clock would be too noisy."""
    completer, calls, depth, deepest = Completer.local(scripted_model(source, "")), 0, 0, 0

    def count(frame, event, argument):
        nonlocal calls, depth, deepest
        calls += event == "call"
        depth += (event == "call") - (event == "return")
        deepest = max(deepest, depth)
        if calls > 20_000_000:
            pytest.fail("the request does not end")

    sys.setprofile(count)
    try:
        completer.complete(request_at(source))
    finally:
        sys.setprofile(None)
    return calls, deepest


@pytest.mark.parametrize("shape", SHAPES)
def test_deep_code_overflows_no_stack(shape, caplog):
    assert cost_of(SHAPES[shape](700))[1] < MOST_FRAMES
    assert not caplog.records


@pytest.mark.parametrize("shape", SHAPES)
def test_twice_the_depth_costs_about_twice_as_much(shape):
    cost_of(SHAPES[shape](2))  # fills the caches of the JDK's classes
    depth = SMALLER_DEPTH.get(shape, 45)
    few, many = (cost_of(SHAPES[shape](one))[0] for one in (depth, 2 * depth))
    assert many < 2.5 * few


@pytest.mark.parametrize("shape", CHAINS)
def test_a_type_is_followed_up_to_the_limit_and_is_unknown_past_it(shape):
    assert "charAt" in names_at(SHAPES[shape](195))
    assert not names_at(SHAPES[shape](205))


def test_a_type_that_doubles_keeps_its_class():
    assert "keySet" in names_at(SHAPES["doubling vars"](19))
