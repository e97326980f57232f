"""Finds the part of a feed that concerns a region, so that the rest is never held in memory."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.coverage import Coverage
from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import NONE, Array, find
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.cells import ID, LATITUDE, LONGITUDE, OPTIONAL_ID
from thataway.routes.transit.gtfs.tables import Columns, FeedTables, RowFilter

MARGIN_DEGREES = 0.1
"""Some kilometres. A journey between two places in a region may change just outside it."""


class Clip(NamedTuple):
    """A trip is kept whole if any of its stops is in or near the region. All keys are sorted."""

    far_stops: Array
    far_parents: Array
    """The parent station of each."""
    trips: Array | None = None
    """The trips to keep. None where the whole feed is kept."""
    far_services: Array = np.empty(0, np.int64)
    """Those that only the other trips use."""

    def trip_filter(self) -> RowFilter | None:
        return None if self.trips is None else among("trip_id", self.trips)

    def unused_stops(self, called_at: Array) -> Array:
        is_used = np.isin(self.far_stops, called_at)
        unused: Array = self.far_stops[~is_used & ~np.isin(self.far_stops, self.far_parents[is_used])]
        return unused


def among(column: str, sorted_keys: Array) -> RowFilter:
    return RowFilter(column, lambda keys: find(sorted_keys, keys) != NONE)


def excluding(column: str, sorted_keys: Array) -> RowFilter:
    return RowFilter(column, lambda keys: find(sorted_keys, keys) == NONE)


def surroundings(coverage: Coverage) -> BaseGeometry:
    area = coverage.shape.simplify(MARGIN_DEGREES / 10).buffer(MARGIN_DEGREES)
    shapely.prepare(area)
    return area


def lacks_position(stops: Columns) -> Array:
    lat, lng = stops["stop_lat"], stops["stop_lon"]
    lacking: Array = np.isnan(lat + lng) | ((lat == 0) & (lng == 0))
    return lacking


def clip_to(tables: FeedTables, area: BaseGeometry) -> Clip:
    stops = tables.read(
        "stops.txt", required=True, stop_id=ID, stop_lat=LATITUDE, stop_lon=LONGITUDE, parent_station=OPTIONAL_ID
    )
    is_near = shapely.intersects_xy(area, stops["stop_lon"], stops["stop_lat"])
    is_far = ~is_near & ~lacks_position(stops)
    if is_far.any() and not is_near.any():
        is_swapped = shapely.intersects_xy(area, stops["stop_lat"], stops["stop_lon"]).any()
        raise InvalidArgument(notices.StopsSwapped() if is_swapped else notices.NoTripsInRegion())
    # A station is kept with its platforms, and an ID that is there twice is kept if either row is.
    is_far &= ~np.isin(stops["stop_id"], np.union1d(stops["stop_id"][~is_far], stops["parent_station"][~is_far]))
    far_stops, rows = np.unique(stops["stop_id"][is_far], return_index=True)
    clip = Clip(far_stops, stops["parent_station"][is_far][rows])
    if not len(far_stops):
        return clip
    # An unknown stop counts as near, so that its trip is read and the fault reported. A blank one is an on-demand zone.
    near_calls = excluding("stop_id", np.union1d(far_stops, [0]))
    chunks = tables.chunks("stop_times.txt", near_calls, required=True, trip_id=ID, stop_id=ID)
    trips = np.unique(np.concatenate([np.unique(chunk["trip_id"]) for chunk in chunks]))
    if not len(trips):
        raise InvalidArgument(notices.NoTripsInRegion())
    used, local = np.empty(0, np.int64), np.empty(0, np.int64)
    for chunk in tables.chunks("trips.txt", required=True, trip_id=ID, service_id=ID):
        used = np.union1d(used, chunk["service_id"])
        local = np.union1d(local, chunk["service_id"][find(trips, chunk["trip_id"]) != NONE])
    return clip._replace(trips=trips, far_services=np.setdiff1d(used, local))
