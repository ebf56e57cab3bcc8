"""Right and wrong predictions for one version, beside those for the reference version."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from jdrift.errors import JdriftError
from jdrift.storage import first_problem
from jdrift_training.dataset.records import TRAINING_JAVA
from jdrift_training.tables import read_table, whole_number

# Far above any benchmark. The conditional odds ratio's cost grows with the counts.
MAX_COUNT = 10_000_000
_NUMBERS = ("java8_right", "java8_wrong", "right", "wrong")


class Counts(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True)

    model: str = Field(min_length=1)
    java: int = Field(ge=1)
    scenario: str = Field(min_length=1)
    reference: int = TRAINING_JAVA
    reference_right: int = Field(ge=0, le=MAX_COUNT, validation_alias="java8_right")
    reference_wrong: int = Field(ge=0, le=MAX_COUNT, validation_alias="java8_wrong")
    right: int = Field(ge=0, le=MAX_COUNT)
    wrong: int = Field(ge=0, le=MAX_COUNT)


class Tally(NamedTuple):
    java: int | None
    scenario: str
    right: int
    wrong: int


class ModelTallies(NamedTuple):
    model: str
    tallies: list[Tally]


class _SummaryRow(BaseModel):
    model: str
    java: int | None
    scenario: str
    n: int = Field(ge=0, le=MAX_COUNT)
    exact_match: float = Field(ge=0, le=1)


def read_counts(path: Path) -> list[Counts]:
    rows = []
    for place, row in read_table(path, "a counts table", ("model", "java", "scenario", *_NUMBERS)):
        numbers = {column: whole_number(place, row, column) for column in ("java", *_NUMBERS)}
        try:
            rows.append(
                Counts.model_validate({key: row[key] for key in ("model", "scenario")} | numbers)
            )
        except ValidationError as error:
            raise JdriftError(f"{place}: {first_problem(error)}") from error
    return rows


def read_summary(path: Path) -> ModelTallies:
    """The model and the tallies in what `jdrift bench --json` printed."""
    try:
        rows = TypeAdapter(list[_SummaryRow]).validate_json(path.read_text("utf-8-sig", "replace"))
        model = rows[0].model
    except (ValidationError, IndexError) as error:
        raise JdriftError(f"{path} is not what `jdrift bench --json` prints") from error
    rights = (round(row.n * row.exact_match) for row in rows)
    tallies = [
        Tally(row.java, row.scenario, right, row.n - right)
        for row, right in zip(rows, rights, strict=True)
    ]
    return ModelTallies(model, tallies)


def reference_among(versions: Iterable[int | None], wanted: int | None) -> int | None:
    """Java 8, as in the study; failing that, the oldest."""
    known = set(filter(None, versions))
    if wanted and wanted not in known:
        raise JdriftError(f"there are no cases for Java {wanted}: choose another --reference")
    return wanted or (TRAINING_JAVA if TRAINING_JAVA in known else min(known, default=None))


def beside_reference(model: str, tallies: list[Tally], reference: int | None) -> Iterator[Counts]:
    references = {tally.scenario: tally for tally in tallies if tally.java == reference}
    for tally in tallies:
        if reference and tally.java not in (None, reference) and tally.scenario in references:
            _, _, right, wrong = references[tally.scenario]
            theirs = {"reference": reference, "reference_right": right, "reference_wrong": wrong}
            yield Counts.model_validate({"model": model, **tally._asdict(), **theirs})
