"""The area that a data set covers."""

from collections.abc import Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import Point


class Coverage:
    """One or more polygons, with x as longitude and y as latitude."""

    def __init__(self, shape: BaseGeometry) -> None:
        self.shape = shape

    def holds(self, point: Point) -> bool:
        # Not a prepared geometry: GEOS builds those lazily, which is unsafe across threads.
        return bool(self.shape.intersects(shapely.Point(point.lng, point.lat)))

    def holds_all(self, points: Sequence[Point]) -> bool:
        corners = [(lng, lat) for lat, lng in points]
        return not corners or all(shapely.intersects(self.shape, shapely.points(corners)))

    def rings(self) -> list[list[list[Point]]]:
        """Each polygon as its outline and then its holes."""
        return [
            [[Point(lat, lng) for lng, lat in ring.coords] for ring in shapely.get_rings(polygon)]
            for polygon in shapely.get_parts(self.shape)
        ]
