"""Tokens, limits, and what is never sent or kept."""

import socket
import stat
from http import HTTPStatus
from types import SimpleNamespace

import httpx2
import pytest

from benchmarks.host.rig import completer_for, start_host, write_certificate
from jdrift.errors import JdriftError
from jdrift.host import protocol
from jdrift.host.editors import Caller, Editors
from jdrift.host.laptop.choice import HostChoice, checked_url, choice_path, read_choice
from jdrift.host.laptop.client import Client, HostError
from jdrift.host.limits import BURST, EDITORS_A_USER, RUNNING_A_USER, Limits, RateLimit, Refusal
from jdrift.host.replica import Replica
from jdrift.inference.scheduler import Job, Scheduler
from jdrift.models.prompt import Prompt
from jdrift.monitor.signals import LATENCY
from support.graphs import prompt_for
from support.process import in_process, jdrift, refusal

GETS = "/", "/metrics", "/team/metrics", protocol.DESCRIBE, protocol.TOKENIZER
POSTS = (
    *(protocol.DECODE, protocol.RESCORE, protocol.READ),
    *(protocol.SCORE, protocol.CANCEL, protocol.COUNTS),
)


def http(host, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=host.url, headers=headers, trust_env=False)


def test_only_probes_need_no_token(host):
    assert host.url.startswith("http://127.0.0.1:")
    for client in (http(host), http(host, "jdrift_wrong"), http(host, "../../models/selection")):
        assert {client.get(path).status_code for path in ("/health", "/ready")} == {200}
        assert {client.get(path).status_code for path in GETS} == {401}
        assert {client.post(path).status_code for path in POSTS} == {401}
    token = host.new_user().token
    assert {http(host, token).get(path).status_code for path in GETS} == {200}
    assert http(host).get("/", auth=("anyone", token)).status_code == 200
    assert {http(host).post(path, auth=("", token)).status_code for path in POSTS} == {401}


def test_a_token_is_shown_once_and_revoked_at_once(host, laptop, monkeypatch, request_at):
    monkeypatch.setenv("JDRIFT_HOME", str(host.home))
    [token] = in_process("host", "token", "add", "ada").splitlines()
    listed = in_process("host", "token", "list")
    assert "ada" in listed
    stored = "".join(f"{path}{path.read_text()}" for path in (host.home / "host/tokens").iterdir())
    assert token not in stored + listed
    for name, problem in (("ada", "has a token"), ("../a", "letters"), ("", "letters")):
        with pytest.raises(JdriftError, match=problem):
            in_process("host", "token", "add", name)

    hosted = completer_for(HostChoice(url=host.url, token=token))
    hosted.complete(request_at("class A {▮"))
    in_process("host", "token", "revoke", "ada")
    with pytest.raises(HostError, match="does not accept the token"):
        hosted.complete(request_at("class A {▮"))
    with pytest.raises(JdriftError, match="has no token"):
        in_process("host", "token", "revoke", "ada")


def test_use_keeps_only_a_token_that_the_host_accepts(host, laptop, monkeypatch):
    monkeypatch.setenv("JDRIFT_TOKEN", (choice := host.new_user()).token)
    in_process("host", "use", f"{host.url}/")
    assert stat.S_IMODE(choice_path().stat().st_mode) == 0o600
    for wrong, problem in (("jdrift_wrong", "does not accept"), ("größe", "not a token")):
        monkeypatch.setenv("JDRIFT_TOKEN", wrong)
        with pytest.raises(JdriftError, match=problem):
            in_process("host", "use", host.url)
    assert read_choice() == choice
    in_process("host", "use")
    assert read_choice() is None


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("http://team.invalid:8470", "in the clear"),
        ("HTTP://192.0.2.1", "in the clear"),
        ("http://localhost.team.invalid", "in the clear"),
        ("http://localhost@team.invalid", "no password"),
        ("http://localhost\\.team.invalid", "is like"),
        ("team.invalid:8470", "is like"),
        ("https://team.invalid:port", "is like"),
        ("https://[::1", "is like"),
    ],
)
def test_nothing_goes_in_the_clear(laptop, monkeypatch, url, problem):
    """Not from a stored choice either."""
    for way_out in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, way_out, lambda *_, **__: pytest.fail("it tried to connect"))
    monkeypatch.setenv("JDRIFT_TOKEN", "jdrift_token")
    with pytest.raises(JdriftError, match=problem):
        in_process("host", "use", url)
    HostChoice(url=url, token="jdrift_token").write(choice_path())
    with pytest.raises(JdriftError, match=problem):
        read_choice()


@pytest.mark.parametrize(
    "url", ["http://localhost:1", "http://[::1]:1", "https://team.invalid/jdrift"]
)
def test_loopback_and_https_are_allowed(url):
    assert checked_url(url) == url


