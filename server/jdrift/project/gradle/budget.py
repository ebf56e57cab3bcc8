"""How much work following one module's scripts may take."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from jdrift.project.files import BrokenBuild

MAX_STEPS = 300_000
_ITEMS_PER_STEP = 20
_STEPS_OF_ANY_LOOP = 20_000

Item = TypeVar("Item")


class InterpreterBudget:
    def __init__(self) -> None:
        self.steps = 0
        self._where = ""

    def spend(self, steps: int, where: str = "") -> None:
        self.steps += steps
        self._where = where or self._where
        if self.steps > MAX_STEPS:
            raise BrokenBuild(f"{self._where}: the build takes over {MAX_STEPS:,} steps to follow")

    def spend_on(self, items: int) -> None:
        """For copying or searching a collection."""
        self.spend(items // _ITEMS_PER_STEP)

    def affordable(self, items: Sequence[Item]) -> Iterator[Item]:
        """A loop's items, until it is plain that it would take a third of the steps left."""
        start, allowance = self.steps, (MAX_STEPS - self.steps) // 3
        for done, item in enumerate(items):
            spent = self.steps - start
            if spent > min(_STEPS_OF_ANY_LOOP, allowance) and spent * len(items) > allowance * done:
                return
            yield item
