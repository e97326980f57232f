"""The street engine of an installed region."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path as Folder

import numpy as np
import orjson
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import NotCovered, NotFound
from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Credit, Place
from thataway.routes.arrays import NONE, Array
from thataway.routes.kernel import stop_interpreting
from thataway.routes.streets import directions, notices
from thataway.routes.streets.approaches import REACH_M, Approach
from thataway.routes.streets.climbs import TERRAIN_TILES
from thataway.routes.streets.hierarchy.workspace import NEVER
from thataway.routes.streets.interface import Findings, LiveSpeeds, Matrix, Snap, StreetRoute
from thataway.routes.streets.local.alternatives import alternatives
from thataway.routes.streets.local.flooding import flood, reached_area
from thataway.routes.streets.local.path import Path
from thataway.routes.streets.local.path_finder import PathFinder, Request
from thataway.routes.streets.local.plain_route import plain_route
from thataway.routes.streets.local.reconnecting import ConnectedTable, reconnect
from thataway.routes.streets.local.shore import sea_between
from thataway.routes.streets.local.snapping import Anchor, Anchors, Snapper, nearest_hits
from thataway.routes.streets.local.targets import Targets
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import DEGREE, FERRY, MODES, SCHEDULES, STEPS, Network, map_arrays
from thataway.routes.streets.rules.schedules import ScheduleCalendar
from thataway.routes.trip import Mode, Modifiers, Trip

_FEW_PACES_M = 40
_MOVES_PER_WAYPOINT = 4
_SHUT_IN_S = 900
_SHUT_IN_STATES = 50
"""A flood that stops of itself before it has seen this many states may have started on a road that leads nowhere."""


class LocalStreets:
    """Implements `Streets`, for any number of threads."""

    is_remote = False

    def __init__(self, folder: Folder, modes: Sequence[Mode] = MODES) -> None:
        self.graph = graph = Graph.open(folder)
        calendar = ScheduleCalendar(orjson.loads((folder / SCHEDULES).read_bytes()))
        self._searchers = {
            mode: PathFinder(
                graph, mode, Network(graph.edges, **map_arrays(folder / mode.lower(), Network._fields[1:])), calendar
            )
            for mode in (modes if len(graph.edges) else ())
        }

    def credits(self, mode: Mode) -> Sequence[Credit]:
        return [TERRAIN_TILES] if mode is not Mode.DRIVE and len(self.graph.heights) else []

    def snap(self, trip: Trip, place: Place) -> Snap:
        return self._snapper(trip).anchors([place])[0].snap

    def routes(self, trip: Trip, live: LiveSpeeds | None = None) -> Findings:
        searcher = self.searcher(trip.mode)
        request = searcher.request(trip, live)
        has_language = not trip.with_steps or directions.has_language(trip.language)
        is_simple = len(trip.waypoints) == 2 and not (live or trip.alternatives)
        if is_simple and (plain := plain_route(searcher, request, trip)):
            return Findings([StreetRoute(plain[0], [plain[1]], has_language)], (), self.credits(trip.mode))
        snapper = Snapper(searcher, request, partial(self._is_walkable, trip))
        found = snapper.anchors(trip.waypoints)
        anchors = [found[index] for index in range(len(trip.waypoints))]
        tried: set[tuple[int, int]] = set()
        while isinstance(paths := _legs(snapper, anchors), int):
            # A stop that is moved for one leg must then suit the other as well.
            source, target = anchors[paths : paths + 2]
            moved = reconnect(snapper, source, target, tried)
            ends = {(side, one.edge) for side, one in enumerate(moved or ())}
            if not moved or ends <= tried or len(tried) > 2 * _MOVES_PER_WAYPOINT * len(anchors):
                return Findings([], [_reason(snapper, source, target)])
            tried |= ends
            anchors[paths : paths + 2] = moved
        snaps, options = [anchor.snap for anchor in anchors], [paths]
        if trip.alternatives and len(paths) == 1:
            others = alternatives(snapper.searcher, anchors[0].hits, anchors[1].hits, snapper.request, paths[0])
            options += [[path] for path in others]
        return Findings([StreetRoute(snaps, legs, has_language) for legs in options], (), self.credits(trip.mode))

    def matrix(
        self, trip: Trip, origins: Sequence[Place], destinations: Sequence[Place], live: LiveSpeeds | None = None
    ) -> Matrix:
        snapper = self._snapper(trip, live)
        first_target = 0 if origins is destinations else len(origins)
        found = snapper.anchors([*origins[:first_target], *destinations])
        return _matrix(snapper, found, len(origins), first_target)

    def via(self, trip: Trip, start: Place, places: Sequence[Place], end: Place) -> tuple[Matrix, Matrix]:
        snapper, last = self._snapper(trip), len(places) + 1
        found = snapper.anchors([start, *places, end])
        outward, back = _matrix(snapper, found, 1, 1), _matrix(snapper, found, last, last)
        return outward, back._replace(durations_s=back.durations_s[1:], distances_m=back.distances_m[1:])

    def reach(self, trip: Trip, seconds: float) -> tuple[Snap, BaseGeometry]:
        snapper = self._snapper(trip)
        anchor = _not_shut_in(snapper, snapper.anchors(trip.waypoints[:1])[0], seconds)
        return anchor.snap, reached_area(snapper.searcher, anchor.hits, snapper.request, seconds)

    def open_anchor(self, trip: Trip, place: Place) -> Anchor:
        """For a search with no one goal: the nearest road that leads somewhere."""
        snapper = self._snapper(trip)
        return _not_shut_in(snapper, snapper.anchors([place])[0], _SHUT_IN_S)

    def open_snaps(self, trip: Trip, points: Array, within_m: float) -> Array:
        """As `snap_points`, but on roads that lead somewhere."""
        snapper, snaps = self._snapper(trip), self.snap_points(trip, points, within_m)
        for row in np.flatnonzero(snaps["edge"][:, 0] != NONE).tolist():
            point = Point(*points[row].tolist())
            anchor = _not_shut_in(
                snapper, Anchor(Place.at(point), Approach(point, within_m, FERRY), snaps[row]), _SHUT_IN_S
            )
            if anchor.passed_over_m is not None and anchor.snap.gap_m <= within_m:
                snaps[row] = anchor.hits
        return snaps

    def snap_points(self, trip: Trip, points: Array, within_m: float) -> Array:
        """A row of hits for each latitude and longitude. A row's first `edge` is NONE if no road is that near."""
        searcher = self.searcher(trip.mode)
        return nearest_hits(
            searcher,
            searcher.request(trip),
            [Approach(point, within_m, FERRY) for point in np.asarray(points).tolist()],
        )

    def targets(self, trip: Trip, snaps: Array) -> Targets:
        searcher = self.searcher(trip.mode)
        return Targets(searcher, searcher.request(trip), snaps)

    def path(self, trip: Trip, source: Array, target: Array) -> Path | None:
        """Between two rows of `snap_points`."""
        searcher = self.searcher(trip.mode)
        return searcher.path(np.array(source), np.array(target), searcher.request(trip))

    def usual_seconds(self, trip: Trip, arcs: Array) -> Array:
        searcher = self.searcher(trip.mode)
        rows = searcher.network.arcs[arcs]
        seconds: Array = rows["seconds"] + searcher.request(trip).conditions.congestion * rows["delay"]
        return seconds

    def warm_up(self) -> None:
        """Loads every compiled search."""
        stop_interpreting()
        for mode, finder in self._searchers.items():
            lat, lng = self.graph.points.item(0)
            trip = Trip([Place.at(Point(lat / DEGREE, lng / DEGREE))], mode, datetime.now(UTC))
            self.snap_points(trip, np.array([trip.waypoints[0].point]), 1)
            sea_between(self.graph.shore, trip.waypoints[0].point, trip.waypoints[0].point)
            finder.warm_up(finder.request(trip))
            with suppress(NotFound):
                self.routes(replace(trip, waypoints=[*trip.waypoints] * 2))
                snapper = self._snapper(trip)
                anchor = snapper.anchors(trip.waypoints)[0]
                reconnect(snapper, anchor, anchor, ())

    def searcher(self, mode: Mode) -> PathFinder:
        if not self._searchers:
            raise NotCovered(notices.NoRoads())
        return self._searchers[mode]

    def _snapper(self, trip: Trip, live: LiveSpeeds | None = None) -> Snapper:
        searcher = self.searcher(trip.mode)
        return Snapper(searcher, searcher.request(trip, live), partial(self._is_walkable, trip))

    def _is_walkable(self, trip: Trip, start: Point, snap: Snap) -> bool:
        """Whether a way that starts nearer to a point than to its snap leads there on foot, without a ferry."""
        if not (searcher := self._searchers.get(Mode.WALK)):
            return True  # A graph of one other mode cannot tell.
        request = searcher.request(replace(trip, mode=Mode.WALK, modifiers=Modifiers()))
        request = request._replace(conditions=request.conditions._replace(barred=FERRY))
        ends = nearest_hits(
            searcher, request, [Approach(start, snap.gap_m / 2, 0), Approach(snap.point, 2 * _FEW_PACES_M, 0)]
        )
        return bool((ends["edge"][:, 0] != NONE).all()) and searcher.path(ends[0], ends[1], request) is not None


