from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shared import shared
from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.routes.traffic.formats import read_traffic
from thataway.routes.traffic.notices import AlternatingTraffic, PossibleClosure

LINE = "<gmlLineString><posList>50.77 6.08 50.77 6.09</posList></gmlLineString>"
WEST, EAST = Point(50.77, 6.08), Point(50.77, 6.09)
ENDS = "<overallEndTime>2027-02-01T00:00:00Z</overallEndTime>"


def xml(**elements):
    return "".join(f"<{name}>{content}</{name}>" for name, content in elements.items())


def datex(validity="", extra="", kind="roadClosed", status="", location=LINE):
    return f"""<payload xmlns="http://datex2.eu/schema/3/d2Payload" xmlns:s="urn:s"><s:situation>
    <s:situationRecord><s:validity>{status}<validityTimeSpecification>
    <overallStartTime>2027-01-01T00:00:00Z</overallStartTime>{validity}</validityTimeSpecification></s:validity>
    <s:locationReference>{location}</s:locationReference>
    {extra}<s:roadOrCarriagewayOrLaneManagementType>{kind}</s:roadOrCarriagewayOrLaneManagementType>
    </s:situationRecord></s:situation></payload>""".encode()


def conditions(*parts, **named):
    report = read_traffic(datex(*parts, **named))
    assert not report.faults
    return report.conditions


def holds(condition, text, now=None):
    at = datetime.fromisoformat(text)
    return condition.holds_during(at, at, now and datetime.fromisoformat(now))


def closed_days(period, *days):
    found = [one for one in conditions(xml(validPeriod=period)) if one.is_closed]
    return [day for day in days if any(holds(one, f"2027-{day}T12:00+01:00") for one in found)]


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
    "how",
    [
        {"kind": "closedPermanentlyForTheWinter"},
        {"kind": "overnightClosures"},
        {"kind": "", "extra": xml(impact=xml(trafficConstrictionType="roadBlocked"))},
        {"kind": "", "extra": xml(impact=xml(trafficConstrictionType="carriagewayBlocked"))},
        {"extra": xml(operatorActionStatus="beingTerminated")},
    ],
)
def test_every_kind_of_closure_closes_the_road(how):
    assert [one.is_closed for one in conditions(**how)] == [True]


@pytest.mark.parametrize(
    "how",
    [
        {"extra": xml(operatorActionStatus="rejected")},
        {"extra": xml(management=xml(lifeCycleManagement=xml(cancel="1")))},
        {"status": xml(validityStatus="suspended")},
        {"kind": "", "extra": xml(impact=xml(trafficConstrictionType="roadPartiallyObstructed"))},
    ],
)
def test_a_withdrawn_or_partial_closure_leaves_the_road_open(how):
    assert not conditions(**how)


@pytest.mark.parametrize(
    ("how", "caution"),
    [
        ({"kind": "singleAlternateLineTraffic"}, AlternatingTraffic("")),
        ({"kind": "intermittentShortTermClosures", "location": LINE + xml(roadNumber="L 1")}, PossibleClosure("L 1")),
        ({"extra": xml(operatorActionStatus="requested")}, PossibleClosure("")),
        ({"validity": xml(validPeriod=xml(recurringSpecialDay=xml(specialDayType="schoolDay")))}, PossibleClosure("")),
    ],
)
def test_a_road_that_is_not_surely_closed_gets_a_notice(how, caution):
    assert {one.caution for one in conditions(**how)} == {caution}


@pytest.mark.parametrize("status", [xml(validityStatus="active"), xml(overrunning="true")])
def test_a_closure_that_is_said_to_go_on_holds_past_its_end(status):
    assert holds(conditions(ENDS, status=status)[0], "2027-03-01T12:00Z")
    assert not holds(conditions(ENDS)[0], "2027-03-01T12:00Z")


def test_an_active_closure_that_is_not_late_ends_as_planned():
    (condition,) = conditions(ENDS, status=xml(validityStatus="active"))
    assert not holds(condition, "2027-03-01T12:00Z", now="2027-01-15T12:00Z")


