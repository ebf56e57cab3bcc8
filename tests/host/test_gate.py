from dataclasses import replace

import pytest

from jdrift.completion.backend import LocalBackend
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import KeptPrompt, Keystrokes
from jdrift.host.laptop.gate import Gate, Withheld, why_local
from jdrift.index.project_index import ProjectIndex
from jdrift.models.prompt import Prompt, Query
from support.scripted import CURSOR, ScriptedModel, scripted_model, write_files

KEPT = Query(Prompt((), (1,)), (b"",))


@pytest.mark.parametrize(
    ("text", "automatic", "cleared"),
    [
        ('pwd = "hunter2";\nf(▮);\npwd = "hunter2";', True, 'pwd = "";\nf(▮);\npwd = "";'),
        ('// a\rpwd = "hunter2";\r▮', True, '// a\rpwd = "";\r▮'),
        ('// pwd = "hunter2";\r\n▮', True, " \r\n▮"),
        ('setPassword("hunter2"▮)', True, 'setPassword(""▮)'),
        ('setPassword(▮"hunter2")', False, 'setPassword(▮"")'),
        ('if ("hunter2"▮)', True, 'if (""▮)'),
        ('if ("hunter2".equals(pass▮))', True, 'if ("".equals(pass▮))'),
        ('if ("a".equals(b) && ▮)', True, 'if ("a".equals(b) && ▮)'),
        ('f(@DefaultValue("hunter2") String p▮)', True, 'f(@DefaultValue("") String p▮)'),
        ('put("event"▮)', True, 'put("event"▮)'),
        ('f("a", ▮)', True, 'f("a", ▮)'),
        ('fail("no such ▮");', False, 'fail("no such ▮");'),
        ('setPassword("hunt▮");', False, None),
        ('setPassword("hunt▮', False, None),
        ('use("AKIAQWE▮");', True, None),
        ('fail("▮");', True, 'fail("▮");'),
        ('fail("No owner {}: ▮");', True, 'fail("No owner {}: ▮");'),
        ('fail("no su▮");', True, None),
        ('use("Bearer x9 ▮");', True, None),
        ('setPassword("correct horse ▮");', True, None),
        ('pwd = "hunter2";\nfail("no ▮");', True, 'pwd = "";\nfail("no ▮");'),
        ("/** @param url ▮ */", True, None),
        ('// as bob / hunter2\npwd = "hunter2";\n▮', True, ' \npwd = "";\n▮'),
        ('// the admin page\npwd = "admin";\n▮', True, '// the admin page\npwd = "";\n▮'),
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


@pytest.mark.parametrize(
    "edited", ['db.setPasswor("hunter2");▮', 'f("); db.setPassword("hunter2");\n▮']
)
def test_a_password_stays_secret_through_an_edit_beside_it(request_at, edited):
    Gate().clear(request_at('db.setPassword("hunter2");▮'))
    assert "hunter2" not in Gate().clear(request_at(edited)).text


def test_an_ignored_folder_stays_local_though_it_is_opened_by_itself(tmp_path):
    write_files(tmp_path, {".ignore": "vault/", "vault/A.java": "", "open/A.java": ""})
    assert "ignored" in why_local(tmp_path / "vault/A.java", ProjectIndex(tmp_path / "vault"))
    assert why_local(tmp_path / "open/A.java", ProjectIndex(tmp_path / "open")) is None


def test_a_kept_prompt_goes_once_a_file_that_it_may_quote_is_ignored(request_at, source):
    write_files(source.parent, {"Vault.java": "class Vault {}"})
    (first := request_at("f(▮", True)).project.refresh()
    (kept := KeptPrompt(ScriptedModel([]))).keep(first, KEPT)
    assert kept.lend(request_at("f(a▮", True)).query
    write_files(source.parent, {".ignore": "Vault.java"})
    first.project.refresh()
    assert kept.lend(request_at("f(a▮", True)).query is None


@pytest.mark.parametrize(("gap", "query"), [(" ", None), ("\n", KEPT)])
def test_a_kept_prompt_goes_if_a_credential_may_have_been_typed_into_it(request_at, gap, query):
    request = replace(request_at(f'setPassword("hunter2");{gap}▮', True), query=KEPT)
    assert Gate().clear(request).query == query


@pytest.mark.parametrize(
    "text", ['class A { String s = "AKIAQWE▮"; }', "// use AKIAQWE▮\nclass A {}"]
)
def test_nothing_is_prefilled_for_a_cursor_in_half_a_key(request_at, text):
    class Gated(LocalBackend):
        def admit(self, request):
            return Gate().clear(request)

    keys = Keystrokes(Completer(Gated(scripted_model(text, "RTY"))))
    for prefill in (keys.warm, keys.completer.prefill_steps):
        with pytest.raises(Withheld):
            prefill(request_at(text))
    assert keys.completer.model.prompts == []
