"""Which models the study trains, on what, and what each is tested on. It runs nothing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.scoring.masking import STUDY_SCENARIOS, Scenario
from jdrift_eval.bench.sampling import choose
from jdrift_eval.bench.suites import open_suite
from jdrift_eval.study.presets import Preset
from jdrift_training.dataset.cases import MaskedCase, sample
from jdrift_training.dataset.parquet import read_cases
from jdrift_training.dataset.records import TRAINING_JAVA, Part
from jdrift_training.finetune.job import Recipe

PRETRAINED, SCRATCH = "pretrained", "scratch"
_ENOUGH_TO_LEARN_FROM = 1000

Cases = list[MaskedCase]
Sets = dict[Part, dict[int, Cases]]


@dataclass
class Arm:
    """One trained model."""

    name: str
    parent: "Arm | None"
    recipe: Recipe
    train: Cases
    evaluation: Cases
    tests: dict[str, MaskedCase] = field(default_factory=dict)

    def test_on(self, cases: Cases) -> None:
        self.tests |= {case.id: case for case in cases}


@dataclass(frozen=True)
class Contrast:
    """One version's test cases, and three equal fine-tunings that differ only in their data."""

    cases: Cases
    base: Arm
    far: Arm
    """Other repositories, of the most distant version."""
    unfamiliar: Arm
    """Other repositories, of this version."""
    familiar: Arm
    """Other methods of the tested repositories, as in the paper."""


class Design:
    def __init__(self, preset: Preset, dataset: Path, by_repository: Path) -> None:
        self._preset = preset
        self.arms: dict[str, Arm] = {}
        """Each after its parent."""
        sets = _read_sets(dataset)
        if not all(sets[part][TRAINING_JAVA] for part in Part):
            raise JdriftError(
                f"the corpus has too little Java {TRAINING_JAVA} to train, evaluate and test on:"
                " add repositories"
            )
        self.tests = _test_cases(sets, preset.cell_cases)
        self.idioms = _idiom_cases(dataset, preset.cell_cases)
        """A stratum of their own: the study's figures do not count them."""
        self.bases = [
            self._base(name, recipe, sets)
            for name, recipe in ((PRETRAINED, preset.pretrained), (SCRATCH, preset.scratch))
        ]
        self.tuned: dict[tuple[str, int], Arm] = {}
        """By the base's name, and the version."""
        for base in self.bases:
            for java in self._versions(sets):
                cases = sample(sets[Part.TRAIN][java], preset.second_cases)
                arm = self.tuned[base.name, java] = self._second(base, java, "", cases, sets)
                arm.test_on(self.tests[java] + self.idioms[java] + self.tests[TRAINING_JAVA])
        self.contrasts = self._contrasts(
            sets if by_repository == dataset else _read_sets(by_repository)
        )

    @property
    def every_test(self) -> Cases:
        return list(chain(*self.tests.values(), *self.idioms.values()))

    def _versions(self, sets: Sets) -> list[int]:
        possible = (java for java, cases in sets[Part.TEST].items() if cases)
        wanted = self._preset.versions
        return sorted(
            java
            for java in possible
            if java != TRAINING_JAVA and sets[Part.TRAIN][java] and java in (wanted or [java])
        )

    def _base(self, name: str, recipe: Recipe, sets: Sets) -> Arm:
        train = sample(sets[Part.TRAIN][TRAINING_JAVA], self._preset.base_cases)
        arm = self.arms[name] = Arm(
            name, None, recipe, train, self._evaluation(sets, TRAINING_JAVA)
        )
        arm.test_on(self.every_test)
        return arm

    def _second(self, base: Arm, java: int, kind: str, train: Cases, sets: Sets) -> Arm:
        """Where the same cases have been trained on already, that model is used again."""
        for arm in self.arms.values():
            if arm.parent is base and arm.train == train:
                return arm
        name = f"{base.name}-java{java}{kind}"
        self.arms[name] = Arm(name, base, self._preset.second, train, self._evaluation(sets, java))
        return self.arms[name]

    def _evaluation(self, sets: Sets, java: int) -> Cases:
        return sample(sets[Part.EVALUATION][java], self._preset.evaluation_cases)

    def _contrasts(self, sets: Sets) -> dict[int, Contrast]:
        base, tests = self.bases[0], _test_cases(sets, self._preset.experiment_cell_cases)
        own = {java: _other_methods(sets[Part.TEST][java], tests[java]) for java in tests}
        sizes = {v: min(len(own[v]), len(sets[Part.TRAIN][v])) for v in self._versions(sets)}
        # All train on as few cases as the smallest has, so a tiny version is left out.
        floor = min(_ENOUGH_TO_LEARN_FROM, max(sizes.values(), default=0) // 2)
        if len(versions := [java for java in sizes if sizes[java] > floor]) < 2:
            return {}
        size = min(sizes[java] for java in versions)
        size = min(size, self._preset.second_cases or size)

        def arm(java: int, kind: str, pool: Cases) -> Arm:
            return self._second(base, java, kind, sample(pool, size), sets)

        unfamiliar = {java: arm(java, "-unfamiliar", sets[Part.TRAIN][java]) for java in versions}
        contrasts = {}
        for java in versions:
            far = unfamiliar[max((abs(other - java), other) for other in versions)[1]]
            familiar = arm(java, "-familiar", own[java])
            contrasts[java] = Contrast(tests[java], base, far, unfamiliar[java], familiar)
            for tested in (base, far, unfamiliar[java], familiar):
                tested.test_on(tests[java])
        return contrasts


def _read_sets(dataset: Path) -> Sets:
    sets: Sets = {part: defaultdict(list) for part in Part}
    for part in Part:
        for case in read_cases(part.file(dataset)):
            sets[part][case.java or 0].append(case)
    return sets


def _test_cases(sets: Sets, per_cell: int | None) -> dict[int, Cases]:
    limit = per_cell and per_cell * len(STUDY_SCENARIOS)
    return {java: choose(cases, limit, 0) for java, cases in sorted(sets[Part.TEST].items())}


def _idiom_cases(dataset: Path, per_cell: int | None) -> dict[int, Cases]:
    found: dict[int, Cases] = defaultdict(list)
    for case in open_suite(dataset, Part.TEST, 0).idioms():
        if case.scenario == Scenario.IDIOM:
            found[case.java or 0].append(case)
    return defaultdict(list, {java: choose(found[java], per_cell, 0) for java in sorted(found)})


def _other_methods(pool: Iterable[MaskedCase], tested: Cases) -> Cases:
    def method(case: MaskedCase) -> tuple[str, str, int]:
        return case.repository, case.path, case.start - len(case.before)

    methods, repositories = set(map(method, tested)), {case.repository for case in tested}
    return [c for c in pool if c.repository in repositories and method(c) not in methods]
