"""Turns matched speeds and closures into the time that each arc takes."""

from collections.abc import Iterable

import numpy as np

from thataway.routes.streets.interface import LiveSpeeds
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.traffic.matching import MatchedArc
from thataway.routes.trip import Trip

_SLOWEST_KMH = 2


def live_speeds(
    streets: LocalStreets, trip: Trip, stretches: Iterable[tuple[MatchedArc, float | None]], weight: float
) -> LiveSpeeds:
    """An arc is closed if any part has no speed. Its unreported parts take their usual time.

    `weight` is what the reported speeds count for beside the usual ones.
    """
    rows = [(arc, share, np.nan if kmh is None else max(kmh, _SLOWEST_KMH)) for (arc, share), kmh in stretches]
    numbers, shares, speeds = np.array(rows).reshape(-1, 3).T
    arcs, owners = np.unique(numbers.astype(np.int32), return_inverse=True)
    covered, usual = np.bincount(owners, shares), streets.usual_seconds(trip, arcs)
    reported = 3.6 * streets.graph.edges["metres"][arcs >> 1] * np.bincount(owners, shares / speeds) / covered.clip(1)
    seconds = usual + weight * (reported - covered.clip(max=1) * usual)
    return LiveSpeeds(arcs, np.where(np.isnan(seconds), np.inf, seconds).astype(np.float32))
