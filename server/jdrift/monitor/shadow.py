"""Hides a piece of new code, and scores the deployed model on it."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jdrift.cancellation import CheckCancelled
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.interface import Model
from jdrift.java.guard import Guard
from jdrift.java.lifetime import Target
from jdrift.java.sites import find_site
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.prompt import Prompt, Query
from jdrift.monitor.signals import Score, Setup
from jdrift.project.level import Module
from jdrift.scoring.masking import METHOD_STATEMENTS, masked_methods
from jdrift.scoring.match import exact_match
from jdrift.storage import digest

GAPS_A_FILE = 5
# What a model without an adapter is taken to know, as in the study.
_BASE_JAVA = 8
_MOST_LOSS_TOKENS = 64


@dataclass(frozen=True)
class Gap:
    path: Path
    text: str
    """The whole file, with line feeds."""
    start: int
    end: int
    method: range


def new_gaps(path: Path, text: str, is_new: Callable[[int, int], bool]) -> list[Gap]:
    """A few of the study's masks, which do not overlap."""
    every = [
        Gap(path, text, at + mask.start, at + mask.end, range(at, at + len(method.text)))
        for method in filter(None, masked_methods(text, token_masks=METHOD_STATEMENTS.stop))
        for at in [method.start]
        for mask in method.masks
        if is_new(at + mask.start, at + mask.end)
    ]
    chosen: list[Gap] = []
    for gap in random.Random(text).sample(every, len(every)):
        if len(chosen) < GAPS_A_FILE and all(
            gap.end <= c.start or c.end <= gap.start for c in chosen
        ):
            chosen.append(gap)
    return chosen


class ShadowScorer:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._guard = Guard()  # its own, since this one reads the answers

    def score(
        self,
        completer: Completer,
        gap: Gap,
        module: Module | None,
        project: ProjectIndex,
        check_cancelled: CheckCancelled,
    ) -> Score | None:
        """The index never holds the file that is being completed, so the answer is hidden."""
        model, target = completer.model, module and module.level_of(gap.path).target
        if not (model and module and target):
            return None
        before, answer, after = (
            gap.text[: gap.start],
            gap.text[gap.start : gap.end],
            gap.text[gap.end :],
        )
        request = Request(before + after, gap.start, False, target, gap.path, project)
        queries: list[Query] = []
        suggestion = completer.complete(request, check_cancelled, on_query=queries.append)
        if not queries:
            return None
        query, route = queries[0], suggestion.route
        tokens = model.format.answer_tokens(query, before, answer, after)
        log_loss = _log_loss(model, query, route.adapter, tokens, check_cancelled)
        check_cancelled()
        known = route.java or _BASE_JAVA
        marks = (
            self._marks(gap, min(known, _BASE_JAVA), project)
            if target.java > min(known, _BASE_JAVA)
            else {}
        )
        return Score(
            time=time.time(),
            workspace=str(project.root),
            module=_hashed(module.folder, project.root),
            file=_hashed(gap.path, project.root),
            setup=Setup.of(target.java, model.manifest, route),
            site=suggestion.site or "",
            model=model.manifest.name,
            adapter=route.adapter.name if route.adapter else "",
            exact=exact_match(suggestion.text, answer),
            log_loss=log_loss,
            marks=tuple(sorted(name for name, since in marks.items() if since > _BASE_JAVA)),
            is_novel=any(since > known for since in marks.values()),
        )

    def _marks(self, gap: Gap, java: int, project: ProjectIndex) -> dict[str, int]:
        """What the gap's lines use from after that level, each with the level that it came in."""
        text, first, last = gap.text, gap.method.start, gap.method.stop
        site = find_site(text[:first], text[last:])
        start, end = (
            text.rfind("\n", 0, gap.start) - first,
            (text + "\n").index("\n", gap.end) - first,
        )
        found = self._guard.violations(
            site, text[first:last], Target(java), project.classpath(gap.path)
        )
        near = (one for one in found if one.start < end and start < one.end)
        return {one.name: since for one in near if (since := one.lifetime.since or 0) > java}


def _log_loss(
    model: Model,
    query: Query,
    adapter: Adapter | None,
    tokens: list[int],
    check_cancelled: CheckCancelled,
) -> float:
    """Of the model alone, without the cache."""
    tokens = tokens[:_MOST_LOSS_TOKENS]
    state = model.read(
        Prompt(query.prompt.encoder_ids, query.prompt.decoder_ids, adapter), check_cancelled
    )
    rest = [state.extend(tokens[:-1], keep=len(tokens) - 1).logits] if tokens[:-1] else []
    logits = np.concatenate([state.logits[-1:], *rest])  # [tokens, vocabulary]
    logits -= logits.max(axis=1, keepdims=True)
    return float(np.mean(np.log(np.exp(logits).sum(axis=1)) - logits[range(len(tokens)), tokens]))


def _hashed(path: Path, root: Path) -> str:
    return digest(path.relative_to(root).as_posix() if path.is_relative_to(root) else "")
