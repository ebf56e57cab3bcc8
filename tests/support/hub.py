"""A Hugging Face hub on loopback, which the real client downloads from."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WEIGHTS = ".safetensors", ".bin"


class Hub:
    def __init__(self, url):
        self.url = url
        self.models = {}
        """The checkpoint's folder for each name."""
        self.commit = "a" * 40
        self.claimed_size = None
        """If set, the hub says that every weights file has this size."""
        self.requests, self.weights_sent = [], []
        self.halfway, self.may_finish = threading.Event(), threading.Event()
        self.may_finish.set()

    def variables(self, cache):
        return {
            "HF_ENDPOINT": self.url,
            "HF_HUB_CACHE": str(cache),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        }

    def size_of(self, file):
        return (file.suffix in WEIGHTS and self.claimed_size) or file.stat().st_size


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server.hub, self.path.partition("?")[0]
        hub.requests.append(path)
        route = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/\w+/?(.*))?", path)
        if not (route and (folder := hub.models.get(route[1]))):
            self._answer(404, b"", {"X-Error-Code": "RepoNotFound"})
        elif route[2] == "resolve":
            self._send_file(hub, route[1], folder / route[3])
        elif route[2] == "tree":
            files = [
                {"type": "file", "path": file.name, "size": hub.size_of(file), "oid": _etag(file)}
                for file in folder.iterdir()
            ]
            self._answer(200, json.dumps(files).encode())
        else:
            self._answer(200, json.dumps({"id": route[1], "sha": hub.commit}).encode())

    do_HEAD = do_GET

    def _send_file(self, hub, name, file):
        headers = {"ETag": _etag(file), "X-Repo-Commit": hub.commit}
        content = file.read_bytes()
        self._answer(200, b"", headers | {"Content-Length": hub.size_of(file)})
        if self.command == "HEAD":
            return
        with suppress(ConnectionError):
            self.wfile.write(content[: len(content) // 2])
            if file.suffix in WEIGHTS:
                hub.weights_sent.append(name)
                hub.halfway.set()
                hub.may_finish.wait()
            self.wfile.write(content[len(content) // 2 :])

    def _answer(self, status, body, headers=None):
        self.send_response(status)
        for key, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def _etag(file):
    return hashlib.sha1(file.read_bytes()).hexdigest()


@contextmanager
def running_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hub = Hub(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.hub
        finally:
            server.hub.may_finish.set()
            server.shutdown()
