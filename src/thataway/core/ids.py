"""Our place IDs. Each carries an identity and a position, so any replica can use it without a look-up."""

import base64
import binascii
import re
import struct
from enum import StrEnum
from typing import NamedTuple

from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.core.notices import Notice

RESOURCE_PREFIX = "places/"
ID_PREFIX = "tw"
# Objects that an editor has not uploaded have negative numbers. Extracts are renumbered to start them here.
FIRST_UNPUBLISHED_NUMBER = 1 << 44

_STEPS_PER_DEGREE = 1_000_000
_NUMBER_BYTES = 7
NUMBER_LIMIT = 256**_NUMBER_BYTES
_FIELDS = struct.Struct(f">c{_NUMBER_BYTES}sii")
_CHECKSUM_BYTES = 2
_SHAPE = re.compile(ID_PREFIX + r"[A-Za-z0-9_-]{24}")


class InvalidPlaceId(Notice):
    text: str
    for_model = (
        "{text!r} is not a valid place ID. Copy an ID exactly as a tool returned it, or send an address instead."
    )
    for_person = "{text!r} is not a valid place ID. Copy it whole, or give an address instead."


class Origin(StrEnum):
    """The data set and type of object that an ID's number belongs to."""

    NODE = "n"
    WAY = "w"
    RELATION = "r"
    GEONAMES = "g"
    POSTCODE = "z"
    POSITION = "p"
    STOP = "b"
    """A stop that only a timetable has. The number is a digest of its name."""
    OVERTURE = "o"
    """A place or an address. The number is a hash of its GERS ID, or of its street and house number."""
    OVERTURE_STREET = "t"
    LANDMARK = "l"
    """An entry of our model-written list. The number is a digest of its country and name."""
    OPENTRAVELDATA = "a"
    NATURAL_EARTH = "e"


class PlaceId(NamedTuple):
    origin: Origin
    number: int
    point: Point

    def __str__(self) -> str:
        fields = _FIELDS.pack(
            self.origin.encode(),
            self.number.to_bytes(_NUMBER_BYTES),
            round(self.point.lat * _STEPS_PER_DEGREE),
            round(self.point.lng * _STEPS_PER_DEGREE),
        )
        return ID_PREFIX + base64.urlsafe_b64encode(fields + _checksum(fields)).decode()

    @classmethod
    def at(cls, point: Point) -> "PlaceId":
        """The ID of a bare position."""
        return cls(Origin.POSITION, 0, point)

    @classmethod
    def parse(cls, text: str) -> "PlaceId":
        """Read an ID. The checksum catches one that a model has miscopied, which would be another place."""
        bare = bare_id(text)
        if _SHAPE.fullmatch(bare):
            packed = base64.urlsafe_b64decode(bare.removeprefix(ID_PREFIX))
            fields = packed[:-_CHECKSUM_BYTES]
            origin, number, lat, lng = _FIELDS.unpack(fields)
            letter, point = origin.decode("latin-1"), Point(lat / _STEPS_PER_DEGREE, lng / _STEPS_PER_DEGREE)
            on_earth = abs(point.lat) <= 90 and abs(point.lng) <= 180
            if packed[-_CHECKSUM_BYTES:] == _checksum(fields) and letter in Origin and on_earth:
                return cls(Origin(letter), int.from_bytes(number), point)
        raise InvalidArgument(InvalidPlaceId(text))


def bare_id(text: str) -> str:
    """An ID, ours or Google's, without the optional `places/`."""
    return text.strip().removeprefix(RESOURCE_PREFIX)


def _checksum(fields: bytes) -> bytes:
    return binascii.crc_hqx(fields, 0xFFFF).to_bytes(_CHECKSUM_BYTES)
