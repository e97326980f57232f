"""Finds the edges of the graph that a reported line lies on. In doubt it finds none: the wrong road is worse."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from valhalla.midgard.utils import decode_polyline

from thataway.core.geo import Point
from thataway.core.plane import Plane
from thataway.routes.streets.engine import Engine, Json, Refusal
from thataway.routes.traffic.conditions import RoadLine

TOLERANCE_M = 20
"""How far two maps may disagree about where a road lies."""

_SPACING_M = 15
_POINTS_A_REQUEST = 600
_MAX_LINE_M = 300_000
_MIN_ALIGNMENT = math.cos(math.radians(35))
_MIN_STRETCH_M = 25
"""A line that runs less far than this into an edge has only overshot a junction."""
_MOST_OF_IT = 0.7
_CLEARLY_NEARER_M = 6
_ATTRIBUTES = (
    *("shape", "edge.id", "edge.names", "edge.speed", "edge.way_id", "edge.use"),
    *("edge.length", "edge.begin_shape_index", "edge.end_shape_index"),
)
_SIDEWAYS = frozenset({"sidewalk", "footway", "cycleway", "pedestrian_crossing"})
"""These run beside a road, where another map may draw the road itself."""
_ON_IT_M = 1


class MatchedEdge(NamedTuple):
    edge: int
    share: float
    """How much of the edge the line covers."""
    usual_kmh: float


class _Piece(NamedTuple):
    edge: Json
    shape: shapely.LineString
    offset_m: float
    """Its mean distance from the line."""


def match_line(engine: Engine, line: RoadLine) -> list[MatchedEdge]:
    if len(line) == 1:
        return _match_point(engine, line)
    plane = Plane(line[0])
    drawn = shapely.LineString(plane.corners(line))
    if not 1 < drawn.length < _MAX_LINE_M:
        return []
    corners = shapely.get_coordinates(drawn.segmentize(_SPACING_M))
    starts = range(0, len(corners) - 1, _POINTS_A_REQUEST)
    return [one for start in starts for one in _match(engine, plane, corners[start : start + _POINTS_A_REQUEST + 1])]


def _match(engine: Engine, plane: Plane, corners: np.ndarray) -> Iterator[MatchedEdge]:
    drawn = shapely.LineString(corners)
    pieces = [piece for piece in _trace(engine, plane, drawn, {}) if _runs_along(piece, drawn)]
    if any(piece.offset_m > _ON_IT_M for piece in pieces):
        # The line may be on something else beside the road: a cycleway, or a one-way street drawn backwards.
        rivals = _trace(
            engine, plane, drawn, {"ignore_access": True, "ignore_oneways": True, "ignore_restrictions": True}
        )
        pieces = [piece for piece in pieces if not any(_outdoes(rival, piece) for rival in rivals)]
    for piece in pieces:
        edge = piece.edge
        share = edge.get("target_percent_along", 1) - edge.get("source_percent_along", 0)
        if piece.shape.length >= min(_MIN_STRETCH_M, _MOST_OF_IT * drawn.length) or share >= _MOST_OF_IT:
            yield MatchedEdge(edge["id"], share, edge["speed"])


def _trace(engine: Engine, plane: Plane, drawn: shapely.LineString, rules: Json) -> list[_Piece]:
    request = {
        "shape": [{"lon": lng, "lat": lat} for lat, lng in plane.points(drawn)],
        "shape_match": "map_snap",
        "costing": "auto",
        "costing_options": {"auto": rules},
        "trace_options": {"search_radius": TOLERANCE_M, "turn_penalty_factor": 0},
        "filters": {"action": "include", "attributes": _ATTRIBUTES},
    }
    try:
        answer = engine.ask("trace_attributes", request)
    except Refusal:
        return []
    corners = plane.corners([Point(lat, lng) for lng, lat in decode_polyline(answer["shape"])])
    pieces = []
    for edge in answer["edges"]:
        own = corners[edge["begin_shape_index"] : edge["end_shape_index"] + 1]
        if len(own) > 1 and (shape := shapely.LineString(own)).length:
            pieces.append(_Piece(edge, shape, float(_distances(shape, drawn).mean())))
    return pieces


def _distances(shape: shapely.LineString, other: shapely.LineString) -> np.ndarray:
    return np.asarray(shapely.distance(shapely.points(shapely.get_coordinates(shape.segmentize(_SPACING_M))), other))


def _runs_along(piece: _Piece, drawn: shapely.LineString) -> bool:
    """It stays near the line, and gets about as far along it as it is long, which a crossing road does not."""
    start_m, end_m = (drawn.project(shapely.get_point(piece.shape, end)) for end in (0, -1))
    if drawn.is_closed and end_m < start_m:
        end_m += drawn.length
    advances = end_m - start_m >= _MIN_ALIGNMENT * piece.shape.length > 0
    return bool(advances and (piece.offset_m < _ON_IT_M or _distances(piece.shape, drawn).max() <= TOLERANCE_M))


def _outdoes(rival: _Piece, piece: _Piece) -> bool:
    if rival.offset_m + _CLEARLY_NEARER_M > piece.offset_m or rival.edge["way_id"] == piece.edge["way_id"]:
        return False
    if rival.edge["use"] in _SIDEWAYS:
        if rival.offset_m > _ON_IT_M:
            return False
    elif set(rival.edge.get("names", ())) & set(piece.edge.get("names", ())):
        return False  # The other carriageway of the same road.
    return bool(rival.shape.distance(piece.shape.interpolate(0.5, normalized=True)) <= TOLERANCE_M)


def _match_point(engine: Engine, line: RoadLine) -> list[MatchedEdge]:
    """The road at a point, both ways, unless it is at a junction or between two roads."""
    (point,) = line
    location = {"lat": point.lat, "lon": point.lng, "radius": TOLERANCE_M, "search_cutoff": TOLERANCE_M}
    request = {"locations": [location | {"minimum_reachability": 0}], "costing": "auto", "verbose": True}
    edges = engine.ask("locate", request)[0].get("edges") or []
    nearest_m = min((edge["distance"] for edge in edges), default=0)
    near = [edge for edge in edges if edge["distance"] < nearest_m + _CLEARLY_NEARER_M]
    if len({edge["edge_info"]["way_id"] for edge in near}) != 1:
        return []
    return [MatchedEdge(edge["edge_id"]["value"], 1, edge["edge"]["speeds"]["default"]) for edge in near]
