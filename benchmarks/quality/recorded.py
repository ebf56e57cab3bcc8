"""Records the suggestions for a fixed sample of requests, to show what a change has changed.

python -m benchmarks.quality.recorded FOLDER OUT.json [--against EARLIER.json]

Half of the requests go through a host. It chooses that host, so give it a JDRIFT_HOME of its own.
"""

import asyncio
import json
import random
from pathlib import Path

import typer

from benchmarks.host.rig import start_host
from benchmarks.speed.sessions import Visit, sample_visits
from jdrift.host.laptop.choice import choice_path
from jdrift.lsp.client import start_editor
from jdrift.storage import data_home

_KEYS_A_VISIT = 4

Answers = dict[str, list[str]]
"""Each request's text and imports, by where and how it was made."""


def main(folder: Path, out: Path, against: Path | None = None, visits: int = 100) -> None:
    """Each visit types four keys from a random place, and then asks by hand."""
    sample = sample_visits(folder := folder.resolve(), visits)
    answers = asyncio.run(_record(folder, sample[::2], "local"))
    with start_host(data_home(), "--device", "cpu") as host:
        host.new_user().write(choice_path())
        try:
            answers |= asyncio.run(_record(folder, sample[1::2], "host"))
        finally:
            choice_path().unlink()
    out.write_text(json.dumps(answers, indent=1), "utf-8")
    print(f"{len(answers)} requests, {sum(bool(one[0]) for one in answers.values())} answered")
    if against:
        earlier: Answers = json.loads(against.read_text("utf-8"))
        changed = [name for name in answers if answers[name] != earlier[name]]
        print(f"{len(answers) - len(changed)} are the same")
        for name in changed:
            print(f"{name}: {earlier[name]} is now {answers[name]}")


async def _record(folder: Path, visits: list[Visit], where: str) -> Answers:
    answers, chance = {}, random.Random(0)
    async with start_editor(root=folder) as editor:
        for visit in visits:
            keys = list(visit.presses())
            start, *typed = keys[(at := chance.randrange(len(keys) - _KEYS_A_VISIT)) :]
            await editor.open(visit.path, start.before, start.after)
            for key in [*typed[:_KEYS_A_VISIT], None]:
                if key:
                    editor.type(key.text, key.after)
                    at += 1
                choice = await editor.ask(automatic=bool(key))
                place = f"{visit.path.relative_to(folder)}:{len(keys[at].before)}"
                answers[f"{where}, {'key' if key else 'manual'}, {place}"] = [
                    choice.text,
                    *choice.imports,
                ]
            editor.close()
    return answers


if __name__ == "__main__":
    typer.run(main)
