"""Open511 road events, in JSON."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from thataway.core.clock import zone_at
from thataway.core.errors import InvalidArgument
from thataway.routes.traffic.conditions import Report, RoadCondition
from thataway.routes.traffic.entries import (
    date_and_rest,
    directed,
    heading_of,
    keyword,
    label,
    lines_of,
    read_clock,
    read_date,
    read_entries,
    read_moment,
)
from thataway.routes.traffic.notices import AlternatingTraffic, BadValue, UnreadPages
from thataway.routes.traffic.periods import DAWN_OF_TIME, END_OF_TIME, DayFilter, ValidityPeriod, gaps

type _Periods = tuple[ValidityPeriod, ...]

DRIVEBC_PAGE_SIZE = 50

_CLOSED, _ALTERNATING = "closed", "single_lane_alternating"
_STATE_SENTENCES = {
    _CLOSED: re.compile(r"(?:^|\.\s+)road closed\.", re.I),
    _ALTERNATING: re.compile(r"(?:^|\.\s+)single lane alternating traffic\.", re.I),
}
"""DriveBC often gives no state, and says it in a sentence of its own."""
_IS_IN_FORCE = {"active": True, "archived": False}
_UNNAMED_ROAD = "Other Roads"


def read_open511(feed: dict[str, Any]) -> Report:
    report = read_entries(feed["events"], _conditions)
    return replace(report, faults=[*report.faults, UnreadPages()]) if has_next_page(feed) else report


def has_next_page(feed: dict[str, Any]) -> bool:
    """DriveBC never links to the next page, so a full one may have another after it."""
    match feed.get("pagination"):
        case {"next_url": link}:
            return bool(link)
        case {"offset": _}:
            return bool(feed["events"]) and len(feed["events"]) % DRIVEBC_PAGE_SIZE == 0
    return False


def is_from_drivebc(event: object) -> bool:
    if not isinstance(event, dict):
        return False
    return keyword(event.get("id")).startswith("drivebc.ca/") or "open511.gov.bc.ca" in keyword(
        event.get("jurisdiction_url")
    )


def _conditions(event: dict[str, Any]) -> list[RoadCondition]:
    said = next(
        (state for state, words in _STATE_SENTENCES.items() if words.search(event.get("description") or "")), ""
    )
    states = ((road, keyword(road.get("state")) or said) for road in event.get("roads") or [{}])
    affected = [(road, state) for road, state in states if state in _STATE_SENTENCES]
    if not affected or not _IS_IN_FORCE[keyword(event["status"])]:
        return []
    lines = lines_of(event["geography"])
    zone = ZoneInfo(event["timezone"]) if event.get("timezone") else zone_at(lines[0][0])
    # The specification has intervals in local time. DriveBC writes them in UTC, and its own site reads them so.
    periods, exceptions = _schedule(event["schedule"], zone, UTC if is_from_drivebc(event) else zone)
    conditions: list[RoadCondition] = []
    for road, state in affected:
        caution = None if state == _CLOSED else AlternatingTraffic(label(road.get("name")).removeprefix(_UNNAMED_ROAD))
        heading = None if caution else heading_of(road.get("direction"))
        for line in lines:
            conditions += directed(RoadCondition(line, None, periods, exceptions, caution=caution), heading)
    return list(dict.fromkeys(conditions))


def _schedule(schedule: dict[str, Any], zone: tzinfo, interval_zone: tzinfo) -> tuple[_Periods, _Periods]:
    """The periods and their exceptions."""
    if not schedule.get("recurring_schedules"):
        return tuple(_interval(text, interval_zone) for text in schedule["intervals"]), ()
    periods = [_recurring(one, zone) for one in schedule["recurring_schedules"]]
    # An exception is a date that is left out, or that has the hours which follow it instead.
    exceptions: list[ValidityPeriod] = []
    for text in schedule.get("exceptions") or ():
        day, hours = date_and_rest(text)
        changed, whole_day = [_on(day, zone, span) for span in hours.split()], _on(day, zone)
        periods += changed
        exceptions += (ValidityPeriod(*gap) for gap in gaps((whole_day.start, whole_day.end), changed))
    return tuple(periods), tuple(exceptions)


def _interval(text: str, zone: tzinfo) -> ValidityPeriod:
    start, end = text.split("/")
    return ValidityPeriod(read_moment(start, DAWN_OF_TIME, zone), read_moment(end, END_OF_TIME, zone))


def _on(day: date, zone: tzinfo, span: str = "-") -> ValidityPeriod:
    opens, is_span, closes = span.partition("-")
    if not is_span:
        raise InvalidArgument(BadValue(repr(label(span)), "not hours such as 10:00-12:00"))
    hours = {"daily_start_time": opens, "daily_end_time": closes}
    return _recurring({"start_date": str(day), "end_date": str(day), **hours}, zone)


def _recurring(schedule: dict[str, Any], zone: tzinfo) -> ValidityPeriod:
    opens, closes = (
        read_clock(schedule.get(f"daily_{end}_time") or "00:00").replace(tzinfo=None) for end in ("start", "end")
    )
    end = END_OF_TIME
    if schedule.get("end_date"):
        last_day = min(read_date(schedule["end_date"]), END_OF_TIME.date())
        end = datetime.combine(last_day + timedelta(closes <= opens), closes, zone)
    start = datetime.combine(read_date(schedule["start_date"]), opens, zone)
    days = DayFilter(frozenset(map(int, schedule.get("days") or ())))
    return ValidityPeriod(start, end, (opens, closes), days, zone)
