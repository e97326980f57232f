"""Google's encoded polyline format."""

from collections.abc import Iterable

from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.core.notices import Notice

GOOGLE_PRECISION = 5

_CHARACTER_OFFSET = 63
_CHUNK_BITS = 5
_MORE = 1 << _CHUNK_BITS
_MAX_NUMBER_BITS = 35


class PolylineDamaged(Notice):
    for_model = "The encoded polyline is damaged. Send it exactly as compute_routes returned it."
    for_person = "The encoded polyline is damaged."


class PolylineCutShort(Notice):
    for_model = "The encoded polyline is cut short. Send it exactly as compute_routes returned it."
    for_person = "The encoded polyline is cut short."


class PolylineOutOfRange(Notice):
    precision: int
    for_model = "The encoded polyline leaves the Earth. It must have {precision} decimals."


def encode(points: Iterable[Point], precision: int = GOOGLE_PRECISION) -> str:
    scale = 10**precision
    text = bytearray()
    previous = (0, 0)
    for point in points:
        current = (round(point.lat * scale), round(point.lng * scale))
        for step in (current[0] - previous[0], current[1] - previous[1]):
            number = ~(step << 1) if step < 0 else step << 1
            while number >= _MORE:
                text.append((_MORE | number % _MORE) + _CHARACTER_OFFSET)
                number >>= _CHUNK_BITS
            text.append(number + _CHARACTER_OFFSET)
        previous = current
    return text.decode()


def decode(text: str, precision: int = GOOGLE_PRECISION) -> list[Point]:
    steps = []
    number = shift = 0
    for character in text:
        chunk = ord(character) - _CHARACTER_OFFSET
        if not 0 <= chunk < 2 * _MORE or shift >= _MAX_NUMBER_BITS:
            raise InvalidArgument(PolylineDamaged())
        number |= (chunk % _MORE) << shift
        shift += _CHUNK_BITS
        if chunk < _MORE:
            steps.append(~(number >> 1) if number & 1 else number >> 1)
            number = shift = 0
    if shift or len(steps) % 2:
        raise InvalidArgument(PolylineCutShort())
    scale = 10**precision
    points = []
    lat = lng = 0
    for north, east in zip(steps[::2], steps[1::2], strict=True):
        lat, lng = lat + north, lng + east
        if abs(lat) > 90 * scale or abs(lng) > 180 * scale:
            raise InvalidArgument(PolylineOutOfRange(precision))
        points.append(Point(lat / scale, lng / scale))
    return points
