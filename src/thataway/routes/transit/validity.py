"""Says which dates the timetables cover."""

from collections.abc import Sequence
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np

from thataway.core.errors import NotCovered
from thataway.routes.arrays import Array
from thataway.routes.transit.days import covers
from thataway.routes.transit.layout import CompiledFeed, TimetableArrays

MAX_NAMED = 4
"""Feeds in a message."""


def feeds_at(tables: TimetableArrays, stops: Array) -> list[CompiledFeed]:
    return [tables.feeds[feed] for feed in np.flatnonzero(np.bincount(tables.stops["feed"][stops]))]


def require_cover(feeds: Sequence[CompiledFeed], moment: int) -> None:
    """Refuse a moment that none of these feeds speaks for."""
    if feeds and not any(covers(feed, moment) for feed in feeds):
        raise uncovered(feeds, moment)


def uncovered(feeds: Sequence[CompiledFeed], moment: int) -> NotCovered:
    return NotCovered(
        f"There is no timetable here for {_local_date(feeds, moment)}: {dates_of(feeds)}. That does not mean that "
        "there is no service. Get newer timetables with `thataway update`, or ask for a date that is covered (for one "
        "far from today, start Thataway with --now)."
    )


def lapse_notices(feeds: Sequence[CompiledFeed], moment: int) -> list[str]:
    lapsed = [feed for feed in feeds if not covers(feed, moment)]
    if not lapsed:
        return []
    return [f"Some services near here have no timetable for {_local_date(feeds, moment)}: {dates_of(lapsed)}."]


def dates_of(feeds: Sequence[CompiledFeed]) -> str:
    spans = list(dict.fromkeys(map(_dates_of_one, feeds)))
    more = [f"and {len(spans) - MAX_NAMED} more (see `thataway regions`)"] if len(spans) > MAX_NAMED else []
    return "; ".join(spans[:MAX_NAMED] + more)


def _dates_of_one(feed: CompiledFeed) -> str:
    whose = feed.agencies[0] + (" and others" if len(feed.agencies) > 1 else "")
    return f"the timetable of {whose} covers {date.fromordinal(feed.first_day)} to {date.fromordinal(feed.last_day)}"


def _local_date(feeds: Sequence[CompiledFeed], moment: int) -> date:
    return datetime.fromtimestamp(moment, ZoneInfo(feeds[0].zone)).date()
