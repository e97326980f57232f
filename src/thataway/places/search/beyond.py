"""What the finder asks of a service that knows places outside the installed regions."""

from collections.abc import Callable, Sequence
from typing import Protocol

from shapely.geometry.base import BaseGeometry

from thataway.core.ids import PlaceId
from thataway.core.place import Place
from thataway.places.query import Answer, Query
from thataway.places.search.searcher import Result, Searcher
from thataway.places.search.trace import Trace
from thataway.places.source import PlaceSource


class Beyond(Protocol):
    def is_needed(self, query: Query, result: Result, searcher: Searcher, *, roams: bool) -> bool:
        """Whether a query lies outside the regions that gave `result`. With `roams`, it need not say where."""

    def search(self, query: Query, searcher_with: Callable[[PlaceSource], Searcher], trace: Trace) -> Result: ...

    def search_within(
        self, query: Query, shape: BaseGeometry, find: Callable[[Sequence[PlaceSource]], Answer]
    ) -> Answer: ...

    def recall(self, place_id: PlaceId) -> Place | None:
        """A place that it gave lately. This sends nothing out."""
