"""Open511 road events, in JSON."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from thataway.core.clock import zone_at
from thataway.routes.traffic.conditions import (
    DAWN_OF_TIME,
    END_OF_TIME,
    EVERY_DAY,
    Report,
    RoadCondition,
    RoadLine,
    ValidityPeriod,
    agreement,
    both_ways,
    gather,
    lines_of,
)

_SAID_TO_BE_CLOSED = re.compile(r"(?:^|\. )Road closed\.")
"""DriveBC gives no state, and says so in a sentence of its own."""
_CLEAR_AGREEMENT = 0.25
_COMPASS_WORDS = {"NORTHBOUND": "N", "EASTBOUND": "E", "SOUTHBOUND": "S", "WESTBOUND": "W"}


def read_open511(feed: dict[str, Any]) -> Report:
    report = gather(feed["events"], _closures)
    match feed:
        case {"pagination": {"next_url": str()}}:
            return replace(report, faults=[*report.faults, "the feed has further pages: raise `limit` in its URL"])
    return report


def _closures(event: dict[str, Any]) -> list[RoadCondition]:
    said = bool(_SAID_TO_BE_CLOSED.search(event.get("description") or ""))
    roads = event.get("roads") or [{}]
    closed = [road for road in roads if (road["state"].upper() == "CLOSED" if road.get("state") else said)]
    if not closed or event["status"].upper() != "ACTIVE":
        return []
    drawn = lines_of(event["geography"])
    zone = ZoneInfo(event["timezone"]) if event.get("timezone") else zone_at(drawn[0][0])
    periods, exceptions = _schedule(event["schedule"], zone)
    lines = (turned for road in closed for line in drawn for turned in _heading(line, road.get("direction") or "BOTH"))
    return [RoadCondition(line, None, periods, exceptions) for line in dict.fromkeys(lines)]


def _heading(line: RoadLine, direction: str) -> list[RoadLine]:
    """The order of an event's points means nothing, so only the compass tells the direction."""
    direction = direction.upper()
    if direction in ("BOTH", "NONE"):
        return both_ways(line)
    share = agreement(line, _COMPASS_WORDS.get(direction, direction)) if len(line) > 1 else 0
    if abs(share) < _CLEAR_AGREEMENT:
        raise ValueError("its direction cannot be told from its geography")
    return [line if share > 0 else line[::-1]]


def _schedule(schedule: dict[str, Any], zone: tzinfo) -> tuple[tuple[ValidityPeriod, ...], tuple[ValidityPeriod, ...]]:
    if not schedule.get("recurring_schedules"):
        return tuple(_interval(text, zone) for text in schedule["intervals"]), ()
    periods = [_recurring(one, zone) for one in schedule["recurring_schedules"]]
    # An exception is a date that is left out, or that has the hours which follow it instead.
    exceptions: list[ValidityPeriod] = []
    for text in schedule.get("exceptions") or ():
        day, *hours = text.split()
        changed = [_recurring(_on(day, *span.split("-")), zone) for span in hours]
        periods += changed
        exceptions += _around(_recurring(_on(day), zone), changed)
    return tuple(periods), tuple(exceptions)


def _on(day: str, opens: str | None = None, closes: str | None = None) -> dict[str, Any]:
    return {"start_date": day, "end_date": day, "daily_start_time": opens, "daily_end_time": closes}


def _around(day: ValidityPeriod, kept: list[ValidityPeriod]) -> Iterator[ValidityPeriod]:
    """The parts of a day that lie outside these periods."""
    start = day.start
    for begin, end in sorted(part for period in kept for part in period.overlap(day.start, day.end)):
        yield ValidityPeriod(start, begin)
        start = end
    yield ValidityPeriod(start, day.end)


def _interval(text: str, zone: tzinfo) -> ValidityPeriod:
    def read(part: str) -> datetime:
        local = datetime.fromisoformat(part)
        return local if local.tzinfo else local.replace(tzinfo=zone)

    start, end = text.split("/")
    return ValidityPeriod(read(start) if start else DAWN_OF_TIME, read(end) if end else END_OF_TIME)


def _recurring(schedule: dict[str, Any], zone: tzinfo) -> ValidityPeriod:
    opens, closes = (time.fromisoformat(schedule.get(f"daily_{end}_time") or "00:00") for end in ("start", "end"))
    end = END_OF_TIME
    if schedule.get("end_date"):
        end = datetime.combine(date.fromisoformat(schedule["end_date"]) + timedelta(closes <= opens), closes, zone)
    start = datetime.combine(date.fromisoformat(schedule["start_date"]), opens, zone)
    return ValidityPeriod(start, end, (opens, closes), frozenset(map(int, schedule.get("days") or EVERY_DAY)), zone)
