"""The area that a data set covers."""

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

    def rings(self) -> list[list[list[Point]]]:
        """Each polygon as its outline and then its holes."""
        return [
            [[Point(lat, lng) for lng, lat in ring.coords] for ring in shapely.get_rings(polygon)]
            for polygon in shapely.get_parts(self.shape)
        ]
