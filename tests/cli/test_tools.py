"""The commands, as a person types them, on the packaged sample."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from tests.support.homes import install
from tests.support.serving import environment
from tests.support.toy_map import ToyMap
from tests.support.weather_service import WeatherService
from thataway.cli.app import command_line
from thataway.cli.arguments import moment_in

NOW = "2030-06-03T06:00:00Z"


@pytest.fixture
def run(sample_settings, monkeypatch):
    # A command's logging would outlive it in this process.
    monkeypatch.setattr("thataway.cli.options.start_logging", lambda *_, **__: None)

    def invoke(*arguments, stdin=None, status=0, **settings):
        variables = environment(**sample_settings | {"now": NOW} | settings) | {"COLUMNS": "200"}
        result = CliRunner(env=variables, catch_exceptions=False).invoke(command_line(None), arguments, input=stdin)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return invoke


def test_search_prints_plain_sentences_with_positions_and_credit(run):
    shown = run("search", "Kiasma", "phone", "number")
    assert "Kiasma is a museum at Mannerheiminaukio 2" in shown
    assert "60.17202,24.93667" in shown
    assert shown.endswith("Data: OpenStreetMap\n")


def test_json_output_is_what_the_tool_gives(run):
    request = {"textQuery": "cafes", "locationBias": {"circle": {"center": {"latitude": 60.17, "longitude": 24.94}}}}
    called = run("call", "search_places", "-", stdin="\ufeff" + json.dumps(request))
    assert json.loads(run("search", "cafes", "--near", "60.17, 24.94", "--json")) == json.loads(called)
    assert len(json.loads(called)["places"]) == 5


def test_explain_shows_the_stages_and_the_parts_of_a_score(run):
    shown = run("search", "--explain", "Kiasma, Helsinki")
    assert {"read", "retrieve", "rank", "describe"} <= {line.split()[0] for line in shown.splitlines()}
    assert "prominence +" in shown


def test_a_route_leaves_on_the_origins_clock_and_names_its_ends(run):
    shown = run("route", "Ateneum", "60.1693,24.9522", "--via", "Kiasma", "--mode", "walk", "--depart", "9:30")
    assert shown.startswith("From Ateneum, Kaivokatu 2")
    assert "leave Mon 09:30" in shown
    assert "Stop   Kiasma" in shown


def test_a_transit_itinerary_shows_stops_and_times(run, home_with):
    regions = home_with("newport", gtfs=["newport.zip"]) / "regions"
    trip = ["51.5888,-2.9977", "51.5657,-3.0281", "--mode", "transit", "--depart", "10:00"]
    shown = run("route", *trip, regions_folder=regions, now="2023-06-14T06:00:00Z")
    [route] = json.loads(run("route", *trip, "--json", regions_folder=regions, now="2023-06-14T06:00:00Z"))["routes"]
    stop = next(step["transitDetails"] for step in route["legs"][0]["steps"] if "transitDetails" in step)["arrivalStop"]
    assert f"{stop['localTime']} {stop['name']}" in shown


def test_weather_shows_now_and_the_week_or_one_hour(run):
    with WeatherService(datetime.fromisoformat(NOW)) as service:
        week = run("weather", "London,", "UK", open_meteo_url=service.url)
        hour = run(
            "weather", "90210, USA", "--date", "tomorrow", "--hour", "0", "--imperial", open_meteo_url=service.url
        )
    assert week.startswith("Weather for London, England, United Kingdom, now")
    assert all(day in week for day in ("Mon 03", "Sun 09"))
    assert "Monday 03 June, 00:00" in hour  # It is still Sunday in California.
    assert "°F" in hour


def test_resolve_gives_ids_that_route_takes_and_tells_each_failure(run):
    assert "is a kind of place" in run("resolve", "Kiasma", "restaurants")
    place = json.loads(run("resolve", "Kiasma", "--json"))["results"][0]["entity"]["place"]
    assert run("route", place.removeprefix("places/"), "Ateneum", "--mode", "walk").startswith("From Kiasma")
    assert "60.17000,24.94000" in run("resolve", "https://maps.google.com/?q=60.17,24.94")


def test_map_text_cannot_steer_the_terminal(run, tmp_path):
    name = "[red]Bean\x1b]0;title\x07 <b>"
    town = ToyMap("a--b--c").way("abc", highway="residential").tag("b", amenity="cafe", name=name)
    install(tmp_path, "toy", town.write(tmp_path / "toy.osm.pbf"))
    shown = run("search", "cafes in Aachen", home=tmp_path) + run("resolve", "red Bean, Aachen", home=tmp_path)
    assert "Bean" in shown
    assert "<b>" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "cafes in Lisbon"], "thataway add"),
        (["call", "geocode", "{}"], "search_places"),
        (["call", "search_places", '{"textQuery": '], "not valid JSON"),
        (["route", "Kiasma", "Ateneum", "--depart", "soon"], "not a time"),
        (["search", "Kiasma", "--now", "yesterday"], "THATAWAY_NOW"),
    ],
)
def test_a_failure_is_one_message_on_stderr(run, arguments, cause):
    assert cause in run(*arguments, status=1)


def test_a_time_that_has_passed_today_means_tomorrow():
    evening = datetime(2030, 3, 30, 22, tzinfo=ZoneInfo("Europe/Berlin"))
    assert moment_in("8:00", evening).isoformat() == "2030-03-31T08:00:00+02:00"
