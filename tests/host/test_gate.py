from dataclasses import replace

import pytest

from jdrift.host.laptop.gate import Gate, Withheld
from jdrift.models.prompt import Prompt, Query
from support.scripted import CURSOR

KEPT = Query(Prompt((), (1,)), (b"",))


@pytest.mark.parametrize(
    ("text", "automatic", "cleared"),
    [
        ('pwd = "hunter2";\nf(▮);\npwd = "hunter2";', True, 'pwd = "";\nf(▮);\npwd = "";'),
        ('// a\rpwd = "hunter2";\r▮', True, '// a\rpwd = "";\r▮'),
        ('// pwd = "hunter2";\r\n▮', True, " \r\n▮"),
        ('setPassword("hunter2"▮)', True, 'setPassword(""▮)'),
        ('setPassword(▮"hunter2")', False, 'setPassword(▮"")'),
        ('fail("no such ▮");', False, 'fail("no such ▮");'),
        ('setPassword("hunt▮");', False, None),
        ('setPassword("hunt▮', False, None),
        ('use("AKIAQWE▮");', True, None),
    ],
)
def test_what_is_left_of_a_file(request_at, text, automatic, cleared):
    request = request_at(text, automatic)
    if cleared is None:
        with pytest.raises(Withheld):
            Gate().clear(request)
    else:
        left = Gate().clear(request)
        assert left.text[: left.offset] + CURSOR + left.text[left.offset :] == cleared


@pytest.mark.parametrize(("gap", "query"), [(" ", None), ("\n", KEPT)])
def test_a_kept_prompt_goes_if_a_credential_may_have_been_typed_into_it(request_at, gap, query):
    request = replace(request_at(f'setPassword("hunter2");{gap}▮', True), query=KEPT)
    assert Gate().clear(request).query == query
