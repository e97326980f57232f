"""The server as real MCP clients meet it, on the packaged sample."""

import json
import subprocess
import sys

import anyio
import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from tests.support.serving import THATAWAY, Piped, ToolError, environment, hello, rpc

STATION = {"latitude": 60.1709, "longitude": 24.9414}
ENDS = {"origin": {"address": "Ateneum, Helsinki"}, "destination": {"address": "Helsingin tuomiokirkko"}}
WALK = ENDS | {"travelMode": "WALK"}
PIN_URL = "https://www.google.com/maps/place/Ateneum/@60.1,24.9,17z/data=!3d60.17008!4d24.94406"
CALLS = {
    "search_places": ({"textQuery": "cafes near Ateneum, Helsinki"}, "places"),
    "lookup_weather": ({"location": {"address": "London, UK"}}, "temperature"),
    "compute_routes": (WALK, "routes"),
    "resolve_names": ({"queries": [{"text": "Ateneum, Helsinki"}]}, "saveToMapsUrl"),
    "resolve_maps_urls": ({"urls": [PIN_URL]}, "saveToMapsUrl"),
    "search_along_route": ({"textQuery": "cafes", "routeEndpoints": ENDS, "travelMode": "WALK"}, "results"),
}


@pytest.fixture(scope="module")
def listed(server):
    return {tool["name"]: tool for tool in server.request("POST", "/mcp", rpc("tools/list")).json()["result"]["tools"]}


def keywords_in(schema):
    yield from schema
    for child in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        assert "type" in child
        yield from keywords_in(child)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_the_sdks_client_gets_an_answer_from_every_tool(server, sample_settings, transport, mode):
    stdio = StdioServerParameters(
        command=THATAWAY[0], args=[*THATAWAY[1:], "serve", "--stdio"], env=environment(**sample_settings)
    )

    async def converse():
        # The client checks each answer against the tool's output schema.
        async with Client(f"{server.url}/mcp" if transport == "http" else stdio, mode=mode) as client:
            return {name: await client.call_tool(name, arguments) for name, (arguments, _) in CALLS.items()}

    for name, result in anyio.run(converse).items():
        assert not result.is_error, result.content
        assert result.structured_content[CALLS[name][1]]
        assert json.loads(result.content[0].text) == result.structured_content
        assert len(result.content[0].text.encode()) < 4096


def test_the_default_list_is_googles_and_small(server, listed):
    assert set(listed) == set(CALLS)
    assert len(server.request("POST", "/mcp", rpc("tools/list")).body) < 32_000
    assert all(tool["annotations"]["readOnlyHint"] for tool in listed.values())


def test_input_schemas_suit_a_strict_model_api(listed):
    plain = {"type", "properties", "required", "items", "enum", "description", "format"}
    bounds = {"minimum", "maximum", "minItems", "maxItems"}
    for tool in listed.values():
        assert tool["inputSchema"]["type"] == tool["outputSchema"]["type"] == "object"
        assert set(keywords_in(tool["inputSchema"])) <= plain | bounds


@pytest.mark.parametrize("accept", [None, "*/*", "application/json", "text/event-stream"])
@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_a_bare_request_gets_plain_json_whatever_it_accepts(server, accept, path):
    heard = server.request("POST", path, rpc("tools/list") | {"id": 0}, {"Accept": accept})
    assert (heard.status, heard.headers["Content-Type"], heard.json()["id"]) == (200, "application/json", 0)


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_handshake_revision_is_spoken(server, revision):
    result = server.request("POST", "/mcp", rpc("initialize", hello(revision))).json()["result"]
    assert (result["protocolVersion"], result["capabilities"]["tools"]) == (revision, {"listChanged": False})


def test_both_spellings_mix_at_any_depth_and_strings_are_read_as_objects(server):
    circle = {"center": STATION, "radiusMeters": 300}
    clean = server.call("search_places", {"textQuery": "cafes", "locationBias": {"circle": circle}})
    for bias in ({"circle": circle}, json.dumps({"circle": {"center": STATION, "radius_meters": 300}})):
        assert server.call("search_places", {"text_query": "cafes", "location_bias": bias, "pageSize": None}) == clean


def test_an_unknown_field_is_a_tool_error_that_gives_the_right_spelling(server):
    bias = {"circle": {"center": {"lat": 39.6, "lng": -104.8}}}
    with pytest.raises(ToolError, match=r"locationBias\.circle\.center\.lat\. Did you mean latitude"):
        server.call("search_places", {"textQuery": "cafes", "locationBias": bias})


def test_an_unknown_tool_is_a_protocol_error_that_lists_the_tools(server):
    error = server.post_call("geocode", {}).json()["error"]
    assert error["code"] == -32602
    assert "search_places" in error["message"]


@pytest.mark.parametrize(
    ("tool", "arguments", "missing"),
    [
        ("search_places", {"textQuery": "Qzxwv Jjkpl, Helsinki"}, "places"),
        ("resolve_names", {"queries": [{"text": "Ateneum, Helsinki"}, {"text": "restaurants"}]}, "notices"),
        ("resolve_maps_urls", {"urls": ["https://maps.google.com/?cid=1"]}, "saveToMapsUrl"),
    ],
)
def test_empty_and_half_failed_answers_fit_the_output_schema(server, listed, tool, arguments, missing):
    answer = server.call(tool, arguments)
    jsonschema.validate(answer, listed[tool]["outputSchema"])
    assert missing not in answer


def test_on_a_first_start_over_stdio_the_handshake_precedes_the_build_and_every_line_is_json(tmp_path):
    with Piped(home=tmp_path) as server:
        assert server.greeting["serverInfo"]["name"] == "thataway"
        assert list(tmp_path.rglob("manifest.json")) == []
        routed = server.ask(rpc("tools/call", {"name": "compute_routes", "arguments": WALK}))
        assert routed["structuredContent"]["routes"]
        assert list(tmp_path.rglob("manifest.json")) != []
    assert (server.unasked_output, server.process.returncode) == (b"", 0)


def test_listing_the_tools_loads_no_engine():
    script = "import sys, thataway.__main__, thataway.server.launch, thataway.server.over_stdio; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "thataway.tools.compute_routes.tool" in loaded
    assert loaded & {"numpy", "numba", "shapely", "tantivy", "osmium", "valhalla", "ephem"} == set()
