"""Mean reciprocal rank and entropy, in the paper's three scenarios."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, Field

from jdrift.errors import JdriftError
from jdrift.java.lexer import words
from jdrift.models.acquire import origin_stamp
from jdrift.models.onnx_model import OnnxModel
from jdrift.models.store import Progress
from jdrift.models.words import plain
from jdrift.storage import Record, alone_with, data_home, digest
from jdrift_eval.release import release
from jdrift_eval.words.guesses import Guess, Guesser
from jdrift_eval.words.identifiers import is_identifier
from jdrift_eval.words.marked import MarkedGuesser
from jdrift_eval.words.ngram import Background, NgramGuesser
from jdrift_eval.words.served import served_guesser
from jdrift_training.nlm.projects import JavaFile, Project, files_of

Setting = Literal["static", "dynamic", "maintenance"]
BASELINE = "nested-cache n-gram"
# A model that adapts needs a long enough stay in each project.
_WORDS_A_PROJECT = 5000
_MOST_WORDS_A_FILE = 2500


class Sums(BaseModel):
    n: int = 0
    reciprocal_ranks: float = 0.0
    bits: float | None = 0.0

    def add(self, other: "Sums") -> None:
        self.n += other.n
        self.reciprocal_ranks += other.reciprocal_ranks
        self.bits = None if self.bits is None or other.bits is None else self.bits + other.bits

    def means(self) -> tuple[float | None, float | None]:
        return (
            (self.reciprocal_ranks / self.n, self.bits and self.bits / self.n)
            if self.n
            else (None, None)
        )


class Tally(BaseModel):
    has_cache: bool
    every: Sums = Field(default_factory=Sums)
    identifiers: Sums = Field(default_factory=Sums)

    def note(self, word: str, guess: Guess) -> None:
        one = Sums(n=1, reciprocal_ranks=guess.rank and 1 / guess.rank, bits=guess.bits)
        self.every.add(one)
        if is_identifier(word):
            self.identifiers.add(one)


class _Kept(Record):
    """One model's figures on one project, in one scenario."""

    tallies: list[Tally]


@dataclass(frozen=True)
class Visit:
    name: str
    judged: list[tuple[JavaFile, int]]
    """With how many of its first words are."""
    others: list[JavaFile]


def sample_visits(projects: Sequence[Project], limit: int, seed: int) -> list[Visit]:
    """At most half of a project's files are judged, so that there are others to learn from."""
    chance = random.Random(seed)
    chosen = chance.sample(projects, min(len(projects), max(1, limit // _WORDS_A_PROJECT)))
    visits = []
    for project in chosen:
        judged: list[tuple[JavaFile, int]] = []
        files, left = project.files(), limit // len(chosen)
        chance.shuffle(files)
        while left and files and len(judged) < len(files):
            file = files.pop()
            judged.append((file, count := min(left, _MOST_WORDS_A_FILE, len(words(file.text)))))
            left -= count
        if any(count for _, count in judged):
            visits.append(Visit(project.name, judged, files))
    if not visits:
        raise JdriftError(
            "there is no Java to judge on: name a Java project, or a dataset with a test set"
        )
    return visits


@dataclass(frozen=True)
class Comparison:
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
            return dynamic_guesser(name, lambda step: None)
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


def _with_cache_of(files: list[JavaFile], guesser: MarkedGuesser) -> MarkedGuesser:
    for own in map(JavaFile.words, files):
        for at in range(len(own)):
            guesser.cache.note(own, at)
    return guesser


def _judge(guesser: Guesser, visit: Visit) -> list[Tally]:
    tallies = [Tally(has_cache=has_cache) for has_cache in guesser.variants]
    for file, count in visit.judged:
        for word, guesses in zip(words(file.text)[:count], guesser.guess(file, count), strict=True):
            if plain(word) == word:  # models of words never see a long literal
                for tally, guess in zip(tallies, guesses, strict=True):
                    tally.note(word, guess)
    return tallies


def _row(model: str, setting: Setting, by_project: dict[str, Tally]) -> dict[str, Any]:
    whole = Tally(has_cache=next(iter(by_project.values())).has_cache)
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
