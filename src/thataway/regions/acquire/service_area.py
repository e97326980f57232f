"""Judges from a catalogue entry whether a feed serves an area, and how much of it.

The catalogue is noisy. A box may reach to 0°, 0° for one unplaced stop, or across Europe for one night train, and
a national feed may be filed under a foreign town. So a wide box alone does not select a feed.
"""

import re
from enum import Enum, auto
from string import ascii_uppercase

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import METRES_PER_DEGREE, Box, Point
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.shapes import box_of
from thataway.regions.acquire.catalogue import CatalogueEntry, FiledPlace
from thataway.regions.acquire.towns import towns_within

_REGIONAL_DIAGONAL_M = 500_000
_NEARBY_M = 50_000
_NATIONAL_SHARE_OF_SPREAD = 0.6
_TOWNS_WEIGHED = 200
_MIN_SHARE_OF_TOWN = 0.3
_CENTRAL_SHARE_OF_DIAGONAL = 0.3
_MAX_PHRASE_WORDS = 4
_COMBINED_FEED = re.compile(r"\b(aggregated?|public transport)\b")
"""How the catalogue's titles mark a feed that combines all operators."""


class FeedScope(Enum):
    LOCAL = auto()
    """Its stops, its name or its filed place put it in or around the area."""
    AGGREGATE = auto()
    """It combines the operators of a whole country."""
    NATIONWIDE = auto()
    """One operator's, across the country: trains or coaches."""


class ServiceArea:
    def __init__(self, shape: BaseGeometry, gazetteer: Gazetteer) -> None:
        self._shape, self._gazetteer = shape, gazetteer
        self._nearby = shape.buffer(_NEARBY_M / METRES_PER_DEGREE)
        self._towns = towns_within(shape, gazetteer)[:_TOWNS_WEIGHED]
        self._parents = frozenset(key for town in self._towns for key in town.lineage)
        own_codes = {town.country_code for town in self._towns}
        countries = list(filter(None, (gazetteer.country(a + b) for a in ascii_uppercase for b in ascii_uppercase)))
        self._countries = {one.country_code: one for one in countries if one.country_code in own_codes}
        self._codes_by_name = {fold(one.name).removeprefix("the "): one.country_code for one in countries}
        self.main_town = max(self._towns, key=lambda town: town.prominence, default=None)
        home = [self.main_town, *gazetteer.parents(self.main_town)] if self.main_town else []
        self._home_names = {fold(name) for a in home if a.level is not Level.COUNTRY for name in gazetteer.names(a)}

    def scope_of(self, entry: CatalogueEntry) -> FeedScope | None:
        """None if the feed does not serve the area."""
        box, places = entry.box, [place for place in entry.places if place.country_code in self._countries]
        if not (self._shape.intersects(rectangle(box)) if box else places):
            return None
        named = self._named_countries(entry)
        is_named_here = not named.isdisjoint(self._countries)
        if is_named_here and _COMBINED_FEED.search(_title(entry)):
            return FeedScope.AGGREGATE
        if box and diagonal_m(box) <= _REGIONAL_DIAGONAL_M:
            return FeedScope.LOCAL
        if places and self.names_home(entry):
            return FeedScope.LOCAL
        if named:
            return FeedScope.NATIONWIDE if is_named_here else None
        if box and any(_spans(box, self._countries[place.country_code]) for place in places):
            return FeedScope.NATIONWIDE
        return FeedScope.LOCAL if any(self._is_here(place, bool(box)) for place in places) else None

    def country_of(self, entry: CatalogueEntry) -> str | None:
        """The one of the area's countries that its title names, else that it is filed under."""
        codes = [*sorted(self._named_countries(entry)), *(place.country_code for place in entry.places)]
        return next((code for code in codes if code in self._countries), None)

    def is_centred_on_main_town(self, entry: CatalogueEntry) -> bool:
        """Whether the feed could be that of the town's own operator, and not of one that only calls there."""
        town, box = self.main_town, entry.box
        if not town or not box:
            return bool(town) and self.names_home(entry)
        if not box.holds(town.point) or diagonal_m(box) < _MIN_SHARE_OF_TOWN * 2 * town.radius_m:
            return False
        is_central = town.point.distance_to(box.centre) <= _CENTRAL_SHARE_OF_DIAGONAL * diagonal_m(box)
        return self.names_home(entry) or (is_central and diagonal_m(box) <= _REGIONAL_DIAGONAL_M)

    def names_home(self, entry: CatalogueEntry) -> bool:
        """Whether its title names the main town, or that town's county or state."""
        return not self._home_names.isdisjoint(_phrases(_title(entry)))

    def population_share(self, box: Box) -> float:
        """The share of the area's people who live in the box."""
        everyone = sum(town.population for town in self._towns)
        return sum(town.population for town in self._towns if box.holds(town.point)) / max(1, everyone)

    def focus(self, box: Box) -> float:
        """1 for a box no larger than the area, and less for one that spreads its trips further."""
        return min(1, diagonal_m(box_of(self._shape)) / max(1, diagonal_m(box)))

    def _named_countries(self, entry: CatalogueEntry) -> set[str]:
        """The area's own countries may also be named by their initials, as in "UK"."""
        words = f"{entry.provider} {entry.name}".split()
        initials = {"".join(word[0] for word in one.name.split()): code for code, one in self._countries.items()}
        named = {self._codes_by_name[phrase] for phrase in _phrases(_title(entry)) if phrase in self._codes_by_name}
        return named | {initials[word] for word in words if len(word) > 1 and word in initials}

    def _is_here(self, place: FiledPlace, has_box: bool) -> bool:
        """A box that holds the area is evidence already, so with one the place need only be near."""
        country = self._countries[place.country_code].name
        if place.town and (found := self._gazetteer.find(f"{place.town}, {place.state}, {country}")):
            is_near = _lies_in(self._nearby if has_box else self._shape, found.area.point)
            if is_near or not has_box:
                return is_near
        found = self._gazetteer.find(f"{place.state}, {country}") if has_box or not place.town else None
        return bool(found and found.area.key in self._parents and (has_box or place.state))


def rectangle(box: Box) -> BaseGeometry:
    return shapely.box(box.west, box.south, box.east, box.north)


def diagonal_m(box: Box) -> float:
    return Point(box.south, box.west).distance_to(Point(box.north, box.east))


def _title(entry: CatalogueEntry) -> str:
    return fold(f"{entry.provider} {entry.name}")


def _phrases(title: str) -> set[str]:
    words = title.split()
    return {" ".join(words[at : at + length]) for at in range(len(words)) for length in range(1, _MAX_PHRASE_WORDS + 1)}


def _spans(box: Box, country: Area) -> bool:
    """Whether a box that no unplaced stop has stretched covers most of a country."""
    heart = Box.around(country.point, _NATIONAL_SHARE_OF_SPREAD * country.radius_m)
    corners = (Point(heart.centre.lat, heart.west), Point(heart.centre.lat, heart.east))
    return abs(box.south) >= 1 and abs(box.north) >= 1 and all(map(box.holds, corners))


def _lies_in(shape: BaseGeometry, point: Point) -> bool:
    return bool(shapely.intersects_xy(shape, point.lng, point.lat))
