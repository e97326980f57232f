"""Turns the name of a place into the Geofabrik extracts that cover it."""

from collections.abc import Sequence
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.commands import quoted
from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.geo import Box, Point
from thataway.core.notices import Notice
from thataway.core.plane import Plane
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire import notices
from thataway.regions.acquire.geofabrik import Extract
from thataway.regions.acquire.towns import default_radius_km, lying_in, towns_within
from thataway.regions.build.outline import as_text
from thataway.regions.store.manifest import MapSource

_CITY_POPULATION = 100_000
"""An extract wins over a smaller town of the same name: "Asia" is not the town in Peru."""
_TOWNS_TESTED = 500
_TOWNS_HELD = 0.95
_TOWNS_HELD_BY_NAMESAKE = 0.5
_WORTH_A_DOWNLOAD = 0.03
"""With --radius, a neighbouring extract is fetched if it adds this share of the circle."""
_MAX_CHOICES = 8


class ExtractChoice(NamedTuple):
    title: str
    """The short name of the place."""
    sources: tuple[MapSource, ...]
    note: Notice | None = None


class ExtractChooser:
    def __init__(self, extracts: Sequence[Extract], gazetteer: Gazetteer, folder_options: str = "") -> None:
        self._extracts, self._gazetteer, self._folder_options = extracts, gazetteer, folder_options

    def regroup(self, names: Sequence[str]) -> Sequence[str]:
        """`add San Francisco`, typed without quotes, means one place, although Mali has a town called San."""
        whole = " ".join(names)
        are_extracts = all(self._extracts_named(name) for name in names)
        is_one = len(names) > 1 and not are_extracts and (self._extracts_named(whole) or self._gazetteer.find(whole))
        return [whole] if is_one else names

    def choose(self, name: str, radius_km: float | None) -> ExtractChoice:
        meaning = self._resolve(name)
        if isinstance(meaning, Extract):
            if radius_km:
                raise InvalidArgument(notices.RadiusForExtract(name, meaning.path))
            return ExtractChoice(meaning.name_in_path, (_whole(meaning),))
        if meaning.is_settlement or radius_km:
            return self.surroundings(meaning, radius_km)
        return ExtractChoice(meaning.name, (_whole(self._covering(meaning)),))

    def _extracts_named(self, name: str) -> list[Extract]:
        path, folded = name.strip().lower(), fold(name)
        by_path = [
            extract
            for extract in self._extracts
            if "/" in path and (f"/{extract.path}".endswith(f"/{path}") or extract.file.startswith(f"{path}-latest"))
        ]
        return by_path or [extract for extract in self._extracts if folded in extract.names]

    def _resolve(self, name: str) -> Extract | Area:
        extracts, found = self._extracts_named(name), self._gazetteer.find(name)
        if len(extracts) > 1:
            raise self._ambiguous(name, extracts, [])
        if extracts:
            if "/" in name or not found or not found.area.is_settlement or found.area.population < _CITY_POPULATION:
                return extracts[0]
            if not _share_within(extracts[0].area, [found.area]):
                raise self._ambiguous(name, extracts, [found.area, *found.rivals])
            return found.area
        if found and (found.certain or not found.rivals or found.area.level is Level.COUNTRY):
            return found.area
        if found:
            raise self._ambiguous(name, [], [found.area, *found.rivals])
        guess = self._gazetteer.find_misspelt(name)
        raise NotFound(notices.MisspeltPlace(name, self._argument(guess.area)) if guess else notices.UnknownPlace(name))

    def _ambiguous(self, name: str, extracts: Sequence[Extract], areas: Sequence[Area]) -> InvalidArgument:
        choices = [extract.path for extract in extracts] + [self._argument(area) for area in areas]
        commands = [notices.CommandLine(f"add {choice}", self._folder_options) for choice in dict.fromkeys(choices)]
        return InvalidArgument(notices.SeveralPlaces(name, commands[:_MAX_CHOICES]))

    def _argument(self, area: Area) -> str:
        return quoted(self._gazetteer.place(area).label) if area.is_settlement else self._covering(area).path

    def _covering(self, area: Area) -> Extract:
        """The extract made for a state or country, else the smallest that holds its towns."""
        nearby = self._gazetteer.towns_in(Box.around(area.point, 3 * area.radius_m))
        towns = [town for town in nearby if area.contains(town)] or [area]
        towns = towns[:: 1 + len(towns) // _TOWNS_TESTED]
        for extract in self._extracts:
            is_namesake = fold(area.name) in extract.names
            is_namesake |= area.level is Level.COUNTRY and area.country_code in extract.country_codes
            if _share_within(extract.area, towns) >= (_TOWNS_HELD_BY_NAMESAKE if is_namesake else _TOWNS_HELD):
                return extract
        raise NotFound(notices.NoExtract(area.name))

    def surroundings(self, town: Area, radius_km: float | None) -> ExtractChoice:
        reach_km = radius_km or default_radius_km(town)
        circle = _circle(town.point, reach_km * 1000)
        home = next((extract for extract in self._extracts if _share_within(extract.area, [town])), None)
        if not home:
            raise NotFound(notices.NoExtract(town.name))
        around, extracts = (
            f"{reach_km:g} km around {self._gazetteer.place(town).label}",
            self._extracts_covering(circle, home),
        )
        if radius_km or extracts == [home]:
            return ExtractChoice(town.name, tuple(_clipped(extract, circle, around) for extract in extracts))
        note = notices.EndsAtExtractEdge(home.name, reach_km, [extract.name for extract in extracts if extract != home])
        return ExtractChoice(town.name, (_clipped(home, circle, around),), note)

    def _extracts_covering(self, circle: BaseGeometry, home: Extract) -> list[Extract]:
        """The smallest extracts that together cover the inhabited parts of a circle."""
        rest, chosen = circle.difference(home.area), [home]
        towns = towns_within(circle, self._gazetteer)
        for extract in self._extracts:
            if not rest.intersects(extract.area):
                continue
            gain = rest.intersection(extract.area)
            if gain.area >= _WORTH_A_DOWNLOAD * circle.area and _share_within(gain, towns):
                chosen = [*(kept for kept in chosen if not _is_part_of(kept, extract)), extract]
            rest = rest.difference(extract.area)
        return chosen


def population_share(part: BaseGeometry, whole: BaseGeometry, gazetteer: Gazetteer) -> float:
    """How much of an extract's data a part of it is likely to hold."""
    here, everywhere = (sum(town.population for town in towns_within(shape, gazetteer)) for shape in (part, whole))
    return float(min(1, (here / max(1, everywhere) + part.area / whole.area) / 2))


def _is_part_of(inner: Extract, outer: Extract) -> bool:
    return bool(inner.area.difference(outer.area).area < _WORTH_A_DOWNLOAD * inner.area.area)


def _clipped(extract: Extract, circle: BaseGeometry, around: str) -> MapSource:
    label, boundary = f"{around}, from {extract.name}", as_text(circle.intersection(extract.area))
    return MapSource(kind="geofabrik", location=extract.path, label=label, boundary=boundary, clipped=True)


def _whole(extract: Extract) -> MapSource:
    return MapSource(kind="geofabrik", location=extract.path, label=extract.name, boundary=as_text(extract.area))


def _share_within(shape: BaseGeometry, areas: Sequence[Area]) -> float:
    """The share of the areas whose centres lie in a shape."""
    return len(lying_in(shape, areas)) / max(1, len(areas))


def _circle(centre: Point, radius_m: float) -> BaseGeometry:
    plane = Plane(centre)
    return plane.to_degrees(shapely.Point(plane.corners([centre])[0]).buffer(radius_m))
