"""An idle server finds the best default by itself, with the real check in a real child."""

import asyncio
import sys

from jdrift.models.selection import FALLBACK_MODEL, FIRST_CHOICE
from support.checkpoints import ARGUMENT
from support.editor import editor_on
from support.process import jdrift_json, publish

# For the server and its children: a tiny model passes, however slow or small this machine is.
LOW_BAR = """
from jdrift.models import measurements, review
from jdrift.scoring import model_check
measurements.CASES_NEEDED, measurements.KEY_LIMIT_MS, review._BYTES_A_PARAMETER = 0, 10**6, 0
model_check._TYPED_STATEMENTS = 1
"""
SOON = """
from jdrift.cli import main
from jdrift.lsp import model_review
from jdrift.models import child
model_review.IDLE_SECONDS, child._LOW_PRIORITY = 1, 0  # or other tests would starve it
main()
"""


async def test_the_fallback_serves_until_codet5_has_passed(tmp_path, llama, codet5, monkeypatch):
    publish(home := tmp_path / "home", FALLBACK_MODEL, llama)
    publish(home, FIRST_CHOICE, codet5)
    (tmp_path / "sitecustomize.py").write_text(LOW_BAR)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    program, options = [sys.executable, "-c", SOON], {"modelCheck": True}
    async with editor_on(home, program=program, initialization_options=options) as editor:
        status = await editor.wait_for(lambda status: status.model_check)
        assert (status.model, status.state) == (FALLBACK_MODEL, "ready")
        assert "yet to pass" in status.model_reason and status.stand_in == status.model_reason

        status = await editor.wait_for(lambda status: status.model == FIRST_CHOICE)
        assert status.model_reason.startswith("it passed ") and status.stand_in is None
        assert await editor.texts(editor.open(ARGUMENT)) == ["size"]
        async with asyncio.timeout(120):
            while not editor.client.messages:
                await asyncio.sleep(0.05)
        assert (await editor.status()).model_check is None
        assert [row["check"]["cases"] for row in jdrift_json(home, "model", "list")] == [60, 60]
        [advice] = editor.client.messages
        assert "codet5p-770m" in advice.message
