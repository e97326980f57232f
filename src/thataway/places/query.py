"""What the place finder is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.core.values import value

if TYPE_CHECKING:
    from thataway.places.describe.summary import SummaryEntry
    from thataway.places.vocabulary.meanings import Asked


class Bias(NamedTuple):
    """A preference, never a filter. With a radius it prefers that circle; without, it pulls towards the centre."""

    centre: Point
    radius_m: float | None = None


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    bias: Bias | None = None
    language: str = ""
    """A BCP 47 tag. Empty means English sentences, and local names unless only they are in a foreign script."""
    region_code: str = ""
    """An ISO 3166 country, in upper case, to prefer among namesakes."""
    limit: int = 1
    wants_details: bool = False
    """Every recorded fact will be shown, so a source that has none must say so."""


@value
class Resolution:
    """The one place that a text or an ID means."""

    place: Place
    certain: bool = True
    """False where another place fits about as well, or the match is approximate."""
    notices: tuple[Notice, ...] = ()
    """Sentences without which the answer would mislead."""


@dataclass(frozen=True, slots=True)
class Answer:
    """What a search found, best first. With no entries, the notices say why."""

    entries: "Sequence[SummaryEntry]"
    asked: "Asked"
    anchor: str = ""
    """What the entries' distances are from, if not from the bias."""
    notices: tuple[Notice, ...] = ()

    @property
    def places(self) -> list[Place]:
        return [entry.place for entry in self.entries]
