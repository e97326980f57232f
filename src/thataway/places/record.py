"""The record: the document model that all place sources share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson
import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind

type Tags = Mapping[str, str]
type Name = tuple[str, float]
"""A folded name, and how surely it names the place, up to 1."""


class Locality(NamedTuple):
    town: str = ""
    geonames_id: int = 0
    country_code: str = ""


class House(NamedTuple):
    """An address. It is kept inside its street."""

    origin: str
    number: int
    lat: float
    lng: float
    house_number: str
    postcode: str
    town: str
    interpolated: bool

    @property
    def id(self) -> PlaceId:
        return PlaceId(Origin(self.origin), self.number, Point(self.lat, self.lng))


@dataclass(slots=True)
class Record:
    id: PlaceId
    kind: Kind
    tags: Tags
    names: Sequence[Name]
    categories: Sequence[str]
    """The vocabulary's keys for its kinds, cuisines and attributes."""
    prominence: float
    """From 0 to 1."""
    radius_m: float = 0
    extent: Box | None = None
    locality: Locality = Locality()  # noqa: RUF009 - it is immutable
    entrances: tuple[Point, ...] = ()
    wkb: bytes | memoryview = b""
    """The outline or line of anything large."""
    packed_houses: bytes | memoryview = b""
    """For a street, JSON: the rows of `House` under each key of their number."""
    fame: float = 0
    """From 0 to 1: how widely known the place itself is, whatever its kind."""

    @property
    def point(self) -> Point:
        return self.id.point

    def shape(self) -> BaseGeometry | None:
        return shapely.from_wkb(bytes(self.wkb)) if self.wkb else None

    def house_rows(self) -> dict[str, list[list[Any]]]:
        """The fields of each `House`, under the keys of its number."""
        return orjson.loads(self.packed_houses) if self.packed_houses else {}

    def houses(self, key: str | None = None) -> list[House]:
        """The houses with one number, or all of them."""
        rows = self.house_rows()
        return [House(*row) for same in (rows.values() if key is None else [rows.get(key, ())]) for row in same]
