"""Each runs wherever its checkpoint downloads."""

from itertools import islice

import pytest

from jdrift.inference.interface import generate
from jdrift.inference.onnx_model import load_model, open_model
from jdrift.inference.runtime import Device
from jdrift.models.measurements import CASES_NEEDED
from jdrift.models.prompt import Prompt
from jdrift.models.selection import FALLBACK_MODEL, FIRST_CHOICE
from jdrift.models.store import ModelStore
from jdrift.scoring.checks import EASY_CASES_NEEDED, MIN_AGREEMENT
from support.process import jdrift_json
from support.scripted import suggest


@pytest.mark.parametrize("name", [FIRST_CHOICE, FALLBACK_MODEL])
def test_a_default_model_is_faithful_and_knows_java(pull, name):
    # Online, as the pull was: parity needs the checkpoint, which lies in the hub's real cache.
    report = jdrift_json(pull(name), "model", "check", "--device", "cpu", online=True)
    assert report["parity"], report["parity_detail"]
    assert report["precision"] != "fp32"
    assert report["agreement"] >= MIN_AGREEMENT
    assert report["easy_cases_passed"] >= EASY_CASES_NEEDED
    if name == FALLBACK_MODEL:
        # Processors round differently, which can turn a close case.
        assert report["check"]["passed"] == pytest.approx(CASES_NEEDED, abs=2), "set the bar anew"


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("google-t5/t5-small", "The United States of", " is a country.", "America"),
        ("Salesforce/codet5-base", "def greet(user): print(f'hello", "!')", "{user.username}"),
    ],
)
def test_a_real_t5_fills_a_span(pull, name, before, after, expected):
    stored = ModelStore(pull(name)).find(name)
    model = open_model(stored.folder, stored.manifest, "fp32")
    encode, controls = model.vocabulary.encode, model.vocabulary.controls
    start = [controls["<s>"]] if "<s>" in controls else []
    source = (*start, *encode(before), controls["<extra_id_0>"], *encode(after), controls["</s>"])

    text = b""
    for token in islice(generate(model, Prompt(source, (0,))), 12):
        if token in (
            controls["<extra_id_1>"],
            controls["</s>"],
        ):
            break
        text += model.vocabulary.spellings[token]
    assert text.decode().strip() == expected


def test_every_place_inside_a_name_is_healed(real_home):
    model = load_model(ModelStore(real_home).find(FALLBACK_MODEL), Device.CPU)
    statement = "new StringBuilder();"
    for typed in range(5, len("new StringBuilder")):
        source = f"class A {{\n    void f() {{\n        StringBuilder text = {statement[:typed]}▮\n"
        assert suggest(model, source) == statement[typed:]
