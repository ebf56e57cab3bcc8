"""What is read ahead of a jump, and what a key reads when nothing was."""

import asyncio
from dataclasses import replace
from functools import partial

import pytest

from jdrift.cancellation import Cancelled, never_cancelled
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.runtime import Device
from jdrift.lsp.background_prefill import BackgroundPrefill
from jdrift.lsp.engine import Engine
from jdrift.lsp.work_queue import POLICIES, Policy, Priority, WorkQueue
from jdrift.models.store import ModelStore
from support.graphs import in_precision
from support.scripted import write_files

METHODS = "".join(
    f"    int f{n}(int fee) {{\n        total += fee * {n};\n        return total;\n    }}\n\n"
    for n in range(40)
)
FILE = f"package a;\n\nclass A {{\n    int total;\n\n{METHODS}}}\n"


@pytest.fixture(scope="module")
def built(llama, tmp_path_factory):
    model = in_precision(llama, tmp_path_factory.mktemp("reading"), "int8-rotated")
    assert model.manifest.context_tokens == 768
    return model


@pytest.fixture
def keys(built):
    built.forget()
    return Keystrokes(Completer.local(built))


def key_in(method, text=FILE, seconds=0.2):
    line = f"total += fee * {method};"
    return Request(text.replace(line, ""), text.index(line), True, seconds=seconds)


def asked(keys, request):
    """The prompt, and how much of its pieces had not been read."""
    seen, model = [], keys.completer.model

    def note(query):
        seen.append((query.prompt, sum(model.unread(one, None) for one in query.prompt.split()[0])))

    keys.completer.complete(request, never_cancelled, note)
    return seen[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_after_reading_ahead_a_jump_reads_only_its_last_lines(keys, newline):
    text = "\ufeff/* A licence. */\n".replace("\n", newline) + FILE.replace("\n", newline)
    for step in keys.completer.prefill_steps(Request(text, 5)):
        step(never_cancelled)
    assert not keys.completer.prefill_steps(Request(text, 5))
    for method in (31, 8, 39):
        prompt, unread = asked(keys, key_in(method, text))
        assert unread == 0 and prompt == keys.completer.query(key_in(method, text)).prompt


def test_only_a_hurried_key_in_an_unread_file_gets_a_brief_prompt(keys):
    whole = keys.completer.query(replace(key_in(30), automatic=False)).prompt
    for patient in (key_in(30, seconds=120), replace(key_in(30), automatic=False)):
        assert asked(keys, patient)[0] == whole
        keys.completer.model.forget()
    brief, _ = asked(keys, key_in(30))
    assert len(brief.decoder_ids) < 0.6 * len(whole.decoder_ids)
    assert set(brief.split()[0]) < set(whole.split()[0]) and brief.split()[1] == whole.split()[1]


def test_a_file_that_does_not_fit_is_read_around_the_cursor(keys, monkeypatch):
    model = keys.completer.model
    monkeypatch.setattr(model, "chunk_capacity", 1100)
    for step in keys.completer.prefill_steps(key_in(35)):
        step(never_cancelled)
    assert asked(keys, key_in(35, seconds=120))[1] == 0
    assert asked(keys, key_in(12, seconds=120))[1] > 100


@pytest.fixture
def beside_a_similar_file(tmp_path):
    """A key at the start of a line, whose window from the other file nothing has prefilled."""
    opening = "    void f() {\n        ledger.open(account);\n        "
    files = {"B.java": f"class B {{\n{opening}ledger.post(amount);\n    }}\n}}\n"}
    project = ProjectIndex(write_files(tmp_path, files))
    project.refresh()
    before = f"class A {{\n{opening}"
    path = tmp_path / "A.java"
    return Request(before + "\n    }\n}\n", len(before), True, None, path, project, 0.2)


def is_given_the_window(keys, request):
    prompt, _ = asked(keys, request)
    return b"ledger.post(amount);" in keys.completer.model.vocabulary.spell(prompt.decoder_ids)


def test_a_hurried_key_gets_a_window_only_once_it_is_prefilled(keys, beside_a_similar_file):
    request = beside_a_similar_file
    assert not is_given_the_window(keys, request)
    keys.complete(request)
    keys.prefill_deferred(replace(request, path=request.path.with_name("Another.java")))
    assert not is_given_the_window(keys, request)
    keys.prefill_deferred(request)
    assert is_given_the_window(keys, request)
    assert asked(keys, request) == (keys.completer.query(request).prompt, 0)


@pytest.mark.parametrize("patience", [{"seconds": 1.0}, {"automatic": False}])
def test_a_patient_request_reads_its_windows(keys, beside_a_similar_file, patience):
    assert is_given_the_window(keys, replace(beside_a_similar_file, **patience))


def test_a_key_does_not_finish_the_windows_of_a_cancelled_warm_up(keys, beside_a_similar_file):
    request, model = beside_a_similar_file, keys.completer.model
    (window,) = keys.completer.query(request).deferred

    def cancel_part_way():
        if model.unread(window, None) < len(window):
            raise Cancelled

    with pytest.raises(Cancelled):
        keys.warm(request, cancel_part_way)
    left = model.unread(window, None)
    text = request.text[: request.offset] + "l" + request.text[request.offset :]
    keys.complete(replace(request, text=text, offset=request.offset + 1))
    assert 0 < left == model.unread(window, None) < len(window)


def test_a_window_of_a_file_that_is_now_ignored_is_not_prefilled(keys, beside_a_similar_file):
    request = beside_a_similar_file
    (window,) = keys.completer.query(request).deferred
    keys.complete(request)
    (request.project.root / ".ignore").write_text("B.java")
    request.project.refresh()
    keys.prefill_deferred(request)
    assert keys.completer.model.unread(window, None) > len(window) / 2


async def test_the_engine_prefills_deferred_windows_between_keys(keys, beside_a_similar_file):
    request, engine = beside_a_similar_file, Engine(ModelStore(), Device.CPU)
    (window,) = keys.completer.query(request).deferred
    engine.models.local = keys
    engine.workspaces.index_of = lambda path: request.project
    await engine.complete(request)
    engine.prefill.follow(None)
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
    assert not keys.completer.model.unread(window, None)


def test_a_t5_has_nothing_to_read_ahead(tiny_codet5):
    assert not Completer.local(tiny_codet5).prefill_steps(Request(FILE, 0))


async def test_prefill_follows_the_last_place_until_its_file_is_closed(monkeypatch, tmp_path):
    monkeypatch.setitem(POLICIES, Priority.PREFILL, Policy())
    loop, queue, done = asyncio.get_running_loop(), WorkQueue(), []
    events = {
        ("first", 0): queue.note_key,
        ("first", 1): lambda: prefill.follow(Request("second", 0, path=tmp_path)),
        ("second", 0): lambda: prefill.close(tmp_path / "another"),
        ("second", 1): lambda: prefill.close(tmp_path),
    }

    def plan(place, check_cancelled):
        steps = [(place.text, number) for number in range(3)]
        return [partial(run, step) for step in steps if step not in done]

    def run(step, check_cancelled):
        done.append(step)
        loop.call_soon_threadsafe(events[step])

    prefill = BackgroundPrefill(queue, partial(asyncio.sleep, 0), plan)
    prefill.follow(Request("never", 0))
    prefill.follow(Request("first", 0))
    while others := asyncio.all_tasks() - {asyncio.current_task()}:
        await asyncio.wait(others)
    assert done == [("first", 0), ("first", 1), ("second", 0), ("second", 1)]
