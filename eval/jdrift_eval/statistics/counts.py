"""A table of right and wrong predictions, each row beside its Java 8 reference."""

import csv
import io
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from jdrift.errors import JdriftError

# Far above any benchmark. The conditional odds ratio's cost grows with the counts.
MAX_COUNT = 10_000_000


class Counts(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: str = Field(min_length=1)
    java: int = Field(ge=1)
    scenario: str = Field(min_length=1)
    java8_right: int = Field(ge=0, le=MAX_COUNT)
    java8_wrong: int = Field(ge=0, le=MAX_COUNT)
    right: int = Field(ge=0, le=MAX_COUNT)
    wrong: int = Field(ge=0, le=MAX_COUNT)


def read_counts(path: Path) -> list[Counts]:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise JdriftError(f"{path} is not UTF-8: save it as CSV UTF-8") from error
    reader = csv.reader(io.StringIO(text), skipinitialspace=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise JdriftError(f"{path}:{reader.line_num} is not CSV: {error}") from error
    lines = [(number, cells) for number, cells in lines if any(cells)]

    header = [cell.lower() for cell in lines[0][1]] if lines else []
    if any(header.count(column) != 1 for column in Counts.model_fields) or len(lines) < 2:
        raise JdriftError(
            f"{path} is not a counts table: it needs the heading {','.join(Counts.model_fields)},"
            " separated by commas, and rows below it"
        )
    return [_row(f"{path}:{number}", header, cells) for number, cells in lines[1:]]


def _row(place: str, header: list[str], cells: list[str]) -> Counts:
    if any(cells[len(header) :]):
        raise JdriftError(f"{place} has more cells than the heading: write numbers without commas")
    row = dict(zip(header, cells, strict=False))
    for column, field in Counts.model_fields.items():
        # Left to pydantic, a thousand written as 1.000 would be read as one.
        if field.annotation is int and not row.get(column, "").isdecimal():
            raise JdriftError(f"{place}: {column} is {row.get(column, '')!r}: write only digits")
    try:
        return Counts.model_validate(row)
    except ValidationError as error:
        problem = error.errors()[0]
        raise JdriftError(f"{place}: {problem['loc'][0]}: {problem['msg']}") from error
