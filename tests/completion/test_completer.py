import pytest

from jdrift.cancellation import Cancelled
from jdrift.completion.completer import Completer
from jdrift.completion.limits import MAX_FILE_CHARACTERS, PastLimit
from jdrift.completion.request import Request
from support.checkpoints import ARGUMENT, BLOCK
from support.scripted import scripted_model, suggest


def test_a_short_span_is_continued(tiny_codet5):
    assert suggest(tiny_codet5, BLOCK) == "open();\n    read();\n    close();"


def test_a_span_that_reaches_the_following_code_is_not_continued(tiny_codet5):
    assert suggest(tiny_codet5, ARGUMENT) == "size"


def test_cancellation_stops_decoding_at_the_next_step():
    model = scripted_model("x = ▮", "a + b + c + d + e + f;")
    steps = 0

    def check_cancelled():
        nonlocal steps
        steps += 1
        if steps >= 4:
            raise Cancelled

    with pytest.raises(Cancelled):
        Completer.local(model).complete(Request("x = ", 4), check_cancelled)
    assert steps == 4


def test_a_huge_file_is_refused_before_the_model_reads_it():
    model = scripted_model("▮", "a;")
    with pytest.raises(PastLimit):
        Completer.local(model).complete(Request(" " * (MAX_FILE_CHARACTERS + 1), 0))
    assert model.prompts == []
