"""Helpers for comparing code before and after an edit."""


def squeezed(text: str) -> str:
    """Removes all whitespace, so that formatting the code does not change the result."""
    return "".join(text.split())


def lines_around(text: str, start: int, end: int) -> str:
    last = text.find("\n", end)
    return text[text.rfind("\n", 0, start) + 1 : len(text) if last < 0 else last]
