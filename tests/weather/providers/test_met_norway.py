"""What MET Norway lacks is an error or is left out."""

import json
from itertools import product

import pytest

from tests.support.loopback import Answer
from tests.support.shared import shared
from tests.support.weather_asking import LONDON, ask, at_times
from tests.support.weather_service import MET_PATH
from thataway.core.errors import Unavailable
from thataway.weather.conditions import SkyCondition
from thataway.weather.providers.met_norway import condition_of


@pytest.fixture
def recording(service, open_thataway):
    def replay(name):
        recorded = json.loads(shared(f"services/met-norway/{name}.json").read_bytes())["data"]
        service.faults[MET_PATH] = Answer(recorded)
        thataway = open_thataway(now="2020-07-20T11:00Z", weather_service="met-norway", met_norway_url=service.url)
        return thataway, {entry["time"]: entry["data"] for entry in recorded["properties"]["timeseries"]}

    return replay


def test_a_recorded_hour_is_read_with_its_units_and_credit(recording):
    answer = ask(recording("complete-london")[0])
    assert answer["temperature"]["degrees"] == 18.8
    assert answer["wind"] == {
        "direction": {"degrees": 349, "cardinal": "NORTH"},
        "speed": {"value": 8.3, "unit": "KILOMETERS_PER_HOUR"},
    }
    assert (answer["weatherCondition"]["type"], answer["uvIndex"], answer["relativeHumidity"]) == ("CLEAR", 6, 47)
    assert answer["attribution"]["title"].endswith(" - MET Norway")
    assert "percent" not in answer["precipitation"]["probability"]
    assert "thunderstormProbability" not in answer


def test_a_recorded_day_in_long_steps_uses_their_extremes_and_says_that_it_is_rough(recording):
    thataway, entries = recording("complete-london")
    steps = [entries[f"2020-07-25T{hour:02}:00:00Z"]["next_6_hours"]["details"] for hour in (0, 6, 12, 18)]
    answer = ask(thataway, LONDON, "2020-07-25")
    assert answer["maxTemperature"]["degrees"] == max(step["air_temperature_max"] for step in steps)
    assert "6-hour steps" in answer["notices"][0]
    assert not {"feelsLikeMaxTemperature", "maxHeatIndex", "uvIndex"} & answer.keys()


@pytest.mark.parametrize(("name", "where"), [("complete-london", LONDON), ("compact-new-york", (40.7, -74.0))])
def test_every_whole_day_of_a_recording_is_answered_and_the_cut_one_is_refused(recording, name, where):
    thataway, _ = recording(name)
    for day in range(20, 29):
        answer = ask(thataway, where, f"2020-07-{day}")
        assert 5 < answer["minTemperature"]["degrees"] < answer["maxTemperature"]["degrees"] < 42
        assert {"weatherCondition", "precipitation", "wind", "sunEvents"} <= answer.keys()
    with pytest.raises(Unavailable, match="does not cover all"):
        ask(thataway, where, "2020-07-29")


def test_a_past_hour_is_an_error_that_gives_the_range(met_norway):
    with pytest.raises(Unavailable, match="runs from 2026-06-10 11:00"):
        ask(met_norway, LONDON, "2026-06-10", 9)


@pytest.mark.parametrize("hour", [13, 14])
def test_an_hour_within_a_long_step_is_not_made_up(met_norway, hour):
    with pytest.raises(Unavailable, match="no hourly forecast that far ahead"):
        ask(met_norway, LONDON, "2026-06-14", hour)


def test_today_says_that_it_covers_only_what_is_left_of_it(met_norway):
    assert "only 11:00 to midnight" in ask(met_norway, LONDON, "2026-06-10")["notices"][0]


def test_rain_is_counted_once_although_outlooks_overlap(met_norway, service):
    service.changes = lambda _: {"precipitation": 1, "weather_code": 61}
    for day in ("2026-06-11", "2026-06-12", "2026-06-15"):
        assert ask(met_norway, LONDON, day)["precipitation"]["qpf"]["quantity"] == 24


def test_the_symbol_tells_snow_from_rain(met_norway, service):
    service.changes = lambda _: {"precipitation": 2, "weather_code": 71}
    fall = ask(met_norway)["precipitation"]
    assert (fall["qpf"]["quantity"], fall["snowQpf"]["quantity"]) == (0, 2)


def test_clear_sky_uv_is_not_passed_off_as_uv_under_clouds(met_norway, service):
    sunny, dull = ({"uv_index": 7, "cloud_cover": cover} for cover in (5, 95))
    service.changes = at_times({"2026-06-11T11:00Z": sunny, "2026-06-11T12:00Z": dull})
    assert ask(met_norway, LONDON, "2026-06-11", 12)["uvIndex"] == 7
    assert "uvIndex" not in ask(met_norway, LONDON, "2026-06-11", 13)


def test_every_symbol_is_understood():
    parts = product(("light", "", "heavy"), ("rain", "sleet", "snow"), ("showers", ""), ("andthunder", ""))
    for strength, kind, showers, thunder in parts:
        condition = condition_of(f"{strength}{kind}{showers}{thunder}_night")
        assert condition.is_wet
        assert condition.is_thunder == bool(thunder)
        assert condition.is_snow == (kind == "snow" and not thunder)
    assert condition_of("lightssleetshowersandthunder_day") is SkyCondition.THUNDERSTORM
    assert condition_of("lightssnowshowersandthunder_polartwilight") is SkyCondition.THUNDERSTORM
    assert condition_of("volcano") is None
