"""Rescoring by the code after the cursor, through a host. Every credential here is made up."""

import httpx2
import pytest

from benchmarks.host.rig import completer_for, start_host
from jdrift.cancellation import never_cancelled
from jdrift.completion.backend import LocalBackend, SuffixTask
from jdrift.completion.config import DECODING
from jdrift.completion.search import Result
from jdrift.host import protocol
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.models.formats.base import Infill
from jdrift.models.prompt import Prompt
from jdrift.models.store import ModelStore
from support.process import jdrift
from support.proxy import proxy_for

INFILL = Infill((9, 8), (5, 6, 7))


@pytest.fixture(scope="module")
def decoders_host(llama, tmp_path_factory):
    jdrift(home := tmp_path_factory.mktemp("host"), "model", "import", llama)
    with start_host(home, "--fp32") as host:
        yield host


def test_it_takes_one_round_trip_and_gives_the_local_scores(decoders_host, laptop):
    [stored], _ = ModelStore(decoders_host.home).scan()
    local = LocalBackend(load_model(stored, Device.CPU, True))
    hosted = completer_for(decoders_host.new_user()).backend
    prompt = Prompt((), tuple(range(5, 60)), chunks=(20,))
    task = SuffixTask(prompt, [INFILL, Infill((), (5, 6)), INFILL], never_cancelled)
    assert hosted.suffix_nlls(task) == pytest.approx(local.suffix_nlls(task), abs=1e-4)
    assert hosted.round_trips == 1


@pytest.mark.parametrize("is_older", [False, True])
def test_the_suffix_has_passed_the_gate_and_an_older_host_is_not_asked(
    decoders_host, laptop, request_at, monkeypatch, is_older
):
    def two_results(task):
        """The random model writes nothing that passes the checks."""
        return [Result(task.decoder.root(), text) for text in ("a();", "b();")]

    with proxy_for(decoders_host) as proxy:
        hosted = completer_for(decoders_host.new_user(proxy.url))
        if is_older:
            said = hosted.model.description.model_dump_json(exclude={"scores_suffixes"})
            hosted.model.description = protocol.Description.model_validate_json(said)
        monkeypatch.setattr(hosted.backend, "search", two_results)
        source = 'class A extends B { void f() {\n▮\nString password = "swordfish";\n} }'
        assert hosted.complete(request_at(source)).text.strip() in ("a();", "b();")
    sent = proxy.text(hosted.model.vocabulary)
    assert proxy.paths().count(protocol.RESCORE) == (not is_older)
    assert ('password = "";' in sent, "swordfish" in sent) == (not is_older, False)


@pytest.mark.parametrize(
    ("infills", "status"),
    [
        ([INFILL] * DECODING.suffix_candidates, 200),
        ([], 400),
        ([INFILL] * (protocol.MAX_INFILLS + 1), 400),
        ([Infill((9,), ())], 400),
        ([Infill((9,), (5,) * (protocol.MAX_SUFFIX_TOKENS + 1))], 400),
        ([Infill((9,), (5, 10**9))], 400),
        ([Infill((-1,), (5,))], 400),
        ([Infill((9,) * 5000, (5,))], 413),
    ],
)
def test_a_bad_call_is_refused(decoders_host, laptop, infills, status):
    choice = decoders_host.new_user()
    model = completer_for(choice).model.manifest.identity
    call = protocol.Rescore(serial=0, model=model, prompt=Prompt((), (5,)), infills=[INFILL])
    with httpx2.Client(base_url=choice.url, trust_env=False) as client:
        response = client.post(
            protocol.RESCORE,
            content=call.model_copy(update={"infills": infills}).model_dump_json(),
            headers={"Authorization": f"Bearer {choice.token}"},
        )
    assert (response.status_code, "suffix_nlls" in response.text) == (status, status == 200)
