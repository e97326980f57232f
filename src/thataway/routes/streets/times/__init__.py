"""How long arcs and turns take, and how much a traveller minds them. `scripts/fit_times.py` fits the weights."""

from thataway.routes.arrays import Array
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.times import active, driving
from thataway.routes.streets.times.ferries import with_ferries
from thataway.routes.streets.times.hours import congestion
from thataway.routes.streets.times.weights import Times, fitted_weights
from thataway.routes.trip import Mode

__all__ = ["Times", "arc_times", "congestion", "turn_times"]


def arc_times(graph: Graph, mode: Mode) -> Times:
    if mode is Mode.DRIVE:
        return with_ferries(graph, driving.arc_times(driving.describe_arcs(graph), fitted_weights()))
    return with_ferries(graph, active.walking_times(graph) if mode is Mode.WALK else active.cycling_times(graph))


def turn_times(graph: Graph, mode: Mode, from_arcs: Array, to_arcs: Array) -> Times:
    """Only a drive has turn costs."""
    return driving.turn_times(driving.describe_turns(graph, from_arcs, to_arcs), fitted_weights())
