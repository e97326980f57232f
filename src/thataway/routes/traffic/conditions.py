"""What a source of traffic data says about roads, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from thataway.core.geo import Box, Point
from thataway.core.notices import Notice
from thataway.core.place import Credit
from thataway.routes.traffic.notices import BadEntry, SwappedCoordinates
from thataway.routes.traffic.periods import ValidityPeriod, gaps

type RoadLine = tuple[Point, ...]

MAX_SPEED_KMH = 250
MIN_SWAP_DEGREES = 5
"""Where latitude and longitude are closer than this, as in Egypt, a swapped position is a plausible one too."""


@dataclass(frozen=True, slots=True)
class RoadCondition:
    """A live speed, a closure, or a caution about a road that stays passable."""

    line: RoadLine
    """In the direction of travel. A single point stands for the road there."""
    speed_kmh: float | None = None
    periods: tuple[ValidityPeriod, ...] = (ValidityPeriod(),)
    exceptions: tuple[ValidityPeriod, ...] = ()
    heading: float | None = None
    """For a single point: the direction of travel, in degrees from north. None means both."""
    caution: Notice | None = None
    """The notice for a route that uses the road."""
    can_overrun: bool = False
    """The source says that it holds now. So once its periods are over, it lasts until the source withdraws it."""

    @property
    def is_closed(self) -> bool:
        return self.speed_kmh is None and self.caution is None

    def holds_during(self, first: datetime, last: datetime, now: datetime | None = None) -> bool:
        """Whether it holds at some time from `first` to `last`. `now` defaults to `first`."""
        if self.can_overrun and all(period.end <= (now or first) for period in self.periods):
            return True
        parts = (part for period in self.periods for part in period.overlap(first, last))
        return any(any(gaps(part, self.exceptions)) for part in parts)


@dataclass(eq=False)
class Report:
    """One reading of one source."""

    conditions: Sequence[RoadCondition]
    faults: Sequence[Notice] = ()
    """What was left out, and why."""
    credit: Credit | None = None
    _bounds: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        corners = (np.array(condition.line) for condition in self.conditions)
        self._bounds = np.array([(*line.min(axis=0), *line.max(axis=0)) for line in corners]).reshape(-1, 4)

    def within(self, box: Box) -> list[RoadCondition]:
        return [self.conditions[index] for index in np.flatnonzero(_meet(box, *self._bounds.T)).tolist()]

    def swapped_within(self, box: Box) -> bool:
        """Whether an entry would lie in the box with latitude and longitude exchanged, or can only be read that way."""
        south, west, north, east = self._bounds.T
        swapped = _meet(box, west, south, east, north) & ~_meet(box, south, west, north, east)
        return bool((swapped & (np.abs(south - west) >= MIN_SWAP_DEGREES)).any()) or any(
            isinstance(fault, BadEntry) and isinstance(fault.cause, SwappedCoordinates) for fault in self.faults
        )


def _meet(box: Box, south: np.ndarray, west: np.ndarray, north: np.ndarray, east: np.ndarray) -> np.ndarray:
    beside = (east >= box.west, west <= box.east)
    across = np.logical_or(*beside) if box.west > box.east else np.logical_and(*beside)
    return np.asarray((north >= box.south) & (south <= box.north) & across)
