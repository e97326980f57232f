"""One leg of a route, as Valhalla describes it."""

from collections.abc import Sequence

import numpy as np

from thataway.core import polyline
from thataway.core.geo import Point
from thataway.core.text import clean
from thataway.routes.streets.network.layout import FERRY, HIGHWAY, TOLL
from thataway.routes.streets.remote.answers import METRES_PER_UNIT, ValhallaLeg
from thataway.routes.trip import Mode, Step

_PRECISION = 6
_SHORTEST_STEP_M = 10
"""A shorter step is told with the next. Its turn cannot be dropped, as the next turn starts from it."""


class RemoteLeg:
    """Implements `StreetLeg`. Raises InvalidArgument if the shape is damaged."""

    def __init__(self, leg: ValhallaLeg, units: str, mode: Mode) -> None:
        self._leg, self._metres, self._mode = leg, METRES_PER_UNIT[units], mode
        summary = leg.summary
        self.duration_s, self.distance_m = summary.time, summary.length * self._metres
        self.flags = TOLL * summary.has_toll | HIGHWAY * summary.has_highway | FERRY * summary.has_ferry
        self.line = np.array(polyline.decode(leg.shape, _PRECISION))

    def climb(self) -> None:
        """A server is not asked for heights."""

    def steps(self, language: str, destination: Point | None = None) -> Sequence[Step]:
        """In the language that the server was asked for."""
        steps: list[Step] = []
        for turn in self._leg.maneuvers:
            text, distance_m, duration_s = clean(turn.instruction), turn.length * self._metres, turn.time
            if steps and steps[-1].distance_m < _SHORTEST_STEP_M and distance_m:
                jog = steps.pop()
                text = f"{jog.instruction} {text}"
                distance_m, duration_s = jog.distance_m + distance_m, jog.duration_s + duration_s
            steps.append(
                Step(text, Mode.WALK if turn.travel_mode == "pedestrian" else self._mode, distance_m, duration_s)
            )
        return steps
