"""The place that all domains share, and the credit for its data."""

from collections.abc import Iterable, Mapping
from dataclasses import field
from enum import StrEnum
from typing import NamedTuple

from thataway.core.geo import Box, Point
from thataway.core.ids import FIRST_UNPUBLISHED_NUMBER, Origin, PlaceId
from thataway.core.urls import is_url
from thataway.core.values import value

OPENSTREETMAP = "OpenStreetMap"
GEONAMES = "GeoNames"
OVERTURE = "Overture Maps Foundation"
LANDMARK_LIST = "Thataway's model-written landmarks"
OPENSTREETMAP_COPYRIGHT = "https://www.openstreetmap.org/copyright"

_OSM_SITE = "https://www.openstreetmap.org"
_OVERTURE_SITE = "https://explore.overturemaps.org"
_GEONAMES_SITE = "https://www.geonames.org"
_OSM_ORIGINS = frozenset({Origin.NODE, Origin.WAY, Origin.RELATION})


class Credit(NamedTuple):
    """A source of data, and a page that shows it."""

    name: str
    url: str


OVERTURE_CREDIT = Credit(OVERTURE, "https://overturemaps.org")
_PACKAGED_CREDITS = {
    Origin.OPENTRAVELDATA: Credit("OpenTravelData", "https://github.com/opentraveldata/opentraveldata"),
    Origin.NATURAL_EARTH: Credit("Natural Earth", "https://www.naturalearthdata.com"),
}


class Kind(StrEnum):
    POINT_OF_INTEREST = "point_of_interest"
    ADDRESS = "address"
    STREET = "street"
    POSTCODE = "postcode"
    DISTRICT = "district"
    TOWN = "town"
    STATE = "state"
    COUNTRY = "country"
    POSITION = "position"


@value
class Place:
    id: PlaceId
    kind: Kind
    name: str
    """In the language asked for, where it has one. Empty for an unnamed amenity."""
    address: str = ""
    """One line that says where it is, without its name: "Markt 1, 52062 Aachen"; "England, United Kingdom"."""
    country_code: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)
    """Recorded facts, under OpenStreetMap's keys."""
    extent: Box | None = None
    """Set for anything larger than a point."""
    entrances: tuple[Point, ...] = ()
    """Its entrances, best first. Set for large places such as parks and airports."""
    car_parks: tuple[Point, ...] = ()
    """Public ones within it, best first. Set for a huge place that a trip calls at."""

    @classmethod
    def at(cls, point: Point, name: str = "") -> "Place":
        """A bare position, with no map record."""
        return cls(PlaceId.at(point), Kind.POSITION, name or str(point))

    @property
    def point(self) -> Point:
        return self.id.point

    @property
    def label(self) -> str:
        """Name and address: enough for a reader to notice a wrong match."""
        return (
            f"{self.name}, {self.address}"
            if self.name and self.address
            else self.name or self.address or str(self.point)
        )

    @property
    def credit(self) -> Credit:
        origin, number, point = self.id
        if origin is Origin.GEONAMES:
            return Credit(GEONAMES, f"{_GEONAMES_SITE}/{number}" if number else _GEONAMES_SITE)
        if origin is Origin.STOP and "operator" in self.tags and is_url(site := self.tags.get("operator:website", "")):
            return Credit(self.tags["operator"], site)
        if origin in _PACKAGED_CREDITS:
            return _PACKAGED_CREDITS[origin]
        if origin is Origin.POSTCODE:
            return Credit(GEONAMES, _GEONAMES_SITE)
        if origin in (Origin.OVERTURE, Origin.OVERTURE_STREET):
            name = OVERTURE if origin is Origin.OVERTURE else f"{OPENSTREETMAP}, {OVERTURE}"
            return Credit(name, f"{_OVERTURE_SITE}/#18/{point.lat:.6f}/{point.lng:.6f}")
        if origin in _OSM_ORIGINS and number < FIRST_UNPUBLISHED_NUMBER:
            return Credit(OPENSTREETMAP, f"{_OSM_SITE}/{origin.name.lower()}/{number}")
        name = LANDMARK_LIST if origin is Origin.LANDMARK else OPENSTREETMAP
        return Credit(name, f"{_OSM_SITE}/?mlat={point.lat:.6f}&mlon={point.lng:.6f}")


def sources_of(places: Iterable[Place]) -> list[str]:
    """Whom to credit for an answer about these places on the map."""
    return [OPENSTREETMAP, *[place.credit.name for place in places if place.id.origin is not Origin.POSITION]]
