"""The checked tables of one feed, or of several together."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from thataway.routes.arrays import NONE, Array, record

CALL = record(stop="i4", arrival="i4", departure="i4", sequence="u4", headsign="i4", flags="i1")
FREQUENCY = record(trip="i4", start="i4", end="i4", headway="i4", exact="?")
RULE = record(
    from_stop="i4", to_stop="i4", from_line="i4", to_line="i4", from_trip="i4", to_trip="i4", kind="i4", seconds="i4"
)
TIMED, MINIMUM_TIME, FORBIDDEN, STAY_ABOARD, MUST_ALIGHT = 1, 2, 3, 4, 5
"""The kinds of rule: GTFS's `transfer_type`."""

_REFERENCES = {
    "agencies": ("agency",),
    "lines": ("line", "from_line", "to_line"),
    "stops": ("stop", "station", "original", "from_stop", "to_stop"),
    "services": ("service",),
    "trips": ("trip", "from_trip", "to_trip"),
    "calls": ("first_call",),
    "along": ("first_distance",),
    "shapes": ("shape",),
    "shape_points": ("first_point",),
}


@dataclass
class Schedule:
    agencies: Array
    lines: Array
    stops: Array
    services: Array
    exceptions: Array
    trips: Array
    """Each has two calls or more, all with times."""
    calls: Array
    along: Array
    """Metres from the start of a trip to each of its stops. Trips with the same stops and shape share them."""
    shapes: Array
    shape_points: Array
    frequencies: Array
    rules: Array
    """The rows of transfers.txt."""

    def end_calls(self) -> tuple[Array, Array]:
        """The rows of each trip's first and last call."""
        return self.trips["first_call"], self.trips["first_call"] + self.trips["calls"] - 1


def merge(schedules: Sequence[Schedule]) -> Schedule:
    """Concatenates the tables. To save memory, it empties the schedules that it is given."""
    before = dict.fromkeys(_REFERENCES, 0)
    for feed, schedule in enumerate(schedules):
        schedule.stops["feed"] = schedule.lines["feed"] = schedule.trips["feed"] = feed
        for target, names in _REFERENCES.items():
            for table in vars(schedule).values():
                for name in set(names).intersection(table.dtype.names or ()):
                    table[name][table[name] != NONE] += before[target]
            before[target] += len(getattr(schedule, target))
    parts = ([vars(schedule).pop(field.name) for schedule in schedules] for field in fields(Schedule))
    return Schedule(*(np.concatenate(tables, dtype=tables[0].dtype) for tables in parts))
