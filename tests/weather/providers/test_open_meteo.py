"""Reading Open-Meteo's answers, made-up and recorded."""

import json
import re

import pytest

from tests.support.loopback import Answer
from tests.support.shared import shared
from tests.support.weather_asking import LONDON, ask, at_times, unix
from tests.support.weather_service import FORECAST_PATH
from thataway.core.errors import Unavailable

NOON, ONE = "2026-06-11T11:00Z", "2026-06-11T12:00Z"
DRY = {"weather_code": 0, "precipitation": 0, "snowfall": 0, "precipitation_probability": 0}
TORONTO, MELBOURNE = (43.70, -79.40), (-37.75, 144.88)


@pytest.fixture
def noon(open_meteo, service):
    """`noon(row)`: 12:00 to 13:00 in London, when the rows that open and close that hour both hold these values."""

    def look_up(row, **more):
        service.changes = at_times({NOON: row, ONE: row})
        return ask(open_meteo(), LONDON, "2026-06-11", 12, **more)

    return look_up


@pytest.fixture
def recording(open_meteo, service):
    def replay(name, now):
        body = shared(f"services/open-meteo/{name}.json").read_bytes()
        service.faults[FORECAST_PATH] = Answer(body)
        return open_meteo(now), json.loads(body)

    return replay


def test_rain_belongs_to_the_hour_before_its_row(open_meteo, service):
    rain = {"weather_code": 63, "precipitation": 3.2, "precipitation_probability": 90, "wind_gusts_10m": 77}
    service.changes = lambda moment: DRY | (rain if moment == unix(ONE) else {})
    thataway = open_meteo()
    before, during, after = (ask(thataway, LONDON, "2026-06-11", hour) for hour in (11, 12, 13))
    assert during["weatherCondition"]["type"] == "RAIN"
    assert during["precipitation"]["probability"] == {"percent": 90, "type": "RAIN"}
    assert (during["precipitation"]["qpf"]["quantity"], during["wind"]["gust"]["value"]) == (3.2, 77)
    for dry in (before, after):
        assert dry["weatherCondition"]["type"] == "CLEAR"
        assert dry["precipitation"]["probability"] == {"percent": 0, "type": "NONE"}
        assert dry["precipitation"]["qpf"]["quantity"] == 0


def test_a_dry_hour_has_the_sky_of_its_start(open_meteo, service):
    service.changes = at_times({NOON: DRY | {"weather_code": 45}, ONE: DRY})
    condition = ask(open_meteo(), LONDON, "2026-06-11", 12)["weatherCondition"]
    assert condition == {"type": "CLOUDY", "description": {"text": "Fog", "languageCode": "en"}}


@pytest.mark.parametrize(("depth_cm", "rain", "snow", "form"), [(1.4, 0, 2, "SNOW"), (0.7, 1, 1, "RAIN_AND_SNOW")])
def test_snow_is_given_as_water_and_is_not_counted_as_rain(noon, depth_cm, rain, snow, form):
    fall = noon({"weather_code": 73, "precipitation": 2, "snowfall": depth_cm})["precipitation"]
    assert (fall["qpf"]["quantity"], fall["snowQpf"]["quantity"], fall["probability"]["type"]) == (rain, snow, form)


def test_freezing_rain_is_told_although_google_has_no_such_condition(noon):
    answer = noon({"weather_code": 67, "precipitation": 3})
    assert answer["weatherCondition"]["description"]["text"] == "Freezing rain"
    assert answer["precipitation"]["probability"]["type"] == "FREEZING_RAIN"


def test_a_chance_of_precipitation_in_a_frost_is_of_snow(noon):
    fall = noon(DRY | {"precipitation_probability": 30, "temperature_2m": -4})["precipitation"]
    assert fall["probability"] == {"percent": 30, "type": "SNOW"}


def test_now_is_the_services_own_present(open_meteo, service):
    service.changes = at_times({"2026-06-10T10:15Z": {"temperature_2m": 31.5, "weather_code": 95}})
    answer = ask(open_meteo())
    assert (answer["temperature"]["degrees"], answer["weatherCondition"]["type"]) == (31.5, "THUNDERSTORM")


def test_under_a_frozen_clock_now_is_not_the_services_present(open_meteo, service):
    thataway = open_meteo()
    service.now = service.now.replace(day=20)
    service.changes = at_times({"2026-06-10T10:00Z": {"temperature_2m": 0}, "2026-06-10T11:00Z": {"temperature_2m": 3}})
    assert ask(thataway)["temperature"]["degrees"] == 1


def test_a_clock_frozen_beyond_the_services_reach_gets_its_reason(open_meteo, service):
    thataway = open_meteo()
    service.now = service.now.replace(year=2030)
    with pytest.raises(Unavailable, match="out of allowed range"):
        ask(thataway)


