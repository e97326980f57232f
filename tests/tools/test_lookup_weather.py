"""lookup_weather keeps Google's contract, and says which place it used."""

import json
import subprocess
import sys

import jsonschema
import pytest

from tests.support.shared import shared
from tests.support.weather_asking import LONDON, ask
from tests.support.weather_service import WeatherService
from thataway import Thataway
from thataway.core.errors import InvalidArgument, NotFound
from thataway.tools.common.json_schema import output_schema
from thataway.tools.lookup_weather import TOOL

NOW = "2026-06-10T10:20:00Z"
ALWAYS = {"weatherCondition", "precipitation", "wind", "returnedLocation", "attribution"}
ALWAYS |= {"relativeHumidity", "thunderstormProbability", "cloudCover", "uvIndex"}
OF_AN_HOUR = {"temperature", "feelsLikeTemperature", "heatIndex", "airPressure"}
OF_A_DAY = {"maxTemperature", "minTemperature", "feelsLikeMaxTemperature", "feelsLikeMinTemperature", "maxHeatIndex"}
OF_A_DAY |= {"sunEvents", "moonEvents"}
WMO_CODES = (0, 1, 2, 3, 45, 48, 51, 53, 55, 56, 57, 61, 63, 65, 66, 67, 71, 73, 75, 77, 80, 81, 82, 85, 86, 95, 96, 99)


@pytest.fixture
def service():
    with WeatherService(NOW) as started:
        yield started


@pytest.fixture
def thataway(service, open_thataway):
    return open_thataway(now=NOW, open_meteo_url=service.url)


@pytest.fixture(scope="module")
def with_sample(sample_settings):
    with Thataway(**sample_settings) as opened:
        yield opened


@pytest.mark.parametrize(
    ("day", "hour", "fields"), [(None, None, OF_AN_HOUR), ("2026-06-11", 0, OF_AN_HOUR), ("2026-06-11", None, OF_A_DAY)]
)
def test_each_mode_has_exactly_googles_fields_flat_and_nested(thataway, day, hour, fields):
    flat = ask(thataway, LONDON, day, hour)
    assert flat.keys() == ALWAYS | fields
    nested = ask(thataway, LONDON, day, hour, capabilities=["WEATHER"])
    assert nested.keys() == {"weather", "timeZone", "returnedLocation", "attribution"}
    assert nested["weather"].pop("date" if fields is OF_A_DAY else "dateTime")
    assert nested["weather"] | {"returnedLocation": nested["returnedLocation"]} == flat


def test_every_condition_and_direction_is_valid_in_googles_schema_and_in_ours(thataway, service):
    contract = json.loads(shared("contract/tools_reconstructed.json").read_bytes())
    tools = contract["tools"] if isinstance(contract, dict) else contract
    googles = next(tool["outputSchema"] for tool in tools if tool["name"] == TOOL.name)
    validators = [jsonschema.Draft202012Validator(schema) for schema in (googles, output_schema(TOOL.response))]
    service.changes = lambda at: {
        "weather_code": WMO_CODES[at // 3600 % 28],
        "wind_direction_10m": at // 3600 % 18 * 21,
    }
    answers = [ask(thataway, LONDON, f"2026-06-{day}", hour) for day in (11, 12) for hour in (None, *range(24))]
    assert len({answer["wind"]["direction"]["cardinal"] for answer in answers}) == 16
    assert all("weatherCondition" in answer for answer in answers)
    for answer in [*answers, ask(thataway, capabilities=["WEATHER", "AIR_QUALITY", "POLLEN"])]:
        for validator in validators:
            validator.validate(answer)


@pytest.mark.parametrize(
    "units",
    [
        {"units_system": "IMPERIAL"},
        {"capabilities": ["WEATHER"], "unitsSystem": "IMPERIAL", "weatherOptions": {}},
        {"capabilities": ["WEATHER"], "unitsSystem": "METRIC", "weatherOptions": {"unitsSystem": "IMPERIAL"}},
    ],
)
def test_imperial_units_convert_everything_but_pressure(thataway, service, units):
    row = {"temperature_2m": -40, "wind_speed_10m": 80.5, "precipitation": 38.1, "snowfall": 8.89, "pressure_msl": 990}
    service.changes = lambda _: row
    answer = ask(thataway, **units)
    weather = answer.get("weather", answer)
    assert weather["temperature"] == {"degrees": -40, "unit": "FAHRENHEIT"}
    assert weather["feelsLikeTemperature"]["degrees"] > 50
    assert weather["wind"]["speed"] == {"value": 50, "unit": "MILES_PER_HOUR"}
    assert weather["precipitation"]["qpf"] == {"quantity": 1, "unit": "INCHES"}
    assert weather["precipitation"]["snowQpf"] == {"quantity": 0.5, "unit": "INCHES"}
    assert weather["airPressure"] == {"meanSeaLevelMillibars": 990}


def test_a_true_zero_is_written(thataway, service):
    zeros = ("temperature_2m", "cloud_cover", "uv_index", "wind_speed_10m", "wind_direction_10m", "weather_code")
    service.changes = lambda _: dict.fromkeys(zeros, 0) | {"apparent_temperature": -0.01}
    answer = ask(thataway)
    assert (answer["temperature"]["degrees"], answer["cloudCover"], answer["uvIndex"]) == (0, 0, 0)
    assert (answer["wind"]["speed"]["value"], answer["wind"]["direction"]["degrees"]) == (0, 0)
    assert json.dumps(answer["feelsLikeTemperature"]["degrees"]) == "0.0"


def test_the_description_is_in_the_language_asked_for(thataway, service):
    service.changes = lambda _: {"weather_code": 61}
    condition = ask(thataway, capabilities=["WEATHER"], language_code="pt_BR")["weather"]["weatherCondition"]
    assert condition == {"type": "LIGHT_RAIN", "description": {"text": "Chuva fraca", "languageCode": "pt"}}


def test_filler_means_now_in_the_flat_form(thataway):
    filler = {"date": {"year": 0, "month": 0, "day": 0}, "languageCode": "", "weatherOptions": None}
    assert ask(thataway, capabilities=["CAPABILITY_UNSPECIFIED"], **filler) == ask(thataway)


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ({"languageCode": "de"}, "At least one capabilities value must be specified"),
        ({"weatherOptions": {}}, "At least one capabilities value must be specified"),
        ({"airQualityOptions": {"indexRegionCode": "US"}}, "At least one capabilities value must be specified"),
        ({"capabilities": ["TIDES"]}, "AIR_QUALITY"),
        ({"date": {"year": 2026, "month": 6, "day": 31}}, "Invalid date: day"),
        ({"date": {"month": 6, "day": 11}}, "date.year is required"),
        ({"date": "2026-06-11"}, "year, month, day"),
        ({"date": {"yr": 0}}, "Unknown field date.yr"),
        ({"hour": 24}, "hour"),
        ({"unitsSystem": "KELVIN"}, "IMPERIAL"),
    ],
)
def test_a_bad_request_is_told_what_is_wrong(thataway, service, more, complaint):
    with pytest.raises(InvalidArgument, match=complaint):
        ask(thataway, **more)
    assert not service.asked


