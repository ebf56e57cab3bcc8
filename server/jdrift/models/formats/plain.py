"""Prompts that are the same in every format."""

from collections.abc import Sequence

from jdrift.models.adapters.adapter import Adapter
from jdrift.models.prompt import Prompt, Query

NO_QUERY = Query(Prompt((), ()), ())
"""Stands in where text is written without a model."""


def running_text(tokens: Sequence[int], adapter: Adapter | None = None) -> Prompt:
    """Plain source for a left-to-right model, with no control tokens and no context."""
    return Prompt((), tuple(tokens), adapter)
