"""What is reused from one key to the next, and when it must not be."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from jdrift.cancellation import Cancelled
from jdrift.completion import cache_mixing, search
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import KeptPrompt, Keystrokes
from jdrift.completion.request import Ablation, Request
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.java.availability import Target
from jdrift.models.selection import FALLBACK_MODEL
from jdrift.models.store import ModelStore
from jdrift.scoring.cases import line_cases
from support import checkpoints
from support.scripted import CURSOR, in_a_method, scripted_model

SOURCE = in_a_method(f"List items = null, others = null, limit = null;\nint total = {CURSOR}")


def typed(text, source=SOURCE, **more):
    whole = source.replace(CURSOR, text)
    return replace(Request(whole, source.index(CURSOR) + len(text), True, Target(17)), **more)


def keystrokes(model):
    return Keystrokes(Completer.local(model, [Ablation.CONTEXT, Ablation.CACHE]))


@pytest.fixture
def showing():
    keys = keystrokes(model := scripted_model(SOURCE, ["items.size();", "limit;"]))
    assert keys.complete(typed("")).text == "items.size();"
    model.prompts.clear()
    return keys, model


def test_typing_along_costs_no_inference(showing):
    keys, model = showing
    for count in (1, 2, 7, 3, 12):  # a deletion too
        assert keys.complete(typed("items.size();"[:count])).text == "items.size();"[count:]
    assert not model.prompts


def test_typing_along_survives_brackets_that_the_editor_closes():
    keys = keystrokes(model := scripted_model(SOURCE, "items.indexOf(limit.get(0));"))
    keys.complete(typed(""))
    model.prompts.clear()
    for text, closers, rest in (
        ("items.indexOf(", ")", "limit.get(0)"),
        ("items.indexOf(limit.get(", "))", "0"),
        ("items.indexOf(limit.get(0)", ")", ""),
        ("items.indexOf(limit.get(0))", "", ";"),
    ):
        assert keys.complete(typed(text, SOURCE.replace(CURSOR, CURSOR + closers))).text == rest
    assert not model.prompts


@pytest.mark.parametrize(
    "request_",
    [
        typed("l"),
        typed("i", automatic=False),
        typed("i", target=Target(8)),
        typed("i", SOURCE + "class B {}"),
        typed("i", SOURCE.replace("total", "count")),
    ],
    ids=["another letter", "asked for", "another level", "an edit below", "an edit above"],
)
def test_anything_else_goes_to_the_model(showing, request_):
    keys, model = showing
    keys.complete(request_)
    assert model.prompts


def test_a_kept_prompt_gives_what_a_new_one_would():
    model = scripted_model(SOURCE, ["items.size();", "limit.size();"])
    keys = keystrokes(model)
    for text in ("l", "lim", "limit", "limit.", "limit.s"):
        keys.warm(typed(""))
        keys._shown = None
        assert keys.complete(typed(text)).text == "limit.size();".removeprefix(text)


@pytest.mark.parametrize(
    ("statement", "renewed"),
    [
        ("String name = first + last;", ["String ", "String name ="]),
        ("items.add(limit, others);", ["items.", "items.add("]),
    ],
)
def test_context_is_retrieved_anew_only_at_a_word_that_tells_much(statement, renewed):
    source = in_a_method(f"List items = null, others = null, limit = null;\n{CURSOR}")
    completer = Completer.local(model := scripted_model(source, [""]))
    kept, fresh = KeptPrompt(model), []
    for count in range(len(statement)):
        if not (request := kept.lend(typed(statement[:count], source))).query:
            fresh.append(statement[:count])
            kept.keep(request, completer.query(request))
    assert fresh == ["", *renewed]


def test_t5_keeps_its_encoders_output_even_from_a_cancelled_request(tiny_codet5, monkeypatch):
    keys, sources = keystrokes(tiny_codet5), set()
    read = tiny_codet5.step
    monkeypatch.setattr(tiny_codet5, "step", lambda p, c: sources.add(p.encoder_ids) or read(p, c))

    def cancel():
        if sources:
            raise Cancelled

    source = checkpoints.FIELD_BELOW
    with pytest.raises(Cancelled):
        keys.complete(typed("", source), cancel)
    assert keys.complete(typed("pr", source)).text == "ice;"
    assert len(sources) == 1


def test_a_late_request_offers_what_it_has(monkeypatch):
    model = scripted_model(SOURCE, "items.size() + others.size();")
    completer = keystrokes(model).completer
    # On this clock, each step of the model takes a second.
    monkeypatch.setattr(search, "time", SimpleNamespace(monotonic=lambda: len(model.prompts)))
    texts = [completer.complete(typed("", seconds=seconds)).text for seconds in (1, 4, 99)]
    assert texts == ["items.size()", "items.size() + others", "items.size() + others.size();"]
    assert completer.complete(typed("", seconds=1, automatic=False)).text == texts[-1]


def test_speculation_changes_nothing_in_fp32(real_home, monkeypatch):
    model = load_model(ModelStore(real_home).find(FALLBACK_MODEL), Device.CPU, exact=True)
    case = line_cases()[0]
    source = in_a_method(f"result.append(items.get(0));\nresult.append(items.get(1));\nres{CURSOR}")
    field = "int maxRetryCount"
    constructor = f"class A {{\n  final {field};\n\n  A({field}) {{\n    {CURSOR}\n  }}\n}}"
    requests = (
        typed("", source),
        typed("", constructor),
        Request(case.before + case.after, len(case.before)),
    )

    def run():
        model.forget()
        before = model.weights.runs
        choices = [Completer.local(model).complete(one).choices for one in requests]
        return choices, model.weights.runs - before

    drafted, fewer = run()
    for drafts in ("candidate_draft_tokens", "cache_draft_tokens"):
        monkeypatch.setattr(cache_mixing, "DECODING", replace(cache_mixing.DECODING, **{drafts: 0}))
        plain, more = run()
        assert drafted == plain
        assert fewer < more
        fewer = more


def test_an_import_for_the_typed_part_outlasts_a_bracket_that_the_editor_closes():
    source = in_a_method("LocalDate day = ▮")
    keys = keystrokes(scripted_model(source, "read(items);"))
    before, after = source.split("▮")
    imports = keys.complete(Request(before + after, len(before), True)).choices[0].imports
    before += "read("
    rest = keys.complete(Request(f"{before}){after}", len(before), True)).choices[0]
    assert (rest.text, rest.imports, imports) == ("items", imports, ("java.time.LocalDate",))
