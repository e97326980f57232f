"""GCJ-02, the shifted positions that Google Maps uses in mainland China. The shift is 100 to 700 m."""

from math import cos, degrees, pi, radians, sin, sqrt

from thataway.core.clock import zone_at
from thataway.core.geo import Box, Point

# Time zones follow the borders, and Hong Kong, Macau and Taiwan each have their own.
_MAINLAND_ZONES = frozenset({"Asia/Shanghai", "Asia/Urumqi"})
_AROUND_MAINLAND = Box(south=17.5, west=73.0, north=54.0, east=135.5)

_SHIFT_ORIGIN = Point(35.0, 105.0)
_KRASOVSKY_RADIUS_M = 6_378_245.0
_KRASOVSKY_ECCENTRICITY_SQUARED = 0.006693421622965943
_ROUNDS_FOR_A_CENTIMETRE = 3


def to_google(point: Point) -> Point:
    """Converts WGS 84 to Google Maps' coordinates."""
    return _shifted(point) if _on_mainland(point) else point


def from_google(shown: Point) -> Point:
    """Converts Google Maps' coordinates to WGS 84."""
    if not _on_mainland(shown):
        return shown
    guess = shown
    for _ in range(_ROUNDS_FOR_A_CENTIMETRE):
        landed = _shifted(guess)
        guess = Point(guess.lat + shown.lat - landed.lat, guess.lng + shown.lng - landed.lng)
    return guess


def _on_mainland(point: Point) -> bool:
    return _AROUND_MAINLAND.holds(point) and zone_at(point).key in _MAINLAND_ZONES


def _shifted(point: Point) -> Point:
    """The formula's coefficients are arbitrary by design."""
    x, y = point.lng - _SHIFT_ORIGIN.lng, point.lat - _SHIFT_ORIGIN.lat
    ripple = _wave(x, 20, 1 / 6) + _wave(x, 20, 1 / 2)
    north_waves = ripple + _wave(y, 20, 1) + _wave(y, 40, 3) + _wave(y, 160, 12) + _wave(y, 320, 30)
    east_waves = ripple + _wave(x, 20, 1) + _wave(x, 40, 3) + _wave(x, 150, 12) + _wave(x, 300, 30)
    north_m = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * sqrt(abs(x)) + north_waves
    east_m = 300 + x + 2 * y + 0.1 * x * x + 0.1 * x * y + 0.1 * sqrt(abs(x)) + east_waves

    flattening = 1 - _KRASOVSKY_ECCENTRICITY_SQUARED * sin(radians(point.lat)) ** 2
    meridian_radius_m = _KRASOVSKY_RADIUS_M * (1 - _KRASOVSKY_ECCENTRICITY_SQUARED) / (flattening * sqrt(flattening))
    parallel_radius_m = _KRASOVSKY_RADIUS_M / sqrt(flattening) * cos(radians(point.lat))
    return Point(point.lat + degrees(north_m / meridian_radius_m), point.lng + degrees(east_m / parallel_radius_m))


def _wave(offset: float, height: float, half_period: float) -> float:
    return 2 / 3 * height * sin(pi * offset / half_period)
