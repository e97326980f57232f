"""How long one call may wait for downloads, and how many it may start."""

import time
from contextvars import ContextVar

from thataway.core.geo import Point
from thataway.core.progress import Progress, no_progress

PATIENCE_S = 20.0
MAX_TOWNS = 2
"""Enough for the two ends of a trip, and too few for a batch of names to start gigabytes of downloads."""

_SAME_TOWN_M = 15_000


class Allowance:
    def __init__(self, patience_s: float = PATIENCE_S, progress: Progress = no_progress) -> None:
        self.deadline = time.monotonic() + patience_s
        self.progress = progress
        self.waits_for_sample = True
        """False once the call is known to be about somewhere else."""
        self._towns: list[Point] = []

    def admits(self, point: Point) -> bool:
        """Whether the call may start a download there. If so, it is counted."""
        if any(town.distance_to(point) <= _SAME_TOWN_M for town in self._towns):
            return True
        if len(self._towns) == MAX_TOWNS:
            return False
        self._towns.append(point)
        return True


call_allowance = ContextVar[Allowance | None]("allowance", default=None)


def current_allowance() -> Allowance | None:
    """None outside a tool's call, where nothing is downloaded."""
    return call_allowance.get()
