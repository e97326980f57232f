"""Summarises the installed regions for the `regions` command."""

from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import NotRequired, TypedDict

import shapely

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition
from thataway.core.geo import Point
from thataway.core.notices import Audience
from thataway.core.plane import Plane
from thataway.core.settings import Settings
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.shapes import box_of
from thataway.regions import notices
from thataway.regions.acquire.towns import towns_within
from thataway.regions.background.status import builds_under_way
from thataway.regions.failures import cause_of
from thataway.regions.store.commands import Command
from thataway.regions.store.editions import verified_manifest, with_origins
from thataway.regions.store.manifest import Feed, Manifest
from thataway.regions.store.storage import Storage

_TOWNS_NAMED = 3


class FeedSummary(TypedDict):
    name: str
    agencies: tuple[str, ...]
    firstDay: date | None
    lastDay: date | None
    liveFeeds: int
    warnings: tuple[str, ...]
    error: str | None


class RegionSummary(TypedDict):
    """It holds no URL or path, as those may carry keys."""

    name: str
    problem: str | None
    sources: NotRequired[list[str]]
    bounds: NotRequired[dict[str, float]]
    areaKm2: NotRequired[float]
    towns: NotRequired[list[str]]
    dataDate: NotRequired[date | None]
    dataAgeDays: NotRequired[int | None]
    builtAt: NotRequired[datetime]
    bytes: NotRequired[int]
    timetables: NotRequired[list[FeedSummary]]


def list_regions(settings: Settings, clock: Clock) -> list[RegionSummary]:
    """Newest first, after those that a server is adding."""
    storage = Storage.of(settings)
    storage.tidy()
    editions, gazetteer, today = storage.editions(), Gazetteer(), clock.now().date()
    being_added = (status for status in builds_under_way(settings.home) if status.name not in editions)
    adding = [RegionSummary(name=status.name, problem=status.notice.words(Audience.PERSON)) for status in being_added]
    return adding + [_summary(edition, settings, gazetteer, today) for edition in editions.values()]


def area_km2(manifest: Manifest) -> float:
    parts = shapely.get_parts(manifest.shape)
    square_metres = sum(Plane(Point(part.centroid.y, part.centroid.x)).to_metres(part).area for part in parts)
    return float(round(square_metres / 1000**2, 1))


def summary_of_feed(feed: Feed) -> FeedSummary:
    return FeedSummary(
        name=feed.name,
        agencies=feed.agencies,
        firstDay=feed.first_day,
        lastDay=feed.last_day,
        liveFeeds=len(feed.live),
        warnings=feed.warnings,
        error=feed.error,
    )


def _summary(edition: Path, settings: Settings, gazetteer: Gazetteer, today: date) -> RegionSummary:
    name = edition.parent.name
    try:
        manifest = verified_manifest(Storage.of(settings), edition)
        with suppress(FailedPrecondition):  # Another user's live feeds are not counted.
            manifest = with_origins(edition, manifest)
    except (FailedPrecondition, OSError) as error:
        problem = cause_of(error)
        problem = problem if isinstance(error, FailedPrecondition) else notices.RegionNotOpened(name, "files", problem)
        return RegionSummary(name=name, problem=problem.words(Audience.PERSON))
    box, towns = box_of(manifest.shape), towns_within(manifest.shape, gazetteer)
    outdated = notices.RegionInOldFormat(Command(f"update {name}", settings.folder_options))
    nearest = gazetteer.nearest_town(box.centre)
    return RegionSummary(
        name=name,
        problem=outdated.words(Audience.PERSON) if manifest.is_outdated else None,
        sources=[source.label for source in manifest.sources],
        bounds=box._asdict(),
        areaKm2=area_km2(manifest),
        towns=[town.name for town in towns[:_TOWNS_NAMED]] or ([nearest.name] if nearest else []),
        dataDate=manifest.data_date,
        dataAgeDays=(today - manifest.data_date).days if manifest.data_date else None,
        builtAt=manifest.built_at,
        bytes=manifest.size,
        timetables=[summary_of_feed(feed) for feed in manifest.feeds],
    )
