import json
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shared import shared
from thataway.core.errors import InvalidArgument, ThatawayError
from thataway.core.geo import Box, Point
from thataway.routes.traffic.entries import agreement, heading_of
from thataway.routes.traffic.formats import read_traffic
from thataway.routes.traffic.here import read_flow
from thataway.routes.traffic.notices import AlternatingTraffic
from thataway.routes.traffic.periods import ValidityPeriod

EASTWARDS = {"type": "LineString", "coordinates": [[6.08, 50.77], [6.09, 50.77]]}
POINT = {"type": "Point", "coordinates": [6.08, 50.77]}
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


def holds(condition, text):
    at = datetime.fromisoformat(text)
    return condition.holds_during(at, at)


def test_the_real_wzdx_feed_closes_three_roads_and_leaves_alternating_traffic_passable():
    feed = json.loads(shared("services/closures/wzdx-colorado.json").read_bytes())
    events = [one["properties"] for one in feed["features"]]
    shut = [one for one in events if one["vehicle_impact"] == "all-lanes-closed"]
    shut = [one for one in shut if "Alternating traffic" not in one["core_details"]["description"]]
    report = read(feed)
    closed = [condition for condition in report.conditions if condition.is_closed]
    assert (len(closed), len(report.conditions), report.faults, report.credit.name) == (3, 3 + 2 * 30, [], "CDOT")
    assert AlternatingTraffic("I-25") in [condition.caution for condition in report.conditions]
    for event, condition in zip(shut, closed, strict=True):
        assert agreement(condition.line, heading_of(event["core_details"]["direction"])) >= 0
        assert holds(condition, event["start_date"])
        assert not holds(condition, event["end_date"])


def wzdx(geometry=EASTWARDS, **changes):
    return read(WZDX | {"features": [{"geometry": geometry, "properties": WZDX_EVENT | changes}]})


@pytest.mark.parametrize(
    ("changes", "closed"),
    [
        ({"description": "Paving. Alternating traffic."}, False),
        ({"description": "Single-lane alternating traffic with flaggers"}, False),
        ({"lanes": [{"status": "alternating-flow"}]}, False),
        ({"vehicle_impact": "alternating-one-way"}, False),
        ({"vehicle_impact": "flagging"}, False),
        ({"description": "Road closed. Alternating traffic on the detour."}, True),
        ({"vehicle_impact": "ALL-LANES-CLOSED"}, True),
    ],
)
def test_a_wzdx_event_with_alternating_traffic_is_passable_with_a_notice(changes, closed):
    condition = wzdx(road_names=["US\u202e 6\x1b"], **changes).conditions[0]
    assert (condition.is_closed, condition.caution) == (closed, None if closed else AlternatingTraffic("US 6"))


@pytest.mark.parametrize(
    "geometry",
    [
        POINT,
        {"type": "MultiPoint", "coordinates": [[6.08, 50.77]]},
        {"type": "LineString", "coordinates": [[6.08, 50.77]] * 2},
    ],
)
def test_a_closure_of_one_point_keeps_its_direction(geometry):
    event = OPEN511_EVENT | {"geography": geometry, "roads": [{"state": "CLOSED", "direction": "S"}]}
    for report, heading in ((wzdx(geometry), 270), (read({"events": [event]}), 180)):
        assert [(one.line, one.heading, one.is_closed) for one in report.conditions] == [
            ((Point(50.77, 6.08),), heading, True)
        ]


def test_an_open511_closure_of_unknown_status_is_reported():
    assert "'planned' is missing or unknown" in str(read({"events": [OPEN511_EVENT | {"status": "PLANNED"}]}).faults[0])


def test_an_open511_line_across_its_signed_direction_is_closed_both_ways():
    there, back = read({"events": [OPEN511_EVENT | {"roads": [{"state": "CLOSED", "direction": "N"}]}]}).conditions
    assert there.line == back.line[::-1]


@pytest.mark.parametrize(("identity", "first"), [("drivebc.ca/DBC-1", "08:30"), ("surrey.ca/1", "15:30")])
def test_open511_intervals_are_local_but_drivebcs_are_in_utc(identity, first):
    event = OPEN511_EVENT | {"id": identity, "geography": {"type": "Point", "coordinates": [-122.8, 49.1]}}
    event["schedule"] = {"intervals": ["2026-10-13T15:30/2026-10-20T21:30"]}
    (condition,) = read({"events": [event]}).conditions
    assert condition.periods[0].start == datetime.fromisoformat(f"2026-10-13T{first}-07:00")


