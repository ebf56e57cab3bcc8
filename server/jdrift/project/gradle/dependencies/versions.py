"""Gradle's order of versions, and its choice among those that are asked for."""

import re
from collections.abc import Callable

from jdrift.project.maven.versions import Order, in_range, is_range

_PART = re.compile(r"([0-9]{1,30})|([^0-9._+-]+)")
_RANKS = {"dev": 0, "rc": 2, "snapshot": 3, "final": 4, "ga": 5, "release": 6, "sp": 7}
_OTHER_WORD, _END, _NUMBER = 1, 8, 9


def order_of(version: str) -> Order:
    """1-dev < 1-jre < 1-rc < 1-SNAPSHOT < 1.Final < 1 < 1.0"""
    parts = [
        (_NUMBER, int(number), "") if number else (_RANKS.get(word.lower(), _OTHER_WORD), 0, word)
        for number, word in _PART.findall(version)
    ]
    return (*parts, (_END, 0, ""))


def is_dynamic(version: str) -> bool:
    return is_range(version) or version.endswith("+") or version.startswith("latest.")


def highest(asked: set[str], on_disk: Callable[[], list[str]]) -> str:
    """A range settles for a version that was named. If none on disk fits, it is the answer."""
    fixed = {version for version in asked if not is_dynamic(version)}
    best, ranges = max(sorted(fixed), key=order_of, default=""), sorted(asked - fixed)
    for selector in ranges:
        if not (best and _accepts(selector, best)):
            fitting = [version for version in on_disk() if _accepts(selector, version)]
            shared = [one for one in fitting if all(_accepts(other, one) for other in ranges)]
            best = max(filter(None, (best, *(shared or fitting))), key=order_of, default="")
    return best or next(iter(ranges), "")


def _accepts(selector: str, version: str) -> bool:
    if is_range(selector):
        return in_range(version, selector, order_of)
    if selector.endswith("+"):
        return version.startswith(selector[:-1])
    return selector != "latest.release" or not version.endswith("SNAPSHOT")
