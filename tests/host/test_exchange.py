"""When a search calls the host again: what each call streams goes in, and the calls come out."""

from itertools import count
from types import SimpleNamespace

import pytest

from jdrift.cancellation import never_cancelled
from jdrift.host.laptop.client import Busy, HostError, Unreachable
from jdrift.host.laptop.exchange import Exchange
from jdrift.host.protocol import Frame


class ScriptedClient:
    """Each call streams the next script, which is some steps' names or an error."""

    url, latency, waited = "http://host", 0.0, 0.0

    def __init__(self, scripts):
        self.serials, self.calls, self._scripts = count(), [], iter(scripts)

    def frames(self, path, call):
        self.calls.append(call.wanted + "+" * getattr(call, "is_sequel", False))
        if isinstance(script := next(self._scripts), Exception):
            raise script
        for step, following in zip([None, *script], [*script, None], strict=True):
            yield Frame(step=step, next_step=following)

    def send(self, path, message):
        pass


@pytest.mark.parametrize(
    ("remembered", "wanted", "scripts", "calls", "error"),
    [
        # The host foresees the whole path, or only some of it. A `+` marks a sequel.
        ("", "abc", ["abc"], ["a"], None),
        ("", "abc", ["axy", "bc"], ["a", "b+"], None),
        ("", "abc", ["a", "b", "c"], ["a", "b+", "c+"], None),
        # The first step is always asked for, so that a revoked token or a swap is noticed.
        ("abc", "abc", ["a"], ["a"], None),
        # Another replica may answer where one broke off, but not where one refused.
        ("", "a", [Unreachable(), "", "a"], ["a", "a+", "a+"], None),
        ("", "a", [Unreachable()] * 3, ["a", "a+", "a+"], Unreachable),
        ("", "a", [Busy()], ["a"], Busy),
        ("", "ab", ["a", HostError()], ["a", "b+"], HostError),
    ],
)
def test_the_calls_behind_one_suggestion(remembered, wanted, scripts, calls, error):
    client, got = ScriptedClient(scripts), None
    with Exchange(client, never_cancelled) as exchange:
        exchange.frames = {step: Frame(step=step) for step in remembered}
        try:
            for step in wanted:
                frame = exchange.frame(
                    step, "/", lambda step=step, **fields: SimpleNamespace(wanted=step, **fields)
                )
                assert frame.step == step
        except HostError as raised:
            got = type(raised)
    assert (client.calls, got) == (calls, error)
