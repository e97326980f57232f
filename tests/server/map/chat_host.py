"""A stand-in for a chat client that shows MCP Apps."""

import json
from contextlib import closing
from pathlib import Path

from tests.support.loopback import Answer, Loopback
from tests.support.serving import Client, rpc


def content_policy(csp):
    """The policy that the specification has a host build from what a resource declares. It allows no worker."""
    connect, resources = (" ".join(csp[name]) for name in ("connectDomains", "resourceDomains"))
    return (
        f"default-src 'none'; script-src 'self' 'unsafe-inline' {resources};"
        f" style-src 'self' 'unsafe-inline' {resources};"
        f" connect-src {connect or "'none'"}; img-src 'self' data: {resources}; font-src 'self' {resources};"
        " frame-src 'none'; object-src 'none'; base-uri 'self'"
    )


class ChatHost(Loopback):
    def __init__(self, port, key=None):
        self._port, self._key = port, key
        listed = {tool["name"]: tool for tool in self._ask("tools/list")["result"]["tools"]}
        uri = listed["compute_routes"]["_meta"]["ui"]["resourceUri"]
        [self.app] = self._ask("resources/read", {"uri": uri})["result"]["contents"]
        super().__init__(self._answer)

    def _ask(self, method, params=None):
        with closing(Client(self._port)) as client:  # The host asks from several threads.
            return client.request("POST", "/mcp", rpc(method, params), {"X-Goog-Api-Key": self._key}).json()

    def _answer(self, asked):
        html = {"Content-Type": "text/html"}
        if asked.path == "/app":
            policy = content_policy(self.app["_meta"]["ui"]["csp"])
            return Answer(self.app["text"].encode(), headers=html | {"Content-Security-Policy": policy})
        if asked.path == "/server":
            return Answer(self._ask(**json.loads(asked.body)))
        return Answer(Path(__file__).with_suffix(".html").read_bytes(), headers=html)
