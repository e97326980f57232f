"""A call that nobody waits for is stopped, over each transport. Its work here is a wait for a server that is silent."""

import socket
from contextlib import closing, contextmanager

import pytest

from tests.support.serving import Piped, Served, post, rpc, wait_until

# Thataway itself would give up on this server after 10 s, and then log UNAVAILABLE.
FAR_TRIP = {
    "origin": {"latLng": {"latitude": 48.85, "longitude": 2.35}},
    "destination": {"latLng": {"latitude": 48.86, "longitude": 2.36}},
    "travelMode": "TRANSIT",
}
STOPPED_WITHIN_S = 5
CALL = rpc("tools/call", {"name": "compute_routes", "arguments": FAR_TRIP})
MODERN = "2026-07-28"
MODERN_META = {"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}}
MODERN_HEADERS = {"MCP-Protocol-Version": MODERN, "Mcp-Method": "tools/call", "Mcp-Name": "compute_routes"}


@pytest.fixture(scope="module")
def silent():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        yield listener


@pytest.fixture(scope="module")
def settings(sample_settings, silent):
    return sample_settings | {"motis_url": f"http://127.0.0.1:{silent.getsockname()[1]}"}


@pytest.fixture(scope="module")
def served(settings):
    with Served(**settings) as server:
        yield server


@contextmanager
def work_stops(silent):
    """Enters once the call is waiting for the silent server. By the end of the block it must hang up."""
    with closing(silent.accept()[0]) as waiting:
        yield
        waiting.settimeout(STOPPED_WITHIN_S)
        while waiting.recv(2**16):
            pass


@pytest.mark.parametrize(
    ("path", "message", "headers"),
    [
        ("/v1:computeRoutes", FAR_TRIP, {}),
        ("/mcp", CALL, {}),
        ("/mcp", CALL | {"params": CALL["params"] | {"_meta": MODERN_META}}, MODERN_HEADERS),
    ],
)
def test_a_disconnect_stops_the_work(served, silent, path, message, headers):
    before = served.log.count("CANCELLED")
    with post(served.port, path, message, headers) as client, work_stops(silent):
        client.close()
    wait_until(lambda: served.log.count("CANCELLED") == before + 1, STOPPED_WITHIN_S)
    assert '"level":"error"' not in served.log


def test_over_stdio_a_cancellation_stops_the_work_and_so_does_the_end_of_stdin(settings, silent):
    with Piped(**settings) as server:
        server.send(CALL)
        with work_stops(silent):
            server.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": CALL["id"]}})
        server.send(CALL | {"id": 2})
        with work_stops(silent):
            server.process.stdin.close()
            server.process.stdin = None
    assert server.process.returncode == 0
