"""A host that describes itself well, and then fails or stalls."""

import asyncio
import shutil

import pytest

from jdrift.host import protocol
from jdrift.host.laptop.choice import choice_path
from support.checkpoints import ARGUMENT
from support.editor import editor_in
from support.proxy import STALL, STALL_PART_WAY, proxy_for

REASONS = {400: "400 Bad Request", 403: "403 Forbidden", 500: "500 Internal Server Error"}
REASONS |= {STALL: "did not answer within", STALL_PART_WAY: "did not answer within 2.0 s"}


@pytest.mark.parametrize("fault", REASONS)
async def test_the_laptop_answers_and_says_why(host, served_home, laptop, source, fault):
    shutil.copytree(served_home / "models", laptop / "models")
    uri, options = source.as_uri(), {"timeBudgetMs": 1000}

    async def answer():
        return await editor.texts(editor.open(ARGUMENT, uri), uri=uri, automatic=True)

    with proxy_for(host) as proxy:
        host.new_user(proxy.url).write(choice_path())
        async with editor_in(source.parent, laptop, initialization_options=options) as editor:
            proxy.fault = fault
            await answer()
            assert proxy.paths().count(protocol.DECODE) == 1
            looks = proxy.paths().count(protocol.DESCRIBE)
            await editor.wait_for(lambda _: proxy.paths().count(protocol.DESCRIBE) > looks, uri)
            status = await editor.wait_for(lambda status: status.model, uri)
            assert (status.state, status.device_reason.startswith("on the host")) == (
                "degraded",
                False,
            )
            assert REASONS[fault] in status.reason
            assert await answer() == ["size"]

            proxy.fault = None
            async with asyncio.timeout(60):
                while (status := await editor.status(uri)).state != "ready":
                    assert await answer() == ["size"]
                    await asyncio.sleep(0.2)
            assert status.device_reason == f"on the host {proxy.url}"


@pytest.mark.parametrize("fault", [STALL, STALL_PART_WAY])
async def test_a_stall_shows_though_each_key_cancels_the_last(host, laptop, source, fault):
    uri, options = source.as_uri(), {"timeBudgetMs": 1000}
    with proxy_for(host) as proxy:
        host.new_user(proxy.url).write(choice_path())
        async with editor_in(source.parent, laptop, initialization_options=options) as editor:
            proxy.fault, cursor = fault, editor.open(ARGUMENT, uri)
            async with asyncio.timeout(60):
                while (status := await editor.status(uri)).state == "ready":
                    last = editor.request(cursor, uri, automatic=True)
                    await asyncio.sleep(0.3)
            await last
            assert "did not answer within" in status.reason


async def test_an_idle_server_logs_nothing_of_its_host(host, laptop, source, capfd):
    with proxy_for(host) as proxy:
        host.new_user(proxy.url).write(choice_path())
        async with editor_in(source.parent, laptop) as editor:
            looks = len(proxy.requests)
            await editor.wait_for(lambda _: len(proxy.requests) > looks, source.as_uri())
    assert "HTTP" not in "".join(capfd.readouterr())
