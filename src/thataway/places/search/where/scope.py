"""Where one interpretation of a query looks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from thataway.core.geo import Box, Point, wrap_longitude
from thataway.core.notices import Notice
from thataway.places.query import Bias
from thataway.places.search.names.matching import Matcher
from thataway.places.search.names.name_match import NameMatch
from thataway.places.search.where.mentions import Mention
from thataway.places.search.where.zone import Zone
from thataway.places.search.words.text import Mask
from thataway.places.source import PlaceSource

_ROUND_A_TOWN_M, _ROUND_A_BIAS_M = 6_000, 30_000
_HALF_A_SIDE_DEGREES = 50
# Only something this large has places inside it, rather than round it.
_ROOMY_M = 150


@dataclass(frozen=True, slots=True)
class QueryAnchor:
    """What the wanted place is in or near: a landmark, a street, a quarter or a position."""

    zone: Zone
    mask: Mask
    match: NameMatch | None = None
    """Set where it is a record."""
    is_marked: bool = True
    """By a comma, or by "in" or "near"."""
    is_near: bool = False
    notices: tuple[Notice, ...] = ()
    lag: float = 0
    """How far it falls short of the best meaning of the same words."""

    @property
    def has_inside(self) -> bool:
        return not self.is_near and self.zone.has_inside and self.zone.radius_m >= _ROOMY_M


@dataclass(frozen=True, eq=False)
class Scope:
    sources: Sequence[PlaceSource]
    matcher: Matcher
    bias: Bias | None = None
    town: Mention | None = None
    """The town, state or country. It beats the bias."""
    town_zone: Zone | None = None
    is_near_town: bool = False
    anchor: QueryAnchor | None = None
    is_everywhere: bool = False
    """Names are sought however far from the bias."""

    def __str__(self) -> str:
        parts = (f"at {self.anchor.zone.name}" if self.anchor else "", f"in {self.town.area.name}" if self.town else "")
        return " ".join(filter(None, parts)) or ("near the bias" if self.bias else "anywhere")

    @cached_property
    def mask(self) -> Mask:
        """The words that say where."""
        return (self.town.mask if self.town else 0) | (self.anchor.mask if self.anchor else 0)

    @property
    def zone(self) -> Zone | None:
        return self.anchor.zone if self.anchor else self.town_zone

    @property
    def is_inside(self) -> bool:
        """Whether the query wants what is in the zone, rather than what is round it."""
        return self.anchor.has_inside if self.anchor else bool(self.town_zone) and not self.is_near_town

    @cached_property
    def origin(self) -> Zone | None:
        """That from which nearer is better."""
        zone = self.zone
        if zone and not self.is_inside:
            return zone if zone.outline else Zone(zone.name, zone.centre, 0)
        if self.bias and (zone is None or zone.gaps([self.bias.centre])[0] == 0):
            return Zone("", self.bias.centre, 0)
        return None

    @property
    def box(self) -> Box | None:
        """Where a named place may lie. None is everywhere."""
        if zone := self.town_zone or self.zone:
            return zone.box(_ROUND_A_TOWN_M)
        if self.is_everywhere or not self.bias:
            return None
        return Box.around(self.bias.centre, max(_ROUND_A_BIAS_M, self.bias.radius_m or 0))


def is_on_side(point: Point, centre: Point, bearing: float) -> bool:
    east = wrap_longitude(point.lng - centre.lng) * math.cos(math.radians(centre.lat))
    turn = (math.degrees(math.atan2(east, point.lat - centre.lat)) - bearing) % 360
    return min(turn, 360 - turn) <= _HALF_A_SIDE_DEGREES
