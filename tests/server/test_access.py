"""Who may call, and how much."""

import json
import socket
import subprocess

import pytest

from tests.support.serving import THATAWAY, Served, environment, rpc

SEARCH = {"textQuery": "Ateneum, Helsinki"}
KEY = {"X-Goog-Api-Key": "first-s3cret"}
RATE_LIMIT = 40
STYLE = "https://tiles.example/style.json?key=for-tiles"


@pytest.fixture(scope="module")
def keyed(sample_settings):
    guards = {"allowed_hosts": "Maps.example.org", "allowed_origins": "https://app.example.org/"}
    keys = "first-s3cret, second-s3cret, greedy-s3cret"
    others = {"api_keys": keys, "rate_limit": RATE_LIMIT, "log_level": "debug", "map_style_url": STYLE}
    with Served(**sample_settings, **guards, **others) as served:
        yield served


@pytest.mark.parametrize(
    ("headers", "path"),
    [(KEY, "/mcp"), ({"Authorization": "bearer second-s3cret"}, "/mcp"), ({}, "/mcp?key=second-s3cret")],
)
def test_a_key_is_accepted_in_three_places(keyed, headers, path):
    assert keyed.post_call("search_places", SEARCH, headers, path).json()["result"]["structuredContent"]["places"]


@pytest.mark.parametrize("headers", [{}, {"X-Goog-Api-Key": "first"}, {"Authorization": "Basic first-s3cret"}])
def test_every_route_that_answers_a_query_needs_a_key(keyed, headers):
    methods = keyed.request("GET", "/openapi.json").json()["paths"]
    heard = [
        keyed.post_call("search_places", SEARCH, headers),
        keyed.request("GET", "/metrics", headers=headers),
        *(keyed.request("POST", path.replace("v1", v), SEARCH, headers) for path in methods for v in ("v1", "v1alpha")),
    ]
    assert {one.status for one in heard} == {401}
    assert all("X-Goog-Api-Key" in one.json()["error"]["message"] for one in heard)


def test_the_newest_revision_needs_a_key_too(keyed):
    revision = "2026-07-28"
    meta = {"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {}}
    call = rpc("tools/call", {"name": "search_places", "arguments": SEARCH, "_meta": meta})
    headers = {"MCP-Protocol-Version": revision, "Mcp-Method": "tools/call", "Mcp-Name": "search_places"}
    assert keyed.request("POST", "/mcp", call, headers).status == 401
    assert keyed.request("POST", "/mcp", call, headers | KEY).status == 200


@pytest.mark.parametrize(
    "asked", [("GET", "/map/setup", None), ("POST", "/mcp", rpc("resources/read", {"uri": "ui://thataway/map.html"}))]
)
def test_the_map_styles_url_is_told_only_to_a_caller_with_a_key(keyed, asked):
    refused, page = keyed.request(*asked), keyed.request("GET", "/")
    assert (refused.status, page.status) == (401, 200)
    assert "for-tiles" not in f"{refused.body}{page.headers}{page.body}"
    assert STYLE.encode() in keyed.request(*asked, KEY).body


def test_listing_tools_needs_no_key(keyed):
    assert keyed.request("POST", "/mcp", rpc("tools/list")).json()["result"]["tools"]


def test_a_server_without_keys_ignores_the_google_key_that_a_moved_client_still_sends(server):
    assert server.call("search_places", SEARCH, {"X-Goog-Api-Key": "from-google"})["places"]


def test_one_key_over_its_rate_limit_is_told_when_to_return_and_others_go_on(keyed):
    greedy = {"X-Goog-Api-Key": "greedy-s3cret"}
    assert {keyed.post_call("search_places", SEARCH, greedy).status for _ in range(RATE_LIMIT)} == {200}
    for refused in (
        keyed.post_call("search_places", SEARCH, greedy),
        keyed.request("POST", "/v1:searchText", {}, greedy),
    ):
        assert refused.status == 429
        assert 1 <= int(refused.headers["Retry-After"]) <= 60
    assert keyed.call("search_places", SEARCH, KEY)["places"]


def test_logs_are_json_and_hold_no_key_query_or_position(keyed):
    keyed.post_call("search_places", {"textQuery": "Kiasma, Helsinki"}, path="/mcp?key=first-s3cret")
    keyed.post_call("lookup_weather", {"location": {"latLng": {"latitude": 12.3456, "longitude": 7}}}, KEY)
    keyed.post_call("search_places", "Kiasma", KEY)
    keyed.request("POST", "/mcp", {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"a": "Kiasma"}})
    keyed.request("POST", "/mcp", b'{"Kiasma', {"X-Goog-Api-Key": "wrong-s3cret"})
    lines = [json.loads(line) for line in keyed.log.splitlines()]
    assert {"tool": "lookup_weather", "outcome": "OK"}.items() <= [line for line in lines if "tool" in line][-1].items()
    assert [secret for secret in ("s3cret", "Kiasma", "12.345") if secret in keyed.log] == []


def test_a_proxys_host_is_refused_with_the_setting_that_allows_it(server, keyed):
    proxied = {"Host": "maps.example.org:443"}
    refused = server.request("POST", "/mcp", rpc("tools/list"), proxied)
    assert refused.status == 421
    assert "THATAWAY_ALLOWED_HOSTS" in refused.json()["error"]["message"]
    assert keyed.request("POST", "/mcp", rpc("tools/list"), proxied).status == 200
    assert server.request("GET", "/healthz", headers=proxied).status == 200


@pytest.mark.parametrize("origin", ["https://other.example.org", "null", "http://localhost.example.org", "http://["])
@pytest.mark.parametrize("path", ["/mcp", "/v1:searchText"])
def test_a_foreign_page_is_refused(keyed, origin, path):
    refused = keyed.request("POST", path, SEARCH, {"Origin": origin, **KEY})
    assert refused.status == 403
    assert "Access-Control-Allow-Origin" not in refused.headers


def test_an_allowed_page_may_send_mcps_headers(keyed):
    page = {"Origin": "https://app.example.org"}
    wanted = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "mcp-protocol-version"}
    preflight = keyed.request("OPTIONS", "/mcp", headers=page | wanted)
    assert (preflight.status, preflight.headers["Access-Control-Allow-Headers"]) == (200, "mcp-protocol-version")
    called = keyed.post_call("search_places", SEARCH, page | KEY)
    assert called.headers["Access-Control-Allow-Origin"] == page["Origin"]


def start_and_fail(*arguments):
    ended = subprocess.run(
        [*THATAWAY, "serve", *arguments], env=environment(), capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    return ended.stderr


def test_it_will_not_listen_beyond_loopback_without_keys():
    assert "THATAWAY_API_KEYS" in start_and_fail("--host", "0.0.0.0", "--port", "0")


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in start_and_fail("--port", str(taken.getsockname()[1]))
