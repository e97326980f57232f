"""Hands a region's feeds to the timetable compiler, and records what it reports."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from thataway.core.coverage import Coverage
from thataway.core.notices import Audience, sentences
from thataway.core.progress import Progress
from thataway.regions.store.manifest import TIMETABLES, Feed
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.transit.build import build_timetables
from thataway.routes.transit.feeds import FeedReport, FeedSource


def feed_source(feed: Feed, path: Path) -> FeedSource:
    return FeedSource(feed.name, path, feed.member)


def compile_feeds(
    feeds: Sequence[Feed],
    edition: Path,
    streets: Callable[[], LocalStreets],
    coverage: Coverage,
    today: date,
    progress: Progress,
) -> tuple[Feed, ...]:
    """The feeds, each with what the compiler found."""
    sources = [feed_source(feed, edition / feed.kept_as) for feed in feeds if feed.kept_as]
    if not sources:
        return tuple(feeds)
    (folder := edition / TIMETABLES).mkdir()
    reports = iter(build_timetables(sources, streets, coverage, folder, progress, today=today))
    return tuple(_reported(feed, next(reports)) if feed.kept_as else feed for feed in feeds)


def _reported(feed: Feed, report: FeedReport) -> Feed:
    findings = {
        "agencies": report.agencies,
        "first_day": report.first_day,
        "last_day": report.last_day,
        "warnings": sentences(report.warnings, Audience.PERSON),
        "error": report.error and report.error.words(Audience.PERSON),
    }
    return Feed(**feed.model_dump() | findings)
