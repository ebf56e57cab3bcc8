"""The Java levels at which a language feature or an API can be used."""

from typing import NamedTuple

LATEST_KNOWN = 25


class Target(NamedTuple):
    """What a file is compiled for."""

    java: int
    preview: bool = False
    syntax: int | None = None
    """The level of the language, where it is newer than that of the APIs, as under Jabel."""

    @property
    def language(self) -> "Target":
        """What language features are judged by."""
        return Target(self.syntax or self.java, self.preview)


class ApiAvailability(NamedTuple):
    since: int | None = 1
    """None if it has never been more than a preview."""
    preview_since: int | None = None
    removed: int | None = None

    def includes(self, target: Target) -> bool:
        first = self.since or LATEST_KNOWN + 1  # a later Java may well have made it final
        if target.preview and self.preview_since:
            first = self.preview_since
        return first <= target.java and (self.removed is None or target.java < self.removed)

    def explain(self, target: Target) -> str:
        if self == UNHEARD_OF:
            return "does not exist"
        if self.removed is not None and target.java >= self.removed:
            return f"was removed in Java {self.removed}"
        return f"needs Java {self.since}" if self.since else "is a preview"


ALWAYS = ApiAvailability()
UNHEARD_OF = ApiAvailability(since=None, removed=1)
