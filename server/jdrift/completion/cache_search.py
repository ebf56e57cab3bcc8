"""What the project cache may write by itself, one Java word at a time."""

import math
from dataclasses import dataclass, replace

from jdrift.completion.paths import Path
from jdrift.index.ngram import ProjectCache
from jdrift.java.lexer import tokens
from jdrift.java.sites import Site
from jdrift.models.interface import Checkpoint, Prompt
from jdrift.models.prompts import Query

_NO_QUERY = Query(Prompt((), ()), ())
_CANDIDATES = 4
# The cache's doubt is meant to be shared out by a model. Alone, only some of it counts.
_DOUBT = 0.25


@dataclass
class CacheSearch:
    cache: ProjectCache
    site: Site
    checkpoint: Checkpoint
    steps: int = 0

    def root(self, after: Path | None = None) -> Path:
        return (
            replace(after, ended=False, earlier=after.text, answer=b"")
            if after
            else Path(0.0, _NO_QUERY)
        )

    def successors(self, path: Path) -> list[Path]:
        self.checkpoint()
        self.steps += 1
        chances: dict[str, float] = {}
        for text, probability in self.cache.continuations(path.text):
            word = text[: found[0].end] if (found := tokens(text)) else text
            chances[word] = chances.get(word, 0) + probability
        total = _DOUBT + (1 - _DOUBT) * sum(chances.values())
        steps = (
            replace(
                path,
                cost=path.cost - math.log(chance / total),
                answer=path.answer + word.replace("\n", "\n" + self.site.indent).encode(),
                length=path.length + 1,
                parent=path,
            )
            for word, chance in chances.items()
        )
        return sorted(steps)[:_CANDIDATES] or [replace(path, ended=True)]
