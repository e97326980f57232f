"""shapes.txt, and the distance of each stop along its trip."""

import math
from typing import Any

import numpy as np

from thataway.routes.arrays import NONE, Array, metres_between, number_sequences, offsets_of, records, spans
from thataway.routes.kernel import kernel, part, project
from thataway.routes.transit.gtfs.cells import ID, LATITUDE, LONGITUDE, SEQUENCE
from thataway.routes.transit.gtfs.clipping import among
from thataway.routes.transit.gtfs.tables import FeedTables
from thataway.routes.transit.layout import NODE, SHAPE, SHAPE_POINT

MAX_STOP_OFFSET_M = 400.0
"""A shape that passes farther than this from one of a trip's stops is not that trip's."""
MAX_PAIRINGS = 20_000_000
"""Stops times points, beyond which a shape is not used."""


def read_shapes(tables: FeedTables, wanted: Array) -> tuple[Array, Array, Array]:
    """The sorted keys of the `wanted` shapes, the shapes, and their points."""
    table = tables.read(
        "shapes.txt",
        among("shape_id", np.setdiff1d(wanted, [0])),
        shape_id=ID,
        shape_pt_lat=LATITUDE,
        shape_pt_lon=LONGITUDE,
        shape_pt_sequence=SEQUENCE,
    )
    order = np.lexsort((table["shape_pt_sequence"], table["shape_id"]))
    order = order[~np.isnan(table["shape_pt_lat"] + table["shape_pt_lon"])[order]]
    keys, firsts, counts = np.unique(table["shape_id"][order], return_index=True, return_counts=True)
    points = records(SHAPE_POINT, len(order), lat=table["shape_pt_lat"][order], lng=table["shape_pt_lon"][order])
    points["metres"] = _metres_along(points, counts)
    return keys, records(SHAPE, len(keys), first_point=firsts, points=counts), points


def measure_trips(trips: Array, calls: Array, stops: Array, shapes: Array, points: Array) -> Array:
    """The distances of the trips' stops, and sets `first_distance`. Without a shape that fits, a trip runs straight."""
    examples, sequences = number_sequences(calls["stop"], trips["calls"], trips["shape"])
    counts, shape_of = trips["calls"][examples], trips["shape"][examples]
    visited = calls["stop"][spans(trips["first_call"][examples], counts)]
    places = records(NODE, len(visited), lat=stops["lat"][visited], lng=stops["lng"][visited])
    along, firsts = _metres_along(places, counts), offsets_of(counts)
    for sequence in np.flatnonzero(shape_of != NONE):
        first_point, point_count = shapes[shape_of[sequence]].item()
        own = slice(firsts[sequence], firsts[sequence] + counts[sequence])
        line, fitted = points[first_point : first_point + point_count], np.empty(counts[sequence], np.float32)
        pairings = (int(counts[sequence]), point_count - 1)
        if 0 < math.prod(pairings) <= MAX_PAIRINGS and _fit(places[own], line, np.empty(pairings, np.float32), fitted):
            along[own] = np.maximum.accumulate(fitted)
        else:
            shape_of[sequence] = NONE
    trips["first_distance"], trips["shape"] = firsts[sequences], shape_of[sequences]
    return along


def _metres_along(points: Array, counts: Array) -> Array:
    totals = np.cumsum(metres_between(np.roll(points, 1), points), dtype=np.float64)
    metres: Array = (totals - np.repeat(totals[offsets_of(counts)], counts)).astype(np.float32)
    return metres


@kernel
def _fit(stops: Array, line: Array, costs: Array, along: Array) -> bool:
    """Puts the stops on the line in order, at the least total offset, so that loops and spurs come out right."""
    segments = len(line) - 1
    squeeze = math.cos(math.radians(stops[0]["lat"]))
    for stop in range(len(stops)):
        best_before = math.inf if stop else 0.0
        for segment in range(segments):
            offset, metres = _project_stop(stops[stop], line, segment, squeeze)
            costs[stop, segment] = offset + best_before
            if stop and costs[stop - 1, segment] < best_before:
                best_before = costs[stop - 1, segment]
                backwards = max(0.0, _project_stop(stops[stop - 1], line, segment, squeeze)[1] - metres)
                costs[stop, segment] = min(costs[stop, segment], offset + best_before + backwards)
    last, following = segments - 1, math.inf
    for stop in range(len(stops) - 1, -1, -1):
        least = costs[stop, last] + max(0.0, _project_stop(stops[stop], line, last, squeeze)[1] - following)
        for segment in range(last - 1, -1, -1):
            if costs[stop, segment] < least:
                last, least = segment, costs[stop, segment]
        offset, following = _project_stop(stops[stop], line, last, squeeze)
        along[stop] = following
        if offset > MAX_STOP_OFFSET_M:
            return False
    return True


@part
def _project_stop(stop: Any, line: Array, segment: int, squeeze: float) -> tuple[float, float]:
    """How far a stop is from a segment, and how far along the line that puts it."""
    start, end = line[segment], line[segment + 1]
    offset, share = project(stop, start, end, squeeze)
    return offset, start["metres"] + share * (end["metres"] - start["metres"])
