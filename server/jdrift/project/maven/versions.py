"""Maven's order of versions, and its ranges."""

import re
from collections.abc import Callable, Iterable

from jdrift.project.maven.repository import Coordinates, MavenRepository

Order = tuple[tuple[int, int, str], ...]

_PART = re.compile(r"[0-9]{1,30}|[^\W\d_]+")
_SHORT = re.compile(r"(?<![a-z])[abm](?=[0-9])")
_INTERVAL = re.compile(r"([\[(\]])([^,\[\]()]*)(,?)([^,\[\]()]*)([\])\[])")
_RANKS = {"alpha": -5, "beta": -4, "milestone": -3, "rc": -2, "cr": -2, "snapshot": -1, "sp": 1}
_RELEASES = ("ga", "final", "release")
_LONG = {"a": "alpha", "b": "beta", "m": "milestone"}
_END, _OTHER_WORD, _NUMBER = 0, 2, 3


def order_of(version: str) -> Order:
    """1-alpha < 1-rc < 1-SNAPSHOT < 1 = 1.0.Final < 1-sp < 1-jre < 1.1"""
    parts: list[tuple[int, int, str]] = []
    for word in (*_PART.findall(_SHORT.sub(lambda short: _LONG[short[0]], version.lower())), ""):
        if word.isascii() and word.isdigit():
            parts.append((_NUMBER, int(word), ""))
            continue
        while parts and parts[-1] == (_NUMBER, 0, ""):
            parts.pop()
        if word not in _RELEASES:
            rank = _RANKS.get(word, _OTHER_WORD if word else _END)
            parts.append((rank, 0, word if rank == _OTHER_WORD else ""))
    return tuple(parts)


def is_range(version: str) -> bool:
    return version.startswith(("[", "(", "]"))


def in_range(version: str, written: str, order: Callable[[str], Order] = order_of) -> bool:
    """`[1,2)`, `(,1],[2,)` or `[1.5]`. Gradle also writes an open end as `]1,2[`."""
    place = order(version)
    for opening, low, comma, high, closing in _INTERVAL.findall(written.replace(" ", "")):
        high = high if comma else low
        above = not low or place > order(low) or (opening == "[" and place == order(low))
        below = not high or place < order(high) or (closing == "]" and place == order(high))
        if above and below:
            return True
    return False


def select_version(
    named: Coordinates, repository: MavenRepository, ranges: Iterable[str] = ()
) -> Coordinates:
    """For a range, the highest version on disk that is in `ranges` too. With none, as it was."""
    if is_range(named.version):
        ranges = [named.version, *ranges]
    elif named.version not in ("LATEST", "RELEASE"):
        return named
    fitting = [
        version
        for version in repository.versions(named.group, named.artifact)
        if all(in_range(version, one) for one in ranges)
        and not (named.version == "RELEASE" and version.endswith("SNAPSHOT"))
    ]
    return named._replace(version=max(fitting, key=order_of, default=named.version))
