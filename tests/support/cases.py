"""Tests that are data: a TOML table of cases, each handed to one `check`."""

import tomllib

import pytest

from jdrift.java.sites import find_site
from support.scripted import CURSOR, in_a_method


def read_cases(path):
    return tomllib.loads(path.read_text("utf-8"))


def each_case(table):
    """A case with `differs` holds what a developer would want, and says what happens instead."""
    cases = []
    for name, case in table.items():
        arguments = {key: value for key, value in case.items() if key != "differs"}
        marks = pytest.mark.xfail("differs" in case, reason=case.get("differs", ""), strict=True)
        cases.append(pytest.param(arguments, id=name, marks=marks))
    return pytest.mark.parametrize("case", cases)


def site_in(source, whole_file=False):
    return find_site(*(source if whole_file else in_a_method(source)).split(CURSOR))
