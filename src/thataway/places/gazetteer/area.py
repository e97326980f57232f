"""The gazetteer's types: areas, and matches of text to them."""

from enum import IntEnum
from typing import NamedTuple

from thataway.core.geo import Point


class Level(IntEnum):
    COUNTRY = 0
    STATE = 1
    COUNTY = 2
    TOWN = 3
    DISTRICT = 4


class Naming(IntEnum):
    """How a phrase names an area, from the surest way to the weakest."""

    OWN = 0
    """Its name, a spelling of that, or a short form that everybody knows."""
    VARIANT = 1
    """Its name in a major language or in Han, kana or Hangul, with "St" for "Saint", or without "upon Tyne"."""
    ALTERNATE = 2
    """Another name that resembles its own, or that several languages have borrowed."""
    FOREIGN_SCRIPT = 3
    """A name in another alphabet. Folded, it may look like any Latin word."""
    CODE = 4
    """Letters that people also use alone, such as "TX"."""
    OBSCURE = 5
    QUALIFIER = 6
    """Letters that people only put after a town, such as "DE" or "MI" for Milano."""
    AIRPORT = 7


class Area(NamedTuple):
    key: int
    """Its row in this release's data. Store `geonames_id` instead."""
    geonames_id: int
    level: Level
    name: str
    point: Point
    country_code: str
    population: int
    radius_m: float
    """An estimate: from the population for a town, from the spread of its towns for anything larger."""
    prominence: float
    """From 0 to 1. Ten times the population adds 0.1; being a capital, or known in many languages, adds too."""
    lineage: tuple[int, ...]
    """The keys of the areas that it belongs to, nearest first."""

    @property
    def is_settlement(self) -> bool:
        return self.level >= Level.TOWN

    def contains(self, inner: "Area") -> bool:
        """Whether `inner` belongs to this area or, as a borough does, lies within a larger town of the same state."""
        if self.key in inner.lineage:
            return True
        return (
            self.level is Level.TOWN
            and inner.is_settlement
            and inner.population < self.population
            and self.lineage[-2:] == inner.lineage[-2:]
            and self.point.distance_to(inner.point) <= self.radius_m
        )


class Match(NamedTuple):
    area: Area
    quality: float
    """1 for the area's own name; below 0.6, a name too obscure to be believed without other evidence."""
    naming: Naming


class AreaParse(NamedTuple):
    """One parse of a text into an area and the remaining words."""

    rest: tuple[str, ...]
    """The other words, folded. A postcode among the area's words stays here."""
    chain: tuple[Area, ...]
    """The areas named, innermost first; each lies in the next."""
    quality: float
    """How well the innermost is named. Naming the areas around it raises a weak name's quality."""
    at_end: bool
    set_off: bool
    """A comma separates the area from the rest, or there is no rest."""
    score: float
    """Prominence, name quality, bias and region together. It compares readings of the same words."""

    @property
    def area(self) -> Area:
        return self.chain[0]


class AreaMatch(NamedTuple):
    area: Area
    quality: float
    certain: bool
    """False after a close call, or where the name is obscure or misspelt."""
    rivals: tuple[Area, ...]
    """The namesakes that came close."""
