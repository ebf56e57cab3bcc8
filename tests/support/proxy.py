"""A proxy in front of a host, which records what crosses it and can misbehave."""

import base64
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

STALL, STALL_PART_WAY = "stall", "stall part-way"


@dataclass
class Proxy:
    url: str = ""
    requests: list = field(default_factory=list)
    """The path and the body of each."""
    fault: object = None
    """What every POST gets: a status, or one of the two stalls."""

    def paths(self, since=0):
        return [path for path, _ in self.requests[since:]]

    def text(self, vocabulary, since=0):
        """All that was sent, with its token ids and its base64 turned back into text."""
        bodies = (json.loads(body) for _, body in self.requests[since:] if body)
        return "\n".join(text for body in bodies for text in _texts(body, vocabulary))


def _texts(value, vocabulary):
    if isinstance(value, str):
        yield value
        with suppress(ValueError):
            yield base64.urlsafe_b64decode(value).decode()
    elif isinstance(value, dict):
        yield from _texts([*value, *value.values()], vocabulary)
    elif isinstance(value, list) and all(type(one) is int for one in value):
        yield vocabulary.spell(value).decode(errors="replace")
    elif isinstance(value, list):
        for one in value:
            yield from _texts(one, vocabulary)


@contextmanager
def proxy_for(host):
    proxy, closed = Proxy(), threading.Event()
    upstream = httpx2.Client(base_url=host.url, trust_env=False, timeout=120)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            proxy.requests.append((self.path, body))
            fault = proxy.fault if body else None
            if fault == STALL_PART_WAY:
                self.answer(200, "application/jsonl", b"{}\n")
            if fault in (STALL, STALL_PART_WAY):
                closed.wait()
            elif fault:
                self.answer(fault, "text/html", b"no")
            else:
                headers = dict(self.headers)
                reply = upstream.request(self.command, self.path, content=body, headers=headers)
                self.answer(reply.status_code, reply.headers.get("Content-Type"), reply.content)

        do_POST = do_GET

        def answer(self, status, kind, content):
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        proxy.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield proxy
        finally:
            closed.set()
            server.shutdown()
