"""Adds counts up into totals of use, and latency percentiles."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

from jdrift.monitor.signals import LATENCY, LATENCY_BOUNDS, Count

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Usage:
    uses: Counter[str]
    buckets: Counter[int]
    """The number of requests in each latency bucket."""

    @classmethod
    def of(cls, counts: Iterable[Count]) -> "Usage":
        usage = cls(Counter(), Counter())
        for one in counts:
            if one.signal != LATENCY:
                usage.uses[one.signal] += one.times
            elif one.stage == "total":
                usage.buckets[one.bucket] += one.times
        return usage

    def latency(self, quantile: float) -> str:
        """The time in which this fraction of the requests was answered. Empty if none was."""
        if not (total := self.buckets.total()):
            return ""
        so_far = accumulate(self.buckets[at] for at in range(len(LATENCY_BOUNDS)))
        bounds = (
            bound for bound, n in zip(LATENCY_BOUNDS, so_far, strict=True) if n >= quantile * total
        )
        bound = next(bounds, None)
        return f"≤ {1000 * bound:,.0f} ms" if bound else f"> {1000 * LATENCY_BOUNDS[-1]:,.0f} ms"


def usage_by(counts: Iterable[Count], key: Callable[[Count], Key]) -> dict[Key, Usage]:
    groups = defaultdict(list)
    for one in counts:
        groups[key(one)].append(one)
    return {name: Usage.of(group) for name, group in groups.items()}
