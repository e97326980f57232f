import pytest

from tests.server.test_clients import CALLS

METHODS = {
    "search_places": "searchText",
    "lookup_weather": "lookupWeather",
    "compute_routes": "computeRoutes",
    "resolve_names": "resolveNames",
    "resolve_maps_urls": "resolveMapsUrls",
    "search_along_route": "searchAlongRoute",
}


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
@pytest.mark.parametrize("tool", METHODS)
def test_rest_gives_what_mcp_gives(server, tool, version):
    arguments = CALLS[tool][0]
    assert server.request("POST", f"/{version}:{METHODS[tool]}", arguments).json() == server.call(tool, arguments)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "name", "cause"),
    [
        ("POST", "/v1:searchText", {"query": "x"}, 400, "INVALID_ARGUMENT", "textQuery"),
        ("POST", "/v1:searchText", b'{"textQuery": ', 400, "INVALID_ARGUMENT", "not valid JSON"),
        ("POST", "/v1:searchText", b"\xff", 400, "INVALID_ARGUMENT", "not valid JSON"),
        ("POST", "/v1:searchText", [], 400, "INVALID_ARGUMENT", "must be an object"),
        ("POST", "/v1:searchText", {"textQuery": "cafes in Lisbon"}, 404, "NOT_FOUND", "thataway add"),
        ("POST", "/v1:geocode", {}, 404, "NOT_FOUND", "/openapi.json"),
        ("GET", "/v1:searchText", None, 405, "INVALID_ARGUMENT", "Method Not Allowed"),
    ],
)
def test_a_failure_has_googles_error_body(server, method, path, body, status, name, cause):
    heard = server.request(method, path, body)
    error = heard.json()["error"]
    assert (heard.status, error["code"], error["status"]) == (status, status, name)
    assert cause in error["message"]


def test_a_header_asks_for_a_persons_wording_over_rest_and_mcp(server):
    def messages(headers):
        request = {"location": {"placeId": "twMiscopied"}}
        over_rest = server.request("POST", "/v1:lookupWeather", request, headers).json()["error"]["message"]
        over_mcp = server.post_call("lookup_weather", request, headers).json()["result"]["content"][0]["text"]
        return over_rest, over_mcp, server.post_call("next_departures", {}, headers).json()["error"]["message"]

    for_model, for_person = messages({}), messages({"Thataway-Audience": "person"})
    assert for_model[0] == for_model[1] != for_person[0] == for_person[1]
    assert for_model[2].startswith("Unknown tool")
    assert for_person[2].endswith("thataway serve --tools all")
