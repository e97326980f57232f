"""The facts that `thataway regions` shows."""

from datetime import date, datetime
from pathlib import Path
from typing import NotRequired, TypedDict

import shapely

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition
from thataway.core.geo import Point
from thataway.core.plane import Plane
from thataway.core.settings import Settings
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire.towns import box_of, towns_within
from thataway.regions.background.status import builds_under_way
from thataway.regions.store.manifest import Feed, Manifest
from thataway.regions.store.storage import Storage, sound_manifest

_TOWNS_NAMED = 3


class Timetable(TypedDict):
    name: str
    agencies: tuple[str, ...]
    firstDay: date | None
    lastDay: date | None
    liveFeeds: int
    warnings: tuple[str, ...]
    error: str | None


class Listed(TypedDict):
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
    timetables: NotRequired[list[Timetable]]


def list_regions(settings: Settings, clock: Clock) -> list[Listed]:
    """Newest first, after those that a server is adding."""
    storage = Storage.of(settings)
    storage.tidy()
    editions, gazetteer = storage.editions(), Gazetteer()
    adding = [Listed(name=s.name, problem=s.report) for s in builds_under_way(settings.home) if s.name not in editions]
    return adding + [_listed(name, edition, gazetteer, clock.now().date()) for name, edition in editions.items()]


def area_km2(manifest: Manifest) -> float:
    parts = shapely.get_parts(manifest.shape)
    square_metres = sum(Plane(Point(part.centroid.y, part.centroid.x)).to_metres(part).area for part in parts)
    return float(round(square_metres / 1000**2, 1))


def timetable_of(feed: Feed) -> Timetable:
    return Timetable(
        name=feed.name,
        agencies=feed.agencies,
        firstDay=feed.first_day,
        lastDay=feed.last_day,
        liveFeeds=len(feed.live),
        warnings=feed.warnings,
        error=feed.error,
    )


def _listed(name: str, edition: Path, gazetteer: Gazetteer, today: date) -> Listed:
    try:
        manifest = sound_manifest(edition, contents=True)
    except FailedPrecondition as error:
        return Listed(name=name, problem=str(error))
    box, towns = box_of(manifest.shape), towns_within(manifest.shape, gazetteer)
    nearest = gazetteer.nearest_town(box.centre)
    return Listed(
        name=name,
        problem=f"It was built by another release. Run `thataway update {name}`." if manifest.is_outdated else None,
        sources=[source.label for source in manifest.sources],
        bounds=box._asdict(),
        areaKm2=area_km2(manifest),
        towns=[town.name for town in towns[:_TOWNS_NAMED]] or ([nearest.name] if nearest else []),
        dataDate=manifest.data_date,
        dataAgeDays=(today - manifest.data_date).days if manifest.data_date else None,
        builtAt=manifest.built_at,
        bytes=manifest.size,
        timetables=[timetable_of(feed) for feed in manifest.feeds],
    )
