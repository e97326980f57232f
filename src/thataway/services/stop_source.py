"""Offers the stops of the installed timetables to the place search."""

from collections.abc import Sequence
from contextlib import suppress

import shapely

from thataway.core.errors import ThatawayError
from thataway.core.geo import Box
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind, Place
from thataway.places.record import Record
from thataway.places.sources.osm.tagging import record_of
from thataway.regions.registry import RegionRegistry


class TimetableStops:
    """A `NameSource`. Timetables name many stops that the map does not."""

    def __init__(self, registry: RegionRegistry) -> None:
        self._registry = registry

    def named(self, name: str, box: Box | None) -> Sequence[Record]:
        stops = []
        for region in self._registry.regions():
            if not region.manifest.has_timetables:
                continue
            if box and not region.coverage.shape.intersects(shapely.box(box.west, box.south, box.east, box.north)):
                continue
            with suppress(ThatawayError):  # The map's places still serve if a timetable is damaged.
                named = region.timetables.stops_named(name) if region.timetables else []
                stops += [stop for stop in named if region.coverage.holds(stop.point)]
        return [_record(stop) for stop in stops if box is None or box.holds(stop.point)]

    def by_id(self, place_id: PlaceId) -> Record | None:
        for region in self._registry.regions() if place_id.origin is Origin.STOP else ():
            with suppress(ThatawayError):
                timetables = region.timetables if region.coverage.holds(place_id.point) else None
                if timetables and (stop := timetables.stop_with_id(place_id)):
                    return _record(stop)
        return None


def _record(stop: Place) -> Record:
    record = record_of(stop.id, Kind.POINT_OF_INTEREST, {"name": stop.name, **stop.tags})
    record.tags = {**record.tags, **stop.tags}  # They say whom to credit.
    return record
