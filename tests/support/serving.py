"""A real `thataway serve` process, and a plain HTTP client for it."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import wait
from pathlib import Path
from typing import NamedTuple

THATAWAY = (sys.executable, "-m", "thataway")
START_TIMEOUT_S = 120
MCP_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


class Heard(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


class ToolError(Exception):
    pass


def environment(**settings):
    return os.environ | {f"THATAWAY_{name.upper()}": str(value) for name, value in settings.items()}


def wait_until(condition, timeout_s=START_TIMEOUT_S):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"not so after {timeout_s} s"
        time.sleep(0.02)
    return result


def rpc(method, params=None):
    return {"jsonrpc": "2.0", "id": 1, "method": method} | ({} if params is None else {"params": params})


def hello(revision):
    return {"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def post(port, path, message, headers=None):
    """Sends a request, and gives the socket with the answer unread."""
    body = json.dumps(message)
    fields = MCP_HEADERS | (headers or {}) | {"Host": "localhost", "Content-Length": len(body)}
    lines = [f"POST {path} HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items()), "", body]
    client = socket.create_connection(("127.0.0.1", port))
    client.sendall("\r\n".join(lines).encode())
    return client


class Client:
    """One kept-alive connection, for one thread."""

    def __init__(self, port, timeout_s=START_TIMEOUT_S):
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout_s)

    def request(self, method, path, body=None, headers=None):
        """`body` is bytes, or anything else to be sent as JSON. A header set to None is left out."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        sent = {name: value for name, value in (MCP_HEADERS | (headers or {})).items() if value is not None}
        if self._connection.sock and wait([self._connection.sock], 0):
            self._connection.close()  # The server has hung up on an idle connection.
        self._connection.request(method, path, data, sent)
        response = self._connection.getresponse()
        return Heard(response.status, response.headers, response.read())

    def post_call(self, tool, arguments, headers=None, path="/mcp"):
        return self.request("POST", path, rpc("tools/call", {"name": tool, "arguments": arguments}), headers)

    def call(self, tool, arguments, headers=None):
        """The tool's structured answer over MCP; raises ToolError with its message if it fails."""
        reply = self.post_call(tool, arguments, headers).json()
        if "error" in reply:
            raise ToolError(reply["error"]["message"])
        if reply["result"].get("isError"):
            raise ToolError(reply["result"]["content"][0]["text"])
        return reply["result"]["structuredContent"]

    def close(self):
        self._connection.close()


class Served(Client):
    """`with Served(home=..., api_keys="k") as server:` is ready for calls. Keywords are settings."""

    def __init__(self, *arguments, command=THATAWAY, **settings):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, "serve", "--port", "0", *arguments], env=environment(**settings), stderr=log
            )
        try:
            self.port = int(wait_until(self._announced_port)[1])
            self.url = f"http://127.0.0.1:{self.port}"
            super().__init__(self.port)
            wait_until(lambda: self.request("GET", "/readyz").json()["status"] != "starting")
        except BaseException:
            self.process.kill()
            raise

    def _announced_port(self):
        assert self.process.poll() is None, self.log
        return re.search(r":(\d+)/mcp", self.log)

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        self.process.terminate()
        self.process.wait(START_TIMEOUT_S)
        self._folder.cleanup()


class Piped:
    """`with Piped(home=...) as server:` is `thataway serve --stdio` after the handshake. Keywords are settings."""

    def __init__(self, command=THATAWAY, stderr=subprocess.DEVNULL, **settings):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
        self.process = subprocess.Popen([*command, "serve", "--stdio"], env=environment(**settings), **pipes)
        self.greeting = self.ask(rpc("initialize", hello("2025-06-18")))

    def send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, message):
        self.send(message)
        return json.loads(self.process.stdout.readline())["result"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unasked_output = self.process.communicate(timeout=START_TIMEOUT_S)[0]
