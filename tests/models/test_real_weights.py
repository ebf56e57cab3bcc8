"""Each runs wherever its checkpoint downloads."""

import pytest

from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.runtime import Device
from jdrift.models.prompt import Prompt
from jdrift.models.selection import DEFAULT_MODEL, EASY_CASES_NEEDED, STAND_IN_MODEL
from jdrift.models.store import ModelStore
from jdrift.scoring.checks import MIN_AGREEMENT
from support.process import jdrift_json
from support.scripted import suggest


@pytest.mark.parametrize("name", [DEFAULT_MODEL, STAND_IN_MODEL])
def test_a_default_model_is_faithful_and_knows_java(pull, name):
    report = jdrift_json(pull(name), "model", "check", "--device", "cpu")
    assert report["parity"]
    assert report["precision"] != "fp32"
    assert report["agreement"] >= MIN_AGREEMENT
    assert report["easy_cases_passed"] >= EASY_CASES_NEEDED


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("google-t5/t5-small", "The United States of", " is a country.", "America"),
        ("Salesforce/codet5-base", "def greet(user): print(f'hello", "!')", "{user.username}"),
    ],
)
def test_a_real_t5_fills_a_span(pull, name, before, after, expected):
    stored = ModelStore(pull(name)).find(name)
    model = OnnxModel(stored.folder, stored.manifest, "fp32")
    encode, controls = model.vocabulary.encode, model.vocabulary.controls
    start = [controls["<s>"]] if "<s>" in controls else []
    source = (*start, *encode(before), controls["<extra_id_0>"], *encode(after), controls["</s>"])

    state, text = model.read(Prompt(source, (0,))), b""
    for _ in range(12):
        if (token := int(state.logits[-1].argmax())) in (
            controls["<extra_id_1>"],
            controls["</s>"],
        ):
            break
        text += model.vocabulary.spellings[token]
        state = state.extend([token])
    assert text.decode().strip() == expected


def test_every_place_inside_a_name_is_healed(real_home):
    model = load_model(ModelStore(real_home).find(STAND_IN_MODEL), Device.CPU)
    statement = "new StringBuilder();"
    for typed in range(5, len("new StringBuilder")):
        source = f"class A {{\n    void f() {{\n        StringBuilder text = {statement[:typed]}▮\n"
        assert suggest(model, source) == statement[typed:]
