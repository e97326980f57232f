"""Air quality and pollen."""

import pytest

from tests.support.loopback import Answer
from tests.support.weather_asking import LONDON, ask, at_times, unix
from tests.support.weather_service import AIR_PATH
from thataway.core.errors import InvalidArgument, Unavailable

DENVER = (39.74, -104.99)
AIR, POLLEN, ALL = ["AIR_QUALITY"], ["POLLEN"], ["WEATHER", "AIR_QUALITY", "POLLEN"]


@pytest.mark.parametrize(
    ("where", "region", "code"),
    [(LONDON, None, "eur_eea"), (DENVER, None, "usa_epa"), (LONDON, "us", "usa_epa"), (DENVER, "DE", "eur_eea")],
)
def test_the_index_is_the_places_own_unless_another_is_chosen(open_meteo, where, region, code):
    answer = ask(open_meteo(), where, capabilities=AIR, airQualityOptions={"indexRegionCode": region})
    assert [index["code"] for index in answer["airQuality"]["indexes"]] == [code]
    assert "notices" not in answer


def test_an_index_that_we_lack_is_replaced_with_a_notice(open_meteo):
    answer = ask(open_meteo(), DENVER, capabilities=AIR, airQualityOptions={"indexRegionCode": "IN"})
    assert answer["notices"] == ["The index of IN is not available; this is the AQI (US)."]


@pytest.mark.parametrize(
    ("aqi", "category"), [(0, "Good"), (50, "Good"), (51, "Moderate"), (151, "Unhealthy"), (720, "Hazardous")]
)
def test_a_value_gets_its_bands_name(open_meteo, service, aqi, category):
    service.changes = lambda _: {"us_aqi": aqi}
    index = ask(open_meteo(), DENVER, capabilities=AIR)["airQuality"]["indexes"][0]
    assert (index["aqi"], index["category"]) == (aqi, category)


def test_concentrations_come_on_request_without_the_unknown_ones(open_meteo, service):
    service.changes = lambda _: {"ozone": None, "us_aqi_ozone": None, "pm10": -50}
    thataway = open_meteo()
    assert "pollutants" not in ask(thataway, DENVER, capabilities=AIR)["airQuality"]
    air = ask(thataway, DENVER, capabilities=AIR, airQualityOptions={"includePollutantConcentration": True})
    values = {one["code"]: one["concentration"]["value"] for one in air["airQuality"]["pollutants"]}
    assert values == {"pm25": 10.1, "no2": 18, "so2": 2, "co": 180}
    assert "dominantPollutant" not in air["airQuality"]["indexes"][0]


def test_a_day_is_as_bad_as_its_worst_local_hour(open_meteo, service):
    smog = {"us_aqi": 130, "us_aqi_ozone": 130}
    service.changes = at_times({"2026-06-11T05:00Z": {"us_aqi": 400}, "2026-06-12T02:00Z": smog})
    air = ask(open_meteo(), DENVER, "2026-06-11", capabilities=AIR)["airQuality"]
    assert air["dateTime"] == "2026-06-12T02:00:00Z"
    assert (air["indexes"][0]["aqi"], air["indexes"][0]["dominantPollutant"]) == (130, "o3")
    assert "CAMS" in air["attribution"]["title"]


@pytest.mark.parametrize(
    ("capabilities", "field", "inside", "outside"),
    [
        (AIR, "airQuality", "2026-05-11", "2026-05-10"),
        (AIR, "airQuality", "2026-06-14", "2026-06-15"),
        (POLLEN, "pollen", "2026-06-10", "2026-06-09"),
        (POLLEN, "pollen", "2026-06-14", "2026-06-15"),
    ],
)
def test_each_capability_has_googles_range(open_meteo, capabilities, field, inside, outside):
    thataway = open_meteo()
    assert field in ask(thataway, LONDON, inside, capabilities=capabilities)
    with pytest.raises(InvalidArgument, match="is available from"):
        ask(thataway, LONDON, outside, capabilities=capabilities)


def test_a_part_out_of_its_range_is_a_notice_beside_the_others(open_meteo):
    answer = ask(open_meteo(), LONDON, "2026-06-01", capabilities=ALL)
    assert answer.keys() == {"airQuality", "timeZone", "returnedLocation", "attribution", "notices"}
    assert [notice.partition(".")[0] for notice in answer["notices"]] == ["Weather is left out", "Pollen is left out"]


def test_a_failing_part_is_an_error_only_if_it_is_the_only_one(open_meteo, service):
    service.faults[AIR_PATH] = Answer(b"", 502)
    thataway = open_meteo()
    with pytest.raises(Unavailable, match="502"):
        ask(thataway, capabilities=AIR)
    answer = ask(thataway, capabilities=ALL)
    assert "temperature" in answer["weather"]
    assert len(answer["notices"]) == 2


def test_pollen_is_the_days_mean_on_each_groups_own_scale(open_meteo, service):
    noon = unix("2026-06-11T12:00+01:00")
    steady = {"birch_pollen": 10, "alder_pollen": 10, "olive_pollen": None, "mugwort_pollen": 0}
    service.changes = lambda moment: steady | {"grass_pollen": 480 if moment == noon else 0}
    pollen = ask(open_meteo(), LONDON, "2026-06-11", 3, capabilities=POLLEN)["pollen"]
    groups = {
        one["code"]: (one["grainsPerCubicMeter"], one["indexInfo"]["category"]) for one in pollen["pollenTypeInfo"]
    }
    assert groups == {"TREE": (20, "Moderate"), "GRASS": (20, "High"), "WEED": (0, "None")}
    assert [one["code"] for one in pollen["plantInfo"]] == ["ALDER", "BIRCH", "GRAMINALES", "MUGWORT", "RAGWEED"]
    assert pollen["date"] == {"year": 2026, "month": 6, "day": 11}


def test_where_there_is_no_pollen_data_the_answer_says_so(open_meteo):
    answer = ask(open_meteo(), DENVER, capabilities=POLLEN)
    assert "pollen" not in answer
    assert "no pollen data" in answer["notices"][0]


@pytest.mark.parametrize("day", [None, "2026-06-11"])
def test_where_there_is_no_air_quality_data_the_answer_says_so(open_meteo, service, day):
    service.changes = lambda _: {"us_aqi": None}
    answer = ask(open_meteo(), DENVER, day, capabilities=AIR)
    assert "airQuality" not in answer
    assert "no air quality" in answer["notices"][0]
