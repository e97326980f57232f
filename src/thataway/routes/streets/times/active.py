"""Walking and cycling times, with hills where the region has heights."""

from collections.abc import Callable

import numpy as np

from thataway.routes.arrays import Array
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import Access, Form, RoadClass, Trait
from thataway.routes.streets.times.surroundings import segment_lengths, signal_waits, stops_at
from thataway.routes.streets.times.weights import Times
from thataway.routes.trip import Mode

WALK_KMH, WHEELCHAIR_KMH = 4.8, 4.0
_PUSHING_KMH = 4.5
_STEPS_KMH = 2.4
_MOUNTAIN_SLOWDOWN = 1.25
_WALK_SIGNAL_S, _BICYCLE_SIGNAL_S, _BICYCLE_STOP_S = 15, 12, 2
_SIGNAL_COST_SHARE = 0.3
"""Nobody should be sent across a road away from its signals to save the wait."""

_CRUISING_KMH, _FASTEST_KMH = 18.5, 35
_SHARED_WITH_WALKERS_KMH, _UNPAVED_KMH, _ROUGH_KMH = 14, 15, 13
_RIDER_AND_BICYCLE_KG, _ROLLING, _DRAG_KG_PER_M = 90, 0.008, 0.33
_CLIMBING_WATTS, _FULL_EFFORT_GRADE = 150, 0.06
_GRADES = np.linspace(-0.5, 0.5, 201)
_CLIMB_COST_S_PER_M = 3
"""What a cyclist minds a climb, besides the time that it takes."""

# Each row is in the order of RoadClass.
_WALK_DISLIKE = np.array([2, 1.5, 1.15, 1.1, 1.05, 1.05, 1.03, 1, 1.05, 1, 1, 1.03, 1, 1, 1.2, 1], np.float32)
_BICYCLE_DISLIKE = np.array([2.5, 2, 1.35, 1.22, 1.12, 1.05, 1.05, 1.05, 1.2, 1.1, 1.05, 1, 1.1, 1.1, 5, 1], np.float32)
_WITH_CYCLE_LANE = 1.05
_HARD_TO_FOLLOW = 1.4


def walking_times(graph: Graph) -> Times:
    road_class, form, metres = _arc_columns(graph)
    moving = metres * 3.6 / WALK_KMH * _mean_along(graph, _walking_slowdown)
    moving *= np.where(form & Form.MOUNTAIN, _MOUNTAIN_SLOWDOWN, 1)
    is_climbed = (road_class == RoadClass.STEPS) & (form & Form.ESCALATOR == 0)
    moving = np.maximum(moving, metres * 3.6 / _STEPS_KMH * is_climbed)
    waiting = _WALK_SIGNAL_S * signal_waits(graph)
    dislike = _WALK_DISLIKE[road_class] * np.where(
        form & (Form.INDOOR | Form.TUNNEL | Form.MOUNTAIN), _HARD_TO_FOLLOW, 1
    )
    return Times(
        moving + waiting, moving * (WALK_KMH / WHEELCHAIR_KMH - 1), moving * dislike + _SIGNAL_COST_SHARE * waiting
    )


def cycling_times(graph: Graph) -> Times:
    road_class, form, metres = _arc_columns(graph)
    is_shared = np.isin(road_class, (RoadClass.PEDESTRIAN, RoadClass.FOOTWAY, RoadClass.LIVING_STREET))
    surfaces = (form & (Form.ROUGH | Form.MOUNTAIN) > 0, is_shared, form & Form.UNPAVED > 0)
    flat_kmh = np.select(surfaces, (_ROUGH_KMH, _SHARED_WITH_WALKERS_KMH, _UNPAVED_KMH), _CRUISING_KMH)
    speeds = _cycling_speeds()
    slowdown = _mean_along(graph, lambda grades: _CRUISING_KMH / np.interp(grades, _GRADES, speeds))
    # A bad surface costs as much time uphill as on the flat, and rules out a fast descent.
    pace = (
        np.maximum(slowdown / _CRUISING_KMH, (flat_kmh < _CRUISING_KMH) / _CRUISING_KMH / 1.2)
        + 1 / flat_kmh
        - 1 / _CRUISING_KMH
    )
    is_pushed = graph.access(Mode.BICYCLE, np.arange(len(metres))) == Access.DISMOUNT
    pushing = _mean_along(graph, _walking_slowdown) / np.where(road_class == RoadClass.STEPS, _STEPS_KMH, _PUSHING_KMH)
    moving = 3.6 * metres * np.where(is_pushed, pushing, pace)
    waiting = _BICYCLE_SIGNAL_S * signal_waits(graph) + _BICYCLE_STOP_S * stops_at(graph, Trait.STOP | Trait.BARRIER)
    dislike = np.where(form & Form.CYCLE_LANE, _WITH_CYCLE_LANE, _BICYCLE_DISLIKE[road_class])
    climb_m = metres * _mean_along(graph, lambda grades: grades.clip(0))
    return Times(
        moving + waiting,
        np.zeros(len(metres)),
        moving * dislike + _SIGNAL_COST_SHARE * waiting + _CLIMB_COST_S_PER_M * climb_m,
    )


def _arc_columns(graph: Graph) -> tuple[Array, Array, Array]:
    ways = graph.edges["way"].repeat(2)
    return graph.ways["road_class"][ways], graph.ways["form"][ways], graph.edges["metres"].repeat(2)


def _mean_along(graph: Graph, of_grades: Callable[[Array], Array]) -> Array:
    """For each arc, the mean of a function of the grade."""
    if not len(graph.heights):
        return of_grades(np.zeros(1))
    metres = segment_lengths(graph)
    grades = np.nan_to_num(np.diff(graph.heights, append=0) / metres.clip(0.1)).clip(_GRADES[0], _GRADES[-1])
    sums = [np.add.reduceat(metres * of_grades(sign * grades), graph.edges["first"]) for sign in (1, -1)]
    means: Array = (np.column_stack(sums) / graph.edges["metres"].clip(1e-3)[:, None]).ravel()
    return means


def _walking_slowdown(grades: Array) -> Array:
    """Tobler's hiking function, over its value on the flat, with a gentle descent no more than a tenth quicker."""
    slowdown: Array = np.exp(3.5 * (np.abs(grades + 0.05) - 0.05)).clip(0.9)
    return slowdown


def _cycling_speeds() -> Array:
    """In km/h for each of the grades, from the balance of power. A rider works harder uphill, and pushes at last."""
    speeds = np.arange(1, 10 * _FASTEST_KMH + 1) / 10

    def watts(kmh: Array | float, grade: Array | float) -> Array:
        return np.asarray(
            kmh / 3.6 * (_RIDER_AND_BICYCLE_KG * 9.81 * (_ROLLING + grade) + _DRAG_KG_PER_M * (kmh / 3.6) ** 2)
        )

    effort = np.interp(_GRADES, [0, _FULL_EFFORT_GRADE], [float(watts(_CRUISING_KMH, 0)), _CLIMBING_WATTS])
    riding = speeds[(watts(speeds, _GRADES[:, None]) <= effort[:, None] + 1e-6).sum(axis=1).clip(1) - 1]
    best: Array = np.maximum(riding, _PUSHING_KMH / _walking_slowdown(_GRADES))
    return best
