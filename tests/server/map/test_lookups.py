"""What the map is sent, without a browser."""

import json
import re
import threading
from contextlib import ExitStack, closing
from urllib.parse import urlencode

import pytest
from anyio.from_thread import start_blocking_portal

from tests.server.map.town import MARKUP, TOWN
from tests.support.overture_mirror import OvertureMirror, place
from tests.support.serving import Piped, rpc
from thataway.core import polyline
from thataway.core.cancellation import sleep
from thataway.core.errors import DeadlineExceeded
from thataway.core.geo import Point
from thataway.core.mercator import MapTile
from thataway.core.settings import Settings
from thataway.server.calls import CallRunner
from thataway.server.map import chat_app
from thataway.server.map.lookups import look_up
from thataway.server.map.lookups.registry import LOOKUPS, MapLookup
from thataway.services.context import Context, Services
from thataway.tools import search_places
from thataway.tools.common.wire import Input

ROUTE = {"origin": {"address": "Plain Beans, Aachen"}, "destination": {"address": "Town Museum"}, "travelMode": "WALK"}
NEAR = {"latitude": TOWN["b"].lat, "longitude": TOWN["b"].lng}
LYON = Point(45.7485, 4.8467)


def get(served, name, **query):
    heard = served.request("GET", f"/map/{name}?{urlencode(query)}")
    assert heard.status == 200, heard.body
    return heard.json()


def drawing(served, tool, arguments, headers=None):
    return served.post_call(tool, arguments, headers).json()["result"]["_meta"]["thataway/drawing"]


@pytest.fixture
def look_up_with(town):
    """Looks up in this process, with other settings."""

    def start(**settings):
        services = opened.enter_context(closing(Services(Settings.load(**town | settings))))
        calls, context = opened.enter_context(closing(CallRunner(services, []))), Context(services)
        return (lambda name, **query: json.loads(loop.call(look_up, name, query, calls, context))), context

    # Playwright keeps an event loop running on this thread.
    with ExitStack() as opened, start_blocking_portal() as loop:
        yield start


def test_geometry_travels_beside_the_text_that_a_model_reads(served):
    result = served.post_call("compute_routes", ROUTE).json()["result"]
    drawn = result["_meta"]["thataway/drawing"]
    assert [pin["mark"] for pin in drawn["pins"]] == ["A", "B"]
    assert len(polyline.decode(drawn["lines"][0])) >= 4
    assert "encodedPolyline" not in result["content"][0]["text"]


def test_a_client_that_says_it_has_no_apps_gets_no_geometry(served):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "compute_routes"}
    call = rpc("tools/call", {"name": "compute_routes", "arguments": ROUTE, "_meta": meta})
    result = served.request("POST", "/mcp", call, headers).json()["result"]
    assert result["structuredContent"]["routes"]
    assert "thataway/drawing" not in result["_meta"]


def test_pins_are_numbered_as_a_models_summary_cites_them_and_from_one_for_a_person(served):
    search = {"textQuery": "supermarkets in Aachen"}
    cited = re.findall(r"\[(\d+)\]", served.call("search_places", search)["summary"])
    assert [pin["mark"] for pin in drawing(served, "search_places", search)["pins"]] == cited == ["0", "1", "2"]
    for_person = drawing(served, "search_places", search, {"Thataway-Audience": "person"})
    assert [pin["mark"] for pin in for_person["pins"]] == ["1", "2", "3"]


def test_a_transit_line_says_where_its_rides_start_and_end(served):
    drawn = drawing(served, "compute_routes", ROUTE | {"travelMode": "TRANSIT", "includeDirections": True})
    line = polyline.decode(drawn["lines"][0])
    ends = [line[at] for ride in drawn["rides"][0] for at in ride]
    assert [end.distance_to(TOWN[stop]) for end, stop in zip(ends, "ABBC", strict=True)] == pytest.approx(
        [0] * 4, abs=2
    )


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("pla", "Plain Beans"),
        ("BEANS", "Plain Beans"),
        ("town mu", "Town Museum"),
        ("cross stre", "Cross Street"),
        ("cross st", "Cross Street"),
        ("12 south r", "South Road 12"),
        ("south road 12", "South Road 12"),
        ("plain beans, west", "Plain Beans"),
        ("café & c", MARKUP),
        ("lond", "London"),
        ("köl", "Köln"),
        ("eiffel to", "Eiffel Tower"),
        ("museum tow", "Town Museum"),
        ("cross, street", "Cross Street"),
        ("beans caf", "Plain Beans"),
        ("12 road", "South Road 12"),
        ("12 roa", "South Road 12"),
    ],
)
def test_a_half_typed_name_is_completed(served, typed, first):
    assert get(served, "suggestions", text=typed, **NEAR)[0]["name"] == first


