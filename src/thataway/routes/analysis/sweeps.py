"""Asks Valhalla for the figures between berths, by whichever of its two algorithms suits them."""

from collections.abc import Sequence
from functools import partial
from itertools import batched
from math import ceil
from typing import Any, Literal, NamedTuple, TypedDict

from pydantic import TypeAdapter, ValidationError

from thataway.core.cancellation import CallThreads
from thataway.core.errors import NotFound, Unavailable
from thataway.core.geo import Box, Point
from thataway.routes.analysis.berths import Berth
from thataway.routes.analysis.network import CORES, FLOOD_LIMIT, Network
from thataway.routes.streets import options
from thataway.routes.streets.engine import Json, NoPath
from thataway.routes.trip import Mode, Trip

_FEW = 5
_FEW_FLOODS = 3
_TOWN_SPAN_M, _SPARSE_SPAN_M, _SPARSE_EDGES = 12_000, 40_000, 120_000
"""A flood visits every street in its way, so it is for places close together, or with few streets around them."""
_WINDING, _WINDING_M = 1.6, {Mode.DRIVE: 2_500, Mode.BICYCLE: 1_200, Mode.WALK: 600}
"""How much longer than the straight line a way may be for a flood to find it. A flood seldom stops any sooner."""
_SHARED_FROM_CELLS = 60


class Cell(NamedTuple):
    duration_s: float
    distance_m: float


type Rows = list[list[Cell | None]]


class _Figures(TypedDict):
    durations: list[list[float | None]]
    distances: list[list[float | None]]


class _Answer(TypedDict):
    sources_to_targets: _Figures
    units: Literal["kilometers"]


_ANSWER = TypeAdapter(_Answer)


def sweep(network: Network, trip: Trip, sources: Sequence[Berth], targets: Sequence[Berth], *, may_flood: bool) -> Rows:
    """Where it `may_flood`, None can also mean that the way is very much longer than the straight line."""
    costing = options.costing(trip.mode, trip.modifiers, strictly=network.survey is not None)
    if not network.survey:
        # Up to _FEW targets, a server floods backwards from them, and that gives wrong times.
        repeats = [targets[0]] * (min(len(sources), _FEW + 1) - len(targets))
        return [row[: len(targets)] for row in _ask(network, costing, [*targets, *repeats], sources)]
    span_m = max(a.spot.point.distance_to(b.spot.point) for a in sources for b in targets)
    share = ceil(len(sources) / CORES) if len(sources) * len(targets) >= _SHARED_FROM_CELLS else len(sources)
    if may_flood and _suits_a_flood(network, trip, sources, targets, span_m):
        if (
            trip.mode is Mode.DRIVE
        ):  # A flood stops at the first halt that it meets, but a car drives on to the nearest.
            targets = [berth._replace(halts=berth.halts[:1]) for berth in targets]
        # Given a time, Valhalla floods; and forwards, as long as there are no more sources than targets.
        reach = {FLOOD_LIMIT: round(_WINDING * span_m + _WINDING_M[trip.mode])}
        request, share = costing | options.date_time(trip, running=True) | reach, min(share, len(targets))
    else:
        request = costing | options.date_time(trip, running=False) | {"prioritize_bidirectional": True}
    if share == len(sources):
        return _ask(network, request, targets, sources)
    with CallThreads(CORES) as threads:
        parts = threads.map(partial(_ask, network, request, targets), batched(sources, share))
        return [row for part in parts for row in part]


def _suits_a_flood(
    network: Network, trip: Trip, sources: Sequence[Berth], targets: Sequence[Berth], span_m: float
) -> bool:
    """A flood from each source is exact. Searching from both ends at once is quicker for one target, or by car within
    a town; but half of that search is blind to the hour, and among many targets it often misses the best walk."""
    if span_m > _SPARSE_SPAN_M or (len(targets) == 1 and len(sources) > _FEW_FLOODS):
        return False
    box = _box([berth.spot.point for berth in (*sources, *targets)])
    if span_m > _TOWN_SPAN_M:
        return network.street_edges_near(box) <= _SPARSE_EDGES
    has_timed_turns = network.survey is not None and bool(network.survey.timed_turns(box))
    return trip.mode is not Mode.DRIVE or len(sources) <= _FEW_FLOODS or has_timed_turns


def _box(points: Sequence[Point]) -> Box:
    lats, lngs = zip(*points, strict=True)
    return Box(min(lats), min(lngs), max(lats), max(lngs))


def _ask(network: Network, request: Json, targets: Sequence[Berth], sources: Sequence[Berth]) -> Rows:
    sides = {"sources": [berth.location() for berth in sources], "targets": [berth.location() for berth in targets]}
    request, size = request | sides | {"verbose": False}, (len(sources), len(targets))
    try:
        return _rows(network.wide_engine.ask("sources_to_targets", request), *size)
    except NoPath:
        if size == (1, 1):
            return [[None]]
        raise NotFound(
            "No road joins some of these places to the others, and the routing server does not say which. "
            "Leave out any that lie overseas."
        ) from None


def _rows(answer: Any, height: int, width: int) -> Rows:
    try:
        figures = _ANSWER.validate_python(answer)["sources_to_targets"]
        lines = zip(figures["durations"], figures["distances"], range(height), strict=True)
        return [
            [
                None if seconds is None or km is None else Cell(seconds, km * 1000)
                for seconds, km, _ in zip(durations, distances, range(width), strict=True)
            ]
            for durations, distances, _ in lines
        ]
    except (ValidationError, ValueError):
        raise Unavailable("The routing server sent a table that is not Valhalla's, or is from an old one.") from None
