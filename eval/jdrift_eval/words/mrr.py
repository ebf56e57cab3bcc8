"""Mean reciprocal rank and entropy, in the paper's three scenarios."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel
from jdrift.java.lexer import words
from jdrift.models.acquire import origin_stamp
from jdrift.models.spaced import plain
from jdrift.progress import Progress
from jdrift.storage import Record, alone_with, data_home, digest
from jdrift_eval.release import release
from jdrift_eval.words.guesses import Guesser
from jdrift_eval.words.marked import MarkedGuesser
from jdrift_eval.words.ngram import Background, NgramGuesser
from jdrift_eval.words.served import served_guesser
from jdrift_eval.words.tallies import RankTally
from jdrift_eval.words.visits import Visit
from jdrift_training.nlm.projects import Project, ProjectFile, files_of

Setting = Literal["static", "dynamic", "maintenance"]
BASELINE = "nested-cache n-gram"


class _Kept(Record):
    """One model's figures on one project, in one scenario."""

    tallies: list[RankTally]


@dataclass(frozen=True)
class MrrComparison:
    model: OnnxModel
    visits: list[Visit]
    training: Sequence[Project]
    """The baseline's."""
    progress: Progress

    def rows(self, settings: Sequence[Setting]) -> Iterator[dict[str, Any]]:
        manifest = self.model.manifest
        adapts = manifest.family == "gru"
        if not adapts and settings and {*settings} != {"static"}:
            raise JdriftError(
                f"only a GRU is adapted here: {manifest.name} takes --scenario static"
            )
        settings = settings or (("static", "dynamic", "maintenance") if adapts else ("static",))
        if {*settings} != {"static"} and origin_stamp(manifest.name) != manifest.origin_stamp:
            raise JdriftError(
                f"adapting needs the folder {manifest.name} as it was trained: restore it"
            )
        for setting in settings:
            yield from self._rows(
                manifest.name, (manifest.files, self.model.precision), setting, self._own
            )
            if self.training or setting != "static":
                yield from self._rows(BASELINE, self.training, setting, self._baseline)

    def _own(self, setting: Setting, visit: Visit) -> Guesser:
        if setting == "static":
            return served_guesser(self.model)
        from jdrift_eval.words.adapting import dynamic_guesser, maintained_guesser  # torch

        name = self.model.manifest.name
        if setting == "dynamic":
            return dynamic_guesser(name)
        return _with_cache_of(visit.others, maintained_guesser(name, visit.others, self.progress))

    def _baseline(self, setting: Setting, visit: Visit) -> Guesser:
        known = visit.others if setting == "maintenance" else []
        return NgramGuesser(self._background, known, learns=setting != "static")

    @cached_property
    def _background(self) -> Background:
        return Background(files_of(self.training))

    def _rows(
        self,
        name: str,
        content: object,
        setting: Setting,
        guesser_for: Callable[[Setting, Visit], Guesser],
    ) -> Iterator[dict[str, Any]]:
        by_project = {}
        for number, visit in enumerate(self.visits, 1):
            self.progress(f"{name}, {setting}: {visit.name}, {number} of {len(self.visits)}")
            key = digest(content, setting, visit, release())
            with alone_with(path := data_home() / "results" / "mrr" / f"{key}.json"):
                if not path.exists():
                    _Kept(tallies=_judge(guesser_for(setting, visit), visit)).write(path)
                by_project[visit.name] = _Kept.read(path).tallies
        for tallies in zip(*by_project.values(), strict=True):
            yield _row(name, setting, dict(zip(by_project, tallies, strict=True)))


def _with_cache_of(files: list[ProjectFile], guesser: MarkedGuesser) -> MarkedGuesser:
    for own in map(ProjectFile.words, files):
        for at in range(len(own)):
            guesser.cache.note(own, at)
    return guesser


def _judge(guesser: Guesser, visit: Visit) -> list[RankTally]:
    tallies = [RankTally(has_cache=has_cache) for has_cache in guesser.variants]
    for file, count in visit.judged:
        for word, guesses in zip(words(file.text)[:count], guesser.guess(file, count), strict=True):
            if plain(word) == word:  # models of words never see a long literal
                for tally, guess in zip(tallies, guesses, strict=True):
                    tally.note(word, guess)
    return tallies


def _row(model: str, setting: Setting, by_project: dict[str, RankTally]) -> dict[str, Any]:
    whole = RankTally(has_cache=next(iter(by_project.values())).has_cache)
    for tally in by_project.values():
        whole.every.add(tally.every)
        whole.identifiers.add(tally.identifiers)
    return {
        **{"model": model, "scenario": setting, "cache": whole.has_cache, "n": whole.every.n},
        **dict(zip(("mrr", "entropy"), whole.every.means(), strict=True)),
        "identifiers": whole.identifiers.n,
        **dict(
            zip(("identifier_mrr", "identifier_entropy"), whole.identifiers.means(), strict=True)
        ),
        "projects": {name: tally.every.means()[0] for name, tally in by_project.items()},
    }
