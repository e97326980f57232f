"""No answer or error of any tool holds hidden text, whether it came from a map, a feed, a link or the request."""

import unicodedata
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.routes.transit.toy import TOWN, ToyFeed, at, bulletin
from tests.support.homes import install
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from tests.support.weather_service import WeatherService
from thataway import Thataway, ThatawayError
from thataway.tools.registry import TOOLS

# Listed here and not taken from the product, so that a gap in its list shows.
HIDDEN = [
    *(chr(code) for code in range(0x1, 0xE1000) if unicodedata.category(chr(code)) in ("Cc", "Zl", "Zp")),
    *"\xad\u061c\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2062\u2066\u2067\u2068",
    *"\u2069\u3164\ufe00\ufe0f\ufeff\ufff9\U000e0001\U000e0041\U000e007f\U000e0100",
]
NOW = at("07:50")
noises = st.text(st.sampled_from(HIDDEN), min_size=1, max_size=12)


def strings_in(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from strings_in(item)
    elif isinstance(value, str):
        yield value


def told(thataway, tool, arguments):
    """Every string of an answer. The blank line between a summary's paragraphs is ours."""
    try:
        answer = thataway.call(tool, arguments)
    except ThatawayError as error:
        answer = {"error": str(error)}
    return [*answer.pop("summary", "").split("\n\n"), *strings_in(answer)]


def calls(name, start, end, noise=""):
    origin, destination = {"address": name}, {"latLng": {"latitude": end.lat, "longitude": end.lng}}
    near = {"latLng": {"latitude": start.lat, "longitude": start.lng}}
    bias, extended = {"circle": {"center": near["latLng"]}}, {"includeExtendedDetails": True}
    link = f"https://www.google.com/maps/place/{quote(name + noise)}/data=!3d{start.lat}!4d{start.lng}"
    yield from (
        ("search_places", {"textQuery": text, "locationBias": bias, **extended}) for text in (name, "restaurants")
    )
    yield "search_places", {"textQuery": f"Qqq{noise}qqq in Qx{noise}zx", f"field{noise}": 1}
    yield "lookup_weather", {"location": origin}
    yield "resolve_names", {"queries": [{"text": name}, {"text": f"Qqq{noise}"}], "includeDetails": True}
    yield "resolve_maps_urls", {"urls": [link, f"https://maps.google.com/?q=Qq{quote(noise)}q"], "includeDetails": True}
    for mode in ("DRIVE", "WALK", "TRANSIT"):
        trip = {"origin": origin, "destination": destination, "travelMode": mode, "includeDirections": True}
        live = {} if mode == "WALK" else {"routingPreference": "ROUTING_PREFERENCE_TRAFFIC_AWARE_OPTIMAL"}
        yield "compute_routes", trip | live | {"languageCode": f"x{noise}"}
    yield "compute_route_matrix", {"origins": [origin, destination]}
    yield "compute_reachable_area", {"origin": origin, "minutes": 10, "textQuery": "restaurants", **extended}
    yield (
        "search_along_route",
        {"textQuery": "restaurants", "routeEndpoints": {"origin": near, "destination": destination}},
    )
    yield from (("next_departures", {"location": near, "line": line}) for line in ("", f"9{noise}9"))


def noisy_region(home, noise):
    def noisy(text):
        return f"{text} {noise}x"

    words = dict.fromkeys(("addr__street", "addr__city", "operator", "description", "phone", "cuisine"), noisy("Word"))
    town = ToyMap("o-A-----------------------------------------B-b", cell_m=200)
    town.way("oABb", highway="residential", name=noisy("Long Road"), ref=noisy("B 1"), destination=noisy("Far"))
    town.tag("A", amenity="restaurant", name=noisy("Quokka Diner"), addr__housenumber=noisy("1"), **words)
    feed = ToyFeed(agency=noisy("Toy Lines")).stop("A", stop_name=noisy("West"), platform_code=noisy("2"))
    feed.stop("B", stop_name=noisy("East")).trip("1", "A 8:00, B 8:10", line=noisy("L"), trip_headsign=noisy("Town"))
    text = {"translation": [{"text": noisy("Lift broken")}]}
    live = home / "alerts.pb"
    live.write_bytes(bulletin(NOW, {"alert": {"informed_entity": [{"stop_id": "A"}], "header_text": text}}))
    install(home, "noisy", town.write(home / "town.osm.pbf"), [feed.write(home / "feed")], live=[live])


@settings(max_examples=3, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(noises.map(lambda noise: noise + "".join(HIDDEN[-28:]) + "\x1b\x9b"), noises)
def test_no_tool_passes_hidden_text_on(tmp_path_factory, in_data, in_request):
    home = tmp_path_factory.mktemp("noisy")
    noisy_region(home, in_data)
    every = list(calls("Quokka Diner x", TOWN["A"], TOWN["B"], in_request))
    with WeatherService() as weather, Thataway(home=home, now=NOW, open_meteo_url=weather.url) as thataway:
        texts = [text for call in every for text in told(thataway, *call)]
    assert {tool for tool, _ in every} == TOOLS.keys()
    assert [text for text in texts if not set(text).isdisjoint(HIDDEN)] == []
    for passed_on in ("Quokka Diner x", "Long Road x", "Toy Lines x", "West x", "Town x", "Lift broken x"):
        assert any(passed_on in " ".join(text.split()) for text in texts), passed_on


@pytest.mark.parametrize("name", ["Tag Diner", "Esc evil", "Inj Bistro", "Md click"])
def test_hostile_names_reach_no_answer_as_they_are(built_once, open_thataway, name):
    source = shared("faults/hostile-names.osm.pbf")
    thataway = open_thataway(built_once("hostile", lambda home: install(home, "hostile", source)))
    start, end = (TOWN["A"]._make(point) for point in ((47.1423, 9.5206), (47.1459, 9.5289)))
    texts = [text for call in calls(f"{name}, Vaduz", start, end) for text in told(thataway, *call)]
    assert [text for text in texts if not set(text).isdisjoint(HIDDEN)] == []
    titles = [text for text in texts if text.endswith("OpenStreetMap")]
    assert any("click" in title for title in titles)
    assert [title for title in titles if not set(title).isdisjoint("[]<>*")] == []
