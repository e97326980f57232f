"""What the search asks of a supplier of candidates. Reading, ranking and describing are the same for all of them."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from thataway.core.geo import Box, Point
from thataway.core.place import Kind, Place
from thataway.places.record import Record


class AreaNeed(NamedTuple):
    """Where a query is about, for a source that fetches areas."""

    place: Place
    radius_m: float
    """How far from there a named place may lie."""
    text: str
    is_address: bool


class Hit(NamedTuple):
    """Enough of a record to decide whether to load it."""

    point: Point
    radius_m: float
    prominence: float
    name_length: int
    """The number of terms in its main name."""
    load: Callable[[], Record]
    number: int = -1
    """The record's number in its index, which tells apart places that share a position."""
    fame: float = 0


class Wanted(NamedTuple):
    """A record must meet every part that is set."""

    text: str = ""
    """The words as they were typed, for a source that has its own way to match names."""
    keys: Collection[str] = ()
    """Whole names, as `terms.keys_of` writes them, of which it must have one."""
    terms: Collection[str] = ()
    """All of these must be in its names."""
    slips: int = 0
    """How many letters of each key, and of each term that no record has, may be wrong."""
    categories: Collection[str] = ()
    """It must be of one of these."""
    attributes: Collection[str] = ()
    """It must be known to have all of these."""
    kinds: Collection[Kind] = ()
    only_in_box: bool = False
    """Those whose middle lies outside the box are of no use, so a source may spare itself the work."""


class PlaceSource(Protocol):
    def find(self, wanted: Wanted, box: Box | None, limit: int) -> Sequence[Hit]:
        """The most prominent records that fit, in or about a box. The ranking drops those that do not."""

    def knows(self, term: str) -> bool:
        """Whether some name has this term, which makes it less likely to be a typo."""
