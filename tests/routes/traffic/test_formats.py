import json
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shared import shared
from thataway.core.errors import InvalidArgument, ThatawayError
from thataway.core.geo import Point
from thataway.routes.traffic.conditions import ValidityPeriod, agreement
from thataway.routes.traffic.formats import read_traffic
from thataway.routes.traffic.here import read_flow

EASTWARDS = {"type": "LineString", "coordinates": [[6.08, 50.77], [6.09, 50.77]]}
OWN = {"features": [{"geometry": EASTWARDS, "properties": {"speed_kmh": 12, "expires": "2030-01-01T00:00:00Z"}}]}
WZDX_EVENT = {
    "core_details": {"event_type": "work-zone", "direction": "westbound"},
    "vehicle_impact": "all-lanes-closed",
    "start_date": "2027-01-01T00:00:00Z",
    "end_date": "2027-02-01T00:00:00Z",
}
WZDX = {"feed_info": {"publisher": "DOT"}, "features": [{"geometry": EASTWARDS, "properties": WZDX_EVENT}]}
NIGHTS = {
    "start_date": "2027-01-04",
    "end_date": "2027-01-15",
    "days": [1, 2, 3],
    "daily_start_time": "22:00",
    "daily_end_time": "05:00",
}
OPEN511_EVENT = {
    "status": "ACTIVE",
    "geography": EASTWARDS,
    "roads": [{"state": "CLOSED", "direction": "W"}],
    "schedule": {"recurring_schedules": [NIGHTS], "exceptions": ["2027-01-11", "2027-01-13 10:00-12:00"]},
}
HERE = {"results": [{
    "location": {"shape": {"links": [{"points": [{"lat": 50.77, "lng": 6.08}, {"lat": 50.77, "lng": 6.09}]}]}},
    "currentFlow": {"speed": 5, "subSegments": [{"length": 1, "speed": 2}, {"length": 3, "speed": 10}]},
}]}  # fmt: skip


def read(feed):
    return read_traffic(json.dumps(feed).encode())


def datex(validity="", extra="", kind="roadClosed"):
    return f"""<payload xmlns="http://datex2.eu/schema/3/d2Payload" xmlns:s="urn:s"><publicationTime/><s:situation>
    <s:situationRecord><s:validity><validityTimeSpecification>
    <overallStartTime>2027-01-01T00:00:00Z</overallStartTime>{validity}</validityTimeSpecification></s:validity>
    <s:locationReference><gmlLineString><posList>50.77 6.08 50.77 6.09</posList></gmlLineString></s:locationReference>
    {extra}<s:roadOrCarriagewayOrLaneManagementType>{kind}</s:roadOrCarriagewayOrLaneManagementType>
    </s:situationRecord></s:situation></payload>""".encode()


def holds(condition, text):
    at = datetime.fromisoformat(text)
    return condition.holds_during(at, at)


def test_the_real_wzdx_feed_gives_only_full_closures_each_in_its_direction():
    body = shared("services/closures/wzdx-colorado.json").read_bytes()
    closed = [
        one["properties"]
        for one in json.loads(body)["features"]
        if one["properties"]["vehicle_impact"] == "all-lanes-closed"
    ]
    report = read_traffic(body)
    assert (len(report.conditions), report.faults, report.credit.name) == (33, [], "CDOT")
    for event, condition in zip(closed, report.conditions, strict=True):
        assert condition.speed_kmh is None
        assert agreement(condition.line, event["core_details"]["direction"][0].upper()) >= 0
        assert holds(condition, event["start_date"])
        assert not holds(condition, event["end_date"])


def test_a_wzdx_line_keeps_its_order_whatever_the_road_is_signed_as():
    assert read(WZDX).conditions[0].line == (Point(50.77, 6.08), Point(50.77, 6.09))


def test_the_real_open511_feed_has_one_closure_among_its_lane_closures():
    report = read_traffic(shared("services/closures/open511-drivebc.json").read_bytes())
    assert ([one.line for one in report.conditions], report.faults) == ([(Point(53.155476, -122.479074),)], [])


@pytest.mark.parametrize(
    ("at", "closed"),
    [
        ("04T04:00", False),
        ("04T22:30", True),
        ("05T04:30", True),
        ("05T12:00", False),
        ("07T04:30", True),
        ("07T22:30", False),
        ("11T23:00", False),
        ("13T11:00", True),
        ("13T23:00", False),
        ("18T23:00", False),
    ],
)
def test_an_open511_schedule_is_kept_in_local_time(at, closed):
    (condition,) = read({"events": [OPEN511_EVENT]}).conditions
    assert condition.line[0].lng > condition.line[1].lng
    assert holds(condition, f"2027-01-{at}+01:00") is closed


@pytest.mark.parametrize(
    "change", [{"status": "ARCHIVED"}, {"roads": [{"state": "SOME_LANES_CLOSED"}], "description": "Road closed."}]
)
def test_an_open511_event_that_closes_no_road_is_ignored(change):
    assert not read({"events": [OPEN511_EVENT | change]}).conditions


def test_the_real_datex_publication_closes_each_direction_once():
    report = read_traffic(shared("services/closures/datex2-baden-wuerttemberg.xml").read_bytes())
    there, back = report.conditions
    assert (there.line[0], back.line[-1], report.faults) == (Point(47.606283, 8.110689), there.line[0], [])
    assert holds(there, "2024-06-01T00:00Z")
    assert not holds(there, "2025-06-01T00:00Z")