@pytest.mark.parametrize("fault", [None, -9999, 1e30])
def test_a_null_or_impossible_value_is_left_out(noon, fault):
    lost = ("relative_humidity_2m", "pressure_msl", "uv_index", "cloud_cover", "wind_speed_10m", "wind_gusts_10m")
    lost += ("wind_direction_10m", "precipitation", "snowfall", "precipitation_probability", "weather_code")
    answer = noon(dict.fromkeys((*lost, "apparent_temperature"), fault) | {"temperature_2m": 35})
    assert answer.keys() == {"temperature", "attribution", "returnedLocation"}


def test_a_missing_temperature_is_left_out_with_a_notice(noon):
    answer = noon({"temperature_2m": None})
    assert not {"temperature", "heatIndex"} & answer.keys()
    assert "no temperature" in answer["notices"][0]


def test_nothing_but_nulls_is_an_error(noon):
    with pytest.raises(Unavailable, match="no values"):
        noon({"temperature_2m": None, "weather_code": None})


def test_an_impossible_temperature_is_an_error_for_its_own_time_only(open_meteo, service):
    service.changes = at_times({NOON: {"temperature_2m": 2977}})
    thataway = open_meteo()
    for hour in (12, None):
        with pytest.raises(Unavailable, match="impossible temperature"):
            ask(thataway, LONDON, "2026-06-11", hour)
    assert "maxTemperature" in ask(thataway, LONDON, "2026-06-12")


def test_a_rounding_overshoot_is_moved_to_the_bound(noon):
    answer = noon({"relative_humidity_2m": 101, "precipitation": -0.05})
    assert (answer["relativeHumidity"], answer["precipitation"]["qpf"]["quantity"]) == (100, 0)


def test_we_ask_only_for_what_the_official_specification_offers(open_meteo, service):
    specification = shared("services/open-meteo/openapi-forecast.yml").read_text("utf-8")
    offered = dict(re.findall(r"- name: (\w+)\n(.*?)(?=- name: |responses:)", specification, re.DOTALL))
    service.api_key = "key"
    ask(open_meteo(open_meteo_api_key="key"))
    query = service.asked[0].query
    assert query.keys() <= offered.keys()
    for block in ("hourly", "current"):
        assert set(query[block].split(",")) <= set(re.findall(r"- (\w+)", offered[block]))


def test_a_recording_in_other_units_and_local_time_gives_its_own_present(recording):
    thataway, _ = recording("forecast-toronto-imperial", "2026-03-05T21:05-05:00")
    answer = ask(thataway, TORONTO, unitsSystem="IMPERIAL")
    assert (answer["temperature"]["degrees"], answer["feelsLikeTemperature"]["degrees"]) == (32.6, 22.5)
    assert (answer["wind"]["speed"]["value"], answer["wind"]["gust"]["value"]) == (13.2, 33.3)
    assert not {"relativeHumidity", "airPressure", "uvIndex", "cloudCover"} & answer.keys()


def test_our_days_agree_with_the_days_that_the_service_worked_out(recording):
    thataway, recorded = recording("forecast-toronto-imperial", "2026-03-04T08:00-05:00")
    daily = recorded["daily"]
    for index, day in enumerate(daily["time"][:4]):  # The clocks change on the fifth.
        answer = ask(thataway, TORONTO, day, unitsSystem="IMPERIAL")
        assert answer["maxTemperature"]["degrees"] == daily["temperature_2m_max"][index]
        assert answer["minTemperature"]["degrees"] == daily["temperature_2m_min"][index]
        assert answer["wind"]["speed"]["value"] == daily["wind_speed_10m_max"][index]
        for event in ("sunrise", "sunset"):
            assert abs(unix(answer["sunEvents"][f"{event}Time"]) - unix(f"{daily[event][index]}-05:00")) < 120


def test_in_a_recording_an_hour_is_wet_exactly_when_something_falls_in_it(recording):
    thataway, _ = recording("forecast-toronto-imperial", "2026-03-04T08:00-05:00")
    hours = [ask(thataway, TORONTO, f"2026-03-{day:02}", hour) for day in (5, 6, 7) for hour in range(24)]
    wet = [not re.search("CLEAR|CLOUDY", hour["weatherCondition"]["type"]) for hour in hours]
    assert any(wet)
    assert wet == [hour["precipitation"]["qpf"]["quantity"] > 0 for hour in hours]


def test_a_recording_in_utc_is_summed_over_the_local_day(recording):
    thataway, recorded = recording("forecast-melbourne-metric", "2025-10-25T11:30Z")
    hourly = recorded["hourly"]
    midnight = hourly["time"].index("2025-10-25T13:00")
    answer = ask(thataway, MELBOURNE, "2025-10-26")
    assert answer["maxTemperature"]["degrees"] == max(hourly["temperature_2m"][midnight : midnight + 24])
    rain = sum(hourly["precipitation"][midnight + 1 : midnight + 25])
    assert answer["precipitation"]["qpf"]["quantity"] == pytest.approx(rain)
    assert "weatherCondition" not in answer
