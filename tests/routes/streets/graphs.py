"""Street engines built straight from a map, without a region around them."""

import heapq
import math
from datetime import datetime

from tests.support.roads import TUESDAY_NOON
from tests.support.shared import shared
from thataway.core.place import Place
from thataway.core.progress import no_progress
from thataway.routes.streets.build import build_streets
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.router import plan_streets
from thataway.routes.trip import Mode, Trip

NOON = datetime.fromisoformat(TUESDAY_NOON)


def toy_streets(toy, folder):
    (folder / "streets").mkdir(parents=True)
    build_streets(toy.write(folder / "toy.osm.pbf"), folder / "streets", no_progress)
    return LocalStreets(folder / "streets")


def real_streets(built_once, extract):
    source = shared(f"osm/{extract}.osm.pbf")
    return LocalStreets(built_once(f"streets-{extract}", lambda folder: build_streets(source, folder, no_progress)))


def trip_between(places, mode=Mode.DRIVE, time=NOON, **options):
    waypoints = [place if isinstance(place, Place) else Place.at(place) for place in places]
    return Trip(waypoints, mode, datetime.fromisoformat(time) if isinstance(time, str) else time, **options)


def plan(streets, places, mode=Mode.DRIVE, time=NOON, **options):
    return plan_streets(trip_between(places, mode, time, with_shape=True, **options), streets)


def marks_passed(toy, route):
    passed = [mark for at in route.shape for mark, point in toy.points.items() if at.distance_to(point) < 1]
    return "".join(mark for mark, before in zip(passed, ["", *passed], strict=False) if mark != before)


def length_m(route):
    return sum(leg.distance_m for leg in route.legs)


def dijkstra(starts, onward):
    """The least cost of each state. `starts` and `onward(state)` give pairs of a cost and a state."""
    costs, queue = {}, sorted(starts)
    while queue:
        cost, state = heapq.heappop(queue)
        if state not in costs and cost < math.inf:
            costs[state] = cost
            for step, after in onward(state):
                heapq.heappush(queue, (cost + step, after))
    return costs
