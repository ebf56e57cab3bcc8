"""Events as rows of SQLite, which takes any value in any cell. So each is checked as it is read."""

import json
from typing import Annotated, Any

from pydantic import Field, Json, TypeAdapter, ValidationError

from jdrift.monitor.signals import (
    LATENCY_BOUNDS,
    Count,
    Installation,
    Labels,
    Outcome,
    Score,
    Setup,
    Trial,
)

Row = tuple[Any, ...]

# Beyond any real figure, and small enough that no sum overflows.
_LIMIT = 10**12
_Int = Annotated[int, Field(ge=0, le=_LIMIT)]
_Real = Annotated[float, Field(ge=-_LIMIT, le=_LIMIT)]
_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
_Commit = Annotated[str, Field(pattern=r"^([0-9a-f]{40,64}(\^\{tree\})?)?$")]
_Bucket = Annotated[int, Field(ge=0, le=len(LATENCY_BOUNDS))]
_Outcome = tuple[Annotated[float, Field(ge=0, le=1)], _Real]
_Trial = tuple[tuple[_Text, _Int, _Text], _Outcome]

_COUNT: TypeAdapter[Row] = TypeAdapter(
    tuple[_Int, _Int, _Text, _Text, _Text, _Text, _Text, _Bucket, _Int, _Real]
)
_SCORE: TypeAdapter[Row] = TypeAdapter(
    tuple[
        _Real, _Text, _Text, _Text,
        _Int, _Text, _Text, _Text,
        _Text, _Text, _Text,
        bool, _Real, Json[tuple[_Text, ...]], bool, _Commit,
        _Text, _Text, Json[_Outcome | None], Json[_Trial | None],
    ]
)  # fmt: skip


def count_row(one: Count) -> Row:
    return one.day, *one.labels, *one[2:]


def score_row(one: Score) -> Row:
    place = one.time, one.workspace, one.module, one.file, *one.setup, one.site
    result = one.exact, one.log_loss, json.dumps(one.marks), one.is_novel, one.commit
    added = one.kind, one.module_name, *map(json.dumps, (one.built_in, one.trial))
    return *place, one.model, one.adapter, *result, *added


def parse_count(row: Row) -> Count | None:
    """None if a cell is damaged."""
    try:
        cells = _COUNT.validate_python(row)
    except ValidationError:
        return None
    return Count(cells[0], Labels(*cells[1:5]), *cells[5:])


def parse_score(row: Row) -> Score | None:
    """None if a cell is damaged."""
    try:
        *cells, built_in, trial = _SCORE.validate_python(row)
    except ValidationError:
        return None
    compared: Row = (
        built_in and Outcome(*built_in),
        trial and Trial(Installation(*trial[0]), Outcome(*trial[1])),
    )
    fields: Row = *cells[:4], Setup(*cells[4:8]), *cells[8:], *compared
    return Score(*fields)
