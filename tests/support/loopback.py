"""A real HTTP server on loopback that stands in for an outside service."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, parse_qsl, urlsplit


@dataclass
class Asked:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    lists: dict = field(default_factory=dict)
    """Every value of each query parameter; `query` has only the last."""


@dataclass
class Answer:
    body: object = b""
    """Bytes, or anything else to be sent as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    lasts_s: float = 0
    """The body is spread over this time, as on a slow line."""


class Loopback:
    """Answers each request with `respond(asked)`, which a test may replace, and keeps the requests in `asked`."""

    def __init__(self, respond):
        self.respond = respond
        self.asked = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        asked = Asked(self.command, url.path, dict(parse_qsl(url.query)), self.headers, sent, parse_qs(url.query))
        self.server.owner.asked.append(asked)
        answer = self.server.owner.respond(asked)
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(body), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self._write(body, answer.lasts_s)

    def _write(self, body, lasts_s):
        pieces = 20 if lasts_s else 1
        for piece in range(pieces):
            time.sleep(lasts_s / pieces)
            self.wfile.write(body[len(body) * piece // pieces : len(body) * (piece + 1) // pieces])

    do_GET = do_HEAD = do_POST = serve  # noqa: N815

    def log_message(self, *_):
        pass
