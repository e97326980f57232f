"""Connections that send nothing, send half a request, or do not read."""

import socket
import sys
from contextlib import ExitStack, closing, suppress

import pytest

from tests.support.serving import THATAWAY, Client, Served, wait_until
from thataway.core.settings import Settings
from thataway.server.connections import MAX_HEAD_BYTES

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
UNFINISHED = {
    "nothing": b"",
    "half a header": HEALTH[:-8],
    "half a body": b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
    "nothing after an answer": HEALTH,
    "half a header after an answer": HEALTH + HEALTH[:-8],
}
CLOSED_WITHIN_S = 20
FILE_LIMIT = 256


@pytest.fixture(scope="module")
def impatient(sample_settings):
    with Served(**sample_settings, idle_timeout=0.5) as server:
        yield server


def connect(server, sent=b""):
    client = socket.create_connection(("127.0.0.1", server.port), CLOSED_WITHIN_S)
    client.sendall(sent)
    return client


def read_to_the_end(client):
    received = b""
    with suppress(ConnectionResetError):
        while chunk := client.recv(2**20):
            received += chunk
    return received


def is_closed(client, sent):
    try:
        client.sendall(sent)
    except ConnectionError:
        return True
    return False


def test_by_default_the_wait_is_under_a_minute():
    assert Settings().idle_timeout < 60


@pytest.mark.parametrize("kind", UNFINISHED)
def test_a_connection_that_waits_for_its_client_is_closed(impatient, kind):
    with connect(impatient, UNFINISHED[kind]) as client:
        assert (b"200 OK" in read_to_the_end(client)) == ("after an answer" in kind)


def test_a_header_that_trickles_in_buys_no_time(impatient):
    with connect(impatient, HEALTH[:-4]) as client:
        wait_until(lambda: is_closed(client, b"x"), CLOSED_WITHIN_S)


def test_a_client_that_does_not_read_is_dropped(impatient):
    with connect(impatient, HEALTH.replace(b"/healthz", b"/openapi.json") * 1000) as client:
        wait_until(lambda: is_closed(client, b"\r\n"), CLOSED_WITHIN_S)


def test_a_call_may_take_longer_than_a_connection_may_idle(sample_settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Served(**sample_settings | {"open_meteo_url": url}, idle_timeout=0.5, call_timeout=1.5) as server:
            assert server.request("POST", "/v1:lookupWeather", {"location": {"address": "Oslo, Norway"}}).status == 504


def test_endless_headers_are_refused(server):
    with connect(server, HEALTH[:-4] + b"x" * MAX_HEAD_BYTES) as client:
        assert b"65,536 bytes" in read_to_the_end(client)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on open files.")
def test_probes_and_calls_survive_more_unfinished_connections_than_the_process_has_files(sample_settings):
    limited = ("sh", "-c", f'ulimit -n {FILE_LIMIT} && exec "$@"', "sh", *THATAWAY)
    with Served(command=limited, **sample_settings) as server, ExitStack() as flood:
        for sent in UNFINISHED.values():
            for _ in range(FILE_LIMIT // 2):
                flood.enter_context(connect(server, sent))
            with closing(Client(server.port)) as client:
                assert client.request("GET", "/healthz").status == 200
                assert client.call("search_places", {"textQuery": "Ateneum, Helsinki"})["places"]
        assert '"level":"error"' not in server.log
