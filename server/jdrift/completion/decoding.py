"""Greedy decoding to the end of the site, which backs up when it writes what it may not."""

import math
from collections.abc import Iterator
from typing import Protocol

from jdrift.completion.boundary import find_boundary, is_finished
from jdrift.completion.search import Path, Search
from jdrift.java.sites import SiteKind

MAX_TOKENS = {SiteKind.STATEMENT: 48, SiteKind.CONDITION: 40, SiteKind.BLOCK: 80}
# Model steps that detours may add to a request.
_DETOUR_STEPS = 64


class Judge(Protocol):
    def objection(self, text: str, finished: bool) -> int | None:
        """Where the text first goes wrong, if it does."""


def decode(search: Search, judge: Judge) -> str:
    """Where no way round an objection is found, only the statements before it are kept."""
    detours = [search.root()]
    limit = math.inf
    salvage = ""
    while detours and search.steps < limit:
        path = min(detours)
        detours = [other for other in detours if other is not path]
        for text, finished in _follow(search, path, detours):
            if (offence := judge.objection(text, finished)) is not None:
                break
        else:
            return text
        kept = text[:offence].rstrip()
        detours = [other for other in detours if other.text.startswith(kept) and not other.ended]
        limit = min(limit, search.steps + _DETOUR_STEPS)
        salvage = salvage or kept[: find_boundary(search.site, kept).length]
    is_whole = salvage.endswith((";", "}"))
    return salvage if is_whole and judge.objection(salvage, True) is None else ""


def _follow(search: Search, path: Path, detours: list[Path]) -> Iterator[tuple[str, bool]]:
    """The text after each token, and whether it is finished. Notes the turns not taken."""
    while True:
        boundary = find_boundary(search.site, path.text)
        if path.ended and not boundary.reached and is_finished(search.site, path.text):
            yield path.text, True
            return
        spent = path.length >= MAX_TOKENS[search.site.kind]
        if boundary.reached or spent or (path.ended and not path.answer):
            yield path.text[: boundary.length], True
            return
        yield path.text, False
        if path.ended:  # a raw T5 ends its span after a few tokens, so ask again from there
            path = search.root(after=path)
        path, *others = search.successors(path)
        detours += others
