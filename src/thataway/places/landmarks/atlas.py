"""The packaged landmarks together with the gazetteer, which says where each of them is."""

from collections.abc import Sequence
from functools import lru_cache

from thataway.core.clock import country_at
from thataway.core.geo import Box, Point
from thataway.core.languages import base_language
from thataway.core.place import Kind, Place
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.landmarks.landmark import Fame, Landmark, landmark_kinds
from thataway.places.landmarks.table import LandmarkTable
from thataway.places.vocabulary.categories import PRIMARY_KEYS, classify

# On the gazetteer's scale, where ten times the people add 0.1 and a town of 10,000 has about 0.4.
_PROMINENCE = {Fame.OBSCURE: 0.25, Fame.REGIONAL: 0.4, Fame.NATIONAL: 0.5, Fame.WORLDWIDE: 0.6, Fame.ICON: 0.7}
# People place a landmark in the nearest town that they know: "Pompeii, Naples".
# But the station of a city is not that of its suburb.
_BEYOND_A_TOWN_M, _BEYOND_A_SUBURB_M = 30_000, 3_000
_HAS_EXTENT_FROM_M, _BORDER_DOUBT_M = 500, 1_000


class Atlas:
    """Cheap to open, and safe to share between threads."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self.gazetteer, self.table = gazetteer, LandmarkTable()

    def areas(self, landmark: Landmark) -> list[Area]:
        """Its town or state, and those round that."""
        area = self.gazetteer.by_id(landmark.area_id) if landmark.area_id else None
        return [area, *self.gazetteer.parents(area)] if area else []

    def lies_in(self, landmark: Landmark, area: Area) -> bool:
        """Whether someone might say that it is in an area."""
        if area in (own := self.areas(landmark)):
            return True
        gap_m = area.point.distance_to(landmark.point) - landmark.radius_m - area.radius_m
        if area.is_settlement:
            is_lesser = bool(own) and own[0].is_settlement and own[0].population > area.population
            return gap_m <= (_BEYOND_A_SUBURB_M if is_lesser else _BEYOND_A_TOWN_M)
        if landmark.radius_m >= _BEYOND_A_TOWN_M and gap_m <= 0:
            return True
        if area.level is Level.COUNTRY:
            south, west, north, east = Box.around(landmark.point, landmark.radius_m + _BORDER_DOUBT_M)
            corners = (Point(lat, lng) for lat in (south, north) for lng in (west, east))
            return area.country_code in (landmark.country_code, *map(country_at, corners))
        return gap_m <= area.radius_m and self.gazetteer.holds(area, landmark.point)

    def place(self, landmark: Landmark, language: str = "") -> Place:
        area = next(iter(self.areas(landmark)), None)
        parts = (self.gazetteer.name_in(area, language), self.gazetteer.address(area, language)) if area else ()
        return Place(
            landmark.id,
            Kind.POINT_OF_INTEREST,
            landmark.facts.get(f"name:{base_language(language)}", landmark.names[0]),
            ", ".join(filter(None, parts)),
            landmark.country_code,
            landmark.tags,
            Box.around(landmark.point, landmark.radius_m) if landmark.radius_m >= _HAS_EXTENT_FROM_M else None,
        )


def as_area(landmark: Landmark) -> Area:
    """The form in which it is ranked against towns of the same name."""
    name, point, prominence = landmark.names[0], landmark.point, _PROMINENCE[landmark.fame]
    return Area(-1, 0, Level.TOWN, name, point, landmark.country_code, 0, landmark.radius_m, prominence, ())


@lru_cache
def categories_of(kind: str) -> Sequence[str]:
    """The vocabulary's keys for a kind of landmark. Not "tourism", which a hotel shares with a museum."""
    keys = classified.keys if (classified := classify(landmark_kinds()[kind].tags)) else ()
    return tuple(key for key in keys if key not in PRIMARY_KEYS) or tuple(keys)
