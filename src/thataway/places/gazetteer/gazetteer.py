"""The world's countries, states, counties, towns and districts, from GeoNames data inside the package."""

import string
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind, Place
from thataway.places.folding import fold, spellings
from thataway.places.gazetteer.area import Area, AreaMatch, AreaParse, Level, Match, Naming
from thataway.places.gazetteer.chains import ChainReader, LookUp
from thataway.places.gazetteer.ranking import QUALITY, Preference, choose
from thataway.places.gazetteer.tables import GazetteerTables
from thataway.places.gazetteer.wording import SegmentedText
from thataway.places.query import Bias

_PHRASES_REMEMBERED = 10_000
_SEARCH_RADII_M = (30_000, 100_000, 300_000)
_PULL_OF_SIZE = 0.3
_BORDER_DOUBT_M = 3_000
_NAMESAKE_SHARE = 20
_SIZES = ((100_000, "city"), (5_000, "town"), (0, "village"))
_TYPO_LENGTHS = range(5, 25)
_TYPO_MIN_POPULATION = 20_000
_TYPO_QUALITY = 0.55
_TRADITIONAL_CHINESE = frozenset({"hant", "tw", "hk", "mo"})
_KINDS = {
    Level.COUNTRY: Kind.COUNTRY,
    Level.STATE: Kind.STATE,
    Level.COUNTY: Kind.STATE,
    Level.TOWN: Kind.TOWN,
    Level.DISTRICT: Kind.DISTRICT,
}


class Gazetteer:
    """Cheap to open, and safe to share between threads."""

    def __init__(self) -> None:
        self._tables = GazetteerTables()
        self.named = lru_cache(_PHRASES_REMEMBERED)(self._named)
        """All the areas that a folded phrase names, the likeliest first."""

    def _named(self, phrase: str) -> Sequence[Match]:
        matches = [Match(area, QUALITY[naming], naming) for area, naming in self._tables.named(phrase)]
        return tuple(sorted(matches, key=lambda match: -Preference().score(match.area, match.quality)))

    def readings(self, text: str, bias: Bias | None = None, region_code: str = "") -> list[AreaParse]:
        """The ways to read an area at the end or the start of a text: those that leave least over, then by score.

        Whether the words are better read as an ordinary name ("Best", "Bar") is for the caller to weigh.
        """
        wording, preference = SegmentedText(text), Preference(bias, region_code)
        from_end = ChainReader(wording, self.named, preference, at_end=True).readings()
        from_start = ChainReader(wording, self.named, preference, at_end=False).readings()
        readings = from_end + [reading for reading in from_start if reading.rest]
        return sorted(readings, key=lambda reading: (sum(map(len, reading.rest)), -reading.score))

    def find(self, text: str, bias: Bias | None = None, region_code: str = "") -> AreaMatch | None:
        """The area that a whole text names. A contradiction, such as "Paris, Germany", names none."""
        return _find(SegmentedText(text), self.named, Preference(bias, region_code))

    def find_misspelt(self, text: str, bias: Bias | None = None, region_code: str = "") -> AreaMatch | None:
        """Like `find`, allowing one slip in the name of a sizeable place. It is slow, and a last resort."""
        found = _find(SegmentedText(text), self._named_roughly, Preference(bias, region_code))
        return found and found._replace(certain=False)

    def _named_roughly(self, phrase: str) -> Sequence[Match]:
        if (exact := self.named(phrase)) or len(phrase) not in _TYPO_LENGTHS or not phrase.isascii():
            return exact
        return [
            Match(area, _TYPO_QUALITY, Naming.OBSCURE)
            for correction in dict.fromkeys(one_edit_from(phrase))
            for area, naming in self._tables.named(correction)
            if naming <= Naming.VARIANT and area.population >= _TYPO_MIN_POPULATION
        ]

    def starting_with(self, folded: str, limit: int) -> list[tuple[str, Area]]:
        return self._tables.starting_with(folded, limit)

    def by_id(self, geonames_id: int) -> Area | None:
        return self._tables.by_id(geonames_id)

    def country(self, country_code: str) -> Area | None:
        matches = self.named(fold(country_code))
        return next((a for a, *_ in matches if a.level is Level.COUNTRY and a.country_code == country_code), None)

    def parents(self, area: Area) -> list[Area]:
        """The areas that it belongs to, nearest first."""
        return [self._tables.area(key) for key in area.lineage]

    def names(self, area: Area) -> list[str]:
        """The folded spellings of its main name. To test any other name, look that up with `named`."""
        return spellings(area.name)

    def holds(self, area: Area, point: Point) -> bool:
        """An estimate, as there are no boundaries: a town is a circle, and a larger area is where its towns are."""
        if area.is_settlement:
            return area.point.distance_to(point) <= area.radius_m
        distances = {town: town.point.distance_to(point) for town in self._settlements_near(point)}
        limit = min(distances.values(), default=0) + _BORDER_DOUBT_M
        return any(area.key in town.lineage for town, distance in distances.items() if distance <= limit)

    def towns_in(self, box: Box) -> list[Area]:
        """The towns and districts whose centres lie in a box."""
        return list(self._tables.settlements_in(box))

    def nearest_town(self, point: Point) -> Area | None:
        """The town that a point most likely belongs to: a city reaches further than a village. None far out at sea."""
        nearest = min(self._settlements_near(point), key=lambda area: _remoteness(area, point), default=None)
        parent = nearest and self._tables.area(nearest.lineage[0])
        return parent if parent and parent.is_settlement else nearest

    def _settlements_near(self, point: Point) -> list[Area]:
        for radius_m in _SEARCH_RADII_M:
            if found := self.towns_in(Box.around(point, radius_m)):
                return found
        return []

    def name_in(self, area: Area, language: str) -> str:
        """Its name in the language of a BCP 47 tag where that is known, else its main name."""
        base, *subtags = language.lower().replace("_", "-").split("-")
        if base == "zh" and "hans" not in subtags and _TRADITIONAL_CHINESE.intersection(subtags):
            base = "zh_Hant"
        return (base.isascii() and self._tables.translation(area, base)) or area.name

    def address(self, area: Area, language: str = "") -> str:
        """Where an area is: "Texas, United States". A county is named only where that tells namesakes apart."""
        parents = [parent for parent in self.parents(area) if parent.country_code == area.country_code]
        if not self._has_namesake_in_state(area):
            parents = [parent for parent in parents if parent.level is not Level.COUNTY]
        towns = [town for town in (area, *parents) if town.is_settlement]
        telling = (parent for parent in parents if not any(_is_named_after(parent, town) for town in towns))
        return ", ".join(dict.fromkeys(self.name_in(parent, language) for parent in telling))

    def _has_namesake_in_state(self, area: Area) -> bool:
        return any(
            other.key != area.key and other.level is Level.TOWN and other.lineage[-2:] == area.lineage[-2:]
            for other, _, naming in self.named(self.names(area)[0])
            if naming is Naming.OWN and other.population * _NAMESAKE_SHARE >= area.population
        )

    def place(self, area: Area, language: str = "") -> Place:
        return Place(
            PlaceId(Origin.GEONAMES, area.geonames_id, area.point),
            _KINDS[area.level],
            self.name_in(area, language),
            self.address(area, language),
            area.country_code,
            _tags(area),
            Box.around(area.point, area.radius_m),
        )


