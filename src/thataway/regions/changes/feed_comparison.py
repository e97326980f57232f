"""Tells whether a new download of a feed is worse than the installed one."""

from datetime import date

from thataway.core.notices import Notice
from thataway.regions.changes import notices
from thataway.routes.transit.feeds import FeedReport

MIN_STOPS_KEPT = 0.6
MIN_TRIPS_KEPT = 1 / 3
"""Lower, because a feed that lists each day's trips apart shrinks with the period that it covers."""
MAX_NEW_FAULTS = 0.02
"""The share of trips that may newly be unreadable."""


def feed_flaw(old: FeedReport, new: FeedReport, today: date) -> Notice | None:
    """Both were read without an error."""
    assert old.first_day and old.last_day and new.first_day and new.last_day  # noqa: PT018
    if new.last_day < min(today, old.last_day):
        return notices.NewFeedExpired(new.last_day)
    if old.last_day < today <= new.last_day:
        return None  # Any timetable for today or later is better than none.
    if old.first_day <= today < new.first_day:
        return notices.NewFeedNotBegun(new.first_day)
    if _faulty_share(new) > _faulty_share(old) + MAX_NEW_FAULTS:
        return notices.FeedHasFaults(new.faulty_trips, next(iter(new.warnings), None))
    if new.stops < MIN_STOPS_KEPT * old.stops:
        return notices.FeedShrank("stops", new.stops, old.stops)
    if new.trips < MIN_TRIPS_KEPT * old.trips:
        return notices.FeedShrank("trips", new.trips, old.trips)
    return None


def _faulty_share(report: FeedReport) -> float:
    return report.faulty_trips / max(1, report.trips + report.faulty_trips)
