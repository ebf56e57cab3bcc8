from functools import partial
from pathlib import Path

from jdrift.completion.filters import polish
from jdrift.completion.filters.closing_brace import with_closing_line
from jdrift.completion.filters.following_code import drop_following_code
from jdrift.completion.filters.indentation import reindent
from jdrift.completion.filters.repetition import drop_repetition
from jdrift.completion.filters.spacing import restore_spacing
from jdrift.completion.filters.stray_jump import drop_stray_jump
from support.cases import each_case, read_cases, site_in

FILTERS = {
    "drop_following_code": drop_following_code,
    "drop_repetition": drop_repetition,
    "drop_stray_jump": drop_stray_jump,
    "restore_spacing": restore_spacing,
    "reindent": reindent,
    "with_closing_line": with_closing_line,
    "polish": partial(polish, is_spaced=False),
}
CASES = {
    f"{function}-{name}": {"function": function, **case}
    for function, table in read_cases(Path(__file__).with_name("filter_cases.toml")).items()
    for name, case in table.items()
}


def check(function, source, text, expected=None, whole_file=False):
    filtered = FILTERS[function](text, site_in(source, whole_file))
    assert filtered == (text if expected is None else expected)


@each_case(CASES)
def test_filter(case):
    check(**case)
