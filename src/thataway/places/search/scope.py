"""Where one reading of a query looks, and what it found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from thataway.core.geo import Point, wrap_longitude
from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.query import Bias
from thataway.places.record import Record
from thataway.places.search.matching import NEARLY_WHOLE, WHOLE_STREET, Fit
from thataway.places.search.subject import AreaWords
from thataway.places.search.trace import Trace
from thataway.places.search.zone import Zone
from thataway.places.source import PlaceSource
from thataway.places.vocabulary.meanings import Asked, DistanceLimit

NOTHING_ASKED = Asked()
_HALF_A_SIDE_DEGREES = 50


@dataclass(frozen=True, slots=True)
class Scope:
    sources: Sequence[PlaceSource]
    trace: Trace
    limit: int
    bias: Bias | None = None
    region_code: str = ""
    zone: Zone | None = None
    """What the query names. It beats the bias."""
    near: bool = False
    """Whether the query wants what is round the zone, rather than what is in it."""
    area_words: AreaWords = AreaWords()  # noqa: RUF009 - it is immutable
    reach_m: float = 2_000
    """How far outside the zone a named place may lie."""
    naming: str = ""
    """The language of the names in the answer."""
    confined: DistanceLimit | None = None

    @property
    def origin(self) -> Point | None:
        """The point from which nearer is better."""
        if self.zone and (self.near or not self.bias):
            return self.zone.centre if self.near else None
        if self.bias and (self.zone is None or self.zone.gaps([self.bias.centre])[0] == 0):
            return self.bias.centre
        return None

    def is_on_the_side(self, point: Point) -> bool:
        """False only for what lies on another side of the zone than the one asked for."""
        if not (self.near and self.zone and self.confined and self.confined.bearing is not None):
            return True
        centre = self.zone.centre
        east = wrap_longitude(point.lng - centre.lng) * math.cos(math.radians(centre.lat))
        turn = (math.degrees(math.atan2(east, point.lat - centre.lat)) - self.confined.bearing) % 360
        return min(turn, 360 - turn) <= _HALF_A_SIDE_DEGREES


@dataclass(slots=True)
class Candidate:
    record: Record
    parts: dict[str, float]
    """The named parts of its score."""
    fit: Fit | None = None
    distance_m: float | None = None
    outside_m: float = 0
    """How far it lies beyond the zone that it was to be in."""
    approximate: str = ""
    """Why it is not quite what was asked for."""

    @property
    def score(self) -> float:
        return sum(self.parts.values())

    @property
    def is_whole(self) -> bool:
        """Whether the query accounts for all of its name that matters."""
        return self.fit is None or self.fit.share >= (WHOLE_STREET if self.record.kind is Kind.STREET else NEARLY_WHOLE)

    @property
    def is_literal(self) -> bool:
        return self.fit is not None and self.fit.literal

    def __str__(self) -> str:
        parts = ", ".join(f"{name} {value:+.3f}" for name, value in self.parts.items() if value)
        name = self.record.tags.get("name") or self.record.tags.get("addr:housenumber") or "(unnamed)"
        return f"{self.score:.3f} {name} [{self.record.kind} at {self.record.point}]: {parts}"


@dataclass(slots=True)
class Found:
    """The answer under one reading, best first."""

    candidates: list[Candidate]
    asked: Asked = NOTHING_ASKED
    is_category: bool = False
    anchor: str = ""
    """What the distances are from, if not from the bias."""
    notices: list[str] = field(default_factory=list)
    """Each makes the answer less than certain."""
    located: bool = False
    """Whether the query itself says where."""
    anchored_at: Candidate | None = None
    names_one: bool = False
    """For a kind of place: it is asked for in the singular."""

    def __bool__(self) -> bool:
        return bool(self.candidates)

    def literal(self) -> "Found":
        """Only those whose name the query holds letter for letter."""
        return replace(self, candidates=[one for one in self.candidates if one.is_literal])

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    @property
    def is_brand(self) -> bool:
        """Whether the name that was matched is that of a chain."""
        return self.best.fit is not None and self.best.fit.name == fold(self.best.record.tags.get("brand", ""))