@pytest.mark.parametrize("position", [[50.77, 6.08], [49.1, -122.8]])
def test_swapped_coordinates_are_reported_with_that_cause(position):
    here = Box.around(Point(*position), 1000)
    assert wzdx({"type": "Point", "coordinates": position}).swapped_within(here)
    assert not wzdx({"type": "Point", "coordinates": position[::-1]}).swapped_within(here)


def test_a_closure_in_alexandria_is_not_a_swapped_one_in_cairo():
    assert not wzdx({"type": "Point", "coordinates": [30.0, 31.2]}).swapped_within(Box.around(Point(30.0, 31.2), 1000))


def test_a_wzdx_line_keeps_its_order_whatever_the_road_is_signed_as():
    assert read(WZDX).conditions[0].line == (Point(50.77, 6.08), Point(50.77, 6.09))


def test_the_real_open511_feed_has_one_closure_among_its_lane_closures():
    report = read_traffic(shared("services/closures/open511-drivebc.json").read_bytes())
    assert ([one.line for one in report.conditions if one.is_closed], report.faults) == (
        [(Point(53.155476, -122.479074),)],
        [],
    )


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
    cells = {
        " Speed_KMH": " 12,0 ",
        "closed": None,
        "EXPIRES": "2030/01/01 01:00:00+01",
        "starts": "",
        "name": "Südring",
    }
    geometry = {"type": "MultiLineString", "coordinates": [[[6.08, 50.77, 160], [6.09, 50.77, 161]]]}
    exported = json.dumps(
        {"features": [{"geometry": geometry, "properties": cells}]}, indent=1, ensure_ascii=False
    ).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert read_traffic(exported.encode(encoding)).conditions == read(OWN).conditions


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"closed": True}, "expires"),
        ({"closed": True, "expires": "2030-01-01T00:00:00"}, "timezone"),
        ({"speed_kmh": "1,200", "expires": "2030-01-01T00:00:00Z"}, "speed_kmh"),
        ({"speed_kmh": -1, "expires": "2030-01-01T00:00:00Z"}, "speed_kmh"),
        ({"speed_mph": 10, "expires": "2030-01-01T00:00:00Z"}, "needs speed_kmh or closed"),
    ],
)
def test_a_faulty_feature_is_named_and_the_others_are_kept(properties, cause):
    report = read({"features": [*OWN["features"], {"geometry": EASTWARDS, "properties": properties}]})
    assert report.conditions == read(OWN).conditions
    assert report.faults[0].number == 2
    assert cause in str(report.faults[0])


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


@pytest.mark.parametrize(
    "change",
    [
        lambda text: f"```json\n{text}\n```\n",
        lambda text: f"// exported today\n{text}",
        lambda text: text[:-1] + ",}",
        lambda text: text[:-1] + ', "note": "half an emoji \\ud83d"}',
    ],
)
def test_json_as_people_edit_it_is_the_same(change):
    assert read_traffic(change(json.dumps(OWN)).encode()).conditions == read(OWN).conditions != []


def scheduled(day, exception="2027-01-13 10:00-12:00"):
    schedule = {"recurring_schedules": [{"start_date": "2027-01-04", "end_date": day}], "exceptions": [exception]}
    event = {"status": "ACTIVE", "geography": EASTWARDS, "roads": [{"state": "CLOSED"}], "schedule": schedule}
    return read({"events": [event]})


@pytest.mark.parametrize("day", ["15/01/2027", "1/15/2027", "15.01.2027", "2027/01/15", "15 Jan 2027", "20270115"])
def test_a_date_is_the_same_in_any_spelling_that_has_one_meaning(day):
    assert scheduled(day, "2027-01-13T10:00-12:00").conditions == scheduled("2027-01-15").conditions != []
    [closed] = read({"geometry": EASTWARDS, "properties": {"closed": True, "expires": f"{day} 9:30+01:00"}}).conditions
    assert closed.periods[0].end == datetime.fromisoformat("2027-01-15T08:30Z")


def test_a_date_with_two_meanings_is_named():
    report = scheduled("02/03/2027")
    assert (report.conditions, "day or the month first" in str(report.faults[0])) == ([], True)


def test_an_exception_with_one_time_is_named():
    assert "not hours" in str(scheduled("2027-01-15", "2027-01-14 03:30+05:30").faults[0])