def test_a_chains_branches_are_suggested_nearest_first_and_a_state_chooses_among_namesakes(served):
    near_u = {"latitude": TOWN["u"].lat, "longitude": TOWN["u"].lng}
    branches = get(served, "suggestions", text="tesco", **near_u)[:3]
    assert [one["longitude"] for one in branches] == pytest.approx([TOWN[mark].lng for mark in "uts"])
    assert get(served, "suggestions", text="paris, tex", **NEAR)[0]["address"] == "Texas, United States"


@pytest.mark.parametrize("typed", ["x", "?!", "zzzzqq", "a " * 200, ".*", "\u202e\x00a"])
def test_a_text_that_starts_no_name_has_no_suggestions(served, typed):
    assert get(served, "suggestions", text=typed, **NEAR) == []


@pytest.mark.thorough
def test_only_a_search_fetches_an_area_and_then_coverage_and_suggestions_have_it(look_up_with, tmp_path, town):
    with closing(OvertureMirror(place=[place(LYON, "Café Quokka", "food_and_drink casual_eatery cafe")])) as mirror:
        ask, context = look_up_with(home=tmp_path, regions_folder=town["home"] / "regions", overture_url=mirror.url)
        typing = {"text": "café quok", "latitude": LYON.lat, "longitude": LYON.lng}
        assert (ask("suggestions", **typing), ask("coverage")["fetched"]) == ([], [])
        assert ask("cards", places=str(LYON))[0]["address"].startswith("Near Lyon")
        assert ask("base", **MapTile.at(LYON, 15)._asdict())["paths"] == {}
        assert mirror.server.asked == []

        builds = []
        watching = context._replace(progress=lambda *_: builds.extend([] if builds else ask("coverage")["builds"]))
        search_places.TOOL.call({"textQuery": "cafes in Lyon"}, watching)
        assert builds[0]["name"].startswith("Around ")
        assert len(ask("coverage")["fetched"]) == 1
        assert [one["name"] for one in ask("suggestions", **typing)] == ["Café Quokka"]


def test_a_card_has_the_weeks_hours_the_contacts_and_the_facilities(served):
    [card] = get(served, "cards", places=str(TOWN["p"]))
    assert (card["name"], card["category"], card["timeZone"]) == ("Plain Beans", "Cafe", "Europe/Berlin")
    assert [day["text"] for day in card["hours"]["days"]] == [
        *["07:00–18:00"] * 4,
        "09:00–13:00",
        "Closed",
        "07:00–18:00",
    ]
    assert {fact["fact"]: fact["text"] for fact in card["facts"]} == {
        "phone": "+49 241 1234",
        "website": "https://beans.example/menu?day=1",
    }
    assert card["facilities"] == [{"label": "Wheelchair access", "has": True}]
    assert get(served, "cards", places=card["id"]) == [card]


@pytest.mark.parametrize(
    ("now", "state", "change"),
    [
        ("2027-03-02T06:59+01:00", "closed", "opens at 07:00"),
        ("2027-03-02T07:00+01:00", "open", "until 18:00"),
        ("2027-03-02T18:00+01:00", "closed", "opens tomorrow at 07:00"),
        ("2027-03-06T14:00+01:00", "closed", "opens Monday at 07:00"),
    ],
)
def test_a_card_says_when_a_place_next_opens_or_closes(look_up_with, now, state, change):
    ask, _ = look_up_with(now=now)
    hours = ask("cards", places=str(TOWN["p"]))[0]["hours"]
    assert (hours["state"], hours["next"]) == (state, change)


def test_a_position_is_named_after_what_is_there(served):
    places = ";".join(map(str, (TOWN["h"], TOWN["d"]._replace(lat=TOWN["d"].lat + 0.001), Point(0, -30))))
    cards = get(served, "cards", places=places)
    assert [card["name"] for card in cards] == ["South Road 12", "West Lane", "0.000000,-30.000000"]
    assert cards[1]["latitude"] == pytest.approx(TOWN["d"].lat + 0.001)


def test_a_forecast_has_the_figures_that_the_tool_gives_on_the_places_own_clock(served):
    forecast = get(served, "forecast", **NEAR, imperial="true")
    assert [hour["time"][11:16] for hour in forecast["hours"][:2]] == ["07:00", "08:00"]
    assert (len(forecast["hours"]), len(forecast["days"])) == (24, 10)
    asked = {"location": {"latLng": NEAR}, "date": {"year": 2027, "month": 3, "day": 4}, "unitsSystem": "IMPERIAL"}
    assert forecast["days"][2]["maxTemperature"] == served.call("lookup_weather", asked)["maxTemperature"]
    noon = get(served, "forecast", **NEAR, imperial="true", day="2027-03-04")["hours"][12]
    assert noon["temperature"] == served.call("lookup_weather", asked | {"hour": 12})["temperature"]


def test_a_forecast_counts_against_the_rate_limit_and_typing_does_not(look_up_with, tmp_path, town):
    ask, _ = look_up_with(home=tmp_path, regions_folder=town["home"] / "regions", rate_limit=1)
    assert all(ask("suggestions", text="pla", **NEAR) for _ in range(3))
    assert ask("forecast", **NEAR)["days"]
    with pytest.raises(Exception, match="is used up"):
        ask("forecast", **NEAR)


