"""Probes, metrics, several workers and shutting down."""

import os
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from multiprocessing.connection import wait
from pathlib import Path

import pytest

from tests.support.loopback import Answer
from tests.support.serving import Client, Piped, Served, rpc, wait_until
from tests.support.weather_service import WeatherService

SEARCH = {"textQuery": "Ateneum, Helsinki"}


def test_probes_say_that_the_server_is_alive_and_ready(server):
    assert server.request("GET", "/healthz").json() == {"status": "ok"}
    assert server.request("GET", "/readyz").json() == {"status": "ready", "regions": 1, "damagedRegions": 0}


def test_metrics_sum_the_calls_of_all_workers(sample_settings):
    with Served(**sample_settings, workers=2, tools="search_places") as server:
        for _ in range(12):
            with closing(Client(server.port)) as client:
                client.call("search_places", SEARCH)
        server.post_call("search_places", {})
        text = server.request("GET", "/metrics").body.decode()
    counts = dict(re.findall(r'thataway_calls_total\{outcome="(\w+)",tool="search_places"\} (\S+)', text))
    assert counts == {"OK": "12.0", "INVALID_ARGUMENT": "1.0"}
    assert 'thataway_call_seconds_count{tool="search_places"} 13.0' in text


def test_a_slow_call_holds_up_no_quick_one_and_is_finished_before_a_shutdown(sample_settings, loopback):
    released = threading.Event()
    with WeatherService() as weather:

        def late(asked):
            released.wait(30)
            with closing(Client(int(weather.url.rpartition(":")[2]))) as relay:
                query = "&".join(f"{name}={value}" for name, value in asked.query.items())
                return Answer(relay.request("GET", f"{asked.path}?{query}").body)

        slow_service = loopback(late)
        with (
            Served(**sample_settings | {"open_meteo_url": slow_service.url}) as server,
            closing(Client(server.port)) as waiting,
            ThreadPoolExecutor() as threads,
        ):
            slow = threads.submit(waiting.call, "lookup_weather", {"location": {"address": "Hobart, Australia"}})
            wait_until(lambda: slow_service.asked or (slow.done() and slow.result()))
            assert server.call("search_places", SEARCH)["places"]
            server.process.terminate()
            wait_until(lambda: refuses_connections(server.port))
            assert not slow.done()
            released.set()
            assert slow.result()["temperature"]


def refuses_connections(port):
    try:
        with closing(Client(port)) as client:
            return not client.request("GET", "/healthz")
    except ConnectionError:
        return True


def workers_of(server):
    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
    return {int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()}


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform != "linux", reason="It finds the workers in /proc.")
def test_a_worker_that_dies_is_replaced_and_none_outlives_a_killed_server(sample_settings):
    with Served(**sample_settings, workers=2) as server:
        first = workers_of(server)
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        with closing(Client(server.port)) as client:
            assert client.call("search_places", SEARCH)["places"]
        server.process.kill()
        wait_until(lambda: refuses_connections(server.port))


@pytest.mark.skipif(sys.platform != "linux", reason="It shrinks a pipe.")
def test_a_client_that_never_reads_the_log_does_not_stall_the_server(sample_settings):
    import fcntl

    unread, log = os.pipe()
    fcntl.fcntl(log, fcntl.F_SETPIPE_SZ, 8192)
    with os.fdopen(unread, "rb"), os.fdopen(log, "wb"), Piped(stderr=log, **sample_settings) as server:
        for _ in range(200):
            server.send(rpc("tools/call", {"name": "search_places", "arguments": {}}))
            if not wait([server.process.stdout], 30):
                server.process.kill()
            assert b"textQuery" in server.process.stdout.readline()
