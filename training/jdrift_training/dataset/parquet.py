"""Cases as rows of Parquet. pyarrow is an extra, so only what touches a file imports it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jdrift.errors import JdriftError, first_line
from jdrift.scoring.masking import Scenario
from jdrift_training.dataset.cases import MaskedCase

_COLUMNS = (
    {"java": "int16", "preview": "bool"}
    | dict.fromkeys(("scenario", "repository", "commit", "path"), "string")
    | dict.fromkeys(("start", "end"), "int32")
    | dict.fromkeys(("before", "answer", "after"), "string")
)
_BATCH_ROWS = 8192


def batch_of(cases: list[MaskedCase]) -> Any:
    import pyarrow as pa

    columns = {name: [getattr(case, name) for case in cases] for name in _COLUMNS}
    return pa.record_batch(columns, schema=pa.schema(_COLUMNS))


def open_writer(path: Path) -> Any:
    import pyarrow.parquet as pq

    return pq.ParquetWriter(path, batch_of([]).schema, compression="zstd")


def read_batches(path: Path, columns: Sequence[str] = tuple(_COLUMNS)) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, pre_buffer=False) as file:
            yield from file.iter_batches(_BATCH_ROWS, columns=list(columns))
    except (pa.ArrowException, OSError) as error:
        raise JdriftError(f"{path} is damaged ({first_line(error)}): build it again") from error


def repositories_in(path: Path) -> set[str]:
    batches = read_batches(path, ["repository"])
    return {name for batch in batches for name in batch["repository"].unique().to_pylist()}


def read_cases(path: Path) -> Iterator[MaskedCase]:
    for batch in read_batches(path):
        for row in batch.to_pylist():
            yield MaskedCase(**row | {"scenario": Scenario(row["scenario"])})
