"""What the search asks of a supplier of candidates. Reading, ranking and describing are the same for all of them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from thataway.core.geo import Box, Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind, Place
from thataway.places.record import Record

WHOLE_NAME = "="
"""Before a term, it marks one of `terms.keys_of`."""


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


def leading(groups: Sequence[Mapping[str, float]]) -> list[str]:
    """The terms that can make a record a hit. The key of a category only adds to the words of a name."""
    return [term for group in groups for term in group if "/" not in term]


class PlaceSource(Protocol):
    """A body of places that can be searched in every way: a region's index, or what a remote geocoder has sent."""

    size: int
    """The number of its records."""

    @property
    def frequency(self) -> Callable[[str], int]:
        """The number of records that have an index term, a category key, or a whole name."""

    def find(self, wanted: Wanted, box: Box | None, limit: int) -> Sequence[Hit]:
        """The most prominent records that fit, in or about a box. The ranking drops those that do not."""

    def locate(self, wanted: Wanted, box: Box, limit: int) -> tuple[Sequence[int], NDArray[np.float64]]:
        """As `find`, for when few of many will be loaded: their numbers, and rows of latitude and longitude."""

    def load(self, number: int) -> Record: ...

    def best(
        self, groups: Sequence[Mapping[str, float]], box: Box | None, limit: int, kinds: Collection[Kind] = ()
    ) -> Sequence[Hit]:
        """The records with the highest sum, over the groups, of their best term's weight. Each has a `leading` term."""

    def centre(self, point: Point, radius_m: float, old: bool) -> Record | None:
        """The centre, or the old town, of the town at a point."""


class NameSource(Protocol):
    """Further places that can only be asked for by a whole name, such as the stops of a timetable."""

    def named(self, name: str, box: Box | None) -> Sequence[Record]: ...

    def by_id(self, place_id: PlaceId) -> Record | None: ...
