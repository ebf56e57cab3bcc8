"""A simulated user retypes real files from the top, and accepts each suggestion that is right.

python -m benchmarks.retyping DATASET

It takes one file from each of some test repositories. The rest of the project is known, and nothing
of the file but what has been typed. Comments, imports and whitespace do not count.
"""

import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import typer

from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.java.lexer import tokens, words
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.project.workspace import open_workspace
from jdrift.terminal import notice, print_table
from jdrift_eval.bench.suites import open_suite
from jdrift_training.dataset.records import Part

_FILE_TOKENS = range(150, 400)


def main(dataset: Path, files: int = 10) -> None:
    suite, chance = open_suite(dataset, Part.TEST, 0), random.Random(0)
    cases = {(case.repository, case.commit, case.path): case for case in suite.cases()}
    fitting = {
        key[:2]: cases[key]
        for key in chance.sample(sorted(cases), len(cases))
        for folder in [suite.folders[key[:2]]]
        if len(words(open_workspace(folder).read(folder / key[2]) or "")) in _FILE_TOKENS
    }
    completer = Completer(
        load_model(selected_model(ModelStore(), notice, notice).stored, Device.CPU)
    )
    tallies = {}
    for repository in chance.sample(sorted(fitting), min(files, len(fitting))):
        case, project = fitting[repository], ProjectIndex(suite.folders[repository])
        notice(f"{case.repository}: {case.path}")
        project.refresh()
        path = project.root / case.path
        request = Request("", 0, True, case.target, path, project)
        tallies[case.repository] = retype(completer, project.workspace.read(path) or "", request)
    tallies["all"] = sum(tallies.values(), Counter())
    print_table(
        ["repository", "characters", "saved", "requests", "shown", "accepted", "mean ms"],
        (
            [
                name,
                str(tally["characters"]),
                f"{(tally['inserted'] - tally['accepted']) / tally['characters']:.1%}",
                *(str(tally[key]) for key in ("requests", "shown", "accepted")),
                f"{tally['ms'] / tally['requests']:.0f}",
            ]
            for name, tally in tallies.items()
        ),
    )


def retype(completer: Completer, text: str, request: Request) -> Counter[str]:
    """There is a request before each token, and none inside one. Accepting costs a key."""
    code = tokens(text)
    header = [at for at, token in enumerate(code) if token.text in ("package", "import")]
    at = (
        next((n + 1 for n in range(header[-1], len(code)) if code[n].text == ";"), 0)
        if header
        else 0
    )
    tally = Counter(characters=sum(len(token.text) for token in code[at:]))
    while at < len(code):
        cursor, start = code[at].start, time.perf_counter()
        offered = words(
            completer.complete(replace(request, text=text[:cursor], offset=cursor)).text
        )
        tally.update(requests=1, shown=bool(offered))
        tally["ms"] += round(1000 * (time.perf_counter() - start))
        is_right = offered and offered == [token.text for token in code[at : at + len(offered)]]
        if is_right:
            tally.update(accepted=1, inserted=sum(map(len, offered)))
        at += len(offered) if is_right else 1
    return tally


if __name__ == "__main__":
    typer.run(main)
