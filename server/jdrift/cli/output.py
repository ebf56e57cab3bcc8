"""What several commands print alike."""

from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def model_label(name: str, fallback_reason: str | None) -> str:
    return f"{name} (fallback)" if fallback_reason else name
