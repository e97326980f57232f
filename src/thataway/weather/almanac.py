"""When the sun and the moon rise and set, over a level horizon at sea level."""

import math
from bisect import bisect_left
from datetime import UTC, datetime
from functools import lru_cache
from itertools import pairwise

import ephem

from thataway.core.geo import Point
from thataway.weather.periods import HOUR_S, MINUTE_S
from thataway.weather.report import Almanac, MoonPhase

_REFRACTION = math.radians(34 / 60)
_HALF_DAY_S = 12 * HOUR_S
_MOON_STEP_S = 30 * MINUTE_S
_QUARTERS = 4


@lru_cache(maxsize=4096)
def almanac_of_day(point: Point, start: int, end: int) -> Almanac:
    """Sunrise and sunset are those on either side of the day's noon, even where the sun sets after midnight."""
    sun, moon = _Ephemeris(point, ephem.Sun()), _Ephemeris(point, ephem.Moon())
    noon = sun.highest_after(start)
    moon_steps = list(pairwise([*range(start, end, _MOON_STEP_S), end]))
    return Almanac(
        sun.crossing(noon - _HALF_DAY_S, noon, rising=True),
        sun.crossing(noon, noon + _HALF_DAY_S, rising=False),
        _moon_phase(start, end),
        tuple(filter(None, (moon.crossing(*step, rising=True) for step in moon_steps))),
        tuple(filter(None, (moon.crossing(*step, rising=False) for step in moon_steps))),
    )


class _Ephemeris:
    """The risings and settings of the sun or the moon at one place.

    ephem's own search for risings gives up on a body that is circumpolar at the start, though it may rise hours later.
    """

    def __init__(self, point: Point, body: ephem.Body) -> None:
        self._body = body
        self._observer = ephem.Observer()
        self._observer.lat, self._observer.lon = math.radians(point.lat), math.radians(point.lng)
        self._observer.pressure = 0  # Almanacs use a fixed refraction instead of ephem's model.
        self._seen: dict[int, bool] = {}

    def highest_after(self, moment: int) -> int:
        transit = self._observer.next_transit(self._body, start=_utc(moment))  # type: ignore[no-untyped-call]
        return int(transit.datetime().replace(tzinfo=UTC).timestamp())

    def crossing(self, start: int, end: int, *, rising: bool) -> datetime | None:
        if self._is_up(start) == rising or self._is_up(end) != rising:
            return None
        return _utc(start + bisect_left(range(start, end - 1), True, key=lambda at: self._is_up(at) == rising))

    def _is_up(self, moment: int) -> bool:
        if moment not in self._seen:
            self._observer.date = _utc(moment)
            self._body.compute(self._observer)
            self._seen[moment] = self._body.alt + self._body.radius + _REFRACTION > 0
        return self._seen[moment]


def _moon_phase(start: int, end: int) -> MoonPhase:
    """A new, quarter or full moon names only the day on which it happens."""
    first, last = _quarter(start), _quarter(end)
    return MoonPhase(2 * first + 1 if first == last else 2 * last)


def _quarter(moment: int) -> int:
    bodies = ephem.Moon(_utc(moment)), ephem.Sun(_utc(moment))
    moon, sun = (ephem.Ecliptic(body).lon for body in bodies)  # type: ignore[no-untyped-call]
    return math.floor(float(moon - sun) / math.tau * _QUARTERS) % _QUARTERS


def _utc(moment: int) -> datetime:
    return datetime.fromtimestamp(moment, UTC)
