"""Progress reaches the clients that ask for it, and changes nothing for the others."""

import asyncio
import json
import sys
from contextlib import closing
from pathlib import Path

import mcp
import pytest

from tests.support.serving import Client, Served, environment, post, rpc, wait_until

COMMAND = (sys.executable, str(Path(__file__).with_name("downloading.py")))
KEY = {"X-Goog-Api-Key": "k"}
DONE = {"notices": ["Done."]}


@pytest.fixture(scope="module")
def served(sample_settings):
    with Served(command=COMMAND, **sample_settings, api_keys="k") as server:
        yield server


def call(reports, **meta):
    return rpc("tools/call", {"name": "download", "arguments": {"reports": reports}, "_meta": meta})


async def heard_by_the_official_client(server, **options):
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))

    async with mcp.Client(server, **options) as client:
        result = await client.call_tool("download", {"reports": 25}, progress_callback=hear)
    assert result.structured_content == DONE
    assert heard[0] == (1, "Fetching Oslo: 0%")
    assert heard[1][0] == 2
    assert len(heard) < 25


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_hears_progress_over_http(served, mode):
    asyncio.run(heard_by_the_official_client(f"{served.url}/mcp?key=k", mode=mode))


def test_the_official_client_hears_progress_over_stdio(sample_settings):
    arguments = [*COMMAND[1:], "serve", "--stdio"]
    server = mcp.StdioServerParameters(command=COMMAND[0], args=arguments, env=environment(**sample_settings))
    asyncio.run(heard_by_the_official_client(server))


def test_the_stream_ends_with_the_answer_and_the_connection_serves_on(served):
    with closing(Client(served.port)) as client:
        for _ in range(2):
            heard = client.request("POST", "/mcp", call(2, progressToken=0), KEY)
            events = [json.loads(line[5:]) for line in heard.body.splitlines() if line.startswith(b"data:")]
            assert heard.headers["Content-Type"] == "text/event-stream"
            assert events[0]["params"]["progressToken"] == 0
            assert events[-1]["result"]["structuredContent"] == DONE


@pytest.mark.parametrize(
    ("message", "headers"),
    [
        (call(2), {}),
        (call(0, progressToken="t"), {}),
        (call(2, progressToken="t"), {"Accept": "application/json"}),
        (call(2, progressToken="t"), {"Accept": "*/*"}),
    ],
)
def test_everyone_else_gets_plain_json(served, message, headers):
    assert served.request("POST", "/mcp", message, KEY | headers).json()["result"]["structuredContent"] == DONE


def test_a_missing_key_keeps_its_status(served):
    assert served.request("POST", "/mcp", call(2, progressToken="t")).status == 401


def test_leaving_in_the_middle_of_a_stream_stops_the_call(served):
    with post(served.port, "/mcp", call(10**5, progressToken="t"), KEY) as client:
        assert client.recv(100).startswith(b"HTTP/1.1 200")
    wait_until(lambda: "CANCELLED" in served.log, 10)
