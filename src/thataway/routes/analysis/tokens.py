"""Retrieval tokens. Each holds the trip that gave a route, so any replica can plan it again without a look-up.

A token is "rt1" and then, in URL-safe base 64, variable-length numbers followed by their CRC-32: the switches, the
time, the route's length, and for each waypoint the origin and number of its ID and its step from the one before.
"""

import base64
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import batched
from typing import NamedTuple

from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Place
from thataway.routes.analysis.notices import DamagedRouteToken
from thataway.routes.trip import Mode, Modifiers, Route, Trip

_PREFIX = "rt1"
_SHAPE = re.compile(_PREFIX + r"[A-Za-z0-9_-]{12,800}")
_CHECKSUM_BYTES = 4
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MINUTE = timedelta(minutes=1)
_LAST_MINUTE = (datetime(9000, 1, 1, tzinfo=UTC) - _EPOCH) // _MINUTE
_STEPS_PER_DEGREE = 1_000_000
_SWITCHES = 7
_WAYPOINTS = range(2, 28)
_NUMBERS = range(1 << 56)
_MORE = 128


class Recipe(NamedTuple):
    """How to find a driving route again."""

    waypoints: Sequence[PlaceId]
    """In the order of the visits."""
    time: datetime
    distance_m: int
    """Tells the route from its alternatives, and shows whether the map has changed."""
    arrive_by: bool
    live: bool
    alternatives: bool
    modifiers: Modifiers
    is_time_given: bool = False

    def trip(self, places: Sequence[Place], now: datetime) -> Trip:
        """Traffic is known only from now on, so a trip with traffic whose time has passed sets out now."""
        is_late = self.live and self.time < now
        return Trip(
            places,
            Mode.DRIVE,
            now if is_late else self.time,
            arrive_by=self.arrive_by and not is_late,
            live=self.live,
            alternatives=self.alternatives,
            modifiers=self.modifiers,
            is_time_given=self.is_time_given,
        )


def token_for(trip: Trip, route: Route) -> str:
    wishes = trip.modifiers
    switches = trip.arrive_by | trip.live << 1 | trip.alternatives << 2 | trip.is_time_given << 6
    switches |= wishes.avoid_tolls << 3 | wishes.avoid_highways << 4 | wishes.avoid_ferries << 5
    numbers = [switches, (trip.time - _EPOCH) // _MINUTE, round(route.distance_m)]
    last_lat = last_lng = 0
    for place in route.waypoints:
        origin, number, point = place.id
        lat, lng = round(point.lat * _STEPS_PER_DEGREE), round(point.lng * _STEPS_PER_DEGREE)
        numbers += (ord(origin) - ord("a"), number, lat - last_lat, lng - last_lng)
        last_lat, last_lng = lat, lng
    body = _packed(numbers)
    return _PREFIX + base64.urlsafe_b64encode(body + _checksum(body)).decode().rstrip("=")


def read_token(text: str) -> Recipe:
    """The checksum catches a token that a model has miscopied, which would be another route."""
    try:
        return _recipe(list(_unpacked(_body(text.strip()))))
    except (ValueError, OverflowError):
        raise InvalidArgument(DamagedRouteToken()) from None


def _body(token: str) -> bytes:
    if not _SHAPE.fullmatch(token):
        raise ValueError
    packed = base64.urlsafe_b64decode(token.removeprefix(_PREFIX) + "==")
    body = packed[:-_CHECKSUM_BYTES]
    if packed[-_CHECKSUM_BYTES:] != _checksum(body):
        raise ValueError
    return body


def _recipe(numbers: Sequence[int]) -> Recipe:
    switches, minutes, distance_m, *rest = numbers
    waypoints = []
    lat = lng = 0
    for letter, number, north, east in batched(rest, 4):
        lat, lng = lat + north, lng + east
        point = Point(lat / _STEPS_PER_DEGREE, lng / _STEPS_PER_DEGREE)
        if abs(point.lat) > 90 or abs(point.lng) > 180 or number not in _NUMBERS:
            raise ValueError
        waypoints.append(PlaceId(Origin(chr(ord("a") + letter)), number, point))
    if len(waypoints) not in _WAYPOINTS or distance_m not in _NUMBERS or not 0 <= minutes <= _LAST_MINUTE:
        raise ValueError
    arrive_by, live, alternatives, *wishes, is_time_given = (bool(switches >> bit & 1) for bit in range(_SWITCHES))
    return Recipe(
        waypoints,
        _EPOCH + minutes * _MINUTE,
        distance_m,
        arrive_by,
        live,
        alternatives,
        Modifiers(*wishes),
        is_time_given,
    )


def _packed(numbers: Iterable[int]) -> bytes:
    body = bytearray()
    for signed in numbers:
        number = ~(signed << 1) if signed < 0 else signed << 1
        while number >= _MORE:
            body.append(_MORE + number % _MORE)
            number //= _MORE
        body.append(number)
    return bytes(body)


def _unpacked(body: bytes) -> Iterator[int]:
    number, scale = 0, 1
    for byte in body:
        number, scale = number + byte % _MORE * scale, scale * _MORE
        if byte < _MORE:
            yield ~(number >> 1) if number & 1 else number >> 1
            number, scale = 0, 1


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)
