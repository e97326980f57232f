"""Where on the roads each of many places is called at, judged once a place as a route would judge it."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.routes.streets.engine import Json
from thataway.routes.streets.gaps import serves
from thataway.routes.streets.options import costing
from thataway.routes.streets.search import Search
from thataway.routes.streets.spots import Spot, out_of_reach, spots_for

_SLACK_M = 10
"""Valhalla's distances differ a little from ours, and it moves a halt to a junction close by."""


class Berth(NamedTuple):
    spot: Spot
    halts: Sequence[Point]
    """The points on the roads that serve it, nearest first."""

    @property
    def gap_m(self) -> float:
        return self.spot.point.distance_to(self.halts[-1])

    def moved_to(self, halt: Point) -> "Berth":
        if min(map(halt.distance_to, self.halts)) < _SLACK_M:
            return self
        return Berth(self.spot._replace(point=halt, roads={}), [halt])

    def location(self) -> Json:
        """Its cut-off keeps Valhalla from a road that was judged not to serve it."""
        return self.spot.location(self.gap_m + _SLACK_M)


def best_berths(search: Search, places: Sequence[Place]) -> list[Berth | NotFound]:
    """For each place its best berth, or the reason why it has none."""
    choices = [spots_for(place, search.trip.mode) for place in places]
    found = _judge(search, [spots[:1] for spots in choices])
    again = [index for index, berth in enumerate(found) if isinstance(berth, NotFound) and len(choices[index]) > 1]
    for index, berth in zip(again, _judge(search, [choices[index] for index in again]), strict=True):
        found[index] = berth
    return found


def _judge(search: Search, choices: Sequence[Sequence[Spot]]) -> list[Berth | NotFound]:
    if not choices:
        return []
    request = {"locations": [spot.location() for spots in choices for spot in spots]}
    located = iter(search.engine.ask("locate", request | costing(search.trip.mode, search.trip.modifiers)))
    return [_berth(search, [(spot, _halts(next(located))) for spot in spots]) for spots in choices]


def _halts(located: Json) -> set[Point]:
    return {Point(edge["correlated_lat"], edge["correlated_lon"]) for edge in located.get("edges") or ()}


def _berth(search: Search, offers: Sequence[tuple[Spot, set[Point]]]) -> Berth | NotFound:
    fault = out_of_reach(offers[0][0].place, search.trip.mode)
    for spot, halts in offers:
        serving = []
        try:
            for halt in takewhile(partial(serves, search, spot), sorted(halts, key=spot.point.distance_to)):
                serving.append(halt)
        except NotFound as error:
            fault = error
        if serving:
            return Berth(spot, serving)
    return fault
