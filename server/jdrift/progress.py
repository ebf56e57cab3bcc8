"""How long work says what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


class Milestone(str):
    """A step that stays on a terminal's screen, where the next step replaces any other."""
