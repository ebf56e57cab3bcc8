"""Options that several kinds of training take."""

import math
from typing import Annotated

import typer


def positive(value: float | list[float] | None) -> float | list[float] | None:
    numbers = value if isinstance(value, list) else [] if value is None else [value]
    if not all(0 < number < math.inf for number in numbers):
        raise typer.BadParameter("it must be a number above 0")
    return value


Minutes = Annotated[float, typer.Option(callback=positive, help="The budget for each training.")]
Rate = Annotated[float | None, typer.Option(callback=positive, help="The peak learning rate.")]
