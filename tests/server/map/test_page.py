"""The page in real Chromium."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.regions.toys import CORNERS, toy_town
from tests.server.map.browsing import PHONE, answer, ask, camera, expect_answer, expect_painted, go, position_of
from tests.server.map.town import MARKUP, TOWN
from tests.support.homes import install
from thataway.regions.background.status import BuildStatus, status_lock
from thataway.regions.store.storage import Storage

pytestmark = pytest.mark.thorough

SEARCH = "Name, address or kind of place"
CAFES = f"#search?q=cafes&near={TOWN['a']}"
TRIP = "#directions?stop=Plain+Beans&stop=Town+Museum"
FIT_THEIR_WIDTH = "parts => parts.every((part) => part.scrollWidth <= part.clientWidth)"
FOR_A_MODEL = re.compile(r"`|latLng|placeId|\bID\b|_[a-z]+\b|Failed to fetch|undefined|null|NaN")


def last_call(page):
    return json.loads(page.locator(".calls .copyable pre").last.text_content())["arguments"]


def saved(page, form):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save {form}").click()
    return Path(download.value.path()).read_bytes()


def test_every_view_survives_reload_and_back(served, visit):
    page = visit(served.url)
    expect_answer(page, "Places and routes cover: toytown.")
    expect_painted(page, "map-water", "map-park", "map-primary", "map-halo")
    ask(page, SEARCH, "cafes")
    answer(page).get_by_role("button", name="Plain Beans").click()
    expect_answer(page, "Open · until 18:00", "Today: 07:00–18:00", "West Lane 3", "Wheelchair access")
    expect(page.get_by_role("link", name="+49 241 1234")).to_have_attribute("href", "tel:+492411234")
    answer(page).get_by_role("link", name="Directions").click()
    ask(page, "From", "Town Museum")
    expect_answer(page, "North Road")
    page.get_by_role("link", name="Weather").click()
    ask(page, "Town or place", "London, UK")
    expect_answer(page, "Days ahead")

    page.reload()
    expect_answer(page, "London", "Days ahead")
    page.go_back()
    page.go_back()
    expect_answer(page, "North Road")
    expect(page.get_by_role("combobox", name="To")).to_have_value("Plain Beans")
    page.go_back()
    page.go_back()
    expect(page.locator(".places .selected")).to_contain_text("West Lane 3")
    expect(page.get_by_role("combobox", name=SEARCH)).to_have_value("cafes")
    expect(page).to_have_title("Plain Beans – Thataway")


def test_list_and_map_are_in_step_with_one_popup_and_markup_stays_text(show):
    page = show(CAFES)
    for name in ("Plain Beans", MARKUP):
        page.locator("#map").get_by_title(name).press("Enter")
        expect(page.locator(".popup")).to_have_text([name])
        expect(page.locator(".places .selected .entry strong").first).to_have_text(name)
    assert (page.locator("img, a[href^=javascript]").count(), page.title()) == (0, f"{MARKUP} – Thataway")
    page.keyboard.press("Escape")
    expect(page.locator(".popup, .selected")).to_have_count(0)
    expect(page.locator("#map").get_by_title(MARKUP)).to_be_focused()

    answer(page).get_by_role("button", name="Plain Beans").click()
    expect(page.locator(".pin[aria-pressed=true]")).to_have_attribute("title", "Plain Beans")
    on_top = page.evaluate("([x, y]) => document.elementFromPoint(x, y).title", position_of(page.locator("#map")))
    assert on_top == "Plain Beans"

    for form in ("KML", "GPX"):
        names = ElementTree.fromstring(saved(page, form)).findall(".//{*}name")
        assert {name.text for name in names} == {MARKUP, "Plain Beans"}
    features = json.loads(saved(page, "GeoJSON"))["features"]
    assert {feature["properties"]["name"] for feature in features} == {MARKUP, "Plain Beans"}
    assert features[0]["geometry"]["coordinates"] == pytest.approx([6.08, 50.77], abs=0.01)


def test_a_click_says_what_is_there_and_the_weather_is_for_that_place_in_the_units_chosen(show):
    page = show(f"#search?map=17/{TOWN['h'].lat}/{TOWN['h'].lng}")
    expect(page).to_have_url(re.compile("map=17"))
    page.mouse.click(*position_of(page.locator("#map")))
    expect(answer(page).get_by_role("heading")).to_have_text("South Road 12")
    page.get_by_role("navigation").get_by_role("link", name="Weather").click()
    expect(page.locator(".now")).to_contain_text("°C")
    expect(page.locator(".pin")).to_have_attribute("title", "South Road 12")
    celsius = int(page.locator(".now strong").inner_text().split()[0])
    page.get_by_role("radio", name="°F").check()
    expect_answer(page, "°F", "mph", "Air quality", "Pollen")
    assert int(page.locator(".now strong").inner_text().split()[0]) == pytest.approx(celsius * 1.8 + 32, abs=1.5)
    expect(answer(page)).not_to_contain_text("°C")
    page.get_by_role("button", name="Thu 4").click()
    expect(page.get_by_role("heading", name="Thu 4 Mar")).to_be_visible()
    expect(page.locator("figure tr")).to_have_count(25)

    ask(page, "Town or place", f"https://www.google.com/maps/place/Beans/data=!3d{TOWN['p'].lat}!4d{TOWN['p'].lng}")
    expect(page.locator(".pin")).to_have_attribute("title", re.compile("Beans"))
    ask(page, "Town or place", "Tokyo")
    expect_answer(page, "Tokyo time")
    expect(page.locator(".pin")).to_have_attribute("title", "Tokyo")
    expect(page.locator(".pin")).to_be_in_viewport()


def test_a_bus_trip_is_a_timeline_on_the_places_clock_whatever_the_browsers(show):
    page = show(f"{TRIP}&mode=transit")
    expect_answer(page, "Tue 2 Mar · Berlin time", "1 change", "Change, and wait 4 min")
    calls = [r"07:5\dPlain Beans", "08:02West Gate 2 min late", "08:06Market Platform 4 2 min late"]
    calls += ["08:10Market Platform 4", "08:14Museum Gate", r"08:1\dTown Museum"]
    expect(page.locator(".timeline .call")).to_have_text(list(map(re.compile, calls)))
    expect_painted(page, "ride-0", "ride-1", "walk")
    page.locator(".choice", has_text="08:3").click()
    expect(page.locator(".timeline")).to_contain_text("08:20West Gate")

    page.get_by_label("When").select_option("Leave at")
    expect(page.get_by_label("Local date and time")).to_have_value("2027-03-02T08:00")
    page.get_by_label("Local date and time").fill("2027-05-04T08:05")
    page.get_by_role("button", name="Go").click()
    expect_answer(page, "Tue 4 May", "08:20West Gate")
    assert last_call(page)["departureTime"] == "2027-05-04T06:05:00.000Z"

    go(page, "#departures?at=West+Gate")
    expect(page.locator(".departures li").first).to_contain_text(re.compile("08:02.*Market 2 min late"))
    page.mouse.move(0, 0)
    expect_painted(page, "accent")
    page.locator(".departure").first.hover()
    expect_painted(page, "ink")


@pytest.mark.parametrize("duration_s", [749, 750, 770])
def test_a_routes_clock_times_are_as_far_apart_as_its_duration_says(show, duration_s):
    leaves = datetime.fromisoformat("2027-03-02T08:00:20Z")
    times = {"departureTime": leaves, "arrivalTime": leaves + timedelta(seconds=duration_s)}
    route = {name: time.isoformat() for name, time in times.items()} | {"duration": f"{duration_s}s"}
    shown = show("#search").evaluate(
        """async (route) => {
          const { routeChoices } = await import("./map/web/answers/routes.js");
          return routeChoices([route], { pins: [{ timeZone: "UTC" }], shortUnit: "m" }).textContent;
        }""",
        route,
    )
    assert re.match(r"(\d+) min08:00 – 08:\1", shown), shown


def test_no_name_is_written_over_the_route_or_cut_by_the_maps_edge(show):
    written = show("#search").evaluate(
        """async () => {
          const { paintLabels } = await import("./map/web/map/labels.js");
          const labels = [["Crossed", 150, 100], ["Clear", 150, 200], ["Cut short", 5, 250]];
          return paintLabels(
            new OffscreenCanvas(300, 300).getContext("2d"),
            labels.map(([text, x, y]) => ({ text, x, y, kind: "town" })),
            { pins: [], route: [{ x: -500, y: 100 }, { x: 900, y: 100 }] },
            { width: 300, height: 300 },
            () => "black",
          ).map((label) => label.text);
        }"""
    )
    assert written == ["Clear"]


def test_a_trip_that_fails_shows_where_its_stops_lie(show):
    page = show(f"#directions?stop=Here@{TOWN['p']}&stop=Far@48.85,2.35")
    expect_answer(page, "not covered")
    expect(page.locator(".pin")).to_have_text(["A", "B"])
    expect(page.locator(".pin").last).to_be_in_viewport()
    expect(page.locator(".failure .unbroken", has_text="--home")).to_be_visible()


def test_on_a_phone_a_trip_with_many_stops_keeps_its_button_in_view(show):
    page = show(f"#directions?{'stop=&' * 6}when=leave", PHONE)
    expect(page.get_by_role("button", name="Go")).to_be_in_viewport(ratio=1)


def test_a_phone_on_its_side_has_the_map_beside_the_answer(show):
    page = show(CAFES, {"width": 667, "height": 375})
    expect_answer(page, "Plain Beans")
    assert page.locator("#map").bounding_box()["height"] == 375
    assert page.locator("html, nav, #question, #answer").evaluate_all(FIT_THEIR_WIDTH)


def test_a_chains_branches_are_offered_and_the_choice_is_kept_in_the_address(show):
    page = show("#directions?stop=Plain+Beans&stop=Tesco&mode=walk")
    expect_answer(page, "Which “Tesco” do you mean?")
    expect(page.locator(".places li")).to_have_count(3)
    page.locator(".pin", has_text="2").click()
    expect_answer(page, "Cross Street")
    expect(page.get_by_role("img", name=re.compile(r"Elevation profile, \d+ m to \d+ m"))).to_be_visible()
    assert re.search(r"stop=Tesco@tw[\w-]{24}", page.url)
    track = ElementTree.fromstring(saved(page, "GPX")).findall(".//{*}trkpt")
    assert [float(track[-1].get(axis)) for axis in ("lat", "lon")] == pytest.approx(TOWN["t"], abs=0.002)

    page.locator(".pin", has_text="B").drag_to(
        page.locator(".pin", has_text="A"), target_position={"x": 90, "y": -20}, force=True
    )
    expect(page.get_by_role("combobox", name="To")).not_to_have_value("Tesco")
    expect(page.locator(".choice").first).to_be_visible()


def test_stops_are_added_moved_swapped_and_found_along_the_way_by_keyboard(show):
    page = show("#directions")
    waypoints, keys = page.locator(".waypoint .lines"), page.keyboard

    def pick(text, suggestion):
        keys.type(text)
        expect(page.get_by_role("option", name=suggestion).first).to_be_visible()
        keys.press("ArrowDown")
        keys.press("Enter")

    page.get_by_role("combobox", name="From").press("ArrowDown")
    pick("", "My position")
    expect(page.get_by_role("combobox", name="To")).to_be_focused()
    pick("town mu", "Town Museum")
    expect(waypoints).to_contain_text(["My position", "Town Museum"])
    expect_painted(page, "accent", "other-route")
    page.get_by_role("button", name="Add a stop").press("Enter")
    pick("plain b", "Plain Beans")
    expect(waypoints).to_contain_text(["My position", "Town Museum", "Plain Beans"])
    page.get_by_role("button", name="Move C up").press("Enter")
    expect(waypoints).to_contain_text(["My position", "Plain Beans", "Town Museum"])
    page.get_by_role("button", name="Swap").press("Enter")
    page.get_by_role("button", name="Remove B").press("Enter")
    expect(waypoints).to_contain_text(["Town Museum", "My position"])

    page.get_by_text("Find a stop along the way").press("Enter")
    page.get_by_role("button", name="Supermarkets").press("Enter")
    answer(page).get_by_role("button", name="Tesco").first.press("Enter")
    page.get_by_role("link", name="Add as a stop").press("Enter")
    expect(waypoints).to_contain_text(["Town Museum", "Tesco", "My position"])


def test_an_edited_form_has_no_stale_answer_and_no_hidden_field_is_used(show):
    page = show(f"{TRIP}&mode=drive&with=avoidTolls&when=arrive&time=2027-03-02T12:00")
    expect_answer(page, "12:00")
    assert last_call(page)["routeModifiers"] == {"avoidTolls": True}
    page.get_by_role("radio", name="Walk").check()
    page.get_by_label("When").select_option("Leave now")
    expect_answer(page, "07:50 – ")
    assert {"routeModifiers", "arrivalTime", "departureTime"}.isdisjoint(last_call(page))

    page.get_by_role("combobox", name="To").fill("Somewhere else")
    expect(page.locator(".choice, .pin")).to_have_count(0)
    page.go_back()
    expect_answer(page, "12:00")
    expect(page.get_by_role("combobox", name="To")).to_have_value("Town Museum")
    expect(page.get_by_label("Local date and time")).to_have_value("2027-03-02T12:00")

    go(page, f"#directions?map=17/{TOWN['h'].lat}/{TOWN['h'].lng}")
    expect_answer(page, "click it on the map")
    page.get_by_role("combobox", name="From").fill("Town Museum")
    page.mouse.click(*position_of(page.locator("#map")))
    expect(page.locator(".waypoint")).to_contain_text(["Town Museum", "South Road 12"])


def test_failures_are_in_a_persons_words_and_in_view_on_a_phone(show):
    page = show("#search", PHONE)
    failures = {
        "#directions?stop=Plain+Beans&stop=Xyzzy+Plugh": "“Xyzzy Plugh” was not found",
        f"{TRIP}&stop=Plain+Beans&mode=transit": "cannot have stops",
        f"{TRIP}&when=leave&time=2020-01-01T00:00": "in the past",
        "#directions?stop=Plain+Beans&stop=Far@48.85,2.35": "thataway add",
        "#weather?at=Xyzzy+Plugh": "town",
        "#search?q=cafes+in+Paris,+France": "thataway add",
        f"#search?place=tw{'x' * 24}": "link",
        "#weather?at=https://www.google.com/maps/search/pizza": "a kind of place",
    }
    for fragment, words in failures.items():
        go(page, fragment)
        alert = answer(page).get_by_role("alert")
        expect(alert).to_contain_text(words)
        expect(alert).to_be_in_viewport(ratio=0.5)
        assert not FOR_A_MODEL.search(re.sub(r"--home \S+", "", alert.inner_text())), alert.inner_text()

    page.route("**/mcp", lambda route: route.abort())
    go(page, CAFES)
    expect_answer(page, "Thataway is not answering")
    page.unroute("**/mcp")
    page.get_by_role("button", name="Try again").click()
    expect_answer(page, "Plain Beans")
    go(page, "#nonsense?map=a/b/c&route=length&near=x")
    expect_answer(page, "Places and routes cover")


def test_on_a_phone_the_answer_and_the_map_take_turns_and_a_new_search_is_shown_after_a_pan(show):
    page = show(CAFES, PHONE)
    expect_answer(page, "Plain Beans")
    for name, part in (("Enlarge the answer", "#sheet"), ("Enlarge the map", "#map"), ("Show the form", "#question")):
        before = (page.locator(part).bounding_box() or {"height": 0})["height"]
        page.get_by_role("button", name=name).click()
        assert page.locator(part).bounding_box()["height"] > before
    expect(page.get_by_role("button", name="Search this area")).to_be_hidden()

    page.locator(".maplibregl-canvas").press("ArrowLeft")
    expect(page.get_by_role("button", name="Search this area")).to_be_visible()
    ask(page, SEARCH, "Town Museum")
    expect(page.locator("#map").get_by_title("Town Museum")).to_be_in_viewport()


def test_coverage_follows_the_server_and_a_search_follows_the_region_picked(show, town, tmp_path):
    page = show("#coverage")
    expect_answer(page, "toytown", "Valid until 31 Dec 2027")
    (town["home"] / "adding").mkdir(exist_ok=True)
    with status_lock(town["home"], "bonn"):
        BuildStatus(name="bonn", stages="Building streets, 40%").post(town["home"])
        expect_answer(page, "Being added", "Building streets, 40%")
        install(town["home"], "bonn", toy_town("bonn").write(tmp_path / "bonn.osm.pbf"))
    try:
        page.locator(".region").get_by_role("link", name="bonn").click()
        page.get_by_role("link", name="Search").click()
        page.get_by_role("button", name="Cafes").click()
        expect(page.locator(".entry").first).to_contain_text("Café Zimt")
        page.go_back()
        assert camera(page)[1:] == pytest.approx(CORNERS["bonn"], abs=0.02)
    finally:
        storage = Storage(town["home"] / "regions")
        with storage.writing():
            storage.remove("bonn")
    expect_answer(page, "Places and routes cover: toytown.")
    assert camera(page)[1:] == pytest.approx(TOWN["b"], abs=0.02)


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE, "color_scheme": "dark"}], ids=["wide", "dark phone"])
def test_every_view_is_accessible_fits_its_width_and_has_its_answer_in_view(show, barriers, options):
    page = show("#search", **options)
    views = {
        f"{CAFES}&place={TOWN['p']}": ".card",
        f"{TRIP}&mode=transit&when=leave": ".choice",
        f"{TRIP}&mode=cycle&along=supermarkets": ".choice:has-text('km')",
        "#weather?at=Aachen": ".now",
        "#reach?at=Plain+Beans&minutes=20&find=supermarkets": "h2:has-text('Within 20 min')",
        "#departures?at=West+Gate": "h2:has-text('West Gate')",
        "#coverage": ".areas",
        "#connect": "pre:has-text('claude mcp add')",
    }
    found = []
    for fragment, selector in views.items():
        go(page, fragment)
        expect(answer(page).locator(selector).first).to_be_in_viewport()
        assert page.locator("html, nav, #question, #answer").evaluate_all(FIT_THEIR_WIDTH), fragment
        found += barriers(page)
    go(page, "#search")
    page.get_by_role("combobox", name=SEARCH).fill("tes")
    expect(page.get_by_role("option").first).to_be_in_viewport(ratio=1)
    found += barriers(page)
    assert not found, "\n".join(map(str, found))
