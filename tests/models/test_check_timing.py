"""Where in a file the model check times a key."""

from importlib.metadata import version

import pytest

from jdrift.completion.keystrokes import Keystrokes
from jdrift.models.formats.window import SUFFIX_SHARE
from jdrift.models.measurements import CASES_NEEDED, stamp_of
from jdrift.models.store import ModelStore
from jdrift.scoring import model_check
from jdrift.storage import digest


def test_a_model_that_fills_in_the_middle_has_a_whole_suffix(tiny_codet5, tmp_path, monkeypatch):
    suffixes, warm = [], Keystrokes.warm

    def watched(editor, request):
        suffixes.append(len(tiny_codet5.format.vocabulary.encode(request.text[request.offset :])))
        warm(editor, request)

    monkeypatch.setattr(Keystrokes, "warm", watched)
    monkeypatch.setattr(model_check, "_TYPED_STATEMENTS", 1)
    model_check.measure(ModelStore(tmp_path), tiny_codet5, print)
    assert len(suffixes) == 4
    assert min(suffixes) >= tiny_codet5.manifest.context_tokens // SUFFIX_SHARE


@pytest.mark.parametrize(("kind", "is_kept"), [("fim", False), ("span", False), ("prefix", True)])
def test_only_its_figures_from_the_end_of_a_file_are_taken_again(tiny_codet5, kind, is_kept):
    model = tiny_codet5.manifest.model_copy(update={"prompt_format": kind})
    old_stamp = digest(model.identity, model.format_version, version("jdrift"), CASES_NEEDED)
    assert (stamp_of(model) == old_stamp) == is_kept