def test_a_proxy_does_not_get_what_is_meant_for_loopback(host, laptop, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert completer_for(host.new_user()).model


@pytest.mark.parametrize(
    ("url", "proxy"), [("https://127.0.0.999", ""), ("https://localhost:1", "odd://a:swordfish@b")]
)
def test_a_bad_address_or_proxy_is_explained(monkeypatch, url, proxy):
    monkeypatch.setenv("https_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(HostError, match="check that URL") as refused:
        Client(HostChoice(url=url, token="jdrift_token"))
    assert "swordfish" not in str(refused.value)


def test_a_refusal_quotes_no_code(host):
    place = {
        "query": 0,
        "nll": 0,
        "healing_prefixes": [],
        "earlier": "",
        "length": 0,
        "tokens": [],
        "answer": "",
    }
    place["ended"] = False
    hints = {
        "start": place,
        "frontier": [],
        "before": "",
        "after": "",
        "may_run_on": False,
        "budget": [1],
    }
    hints |= {"scores": [], "names": {"swordfish.": {}}}
    call = {"serial": 0, "model": "", "queries": [], "wanted": place, "hints": hints}
    said = http(host, host.new_user().token).post(protocol.DECODE, json=call).text
    assert "(hints: names: Field required)" in said


def test_https_is_verified_and_no_source_is_kept(
    own_home, laptop, tmp_path, monkeypatch, request_at
):
    certificate, key = write_certificate(tmp_path / "tls")
    with start_host(own_home, "--certificate", certificate, "--key", key) as host:
        with pytest.raises(HostError, match="CERTIFICATE_VERIFY_FAILED"):
            completer_for(host.new_user())
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        hosted, text = completer_for(host.new_user()), "class A { void f() { int swordfish = "
        before = {path: path.stat().st_mtime_ns for path in own_home.rglob("*")}
        hosted.complete(request_at(f"{text}▮"))
        with pytest.raises(HostError, match="cannot read the request"):
            hosted.model.client.send(protocol.DECODE, protocol.Frame(error=text))
        assert "port" in refusal(own_home, "host", "serve", "--port", host.port)
        host.process.kill()
        assert host.process.stderr.read() == ""
    assert {path: path.stat().st_mtime_ns for path in own_home.rglob("*")} == before


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, 200),
        ({"prompt": Prompt((5,) * 5000, (0,))}, 413),
        ({"prompt": Prompt((5,) * 600_000, (0,))}, 413),
        ({"prompt": Prompt((10**9,), (0,))}, 400),
        ({"prompt": Prompt((-1,), (0,))}, 400),
        ({"prompt": Prompt((5,), ())}, 400),
        ({"prompt": Prompt((), (0,))}, 400),
        ({"model": "another"}, 409),
        ({"adapter": "0" * 64, "is_sequel": True}, 409),
    ],
)
def test_a_bad_call_is_refused(host, change, status):
    client = http(host, host.new_user().token)
    manifest = protocol.Description.model_validate_json(client.get(protocol.DESCRIBE).text).manifest
    call = protocol.Read(
        **{"serial": 0, "model": manifest.identity, "prompt": Prompt((5,), (0,))} | change
    )
    assert client.post(protocol.READ, content=call.model_dump_json()).status_code == status


def test_each_token_has_a_rate(monkeypatch):
    rate, now = RateLimit(), 0.0
    monkeypatch.setattr("time.monotonic", lambda: now)
    with pytest.raises(Refusal, match="a second"):
        for _ in range(BURST + 1):
            rate.spend("ada")
    rate.spend("bob")
    now = 0.1
    rate.spend("ada")


def test_a_full_host_refuses_and_a_newer_call_stops_an_older(tiny_codet5):
    editors, scheduler = Editors(tiny_codet5.weights, Limits(requests=2)), Scheduler(None, print)

    def admit(user, serial):
        editors.admit(Caller(user, "window"), serial, job := Job(scheduler, user))
        return job

    first, other, third, overtaken = (
        admit("ada", 1),
        admit("bob", 1),
        admit("ada", 3),
        admit("ada", 2),
    )
    assert [job.is_cancelled for job in (first, other, third, overtaken)] == [
        True,
        False,
        False,
        True,
    ]
    editors.cancel(Caller("bob", "window"), 9)
    assert (other.is_cancelled, third.is_cancelled) == (True, False)
    with pytest.raises(Refusal) as full:
        admit("eve", 1)
    assert full.value.status == HTTPStatus.SERVICE_UNAVAILABLE
    with pytest.raises(Refusal, match="running"):
        for serial in range(RUNNING_A_USER):
            admit("ada", 4 + serial)


@pytest.mark.parametrize(("megabytes", "users"), [(1, 12), (1000, 1)])
def test_caches_are_apart_and_bounded(tiny_codet5, megabytes, users):
    editors, sessions = Editors(tiny_codet5.weights, Limits(cache_megabytes=megabytes)), []
    scheduler = Scheduler(None, lambda jobs, seconds: None)
    for number in range(12):
        caller, job = (
            Caller(str(number % users), str(number // users)),
            Job(scheduler, str(number % users)),
        )
        with (
            editors.lending(editors.admit(caller, 0, job), job) as scheduled,
            scheduler.running(job),
        ):
            assert scheduled.session.size == 0
            tiny_codet5.with_session(scheduled.session, scheduled).step(
                prompt_for(tiny_codet5, 400)
            )
        sessions.append(scheduled.session)
    assert 0 < editors.size <= megabytes * 1_000_000
    assert len(editors) == (EDITORS_A_USER if users == 1 else 1_000_000 // sessions[0].size)


def test_a_damaged_choice_says_what_to_do(laptop, source):
    choice_path().parent.mkdir(parents=True)
    choice_path().write_text("{")
    assert "jdrift host use" in refusal(laptop, "complete", f"{source}:3:27")
    jdrift(laptop, "host", "use")
    assert not choice_path().exists()


def test_counts_are_pooled_for_every_kind_of_site():
    pooled = []
    replica = SimpleNamespace(
        model=SimpleNamespace(manifest=SimpleNamespace(name="m")),
        _pool=SimpleNamespace(add_counts=pooled.extend),
    )
    tally = {"java": 17, "signal": LATENCY, "stage": "total", "bucket": 0, "times": 1, "seconds": 0}
    sites = ["statement", "string", "comment", "unheard_of"]
    tallies = [protocol.UsageTally(site=site, **tally) for site in sites]
    Replica.count(replica, protocol.UsageReport(tallies=tallies))
    assert [one.labels.site for one in pooled] == ["statement", "string", "comment"]
