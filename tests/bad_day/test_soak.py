"""Ten thousand random edits and requests, with cancellations and swaps."""

import asyncio
import random
import sys
from pathlib import Path

import transformers
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

from jdrift.models.adapters.peft_folder import read_peft_folder
from jdrift.models.adapters.registry import Registry
from support import checkpoints, java
from support.editor import editor_on

CANDID = [sys.executable, str(Path(checkpoints.__file__).with_name("candid_server.py"))]
KEYS = [*'abc .();{}"/*\n', "\r\n", "é", "🚀", "\f", "\u2028", "order", "if (", "\t"]
STEPS, AT_ONCE = 10_000, 5


async def test_every_request_is_answered_the_text_agrees_and_memory_is_flat(
    own_home, codet5, tiny_codet5, tmp_path
):
    project = java.write_project(tmp_path / "shop", 17, files=3, methods=2)
    file, chance = project / "src/main/java/app/C0.java", random.Random(0)
    uri, text = file.as_uri(), file.read_text("utf-8")
    original, registry = text, Registry(tiny_codet5.manifest, own_home)
    checkpoints.write_adapter(
        tmp_path / "lora", transformers.T5ForConditionalGeneration.from_pretrained(codet5)
    )
    matrices = read_peft_folder(tmp_path / "lora", str(codet5), tiny_codet5.lora_widths)
    memory, answered, cancelled, cursor = [], 0, 0, 0

    def clear_of_crlf(offset):
        return offset - (text[max(0, offset - 1) : offset + 1] == "\r\n")

    async with editor_on(own_home, program=CANDID, root_uri=project.as_uri()) as editor:
        editor.open(text, uri)
        for first in range(0, STEPS, AT_ONCE):
            requests = []
            for step in range(first, first + AT_ONCE):
                jumps = chance.random() < 0.1
                cursor = clear_of_crlf(chance.randint(0, len(text)) if jumps else cursor)
                place = editor.position(text[:cursor])
                if chance.random() < 0.6:
                    end, key = (
                        clear_of_crlf(min(len(text), cursor + chance.choice([0, 0, 0, 5]))),
                        chance.choice(KEYS),
                    )
                    editor.edit(place, editor.position(text[:end]), key, uri)
                    text, cursor = text[:cursor] + key + text[end:], cursor + len(key)
                else:
                    requests.append(
                        editor.request(place, uri, chance.random() < 0.8, msg_id=f"r{step}")
                    )
                    if chance.random() < 0.2:
                        editor.client.protocol.notify(
                            types.CANCEL_REQUEST, types.CancelParams(f"r{step}")
                        )
            if first % 500 == 0:
                registry.install(
                    "lora", {name: one * chance.random() for name, one in matrices.items()}, [17]
                )
            async with asyncio.timeout(60):
                for answer in await asyncio.gather(*requests, return_exceptions=True):
                    assert isinstance(answer, types.InlineCompletionList | JsonRpcRequestCancelled)
                    cancelled += isinstance(answer, Exception)
                    answered += bool(getattr(answer, "items", None))
            assert "see the log" not in ((await editor.status(uri)).refusal or "")
            if first % 200 == 200 - AT_ONCE:
                assert (
                    await editor.client.protocol.send_request_async("test/text", {"uri": uri})
                    == text
                )
                editor.edit(types.Position(0, 0), editor.position(text), original, uri)
                text, cursor = original, 0
                memory.append(editor.process.memory_info().rss / 1e6)
    print(f"{answered} suggestions, {cancelled} cancelled; MB: {memory[::10]}, {memory[-1]}")
    assert answered and cancelled
    assert memory[-1] < max(memory[:25]) + 10
