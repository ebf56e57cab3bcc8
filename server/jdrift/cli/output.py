"""What several commands print alike."""

from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def model_label(name: str, stand_in: str | None) -> str:
    return f"{name} (stand-in)" if stand_in else name
