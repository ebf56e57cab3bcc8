"""One file on disk: its name, whether it has changed, and its content."""

import os
import re
from pathlib import Path

from jdrift.errors import JdriftError

Stamp = tuple[int, int, int] | None
# Every other byte is NUL. It may begin part-way, where PowerShell's `>>` has added a line.
_UTF_16 = re.compile("\0(?:[^\0]?\0){2}")


class Unreadable(JdriftError):
    """The message names the file and the cause."""


def absolute(path: Path) -> Path:
    """Without `..`, and with its links left as they are, as an editor names a file."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}") from error
    if len(content) > limit:
        raise Unreadable(f"{path} is over the limit of {limit:,} bytes")
    return content


def decode(path: Path, content: bytes, encoding: str = "utf-8") -> str:
    """Lines end in LF. A stray byte, as in a Latin-1 comment, becomes U+FFFD."""
    text = content.decode(encoding, errors="replace").removeprefix("\ufeff")
    if "\0" in text[:4] or _UTF_16.search(text):
        raise Unreadable(f"{path} is UTF-16, and not {encoding}: save it as {encoding}")
    return with_line_feeds(text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
