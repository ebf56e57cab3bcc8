"""HTTP to one host, and its failures in plain words."""

import hashlib
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from itertools import count

import httpx2
from pydantic import ValidationError

from jdrift.completion.backend import RouteChanged
from jdrift.errors import JdriftError, first_line
from jdrift.host import protocol
from jdrift.host.laptop.choice import HostChoice, choice_path
from jdrift.host.laptop.gate import Gate
from jdrift.host.protocol import Description, Frame, Message
from jdrift.models.manifest import TOKENIZER, Manifest
from jdrift.storage import write_atomically

_CONNECT_SECONDS, _DESCRIBE_SECONDS, _FRAME_SECONDS = 3, 5, 30
_KEEP_ALIVE_SECONDS = 50
_REASON_CHARACTERS = 200
_BUSY = HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE
_NO_REPLICA = HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT


class HostError(JdriftError):
    pass


class Unreachable(HostError):
    """Another try may reach another replica."""


class Busy(HostError):
    pass


class Stalled(HostError):
    """Another try would only make the user wait again."""

    def __init__(self, url: str, seconds: float) -> None:
        super().__init__(f"the host {url} did not answer within {seconds:.1f} s")


class Outdated(HostError, RouteChanged):
    """The host's description has changed."""


class Client:
    """Thread-safe. It follows no redirect, and takes a proxy only to tunnel TLS."""

    def __init__(self, choice: HostChoice, gate: Gate | None = None) -> None:
        self.url = choice.url
        self.gate = gate or Gate()
        self.latency = 0.0
        """The seconds that the last description took, which is about one round trip."""
        self.waited = 0.0
        """The seconds that keys have waited in all since the host last sent scores."""
        self.is_chosen = True
        """Work that was planned for a host sends nothing once the user has left it."""
        self.serials = count()
        self.editor = uuid.uuid4().hex
        try:
            self._http = httpx2.Client(
                base_url=choice.url,
                headers={"Authorization": f"Bearer {choice.token}"},
                limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
                follow_redirects=False,
                trust_env=choice.url.startswith("https:"),
            )
        except (httpx2.InvalidURL, ImportError, ValueError, OSError) as error:
            # Not its message, which may quote a proxy's password.
            raise HostError(
                f"the host {self.url} cannot be called ({type(error).__name__}): check that URL,"
                " SSL_CERT_FILE, and that HTTPS_PROXY and ALL_PROXY name an HTTP proxy or none"
            ) from error

    def describe(self, seconds: float = _DESCRIBE_SECONDS) -> Description:
        start, seconds = time.monotonic(), min(seconds, _DESCRIBE_SECONDS)
        with self._request(protocol.DESCRIBE, seconds=seconds) as response:
            self.latency = time.monotonic() - start
            return Description.model_validate_json(response.read())

    def tokenizer(self, manifest: Manifest) -> str:
        """The host's tokenizer, which is kept on disk until the host's model changes."""
        path, expected = choice_path().with_name(TOKENIZER), manifest.files.get(TOKENIZER)
        with suppress(OSError):
            if hashlib.sha256(content := path.read_bytes()).hexdigest() == expected:
                return content.decode()
        with self._request(protocol.TOKENIZER) as response:
            if hashlib.sha256(content := response.read()).hexdigest() != expected:
                raise Outdated(f"the host {self.url} is changing its model")
        with suppress(JdriftError, OSError):
            write_atomically(path, content)
        return content.decode()

    def send(self, path: str, message: Message) -> None:
        with self._request(path, message, _DESCRIBE_SECONDS) as response:
            response.read()

    def frames(self, path: str, message: Message) -> Iterator[Frame]:
        """The first frame is empty, and comes as soon as the host has taken the call."""
        with self._request(path, message) as response:
            yield Frame()
            for line in response.iter_lines():
                if (frame := Frame.model_validate_json(line)).error:
                    raise HostError(f"the host {self.url} failed: {_printable(frame.error)}")
                yield frame

    @contextmanager
    def _request(
        self, path: str, message: Message | None = None, seconds: float = _FRAME_SECONDS
    ) -> Iterator[httpx2.Response]:
        self.gate.require_open()
        if not self.is_chosen:
            raise HostError(f"{self.url} is no longer the host")
        try:
            with self._http.stream(
                "POST" if message else "GET",
                path,
                content=message.model_dump_json() if message else None,
                headers={protocol.EDITOR_HEADER: self.editor},
                timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            ) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx2.ReadTimeout, httpx2.WriteTimeout) as error:
            raise Stalled(self.url, seconds) from error
        except (httpx2.HTTPError, UnicodeError) as error:
            raise Unreachable(
                f"the host {self.url} does not answer ({first_line(error)})"
            ) from error
        except ValidationError as error:
            raise HostError(f"{self.url} is not a jdrift host of this release") from error

    def _refusal(self, response: httpx2.Response) -> HostError:
        status, body = response.status_code, response.read().decode(errors="replace")
        is_ours = response.headers.get("Content-Type", "").startswith("text/plain")
        reason = _printable(body) if is_ours else f"{status} {response.reason_phrase}"
        if status == HTTPStatus.UNAUTHORIZED:
            return HostError(
                f"the host {self.url} does not accept the token: get a new one, and run"
                f" `jdrift host use {self.url}`"
            )
        if status in _NO_REPLICA:
            return Unreachable(f"the host {self.url} does not answer ({reason})")
        kind = Busy if status in _BUSY else Outdated if status == HTTPStatus.CONFLICT else HostError
        return kind(f"the host {self.url} refused: {reason}")


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text[:_REASON_CHARACTERS]))
