"""Tables that users save: manifests, search exports and counts."""

import csv
import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path

from jdrift.errors import JdriftError

# A search export holds all of a repository's labels in one cell.
csv.field_size_limit(10_000_000)
_SEPARATORS = {",": "commas", "\t": "tabs"}


def read_table(
    path: Path, kind: str, columns: Sequence[str], separator: str = ","
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, as `path:line`, and its cells by lower-case heading."""
    lines = _lines(path, separator)
    header = [cell.lower() for cell in next(lines, ("", []))[1]]
    first = next(lines, None)
    if first is None or any(header.count(column.lower()) != 1 for column in columns):
        raise JdriftError(
            f"{path} is not {kind}: it needs the heading {', '.join(columns)},"
            f" separated by {_SEPARATORS[separator]}, and rows below it"
        )
    for rows in ([first], lines):
        for place, cells in rows:
            if any(cells[len(header) :]):
                raise JdriftError(
                    f"{place} has more cells than the heading: write numbers without commas"
                )
            yield place, dict(zip(header, cells + [""] * len(header), strict=False))


def whole_number(place: str, row: dict[str, str], column: str) -> int:
    """Only digits will do: a thousand written as 1.000 must not be read as one."""
    cell = row[column.lower()]
    if not cell.isdecimal() or len(cell) > 18:
        raise JdriftError(f"{place}: {column} is {cell[:40]!r}: write only digits")
    return int(cell)


def _lines(path: Path, separator: str) -> Iterator[tuple[str, list[str]]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    yield f"{path}:{reader.line_num}", cells
        except UnicodeDecodeError as error:
            raise JdriftError(f"{path} is not UTF-8: save it as UTF-8") from error
        except (csv.Error, EOFError, gzip.BadGzipFile) as error:
            raise JdriftError(
                f"{path}:{reader.line_num} cannot be read ({error}): check its quotes, and that"
                f" its cells are separated by {_SEPARATORS[separator]}"
            ) from error
