"""The keys that a name really takes with jdtls's list, beside the typing benchmark's rule.

python -m benchmarks.quality.ide_list PROJECT --jdtls jdtls --names 150

PROJECT is one module, whose `src/main/java` needs no library.
"""

import asyncio
import random
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from benchmarks.quality.jdtls import CompletionList, start_jdtls
from jdrift.completion.key_costs import KEYS_FOR_A_NAME, KEYS_TO_ACCEPT, ide_keys
from jdrift.java.import_lines import IMPORT
from jdrift.java.lexer import is_name, tokens
from jdrift.terminal import print_tables
from jdrift_eval.bench.scratch import Question, Scratch, scratch_copy
from jdrift_eval.report.tables import Table, percent
from jdrift_eval.typing.cases import draw, typing_cases
from jdrift_eval.typing.session import TypingSession

_LETTERS = KEYS_FOR_A_NAME - KEYS_TO_ACCEPT
_OPENS_THE_LIST = (".", "@")


@dataclass(frozen=True)
class DrawnName:
    text: str
    session: TypingSession
    start: int
    rule_keys: int

    @property
    def is_known(self) -> bool:
        return self.rule_keys < len(self.text)


@dataclass(frozen=True)
class NameCost:
    name: DrawnName
    arrows: dict[int, int]
    """By the letters typed, the presses down to the name, wherever the list has it."""

    def keys(self, least_letters: int = 0) -> int:
        from_list = (
            letters + arrows + KEYS_TO_ACCEPT
            for letters, arrows in self.arrows.items()
            if letters >= least_letters
        )
        return min([len(self.name.text), *from_list])


def main(
    project: Path,
    jdtls: Annotated[str, typer.Option(help="The command that starts it.")] = "jdtls",
    names: Annotated[int, typer.Option(min=1)] = 150,
    seed: int = 0,
) -> None:
    with scratch_copy(project / "src/main/java") as scratch:
        every = list(_names(scratch, names, seed))
        chosen = sorted(random.Random(seed).sample(range(len(every)), min(names, len(every))))
        costs = asyncio.run(_costs(shlex.split(jdtls), scratch.root, [every[at] for at in chosen]))
    known = [one for one in costs if one.name.is_known]
    declared = [one for one in costs if not one.name.is_known]
    groups = {"known": known, "declared": declared, "all": costs}
    rows = [_row(kind, group) for kind, group in groups.items() if group]
    print_tables([Table("Mean keys for a name of five letters or more", rows)])


def _names(scratch: Scratch, limit: int, seed: int) -> Iterator[DrawnName]:
    """Those of `limit` cases that are long enough for the rule to shorten. Nobody types imports."""
    for case in draw(typing_cases(("project", ""), scratch.root), limit, seed):
        path = scratch.root / case.path
        text = scratch.workspace.read(path) or ""
        question = Question(path, case.target, text[: case.start], text[case.end :], "", "", "")
        session = TypingSession(case, question)
        keys = ide_keys(case.method)
        for token in tokens(IMPORT.sub(lambda line: " " * len(line[0]), case.method)):
            if is_name(token.text) and len(token.text) > KEYS_FOR_A_NAME:
                yield DrawnName(
                    token.text, session, token.start, sum(keys[token.start : token.end])
                )


async def _costs(command: Sequence[str], root: Path, names: list[DrawnName]) -> list[NameCost]:
    async with start_jdtls(command, root) as completions:
        return [await _cost(name, completions) for name in names]


async def _cost(name: DrawnName, completions: CompletionList) -> NameCost:
    """Types letter after letter, until no further one could save a key."""
    cost = NameCost(name, {})
    is_open = name.session.draft.code.endswith(_OPENS_THE_LIST, 0, name.start)
    for letters in range(0 if is_open else 1, len(name.text)):
        if letters > _LETTERS and letters + KEYS_TO_ACCEPT >= cost.keys(_LETTERS):
            break
        question = name.session.question_at(name.start + letters)
        entries = await completions.entries(question, name.text[:letters])
        if name.text in entries:
            cost.arrows[letters] = entries.index(name.text)
    return cost


def _row(kind: str, costs: list[NameCost]) -> dict[str, str]:
    return {
        "names": kind,
        "count": str(len(costs)),
        "in full": f"{fmean(len(one.name.text) for one in costs):.2f}",
        "rule": f"{fmean(one.name.rule_keys for one in costs):.2f}",
        "jdtls, fewest": f"{fmean(one.keys() for one in costs):.2f}",
        "jdtls, 3+ letters": f"{fmean(one.keys(_LETTERS) for one in costs):.2f}",
        "first at 3": percent(fmean(one.arrows.get(_LETTERS) == 0 for one in costs)),
        "never listed": percent(fmean(not one.arrows for one in costs)),
    }


if __name__ == "__main__":
    typer.run(main)
