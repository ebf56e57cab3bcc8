"""What the options of `jdrift bench` choose: the cases, and what is asked them."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from jdrift.cli.loading import announced, stored_model
from jdrift.completion.request import Ablation
from jdrift.errors import JdriftError
from jdrift.host.laptop.choice import read_choice
from jdrift.inference.runtime import Device
from jdrift.progress import Progress
from jdrift.scoring.masking import STUDY_SCENARIOS, Scenario
from jdrift.terminal import notice

if TYPE_CHECKING:
    from jdrift_eval.bench.subjects import Subject
    from jdrift_eval.bench.suites import Suite
    from jdrift_training.dataset.cases import MaskedCase


@dataclass(frozen=True)
class SampleOptions:
    path: Path
    part: str
    corpus: Path | None
    versions: Sequence[int]
    scenarios: Sequence[str]
    limit: int | None
    seed: int
    git: str | None = None

    @cached_property
    def suite(self) -> "Suite":
        from jdrift_eval.bench.suites import history_suite, open_suite
        from jdrift_training.dataset.records import Part

        if self.git is not None:
            return history_suite(self.path.resolve(), self.git)
        return open_suite(self.path.resolve(), Part(self.part), self.seed, self.corpus)

    def candidates(self) -> Iterator["MaskedCase"]:
        wanted = set(self.scenarios or STUDY_SCENARIOS)
        studied = self.suite.cases() if wanted - {Scenario.IDIOM} else ()
        idioms = self.suite.idioms() if Scenario.IDIOM in wanted else ()
        for case in chain((one for one in studied if one.scenario in wanted), idioms):
            if not self.versions or case.java in self.versions:
                yield case

    def draw(self, candidates: Iterable["MaskedCase"]) -> list["MaskedCase"]:
        from jdrift_eval.bench.sampling import choose

        return choose(candidates, self.limit, self.seed)

    def check(self, cases: Sequence["MaskedCase"]) -> None:
        if not cases and self.git is not None:
            which = " at that version" if self.versions else ""
            raise JdriftError(
                f"no commit in {self.git} adds 2 to 300 lines of Java{which}: name a longer range"
            )
        if not cases and set(self.scenarios) == {Scenario.IDIOM}:
            raise JdriftError(
                f"{self.path} has no idioms: it needs code outside tests that uses something newer"
                " than Java 8"
            )
        if not cases:
            which = "such " if self.versions or self.scenarios else ""
            raise JdriftError(
                f"{self.path} has no {which}cases: it needs methods of 2 to 49 statements outside"
                " tests, or a dataset's test set"
            )
        for missing in sorted(set(self.versions) - {case.java for case in cases}):
            notice(f"there are no cases for Java {missing}")


@dataclass(frozen=True)
class SubjectOptions:
    model: str | None
    base: str | None
    device: Device
    mode: Literal["editor", "paper"] | None
    without: Sequence[Ablation]
    server: str | None
    batch: int | None

    def load(self, suite: "Suite", progress: Progress) -> "Subject":
        from jdrift.host.laptop.client import Client
        from jdrift.host.laptop.model import RemoteModel
        from jdrift_eval.bench.subjects import Deployed, Hosted, OverLsp, Raw

        is_raw = (
            self.mode == "paper"
            if self.mode
            else not (suite.folders or suite.history or self.without)
        )
        without = tuple(sorted({*self.without}))
        subject: OverLsp | Raw | Deployed | Hosted
        if self.server is not None:
            subject = OverLsp(_split(self.server))
        elif not (is_raw or self.model) and (host := read_choice()):
            subject = Hosted(RemoteModel(Client(host)), without)
            notice(f"running on the host {host.url}")
        else:
            stored = stored_model(progress, self.model, self.base)
            if is_raw:
                subject = Raw(stored, self.device, self.batch)
            else:
                subject = Deployed(stored, self.device, without)
            announced(subject.model, self.device)
        if self.batch and self.batch > 1 and not (isinstance(subject, Raw) and subject.batch):
            notice("one case at a time: only a study's model, in the paper's mode, takes batches")
        return subject


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise JdriftError(f"--server is not a command: {error}") from error
    if not words:
        raise JdriftError('--server needs a command, as in "jdrift serve"')
    # The server runs in a scratch folder.
    return [str(Path(word).absolute()) if Path(word).is_file() else word for word in words]
