"""Through a host, the same suggestions as locally, and not a round trip for each token."""

import numpy as np
import pytest

from benchmarks.host.rig import completer_for, start_host
from jdrift.completion.analysis import site_of
from jdrift.completion.completer import Completer
from jdrift.host.hints import Guesses, excerpt, site_from
from jdrift.host.protocol import Hints
from jdrift.host.sparse import SparseScores
from jdrift.index.ngram import Continuation
from jdrift.inference.interface import KeepsChunks
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.java.sites import find_site
from jdrift.models.store import ModelStore
from support.checkpoints import ARGUMENT, BLOCK, LESSONS
from support.process import jdrift
from support.scripted import CURSOR

UNTAUGHT = [
    "class A {\n  int count;\n  int f(String name) {\n    return name.le▮\n  }\n}\n",
    "class A {\n  void f(int a) {\n    g(a);\n    g(a);\n    if (▮) {}\n  }\n  void g(int a) {}\n}\n",
]


DESCRIBED = (
    "import java.util.*;\nclass A {\n  void f(List<String> a) {\n    // an unmodifiable sorted map\n"
    "    var b = Collections.▮\n  }\n}\n"
)
IN_TEXT = [
    'class A {\n  void f() {\n    g("no such ▮");\n  }\n}\n',
    "class A {\n  /** Adds ▮ */\n  void f() {}\n}\n",
]


def check_same(host, request_at, sources):
    [stored], _ = ModelStore(host.home).scan()
    local, hosted = (
        Completer.local(load_model(stored, Device.CPU, True)),
        completer_for(host.new_user()),
    )
    for source in sources:
        # While a comment is typed, it is not sent to a host.
        for request in [request_at(source)] + [request_at(source, True)] * ("/**" not in source):
            own, other = local.complete(request), hosted.complete(request)
            assert own == other
            assert [one.choice for one in own.options] == [one.choice for one in other.options]


def test_a_t5_suggests_the_same(host, laptop, request_at):
    check_same(host, request_at, [*LESSONS, *UNTAUGHT, DESCRIBED])


def test_a_decoder_suggests_the_same(llama, tmp_path, laptop, request_at):
    jdrift(tmp_path / "host", "model", "import", llama)
    with start_host(tmp_path / "host", "--fp32") as host:
        check_same(host, request_at, [ARGUMENT, *UNTAUGHT, DESCRIBED, *IN_TEXT])

        model, chunk = completer_for(host.new_user()).model, tuple(range(5, 25))
        model.prefill_chunk(chunk[:15], None)
        assert (model.unread(chunk, None), isinstance(model, KeepsChunks)) == (5, True)
        assert not host.metrics()["failures_total"]


@pytest.mark.parametrize(
    ("text", "words"), [(ARGUMENT, "size"), (BLOCK, "open(); read(); close();")]
)
def test_a_suggestion_is_one_round_trip_even_if_the_model_is_asked_again(
    host, laptop, request_at, text, words
):
    hosted = completer_for(host.new_user())
    assert hosted.complete(request_at(text, True)).text.split() == words.split()
    assert hosted.backend.round_trips == 1


@pytest.mark.parametrize(
    "fitting", [None, np.arange(100, 5000), np.array([7, 7, 9]), np.array([], int)]
)
def test_sparse_scores_keep_the_likeliest_and_each_total(fitting):
    logits = np.random.default_rng(0).normal(0, 4, 20_000).astype(np.float32)
    [dense] = SparseScores.of(logits, fitting).dense(len(logits), fitting)
    allowed = np.arange(len(logits)) if fitting is None else np.unique(fitting)
    best = allowed[np.argsort(-logits[allowed])[:300]]
    assert (dense[best] == logits[best]).all()
    assert dense.argmax() == logits.argmax()
    for part in (slice(None), allowed):
        assert np.exp(dense[part]).sum() == pytest.approx(np.exp(logits[part]).sum(), rel=1e-4)


@pytest.mark.parametrize("source", [*LESSONS, *UNTAUGHT, "class A {\n  ▮\n}", "impor▮"])
def test_an_excerpt_ends_a_suggestion_where_the_file_would(source):
    whole = find_site(*source.split(CURSOR))
    part = find_site(*excerpt(whole))
    for fact in ("kind", "statement", "unclosed", "is_in_code", "next_token", "rest_of_line"):
        assert getattr(part, fact) == getattr(whole, fact)


def test_the_host_knows_that_a_suggestion_in_a_comment_ends_with_the_line(request_at):
    before, after = excerpt(site_of(request_at(IN_TEXT[1])))
    hints = Hints.model_construct(before=before, after=after, may_run_on=False)
    assert site_from(hints).kind == "comment"


def test_a_guess_goes_on_once_it_is_followed():
    guesses = Guesses({"a": [Continuation(".size()", 0.25), Continuation("[0]", 0.5)]})
    assert guesses.continuations("a.si") == [Continuation("ze()", 0.5)]
    assert guesses.continuations("b") == guesses.continuations("a.x") == []
