"""Cases as rows of Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from jdrift.errors import JdriftError, first_line
from jdrift.scoring.masking import Scenario
from jdrift_training.dataset.cases import MaskedCase

SCHEMA = pa.schema(
    {"java": pa.int16(), "preview": pa.bool_()}
    | dict.fromkeys(("scenario", "repository", "commit", "path"), pa.string())
    | dict.fromkeys(("start", "end"), pa.int32())
    | dict.fromkeys(("before", "answer", "after"), pa.string())
)
_BATCH_ROWS = 8192


def batch_of(cases: list[MaskedCase]) -> Any:
    columns = {name: [getattr(case, name) for case in cases] for name in SCHEMA.names}
    return pa.record_batch(columns, schema=SCHEMA)


def open_writer(path: Path) -> Any:
    return pq.ParquetWriter(path, SCHEMA, compression="zstd")


def read_batches(path: Path, columns: list[str] = SCHEMA.names) -> Iterator[Any]:
    try:
        with pq.ParquetFile(path, pre_buffer=False) as file:
            yield from file.iter_batches(_BATCH_ROWS, columns=columns)
    except (pa.ArrowException, OSError) as error:
        raise JdriftError(f"{path} is damaged ({first_line(error)}): build it again") from error


def repositories_in(path: Path) -> set[str]:
    batches = read_batches(path, ["repository"])
    return {name for batch in batches for name in batch["repository"].unique().to_pylist()}


def read_cases(path: Path) -> Iterator[MaskedCase]:
    for batch in read_batches(path):
        for row in batch.to_pylist():
            yield MaskedCase(**row | {"scenario": Scenario(row["scenario"])})