def test_datex_periods_and_exceptions_are_kept():
    hours = "<startTimeOfPeriod>09:00:00</startTimeOfPeriod><endTimeOfPeriod>15:00:00</endTimeOfPeriod>"
    day_off = "<startOfPeriod>2027-01-06T00:00:00Z</startOfPeriod><endOfPeriod>2027-01-07T00:00:00Z</endOfPeriod>"
    periods = f"<validPeriod><recurringTimePeriodOfDay>{hours}</recurringTimePeriodOfDay></validPeriod>"
    (condition,) = read_traffic(datex(f"{periods}<exceptionPeriod>{day_off}</exceptionPeriod>")).conditions
    times = ("05T08:30", "05T09:30", "06T09:30", "07T09:30")
    assert [holds(condition, f"2027-01-{at}+01:00") for at in times] == [False, True, False, True]


def test_a_closed_lane_or_a_ban_on_lorries_is_not_a_closed_road():
    lorries = "<forVehiclesWithCharacteristicsOf><vehicleType>lorry</vehicleType></forVehiclesWithCharacteristicsOf>"
    assert not read_traffic(datex(kind="laneClosures")).conditions
    assert not read_traffic(datex(extra=lorries)).conditions


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><a>&c;</a>', "not plain"),
        (b"<html></html>", "not a DATEX"),
        (b"", "valid JSON"),
        (b"[" * 100_000, "valid JSON"),
        (b"[]", "not a GeoJSON"),
        (b'{"features": [], "crs": {"properties": {"name": "EPSG:3857"}}}', "longitude and latitude"),
    ],
)
def test_a_file_of_another_kind_is_refused_with_the_cause(body, cause):
    with pytest.raises(InvalidArgument, match=cause):
        read_traffic(body)


def test_our_format_reads_the_same_as_a_gis_exports_it():
    cells = {" Speed_KMH": " 12 ", "closed": None, "EXPIRES": "2030-01-01 01:00:00+01:00", "starts": "", "name": "B 1"}
    geometry = {"type": "MultiLineString", "coordinates": [[[6.08, 50.77, 160], [6.09, 50.77, 161]]]}
    exported = json.dumps({"features": [{"geometry": geometry, "properties": cells}]}, indent=1).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        assert read_traffic(exported.encode(encoding)).conditions == read(OWN).conditions


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"closed": True}, "expires"),
        ({"closed": True, "expires": "2030-01-01T00:00:00"}, "timezone"),
        ({"speed_kmh": "12,5", "expires": "2030-01-01T00:00:00Z"}, "speed_kmh"),
        ({"speed_kmh": -1, "expires": "2030-01-01T00:00:00Z"}, "speed_kmh"),
        ({"speed_mph": 10, "expires": "2030-01-01T00:00:00Z"}, "needs speed_kmh or closed"),
    ],
)
def test_a_faulty_feature_is_named_and_the_others_are_kept(properties, cause):
    report = read({"features": [*OWN["features"], {"geometry": EASTWARDS, "properties": properties}]})
    assert report.conditions == read(OWN).conditions
    assert report.faults[0].startswith("entry 2: ")
    assert cause in report.faults[0]


def test_here_sub_segments_cut_the_line_by_their_lengths():
    slow, fast = read_flow(HERE).conditions
    assert (slow.speed_kmh, fast.speed_kmh) == (7.2, 36)
    assert slow.line[-1] == fast.line[0] == pytest.approx((50.77, 6.0825))


@given(st.datetimes(datetime(2027, 3, 20), datetime(2027, 4, 5), timezones=st.just(UTC)), st.times(), st.times())  # noqa: DTZ001
def test_daily_hours_hold_exactly_when_the_local_clock_is_between_them(at, opens, closes):
    zone = ZoneInfo("Asia/Kathmandu")
    clock = at.astimezone(zone).time()
    expected = opens <= clock < closes if opens < closes else not closes <= clock < opens
    assert bool(ValidityPeriod(hours=(opens, closes), zone=zone).overlap(at, at)) is expected


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from(["0001-01-01T00:00:00+14:00", "9999-12-31", "/"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=5,
)


def damaged(value, data):
    """A copy in which one value, at some depth, is junk."""
    if not isinstance(value, dict | list) or not data.draw(st.integers(0, 9)):
        return data.draw(JUNK)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = damaged(value[key], data)
    return copy


def use(reading):
    with suppress(ThatawayError):
        for condition in reading().conditions:
            holds(condition, "2027-01-05T23:00Z")
            assert condition.speed_kmh is None or 0 <= condition.speed_kmh <= 300


@pytest.mark.parametrize("feed", [OWN, WZDX, {"events": [OPEN511_EVENT]}, HERE])
@given(data=st.data())
def test_no_damaged_json_crashes_a_reader(feed, data):
    copy = damaged(feed, data)
    use(lambda: read_flow(copy) if feed is HERE else read(copy))


@given(st.integers(0, len(datex())), st.integers(0, 9), st.binary(max_size=6))
def test_no_damaged_xml_crashes_the_reader(start, length, junk):
    use(lambda: read_traffic(datex()[:start] + junk + datex()[start + length :]))
