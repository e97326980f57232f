"""Reads all the feeds of one source, and reports on them together."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from thataway.core.cancellation import checkpoint
from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice, Several
from thataway.routes.transit.feeds import FeedReport, FeedSource
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.archive import FoundFeed, find_feeds
from thataway.routes.transit.gtfs.cells import Texts
from thataway.routes.transit.gtfs.reader import ParsedFeed, read_feed
from thataway.routes.transit.gtfs.tables import FeedTables

MAX_ERRORS_TOLD = 3


class ParsedSource(NamedTuple):
    report: FeedReport
    feeds: list[ParsedFeed]


def read_source(
    source: FeedSource,
    area: BaseGeometry,
    texts: Texts,
    today: date | None = None,
    on_block: Callable[[], None] = checkpoint,
) -> ParsedSource:
    """Among several feeds, a broken one is a warning, and one that lies outside `area` is passed over."""
    try:
        with find_feeds(source) as found:
            outcomes = [
                (one.member if len(found) > 1 else "", _read(one, area, texts, today, on_block)) for one in found
            ]
    except InvalidArgument as error:
        return ParsedSource(FeedReport(source.name, error=error.notice), [])
    feeds = [outcome for _, outcome in outcomes if isinstance(outcome, ParsedFeed)]
    told = tuple(
        notices.InMember(member, notice) if member else notice
        for member, outcome in outcomes
        for notice in (outcome.warnings if isinstance(outcome, ParsedFeed) else [outcome])
        if not isinstance(notice, notices.NoTripsInRegion)
    )
    if not feeds:
        cause = Several(told[:MAX_ERRORS_TOLD]) if len(told) > 1 else next(iter(told), notices.NoTripsInRegion())
        return ParsedSource(FeedReport(source.name, error=cause), [])
    report = FeedReport(
        source.name,
        tuple(dict.fromkeys(agency for one in feeds for agency in one.feed.agencies)),
        date.fromordinal(min(one.feed.first_day for one in feeds)),
        date.fromordinal(max(one.feed.last_day for one in feeds)),
        told,
        trips=sum(len(one.schedule.trips) for one in feeds),
        stops=sum(int(np.count_nonzero(np.bincount(one.schedule.calls["stop"]))) for one in feeds),
        faulty_trips=sum(one.faulty_trips for one in feeds),
    )
    return ParsedSource(report, feeds)


def _read(
    found: FoundFeed, area: BaseGeometry, texts: Texts, today: date | None, on_block: Callable[[], None]
) -> ParsedFeed | Notice:
    try:
        with found.open() as files:
            parsed = read_feed(FeedTables(files, on_block), area, texts)
    except InvalidArgument as error:
        return error.notice
    first_day, last_day = map(date.fromordinal, (parsed.feed.first_day, parsed.feed.last_day))
    if today and today > last_day:
        parsed.warnings.append(notices.FeedExpired(last_day))
    if today and today < first_day:
        parsed.warnings.append(notices.FeedNotBegun(first_day))
    return parsed
