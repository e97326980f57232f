"""A landmark, and the kinds that it may be of."""

from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.places.language import load_table

MISPLACED_BY_M = 2_000
"""How far the edge of a landmark may be from where map data has it."""


class Fame(IntEnum):
    OBSCURE = 1
    REGIONAL = 2
    NATIONAL = 3
    WORLDWIDE = 4
    ICON = 5


class LandmarkKind(NamedTuple):
    tags: Mapping[str, str]
    radius_m: float
    """The usual size."""
    words: frozenset[str]
    """What people add to the name of one."""


@cache
def landmark_kinds() -> Mapping[str, LandmarkKind]:
    return {
        name: LandmarkKind(dict(tag.split("=") for tag in tags.split()), radius_m, frozenset(words.split()))
        for name, (radius_m, tags, words) in load_table("landmark_kinds").items()
    }


class Landmark(NamedTuple):
    id: PlaceId
    kind: str
    fame: Fame
    radius_m: float
    country_code: str
    area_id: int
    """The GeoNames ID of its town or, in the countryside, its state. Zero for what spans countries."""
    is_confirmed: bool
    """Its position is from a published data set, or agrees with one."""
    names: tuple[str, ...]
    """The main one first."""
    facts: Mapping[str, str]
    """OpenStreetMap tags beyond those of its kind, such as `iata` and `name:fr`."""

    @property
    def point(self) -> Point:
        return self.id.point

    @property
    def tags(self) -> dict[str, str]:
        return {**landmark_kinds()[self.kind].tags, **self.facts, "name": self.names[0]}
