"""What the server has data for just now: regions, fetched areas, and builds under way."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.commands import program
from thataway.core.coverage import Coverage
from thataway.core.geo import Box
from thataway.core.notices import Audience
from thataway.places.gazetteer.gazetteer import shared_gazetteer
from thataway.places.shapes import box_of, point_of
from thataway.regions.acquire.towns import towns_within
from thataway.regions.background.status import builds_under_way
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.grid import shape_of
from thataway.regions.cells.inventory import cells_kept
from thataway.regions.region import Region
from thataway.regions.sample import SAMPLE_NAME
from thataway.regions.store.manifest import Feed
from thataway.server.map.wire import encoded_areas
from thataway.services.context import Context, Services
from thataway.tools.common.wire import Input

_OUTLINE_STEPS = 1000
"""An outline is simplified to this fraction of its width."""
_EXPIRES_SOON_DAYS = 14
_OPENING_RADIUS_M = 2_000
_REGIONS_REMEMBERED = 256


def answer(request: Input, context: Context) -> dict[str, Any]:
    services = context.services
    now, regions = services.clock.now(), services.registry.regions()
    options = services.settings.folder_options
    cells = cells_kept(CellCache(services.settings)) if services.areas else set()
    return {
        "now": now,
        "add": f'{program()} add "Lyon, France"{options}',
        "fetches": bool(services.areas),
        "regions": [_region(region, now.date(), options) for region in regions],
        "fetched": [_named(area, services) for area in shapely.get_parts(shape_of(cells))],
        "builds": list(_builds(services)),
        "problems": [problem.words(Audience.PERSON) for problem in services.registry.problems()],
    }


def _region(region: Region, today: date, options: str) -> dict[str, Any]:
    manifest = region.manifest
    return {
        "name": region.name,
        "isSample": region.name == SAMPLE_NAME,
        "edition": region.folder.name,
        "mapDate": manifest.data_date,
        "timetables": [_timetable(feed, today) for feed in manifest.feeds],
        "update": f"{program()} update {region.name}{options}",
        **_whereabouts(manifest.coverage),
    }


@lru_cache(_REGIONS_REMEMBERED)
def _whereabouts(coverage: str) -> dict[str, Any]:
    """A region's outline, and the box in which the map opens: the middle of its largest town, or else all of it."""
    shape = shapely.from_wkt(coverage)
    middle = shape
    for town in towns_within(shape, shared_gazetteer())[:1]:
        south, west, north, east = Box.around(town.point, _OPENING_RADIUS_M)
        middle = shapely.clip_by_rect(shape, west, south, east, north) if west < east else shape
    return {"areas": _outline(shape), "box": list(box_of(middle))}


def _timetable(feed: Feed, today: date) -> dict[str, Any]:
    first, last = feed.first_day or date.min, feed.last_day or date.max
    states = {
        "unusable": bool(feed.error),
        "expired": last < today,
        "future": first > today,
        "expiring": (last - today).days < _EXPIRES_SOON_DAYS,
    }
    return {
        "name": feed.name,
        "agencies": feed.agencies,
        "firstDay": feed.first_day,
        "lastDay": feed.last_day,
        "isLive": bool(feed.live),
        "state": next(filter(states.get, states), "current"),
        "error": feed.error,
    }


def _builds(services: Services) -> Iterator[dict[str, Any]]:
    for status in builds_under_way(services.settings.home):
        areas = _outline(status.shape) if status.shape else []
        yield {"name": status.name, "stage": status.stages, "failure": status.failure, "areas": areas}
    for job, child in services.areas.fetcher.active() if services.areas else ():
        yield _named(shape_of(job.cells), services) | {"stage": f"{child.stage}, {child.share:.0%}"}


def _named(area: BaseGeometry, services: Services) -> dict[str, Any]:
    town = services.finder.town_near(point_of(area))
    return {"name": f"Around {town.name}" if town else "At sea", "areas": _outline(area)}


def _outline(shape: BaseGeometry) -> list[list[str]]:
    west, _, east, _ = shape.bounds
    return encoded_areas(Coverage(shape.simplify((east - west) / _OUTLINE_STEPS)).rings())