def test_a_lookup_past_its_deadline_is_given_up_and_its_work_stops(look_up_with, monkeypatch):
    stopped = threading.Event()

    def endless(request, context):
        try:
            sleep(60)
        finally:
            stopped.set()

    monkeypatch.setitem(LOOKUPS, "endless", MapLookup(Input, endless))
    ask, _ = look_up_with(call_timeout=0.5)
    with pytest.raises(DeadlineExceeded):
        ask("endless")
    assert stopped.wait(10)


@pytest.mark.parametrize(
    ("now", "state"),
    [("2026-12-01", "future"), ("2027-06-01", "current"), ("2027-12-25", "expiring"), ("2028-01-01", "expired")],
)
def test_coverage_judges_a_timetable_by_its_dates(look_up_with, town, now, state):
    ask, _ = look_up_with(now=f"{now}T12:00Z")
    [region] = ask("coverage")["regions"]
    assert [timetable["state"] for timetable in region["timetables"]] == [state]
    assert region["update"] == f"thataway update toytown --home {town['home']}"


def test_a_tile_has_water_parks_railways_and_names(served):
    tile = get(served, "base", **MapTile.at(TOWN["3"], 13)._asdict())
    assert {"land", "water", "park", "rail", "primary", "street"} <= {
        name for name in tile["paths"] if tile["paths"][name]
    }
    [north_road, *_] = [label for label in tile["labels"] if label["text"] == "North Road"]
    assert north_road["angle"] == 0
    assert "Plain Beans" in [
        label["text"] for label in get(served, "base", **MapTile.at(TOWN["p"], 17)._asdict())["labels"]
    ]


def test_a_tile_too_wide_for_towns_names_its_countries(served):
    names = {label["text"] for label in get(served, "base", **MapTile.at(TOWN["p"], 3)._asdict())["labels"]}
    assert {"Germany", "Poland"} <= names
    assert "Japan" not in names


def test_each_departure_is_drawn_at_its_stop(served):
    result = served.post_call("next_departures", {"location": {"address": "West Gate"}}).json()["result"]
    at_the_gate = pytest.approx([TOWN["A"].lng, TOWN["A"].lat], abs=1e-5)
    assert result["_meta"]["thataway/drawing"]["stops"] == [at_the_gate] * len(
        result["structuredContent"]["departures"]
    )


def test_a_card_does_not_repeat_its_name_as_a_fact(served):
    [card] = get(served, "cards", places=str(TOWN["t"]))
    assert (card["name"], card["facts"]) == ("Tesco", [])


@pytest.mark.parametrize(
    "path",
    [
        "base?zoom=2&column=4&row=0",
        "base?zoom=99&column=0&row=0",
        "base",
        "cards?places=nowhere",
        f"cards?places={'1,1;' * 200}1,1",
        "suggestions?text=ab&latitude=nan&longitude=0",
        "forecast?latitude=0&longitude=0&day=soon",
    ],
)
def test_a_bad_lookup_is_refused(served, path):
    assert served.request("GET", f"/map/{path}").status == 400


def test_a_chat_client_reads_the_same_lookups_as_resources(served):
    def read(uri):
        return served.request("POST", "/mcp", rpc("resources/read", {"uri": uri})).json()

    [content] = read(f"thataway://map/cards?places={TOWN['p']}")["result"]["contents"]
    assert json.loads(content["text"]) == get(served, "cards", places=str(TOWN["p"]))
    assert "error" in read("thataway://map/page")
    assert served.request("GET", "/map/page").status == 404


@pytest.mark.thorough
def test_the_desktop_settings_start_a_server_on_the_same_data_from_any_folder(served, town):
    launch = get(served, "launch")
    command = ["env", "-i", "-C", "/", *(f"{name}={value}" for name, value in launch["env"].items()), launch["command"]]
    assert launch["args"][-2:] == ["serve", "--stdio"]
    with Piped([*command, *launch["args"][:-2]]) as desktop:
        call = {"name": "next_departures", "arguments": {"location": {"address": "West Gate"}}}
        [first, *_] = desktop.ask(rpc("tools/call", call))["structuredContent"]["departures"]
    assert first["departureTime"].startswith("2027-03-02T08:0")


def test_the_desktop_settings_are_not_told_through_a_proxy(served):
    assert served.request("GET", "/map/launch", headers={"X-Forwarded-For": "192.0.2.7"}).json() is None


def test_the_chat_app_is_one_document_that_may_ask_only_the_tile_host():
    app = chat_app.document(Settings.load(offline=False))
    assert app.meta["ui"]["csp"]["connectDomains"] == ["https://tiles.openfreemap.org"]
    [script] = re.findall(r'<script type="module">(.*?)</script>', app.text, re.DOTALL)
    assert not re.search(r"^(import|export)\b|<(script|link)[^>]+(src|href)=", script + app.text[:2000], re.MULTILINE)