@pytest.mark.parametrize(
    "how",
    [
        {"extra": xml(applicableForTrafficDirection="bothWays")},
        {"location": LINE + xml(tpegLinearLocation=xml(tpegDirection="bothWays"))},
        {"location": LINE + xml(directionBoundOnLinearSection="bothWays")},
        {"location": LINE + xml(alertCDirection=xml(alertCAffectedDirection="both"))},
    ],
)
def test_both_ways_is_read_wherever_it_is_said(how):
    assert [one.line for one in conditions(**how)] == [(WEST, EAST), (EAST, WEST)]


def test_a_closure_is_located_by_its_ends_or_its_point():
    west, east = (xml(pointCoordinates=xml(latitude=lat, longitude=lng)) for lat, lng in (WEST, EAST))
    assert conditions(location=xml(tpegLinearLocation=xml(to=west, **{"from": east})))[0].line == (EAST, WEST)
    (point,) = conditions(location=xml(pointByCoordinates=xml(bearing=80) + west))
    assert (point.line, point.heading) == ((WEST,), 80)


@pytest.mark.parametrize(
    ("kind", "intersect", "weekday", "closed"),
    [
        ("publicHoliday", "false", "", ["03-26", "05-01"]),
        ("dayBeforePublicHoliday", "false", "", ["03-25"]),
        ("publicHoliday", "false", "saturday", ["03-20", "03-26", "05-01"]),
        ("publicHoliday", "true", "saturday", ["05-01"]),
        ("marketDay", "false", "saturday", ["03-20", "05-01"]),
    ],
)
def test_special_days_close_the_road_on_those_days_only(kind, intersect, weekday, closed):
    period = xml(recurringSpecialDay=xml(intersectWithApplicableDays=intersect, specialDayType=kind))
    period += xml(recurringDayWeekMonthPeriod=xml(applicableDay=weekday)) if weekday else ""
    assert closed_days(period, "03-20", "03-24", "03-25", "03-26", "05-01") == closed


def test_a_period_can_name_months_and_a_weekday_within_them():
    rule = xml(applicableDay="sunday", applicableMonth="march", applicableInstanceOfDayWithinMonth="lastInstance")
    assert closed_days(xml(recurringDayWeekMonthPeriod=rule), "02-28", "03-21", "03-27", "03-28") == ["03-28"]


def test_24_00_is_the_end_of_the_day():
    evenings = xml(recurringTimePeriodOfDay=xml(startTimeOfPeriod="20:00:00", endTimeOfPeriod="24:00:00"))
    (condition,) = conditions(xml(overallEndTime="2027-01-05T24:00:00+01:00", validPeriod=evenings))
    times = ("05T19:59", "05T23:59", "05T00:00", "06T20:30")
    assert [holds(condition, f"2027-01-{at}+01:00") for at in times] == [False, True, False, False]


def test_exceptions_that_adjoin_add_up():
    days = ("2027-01-05T00:00:00Z", "2027-01-06T00:00:00Z", "2027-01-07T00:00:00Z")
    (condition,) = conditions(
        "".join(xml(exceptionPeriod=xml(startOfPeriod=days[n], endOfPeriod=days[n + 1])) for n in (0, 1))
    )
    assert not condition.holds_during(*map(datetime.fromisoformat, ("2027-01-05T23:50Z", "2027-01-06T00:10Z")))


def test_a_publication_in_utf_16_is_read():
    assert read_traffic(datex().decode().encode("utf-16")).conditions == conditions()


@given(st.integers(0, len(datex())), st.integers(0, 9), st.binary(max_size=6))
def test_no_damaged_xml_crashes_the_reader(start, length, junk):
    with suppress(InvalidArgument):
        for condition in read_traffic(datex()[:start] + junk + datex()[start + length :]).conditions:
            assert holds(condition, "2127-01-05T23:00Z") in (True, False)
            assert all(abs(point.lat) <= 90 for point in condition.line)
