import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from jdrift.monitor.dashboard import render
from jdrift.monitor.signals import LATENCY, Count, Labels, Use
from jdrift.monitor.store import DAY_SECONDS, EventStore
from support.process import JDRIFT, environment, refusal
from support.scores import scores, upgrade

DEPLOY = Path(__file__).parents[2] / "deploy/prometheus"
MARKUP = "<script>alert(1)</script>"
needs_prometheus = pytest.mark.skipif(
    not shutil.which("promtool"), reason="Prometheus is not installed"
)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def get(address, path, **headers):
    request = Request(f"http://{address}{path}", headers=headers)
    with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
        return response.read().decode()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home, today = tmp_path_factory.mktemp("home"), int(time.time() // DAY_SECONDS)
    counts = [
        Count(today, Labels(java, "block", MARKUP, f"adapter {java}"), *rest)
        for java in (17, *range(100, 200))
        for rest in [
            (Use.SHOWN,),
            (Use.SAVED_CHARACTERS, "", 0, 12),
            (LATENCY, "total", 3, 2, 0.15),
        ]
    ]
    history = upgrade(f"/{MARKUP}", MARKUP) + scores(60, 0.5, 17, workspace="/calm")
    EventStore(home / "monitor/events.sqlite").add(counts, history)
    with running([*JDRIFT, "monitor", "--port", "0"], env=environment(home)) as monitor:
        yield re.search(r"127\.0\.0\.1:\d+", monitor.stderr.readline())[0]


def test_the_dashboard_keeps_names_as_text_and_needs_nothing_else(address):
    page = get(address, "/")
    assert "drifting</span>" in page and "≤ 100" in page and "&lt;script&gt;" in page
    assert not re.search(r"<script|src=|href=", page)


def test_the_dashboard_leads_with_the_verdict_and_its_action(address):
    page = get(address, "/")
    order = ["Since billing moved", "jdrift train adapter --java 17", "moved to Java 17</b>", "1,212 characters", "<h2>Latency", "<h2>Method"]  # fmt: skip
    assert sorted(order, key=page.index) == order
    assert page.count("<figure>") == 1  # the calm workspace has too few scores for a chart


def test_an_empty_dashboard_has_no_chart_or_table(tmp_path):
    page = render(EventStore(tmp_path / "events.sqlite"))
    assert "jdrift drift --git HEAD" in page and not re.search("<svg|<table", page)


def test_a_page_of_another_name_is_refused(address):
    with pytest.raises(HTTPError, match="403"):
        get(address, "/", Host="rebound.example")


@pytest.mark.parametrize(
    ("method", "path", "host", "status", "kind"),
    [
        ("GET", "/?a=1", "localhost:1", 200, "text/html"),
        ("GET", "/metrics", "[::1]", 200, "text/plain; version="),
        ("GET", "/metrics/", "localhost", 404, "text/plain"),
        ("GET", "/other", "localhost", 404, "text/plain"),
        ("GET", "/metrics", "rebound.example", 403, "text/plain"),
        ("GET", "/other", "[", 403, "text/plain"),
        ("POST", "/", "localhost", 501, "text/plain"),
        ("HEAD", "/", "localhost", 501, "text/plain"),
    ],
)
def test_each_answer_has_its_status_and_forbids_scripts(address, method, path, host, status, kind):
    with closing(HTTPConnection(address, timeout=30)) as connection:
        connection.request(method, path, headers={"Host": host})
        response = connection.getresponse()
        assert (response.status, response.headers["Content-Type"][: len(kind)]) == (status, kind)
        assert response.headers.get_all("Content-Security-Policy") == ["default-src 'none'; style-src 'unsafe-inline'"]  # fmt: skip


def test_a_damaged_store_makes_the_dashboard_unavailable(tmp_path):
    (tmp_path / "monitor").mkdir()
    (tmp_path / "monitor/events.sqlite").write_bytes(b"not a database" * 99)
    with running([*JDRIFT, "monitor", "--port", "0"], env=environment(tmp_path)) as monitor:
        address = re.search(r"127\.0\.0\.1:\d+", monitor.stderr.readline())[0]
        with pytest.raises(HTTPError, match="503") as refused:
            get(address, "/")
        assert b"--erase" in refused.value.read()
        assert "jdrift_store_readable 0.0" in get(address, "/metrics")


def test_a_port_in_use(address, tmp_path):
    assert "name another" in refusal(tmp_path, "monitor", "--port", address.partition(":")[2])


def test_labels_are_bounded(address):
    metrics = get(address, "/metrics")
    assert set(re.findall(r'java="(\w+)"', metrics)) == {"17", "unknown"}
    assert (
        'jdrift_shown_total{java="unknown",site="block"} 100.0' in metrics
        and "script" not in metrics
    )


@needs_prometheus
def test_promtool_passes_the_metrics_and_the_rules(address):
    subprocess.run(
        ["promtool", "check", "metrics"], input=get(address, "/metrics").encode(), check=True
    )
    subprocess.run(
        ["promtool", "test", "rules", Path(__file__).with_name("alerts.yml")], check=True
    )


@pytest.fixture(scope="module")
def prometheus(address, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("prometheus")
    shutil.copy(DEPLOY / "alerts.yml", tmp_path)
    config = (DEPLOY / "prometheus.yml").read_text().replace("127.0.0.1:9464", address)
    (tmp_path / "prometheus.yml").write_text(
        "global: {evaluation_interval: 1s}\n" + config.replace("1m", "1s")
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        own = f"127.0.0.1:{free.getsockname()[1]}"
    options = [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data"]
    with running(["prometheus", *options, f"--web.listen-address={own}"]):
        yield own


def eventually(address, path, key):
    found, deadline = [], time.monotonic() + 90
    while not found and time.monotonic() < deadline:
        with suppress(URLError):
            found = json.loads(get(address, path))["data"][key]
        time.sleep(0 if found else 0.3)
    return found


@needs_prometheus
def test_prometheus_scrapes_and_raises_the_alarm(prometheus):
    alerts = eventually(prometheus, "/api/v1/alerts", "alerts")
    assert [(a["labels"]["alertname"], a["labels"]["cause"], a["state"]) for a in alerts] == [
        ("JdriftDrifting", "newer java", "firing")
    ]


@needs_prometheus
def test_every_query_of_the_grafana_dashboard_has_an_answer(prometheus):
    panels = json.loads((DEPLOY / "../grafana/jdrift.json").read_text())["panels"]
    answers = {}
    for panel in panels:
        for target in panel["targets"]:
            query = target["expr"].replace("$__rate_interval", "1m")
            found = eventually(prometheus, f"/api/v1/query?{urlencode({'query': query})}", "result")
            assert found, query
            answers[panel["title"]] = {one["metric"].get("java"): one["value"][1] for one in found}
    assert answers["Verdict"] == {"17": "2"}
