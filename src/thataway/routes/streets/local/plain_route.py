"""Finds the usual route in one kernel call: between two places beside roads that connect, with nothing in the way."""

from typing import Any

from thataway.core.geo import Point
from thataway.routes.arrays import NONE
from thataway.routes.kernel import briefly, fixed_kernel
from thataway.routes.streets.approaches import approaches
from thataway.routes.streets.hierarchy.query import Trail, find_path
from thataway.routes.streets.interface import CHECKED_GAP_M, Snap
from thataway.routes.streets.local.path import Path
from thataway.routes.streets.local.path_finder import PathFinder, Request
from thataway.routes.streets.local.snapping import probes_of
from thataway.routes.streets.local.workspaces import TOUCHED_PER_SNAP
from thataway.routes.streets.network.spatial import find_edges
from thataway.routes.trip import Trip


def plain_route(finder: PathFinder, request: Request, trip: Trip) -> tuple[list[Snap], Path] | None:
    """None for any other trip, which takes the same steps one by one."""
    (origin, destination), graph, conditions = trip.waypoints, finder.graph, request.conditions
    wanted = next(approaches(origin, trip.mode)), next(approaches(destination, trip.mode))
    network = finder.tailor.ready(conditions) or finder.network
    with finder.borrow() as loan:
        loan.touched_states += 2 * TOUCHED_PER_SNAP
        trail = briefly(_snap_and_search)(
            graph.points,
            graph.boxes,
            finder.network.arcs,
            conditions.levels,
            probes_of(finder, request, wanted),
            loan.hits,
            network,
            loan.work,
            conditions.congestion,
        )
        snaps = []
        for end, place in enumerate(trip.waypoints):
            edge, _, gap_m, _, lat, lng = loan.hits.item(end, 0)
            if edge == NONE or gap_m >= CHECKED_GAP_M:
                return None
            snaps.append(Snap(place, Point(lat, lng), gap_m))
        if not finder.is_answer(trail, request, network):
            return None
        return snaps, finder.path_along(trail, loan.work, conditions)


@fixed_kernel
def _snap_and_search(
    points: Any, boxes: Any, arcs: Any, levels: Any, probes: Any, hits: Any, network: Any, work: Any, congestion: float
) -> Trail:
    find_edges(points, network.edges, boxes, arcs, levels, probes, hits, work.stack)
    return find_path(network, work, hits[0], hits[1], congestion)
