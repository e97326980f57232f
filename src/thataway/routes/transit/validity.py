"""Checks that the timetables cover a date, and says which dates they do cover."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from thataway.core.errors import NotCovered
from thataway.core.notices import Notice
from thataway.routes.arrays import Array
from thataway.routes.transit.days import covers, local_day
from thataway.routes.transit.layout import CompiledFeed, TimetableArrays
from thataway.routes.transit.notices import DateNotCovered, FeedDates, SomeFeedsLapsed


def feeds_at(tables: TimetableArrays, stops: Array) -> list[CompiledFeed]:
    return [tables.feeds[feed] for feed in np.flatnonzero(np.bincount(tables.stops["feed"][stops]))]


def require_cover(feeds: Sequence[CompiledFeed], moment: int) -> None:
    """Raises NotCovered if none of these feeds covers the moment."""
    if feeds and not any(covers(feed, moment) for feed in feeds):
        raise uncovered(feeds, moment)


def uncovered(feeds: Sequence[CompiledFeed], moment: int) -> NotCovered:
    return NotCovered(DateNotCovered(_local_date(feeds, moment), dates_of(feeds)))


def lapse_notices(feeds: Sequence[CompiledFeed], moment: int) -> list[Notice]:
    lapsed = [feed for feed in feeds if not covers(feed, moment)]
    return [SomeFeedsLapsed(_local_date(feeds, moment), dates_of(lapsed))] if lapsed else []


def dates_of(feeds: Sequence[CompiledFeed]) -> FeedDates:
    spans = (
        (tuple(feed.agencies), date.fromordinal(feed.first_day), date.fromordinal(feed.last_day)) for feed in feeds
    )
    return FeedDates(tuple(dict.fromkeys(spans)))


def _local_date(feeds: Sequence[CompiledFeed], moment: int) -> date:
    return date.fromordinal(local_day(feeds[0], moment))
