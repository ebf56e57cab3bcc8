"""Ten thousand edits and requests, with cancellations and swaps.

In each round the user first types a line and waits for each answer. Then come random edits, and
requests that overtake each other.
"""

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
STEPS, ROUND, AT_ONCE = 10_000, 200, 5
# Every file has this line, so the project cache knows it. Each key is an edit and a request.
BEGUN, TYPED = "ledger.", "settleAllOutstandingInvoices(today, true"
HABIT = f"    void settle() {{\n        {BEGUN}{TYPED});\n    }}\n"


class User:
    """Edits one file, and keeps its own copy of the text."""

    def __init__(self, editor, file):
        self.editor, self.uri, self.chance = editor, file.as_uri(), random.Random(0)
        self.text, self.cursor = file.read_text("utf-8"), 0
        editor.open(self.text, self.uri)

    def replace(self, start, end, key):
        position = self.editor.position
        self.editor.edit(position(self.text[:start]), position(self.text[:end]), key, self.uri)
        self.text, self.cursor = self.text[:start] + key + self.text[end:], start + len(key)

    def ask(self, automatic, name=None):
        place = self.editor.position(self.text[: self.cursor])
        return self.editor.request(place, self.uri, automatic, msg_id=name)

    async def retype_the_line(self):
        """Returns the answer to each key. The user invokes completion unless typing along."""
        start, answers, shown = self.text.index(TYPED), [], ""
        self.replace(start, self.text.index("\n", start), "")
        for key in TYPED:
            self.replace(self.cursor, self.cursor, key)
            answers.append(answer := await self.ask(automatic=shown.startswith(key)))
            shown = answer.items[0].insert_text if answer.items else ""
        return answers

    def random_step(self, name):
        """Returns the request, or None if the step was an edit."""
        chance = self.chance
        jumps = chance.random() < 0.1
        self.cursor = self.clear_of_crlf(
            chance.randint(0, len(self.text)) if jumps else self.cursor
        )
        if chance.random() < 0.6:
            end = min(len(self.text), self.cursor + chance.choice([0, 0, 0, 5]))
            self.replace(self.cursor, self.clear_of_crlf(end), chance.choice(KEYS))
            return None
        request = self.ask(chance.random() < 0.8, name)
        if chance.random() < 0.2:
            self.editor.client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(name))
        return request

    def clear_of_crlf(self, offset):
        return offset - (self.text[max(0, offset - 1) : offset + 1] == "\r\n")


async def test_every_request_is_answered_the_text_agrees_and_memory_is_flat(
    own_home, codet5, tiny_codet5, tmp_path
):
    project = java.write_project(tmp_path / "shop", 17, files=3, methods=2, also=[HABIT])
    registry = Registry(tiny_codet5.manifest, own_home)
    checkpoints.write_adapter(
        tmp_path / "lora", transformers.T5ForConditionalGeneration.from_pretrained(codet5)
    )
    matrices = read_peft_folder(tmp_path / "lora", str(codet5), tiny_codet5.lora_widths)
    memory, answered, cancelled = [], 0, 0

    async with editor_on(own_home, program=CANDID, root_uri=project.as_uri()) as editor:
        user = User(editor, project / "src/main/java/app/C0.java")
        original, uri = user.text, user.uri
        for start in range(0, STEPS, ROUND):
            async with asyncio.timeout(120):
                answers = await user.retype_the_line()
            for first in range(start + 2 * len(TYPED), start + ROUND, AT_ONCE):
                steps = [user.random_step(f"r{step}") for step in range(first, first + AT_ONCE)]
                if first % 500 == 180:
                    scaled = {name: one * user.chance.random() for name, one in matrices.items()}
                    registry.install("lora", scaled, [17])
                async with asyncio.timeout(60):
                    answers += await asyncio.gather(*filter(None, steps), return_exceptions=True)
                assert "see the log" not in ((await editor.status(uri)).refusal or "")
            for answer in answers:
                assert isinstance(answer, types.InlineCompletionList | JsonRpcRequestCancelled)
                cancelled += isinstance(answer, Exception)
                answered += bool(getattr(answer, "items", None))
            held = await editor.client.protocol.send_request_async("test/text", {"uri": uri})
            assert held == user.text
            user.replace(0, len(user.text), original)
            memory.append(editor.process.memory_info().rss / 1e6)
    print(f"{answered} suggestions, {cancelled} cancelled; MB: {memory[::10]}, {memory[-1]}")
    assert answered > STEPS // 10 and cancelled
    assert memory[-1] < max(memory[:25]) + 10