@cache
def shared_gazetteer() -> Gazetteer:
    return Gazetteer()


def _find(wording: SegmentedText, look_up: LookUp, preference: Preference) -> AreaMatch | None:
    readings = ChainReader(wording, look_up, preference, at_end=True).readings()
    whole = [reading for reading in readings if not reading.rest]
    return choose(whole) if whole else None


def _is_named_after(parent: Area, town: Area) -> bool:
    """As "Comunidad de Madrid" is, which adds nothing to an address in Madrid."""
    return parent.level in (Level.STATE, Level.COUNTY) and f" {fold(town.name)} " in f" {fold(parent.name)} "


def _remoteness(town: Area, point: Point) -> tuple[bool, float]:
    """Among the towns that reach a point, a larger one seems a little nearer. Beyond them all, the edge counts."""
    distance = town.point.distance_to(point)
    if distance <= town.radius_m:
        return False, distance / town.radius_m**_PULL_OF_SIZE
    return True, distance - town.radius_m


def _tags(area: Area) -> dict[str, str]:
    if not area.is_settlement:
        # The population of a state is only the sum over its listed towns.
        return {"place": area.level.name.lower()}
    size = next(word for least, word in _SIZES if area.population >= least)
    tags = {"place": "suburb" if area.level is Level.DISTRICT else size}
    return tags | {"population": str(area.population)} if area.population else tags


def one_edit_from(phrase: str) -> Iterator[str]:
    for at in range(len(phrase) + 1):
        head, tail = phrase[:at], phrase[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in string.ascii_lowercase + " ":
            yield head + letter + tail
            yield head + letter + tail[1:]