def _matrix(snapper: Snapper, found: Anchors, source_count: int, first_target: int) -> Matrix:
    connected = ConnectedTable(snapper, found, source_count, first_target)
    connected.fill()
    snaps = [one.snap for one in (*found.examined.values(), *connected.moved) if isinstance(one, Anchor)]
    told = [one for one in found.examined.values() if isinstance(one, Notice)]
    unjoined = [notices.PairsWithoutRoute(snapper.searcher.mode)] if connected.has_open_pairs else []
    return Matrix.of(connected.figures, snaps, [*told, *unjoined])


def _not_shut_in(snapper: Snapper, anchor: Anchor, seconds: float) -> Anchor:
    if snapper.component(anchor):
        states, labels = flood(snapper.searcher, anchor.hits, snapper.request, seconds)
        if len(states) < _SHUT_IN_STATES and labels["seconds"].max(initial=0) < seconds / 2:
            others = snapper.others(anchor.place)
            larger = (one for one in others if snapper.component(one) < snapper.component(anchor))
            return next(filter(snapper.serves, sorted(larger, key=snapper.component)), anchor)
    return anchor


def _legs(snapper: Snapper, anchors: Sequence[Anchor]) -> list[Path] | int:
    """The path of each leg, each at its own time; or the number of a leg that has none."""
    request = snapper.request
    paths: list[Path] = []
    for leg in range(len(anchors) - 1)[:: -1 if request.arrive_by else 1]:
        if paths:
            request = Request(
                request.conditions, request.period(paths[-1].duration_s)[not request.arrive_by], request.arrive_by
            )
        if not (path := snapper.searcher.path(anchors[leg].hits, anchors[leg + 1].hits, request)):
            return leg
        paths.append(path)
    return paths[::-1] if request.arrive_by else paths


def _reason(snapper: Snapper, source: Anchor, target: Anchor) -> Notice:
    cell = snapper.searcher.cells(snapper.searcher.network, source.hits[None], target.hits[None], 1.0)[0, 0]
    if cell["cost"] >= NEVER:
        on_foot = snapper.searcher.mode is not Mode.WALK and snapper.is_walkable(
            source.snap.point, target.snap._replace(gap_m=REACH_M)
        )
        return (notices.JoinedOnlyOnFoot if on_foot else notices.NotJoined)(
            snapper.searcher.mode, source.place, target.place
        )
    has_steps = cell["flags"] & snapper.request.conditions.barred & STEPS
    return (notices.NoStepFreeWay if has_steps else notices.ClosedAtThatTime)(
        snapper.searcher.mode, source.place, target.place
    )
