"""Gives an island that is mapped as a point the outline of the coast round it."""

from collections.abc import Sequence

import shapely

from thataway.places.index.sites import outlines_of
from thataway.places.record import Record
from thataway.places.shapes import box_of, radius_of

_ISLANDS = ("island", "islet")


def outline_islands(records: Sequence[Record], coasts: Sequence[bytes]) -> None:
    """`coasts` are lines. An island whose coast does not close among them keeps its estimated reach."""
    islands = [record for record in records if record.tags.get("place") in _ISLANDS and record.extent is None]
    if not islands or not coasts:
        return
    land = shapely.STRtree(shapely.get_parts(shapely.polygonize(shapely.from_wkb(coasts))))
    for island in islands:
        around = land.geometries.take(land.query(shapely.Point(island.point.lng, island.point.lat), "within"))
        for _, wkb in outlines_of(around[:1]):
            island.extent = box_of(around[0])
            island.radius_m, island.wkb = radius_of(island.extent), wkb
