"""One masked method, and where it came from."""

import random
from dataclasses import dataclass

from jdrift.java.availability import Target
from jdrift.scoring.masking import STUDY_SCENARIOS, Mask, Scenario
from jdrift.storage import digest


@dataclass(frozen=True)
class MaskedCase:
    java: int | None
    preview: bool
    scenario: Scenario
    repository: str
    commit: str
    path: str
    start: int
    end: int
    """Of the answer: characters from the start of the file, whose lines end in LF."""
    before: str
    answer: str
    after: str
    """These three make up the method, or the member that holds an idiom."""
    feature: str = ""
    idiom: str = ""
    """An idiom's name, and its own text, with which the answer begins."""

    @property
    def method(self) -> str:
        return self.before + self.answer + self.after

    @property
    def heading(self) -> str:
        """The study's word for the scenario. To its models, an idiom is the end of a statement."""
        return (self.scenario if self.scenario in STUDY_SCENARIOS else Scenario.TOKEN).name

    @property
    def id(self) -> str:
        place = self.repository, self.path, self.start, self.scenario.value
        return digest(self.java, *place, self.before, self.answer, self.after)

    @property
    def target(self) -> Target | None:
        return Target(self.java, self.preview) if self.java else None


@dataclass(frozen=True)
class Origin:
    repository: str
    commit: str
    path: str
    target: Target | None

    def case(self, method: str, offset: int, mask: Mask) -> MaskedCase:
        java, preview = self.target[:2] if self.target else (None, False)
        return MaskedCase(
            java=java,
            preview=preview,
            scenario=mask.scenario,
            repository=self.repository,
            commit=self.commit,
            path=self.path,
            start=offset + mask.start,
            end=offset + mask.end,
            before=method[: mask.start],
            answer=method[mask.start : mask.end],
            after=method[mask.end :],
        )


def sample(cases: list[MaskedCase], most: int | None) -> list[MaskedCase]:
    """The same ones each time, shuffled."""
    return random.Random(0).sample(cases, min(len(cases), most or len(cases)))
