from pathlib import Path

from jdrift.completion.boundary import Boundary, find_boundary, is_finished
from support.cases import each_case, read_cases, site_in

CASES = read_cases(Path(__file__).with_name("boundary_cases.toml"))


def check(source, says, whole_file=False):
    is_reached = "┃" in says
    kept, rest = says.split("┃" if is_reached else "┆")
    assert find_boundary(site_in(source, whole_file), kept + rest) == Boundary(
        is_reached, len(kept)
    )


@each_case(CASES["end"])
def test_where_a_suggestion_ends(case):
    check(**case)


@each_case(CASES["finished"])
def test_whether_a_text_is_finished(case):
    assert is_finished(site_in(case["source"]), case["text"]) == case["expected"]
