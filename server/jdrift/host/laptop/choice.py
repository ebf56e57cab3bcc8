"""Which host this user has chosen. It lies in the data folder, where no workspace can set it."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field

from jdrift.addresses import is_loopback
from jdrift.errors import JdriftError
from jdrift.storage import Record, data_home


class HostChoice(Record):
    url: str
    token: str = Field(repr=False)


def choice_path() -> Path:
    return data_home() / "host" / "choice.json"


def read_choice() -> HostChoice | None:
    try:
        choice = HostChoice.read(choice_path())
        return checked_choice(choice.url, choice.token)
    except FileNotFoundError:
        return None
    except JdriftError as error:
        raise JdriftError(f"{error}: run `jdrift host use`, with a URL or without") from error


def checked_choice(url: str, token: str) -> HostChoice:
    if not re.fullmatch(r"[!-~]{1,200}", token := token.strip()):
        raise JdriftError("that is not a token: the host gives one with `jdrift host token add`")
    return HostChoice(url=checked_url(url), token=token)


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url := url.strip())
        is_plain = parts.hostname and parts.port != 0 and not re.search(r"[^!-~]|[@?#\\]", url)
    except ValueError:
        is_plain = False
    if not (is_plain and parts.scheme in ("http", "https")):
        raise JdriftError("a host's URL is like https://jdrift.example.com, and holds no password")
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise JdriftError(
            f"{url} would carry your token and your code in the clear: use https, or a tunnel"
            " to localhost"
        )
    return parts.geturl().rstrip("/")
