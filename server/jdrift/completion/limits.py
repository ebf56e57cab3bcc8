"""What is refused, so that no file can keep the server busy. Each limit is far above real code."""

from jdrift.errors import JdriftError
from jdrift.java.sites import Site

MAX_FILE_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 20_000
MAX_NESTING = 200


class PastLimit(JdriftError):
    def __init__(self, what: str, limit: int, unit: str) -> None:
        super().__init__(f"{what} is over the limit of {limit:,} {unit}")


def require_small_file(text: str) -> None:
    if len(text) > MAX_FILE_CHARACTERS:
        raise PastLimit("the file", MAX_FILE_CHARACTERS, "characters")


def require_short_line(before: str, after: str) -> None:
    if len(before.rpartition("\n")[2]) + len(after.partition("\n")[0]) > MAX_LINE_CHARACTERS:
        raise PastLimit("this line", MAX_LINE_CHARACTERS, "characters")


def require_shallow(site: Site) -> None:
    if len(site.brackets) + len(site.braces) > MAX_NESTING:
        raise PastLimit("the nesting here", MAX_NESTING, "brackets")
