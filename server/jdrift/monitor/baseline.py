"""Each idiom's score with a fitting adapter. It stands in where a model has no built-in one."""

from functools import cache
from pathlib import Path

from pydantic import BaseModel

from jdrift.monitor.signals import Outcome
from jdrift.storage import Record

BASELINE_FILE = Path(__file__).with_name("baseline.json")


class Rate(BaseModel, frozen=True):
    places: int
    exact: float
    log_loss: float


class Baseline(Record):
    """`python -m benchmarks.baseline` measures it, on code that no adapter was trained on."""

    model: str
    adapters: dict[int, str]
    """The hashes of the model's built-in adapters, by level."""
    idioms: dict[str, Rate]
    others: Rate
    """The pooled rate of the idioms that are too rare for a rate of their own."""

    def at(self, idiom: str) -> Outcome:
        rate = self.idioms.get(idiom, self.others)
        return Outcome(rate.exact, rate.log_loss)


@cache
def baseline() -> Baseline:
    return Baseline.read(BASELINE_FILE)