@pytest.mark.parametrize(
    ("address", "label", "zone", "is_exact"),
    [
        ("London, UK", "London, England", "Europe/London", True),
        ("London, Ontario", "London, Ontario", "America/Toronto", True),
        ("90210, USA", "Beverly Hills", "America/Los_Angeles", True),
        ("849VCWC8+R9", "Mountain View", "America/Los_Angeles", True),
        ("CWC8+R9 Mountain View, CA", "Mountain View", "America/Los_Angeles", True),
        ("Ateneum, Helsinki", "Ateneum", "Europe/Helsinki", True),
        ("Unter den Linden 77, 10117 Berlin, Germany", "Berlin", "Europe/Berlin", False),
    ],
)
def test_an_address_anywhere_is_answered_with_the_place_that_was_used(with_sample, address, label, zone, is_exact):
    answer = ask(with_sample, address, capabilities=["WEATHER"])
    used = answer["returnedLocation"]["address"]
    assert label in used
    assert answer["attribution"]["title"] == f"Weather for {used} - Open-Meteo"
    assert answer["timeZone"] == zone
    assert ("notices" not in answer) == is_exact


@pytest.mark.parametrize(("address", "whole"), [("France", "country"), ("Texas, USA", "region")])
def test_a_country_or_state_is_answered_for_one_point_with_a_notice(with_sample, address, whole):
    assert any(f"is a whole {whole}" in notice for notice in ask(with_sample, address)["notices"])


def test_a_business_named_after_a_faraway_place_is_not_passed_off_as_it(with_sample):
    assert "Helsinki" in " ".join(ask(with_sample, "Mount Everest")["notices"])


def test_a_place_that_is_not_found_is_an_error_that_says_what_will_do(with_sample):
    with pytest.raises(NotFound, match="nearby town"):
        ask(with_sample, "Xyzzyville, France")


def test_a_landmark_in_an_uncovered_state_asks_for_a_town_and_not_for_a_download(with_sample):
    with pytest.raises(NotFound, match="nearby town") as refusal:
        ask(with_sample, "Guadalupe Peak Trailhead, Texas")
    assert "thataway add" not in str(refusal.value)


def test_a_place_id_is_repeated_and_the_title_names_its_place(with_sample):
    place_id = with_sample.call("search_places", {"textQuery": "Ateneum, Helsinki"})["places"][0]["place"]
    answer = with_sample.call("lookup_weather", {"location": {"placeId": place_id}})
    assert answer["returnedLocation"] == {"placeId": place_id}
    assert "Ateneum" in answer["attribution"]["title"]


@pytest.mark.parametrize("wanted", [True, False])
def test_air_quality_options_without_the_capability_are_not_dropped_in_silence(thataway, wanted):
    answer = ask(thataway, capabilities=["WEATHER"], airQualityOptions={"includePollutantConcentration": wanted})
    assert any("AIR_QUALITY" in notice for notice in answer.get("notices", [])) == wanted


def test_a_position_is_repeated_exactly(thataway):
    answer = ask(thataway, (51.507412, -0.127812))
    assert answer["returnedLocation"] == {"latLng": {"latitude": 51.507412, "longitude": -0.127812}}
    assert answer["attribution"] == {
        "title": "Weather for 51.507412,-0.127812 - Open-Meteo",
        "url": "https://open-meteo.com/",
    }


@pytest.mark.parametrize("where", [(90, 0), (-90, 180), (0, 0), (-16.8, -180), (30, -45)])
def test_the_poles_the_date_line_and_the_open_sea_have_weather(thataway, where):
    assert "maxTemperature" in ask(thataway, where, "2026-06-12")


def test_the_fullest_answer_is_under_4_kb(thataway):
    everything = {"capabilities": ["WEATHER", "AIR_QUALITY", "POLLEN"]}
    answer = ask(
        thataway, LONDON, "2026-06-11", **everything, airQualityOptions={"includePollutantConcentration": True}
    )
    assert len(json.dumps(answer, separators=(",", ":"))) < 4000


def test_listing_the_tool_loads_no_engine():
    check = "import sys, thataway.tools.lookup_weather; assert not {'ephem', 'numpy', 'shapely'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", check], check=True)
