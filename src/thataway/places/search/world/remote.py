"""The remote geocoder's interface, and the rules of docs/remote.md on what may be sent to it."""

from collections.abc import Sequence
from typing import Protocol

from shapely.geometry.base import BaseGeometry

from thataway.core.errors import NotCovered, NotFound
from thataway.core.ids import PlaceId
from thataway.core.place import Kind, Place
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.query import Answer
from thataway.places.search.answering.answers import Result
from thataway.places.search.answering.doubts import FAR_FROM_BIAS_M
from thataway.places.search.reading import Reading
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace
from thataway.places.search.where.coverage import BIAS_REACH_M

_WELL_KNOWN = 0.55


class RemoteGeocoder(Protocol):
    """A service that supplies candidates outside the installed regions."""

    def search(self, reading: Reading, searcher: Searcher, trace: Trace) -> Result: ...

    def search_within(
        self, reading: Reading, shape: BaseGeometry, cores: Sequence[BaseGeometry], searcher: Searcher
    ) -> Answer: ...

    def recall(self, place_id: PlaceId) -> Place | None:
        """A place that it gave lately. This sends nothing out."""


def may_leave(reading: Reading, result: Result, searcher: Searcher, *, roams: bool) -> bool:
    """Whether a query lies outside the regions that gave `result`. With `roams`, it need not say where."""
    if not _leaves_room(reading, result):
        return False
    if anchor := searcher.given_anchor(reading):
        return not searcher.sources.installed_near(anchor.zone.centre, BIAS_REACH_M)
    if uncovered := reading.uncovered:
        # A quarter of a partly covered city counts as covered.
        return not (uncovered.city and searcher.sources.installed_for(uncovered.city))
    bias = reading.query.bias
    is_placed_outside = (
        not searcher.sources.installed_near(bias.centre, BIAS_REACH_M + (bias.radius_m or 0)) if bias else roams
    )
    return is_placed_outside and not any(mention.covered for mention in reading.mentions)


def _leaves_room(reading: Reading, result: Result) -> bool:
    """Whether the answer so far is missing, or is only a guess."""
    if result.miss:
        return isinstance(result.miss, NotCovered) or (isinstance(result.miss, NotFound) and not result.asked.keys)
    if best := result.best:
        named = best.scope.anchor.match if best.scope.anchor else None if best.kind else best.match
        return named is not None and (
            named.share < 1 or bool(named.slips or best.words_left(reading.marks) & reading.marks.proper)
        )
    if result.entries[0].place.kind in (Kind.POSITION, Kind.POSTCODE) or not result.ranking.candidates:
        return False
    whole, bias = reading.whole, reading.query.bias
    if whole is None or whole.quality < BELIEVABLE_QUALITY:
        return not result.certain
    # With a bias in Manhattan, "Central Park" is not the village in Washington State.
    is_far = bias is not None and bias.centre.distance_to(whole.area.point) > FAR_FROM_BIAS_M
    return is_far and whole.area.is_settlement and whole.area.prominence < _WELL_KNOWN and whole.own == whole.mask
