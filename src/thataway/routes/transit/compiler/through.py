"""Finds in-seat transfers, where a vehicle goes on as another trip with its passengers aboard."""

import numpy as np

from thataway.routes.arrays import Array, metres_between, paired, unpaired
from thataway.routes.transit.compiler.patterns import Patterns
from thataway.routes.transit.gtfs.schedule import MUST_ALIGHT, STAY_ABOARD, Schedule

MAX_LAYOVER_S = 15 * 60
MAX_GAP_M = 200
"""The next trip of a block must begin this near to where the last one ended."""
TURN_BACK_M = 100
"""If the next trip's second stop is this near to the last trip's last but one, the vehicle turns back."""
MAX_CANDIDATES = 8
"""How many later trips of a block are tried: a block may hold the trips of several calendars."""


def link_runs(schedule: Schedule, built: Patterns) -> tuple[Array, Array]:
    """Pairs of a run and its next. A search checks that both operate on the day."""
    stated, refused = (schedule.rules[schedule.rules["kind"] == kind] for kind in (STAY_ABOARD, MUST_ALIGHT))
    pairs = np.union1d(_by_block(schedule), paired(stated["from_trip"], stated["to_trip"]))
    before, after = unpaired(np.setdiff1d(pairs, paired(refused["from_trip"], refused["to_trip"])))
    # Which run of a repeated trip a vehicle becomes is not stated.
    single = np.diff(built.trip_run_starts) == 1
    kept = single[before] & single[after] & (before != after)
    return built.trip_runs[built.trip_run_starts[before[kept]]], built.trip_runs[built.trip_run_starts[after[kept]]]


def _by_block(schedule: Schedule) -> Array:
    trips, calls, stops = schedule.trips, schedule.calls, schedule.stops
    first, last = schedule.end_calls()
    order = np.lexsort((calls["departure"][first], trips["block"], trips["feed"]))
    order = order[trips["block"][order] != 0]
    pairs, unmatched = [np.empty(0, np.int64)], np.ones(len(order), bool)
    for distance in range(1, min(MAX_CANDIDATES + 1, len(order))):
        before, after = order[:-distance], order[distance:]
        layover = calls["departure"][first[after]] - calls["arrival"][last[before]]
        follows = (trips["block"][before] == trips["block"][after]) & (trips["feed"][before] == trips["feed"][after])
        follows &= unmatched[:-distance] & (layover >= 0) & (layover <= MAX_LAYOVER_S)
        unmatched[:-distance] &= ~follows | (trips["service"][before] != trips["service"][after])
        before, after = before[follows], after[follows]
        gap, turn = (
            metres_between(stops[calls["stop"][last[before] - step]], stops[calls["stop"][first[after] + step]])
            for step in (0, 1)
        )
        pairs.append(paired(before, after)[(gap <= MAX_GAP_M) & (turn > TURN_BACK_M)])
    return np.concatenate(pairs)
