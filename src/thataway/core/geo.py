"""Positions on the Earth and the distances between them."""

from math import asin, cos, radians, sin, sqrt
from typing import NamedTuple

EARTH_RADIUS_M = 6_371_009
METRES_PER_DEGREE = radians(EARTH_RADIUS_M)
_EARTH_DIAMETER_M = 2 * EARTH_RADIUS_M
_A_DEGREE, _HALF_A_DEGREE = radians(1), radians(0.5)


class Point(NamedTuple):
    """A WGS 84 position."""

    lat: float
    lng: float

    def __str__(self) -> str:
        return "%.6f,%.6f" % self  # noqa: UP031 - it takes half the time

    def distance_to(self, other: "Point") -> float:
        """Metres along the great circle."""
        (lat, lng), (other_lat, other_lng) = self, other
        north, east = sin((other_lat - lat) * _HALF_A_DEGREE), sin((other_lng - lng) * _HALF_A_DEGREE)
        chord = north * north + cos(lat * _A_DEGREE) * cos(other_lat * _A_DEGREE) * east * east
        return _EARTH_DIAMETER_M * asin(sqrt(chord) if chord < 1 else 1)


class Box(NamedTuple):
    """A range of latitude and longitude. West beyond east means that it crosses the 180th meridian."""

    south: float
    west: float
    north: float
    east: float

    @classmethod
    def around(cls, centre: Point, radius_m: float) -> "Box":
        """The box that holds a circle."""
        half_height = radius_m / METRES_PER_DEGREE
        south, north = max(-90.0, centre.lat - half_height), min(90.0, centre.lat + half_height)
        half_width = half_height / cos(radians(max(abs(south), abs(north))))
        if half_width >= 180:
            return cls(south, -180.0, north, 180.0)
        return cls(south, wrap_longitude(centre.lng - half_width), north, wrap_longitude(centre.lng + half_width))

    @property
    def width_degrees(self) -> float:
        return self.east - self.west + (360 if self.west > self.east else 0)

    @property
    def centre(self) -> Point:
        return Point((self.south + self.north) / 2, wrap_longitude(self.west + self.width_degrees / 2))

    @property
    def corners(self) -> list[Point]:
        return [Point(lat, lng) for lat in (self.south, self.north) for lng in (self.west, self.east)]

    def holds(self, point: Point) -> bool:
        return self.south <= point.lat <= self.north and (point.lng - self.west) % 360 <= self.width_degrees


def wrap_longitude(degrees: float) -> float:
    return degrees if -180 <= degrees <= 180 else (degrees + 180) % 360 - 180
