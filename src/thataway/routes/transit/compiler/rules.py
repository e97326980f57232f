"""Applies transfers.txt.

A search knows only transfers between stops. So where a rule is for a line or a trip, that line or trip is moved to a
copy of the stop, and the rule holds for the copy.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import NONE, Array, find, grouped, number_sequences, paired, spans, unpaired
from thataway.routes.transit.gtfs.schedule import STAY_ABOARD, Schedule

MAX_TRIP_COPIES = 200
"""Transfers grow with the square of a stop's copies. Past this, the stop's rules for single trips are not used."""

_ENDS = ("from", "to")
# From the weakest rule to the strongest, as the GTFS reference ranks them.
_SCOPES = sorted(product(("", "line", "trip"), repeat=2), key=lambda pair: (pair.count("trip"), pair.count("line")))


class StopCopies(NamedTuple):
    """For each stop, the line and trip that it is kept for, or NONE."""

    line: Array
    trip: Array


def stop_rules(schedule: Schedule) -> Array:
    """The transfer rules, expanded from stations to their served stops. Later rows win, so stations come first."""
    rules, stops = schedule.rules[schedule.rules["kind"] < STAY_ABOARD], schedule.stops
    has_children = np.bincount(stops["station"], minlength=len(stops)) > 1
    rules = rules[np.argsort(-(has_children[rules["from_stop"]] * 1 + has_children[rules["to_stop"]]), kind="stable")]
    served = np.unique(schedule.calls["stop"])
    children = served[stops["station"][served] != served]
    owners, members = np.concatenate([served, stops["station"][children]]), np.concatenate([served, children])
    for end in _ENDS:
        rules = for_each_member(rules, f"{end}_stop", owners, members, len(stops))
    return rules


def for_each_member(rows: Array, field: str, owners: Array, members: Array, owner_count: int) -> Array:
    """Repeats each row for every member of the owner that its `field` names, with the member in that field."""
    starts, members = grouped(owners, members, owner_count)
    firsts, counts = starts[rows[field]], np.diff(starts)[rows[field]]
    repeated = np.repeat(rows, counts)
    repeated[field] = members[spans(firsts, counts)]
    return repeated


def copy_stops(schedule: Schedule, rules: Array) -> tuple[StopCopies, Array]:
    """Adds the copies to the schedule and moves the calls to them. Also returns the stops that would need too many."""
    calls, lines, trips = schedule.calls, *[np.full(len(schedule.stops), NONE)] * 2
    crowded = np.empty(0, np.int64)
    for scope in ("line", "trip"):
        named = np.unique(np.concatenate([_named(rules, end, scope) for end in _ENDS]))
        if scope == "trip":
            crowded = np.flatnonzero(np.bincount(unpaired(named)[0]) > MAX_TRIP_COPIES)
            named = named[~np.isin(unpaired(named)[0], crowded)]
        if not len(named):
            continue
        stop, which = unpaired(named)
        owners = schedule.trips["line"] if scope == "line" else np.arange(len(schedule.trips))
        original = schedule.stops["original"][calls["stop"]]
        copy = find(named, paired(original, np.repeat(owners, schedule.trips["calls"])))
        calls["stop"][copy != NONE] = len(schedule.stops) + copy[copy != NONE]
        schedule.stops = np.concatenate([schedule.stops, schedule.stops[stop]], dtype=schedule.stops.dtype)
        lines = np.concatenate([lines, which if scope == "line" else schedule.trips["line"][which]])
        trips = np.concatenate([trips, which if scope == "trip" else np.full(len(which), NONE)])
    return StopCopies(lines, trips), crowded


def _named(rules: Array, end: str, scope: str) -> Array:
    chosen = rules[rules[f"{end}_{scope}"] != NONE]
    return paired(chosen[f"{end}_stop"], chosen[f"{end}_{scope}"])


def strongest_rules(rules: Array, pairs: Array, stops: Array, copies: StopCopies) -> Array:
    """For each pair of `from_stop` and `to_stop`, the row of the strongest rule, or NONE."""
    strongest = np.full(len(pairs), NONE)
    scope_of = {
        end: np.select([rules[f"{end}_trip"] != NONE, rules[f"{end}_line"] != NONE], ["trip", "line"], "")
        for end in _ENDS
    }
    for scopes in _SCOPES:
        rows = np.flatnonzero((scope_of["from"] == scopes[0]) & (scope_of["to"] == scopes[1]))
        if not len(rows):
            continue
        columns = []
        for end, scope in zip(_ENDS, scopes, strict=True):
            at = pairs[f"{end}_stop"]
            columns.append(np.concatenate([rules[f"{end}_stop"][rows], stops["original"][at]]))
            if scope:
                columns.append(np.concatenate([rules[f"{end}_{scope}"][rows], getattr(copies, scope)[at]]))
        _, numbers = number_sequences(np.column_stack(columns).ravel(), np.full(len(columns[0]), len(columns)))
        rule_of = np.full(len(numbers), NONE)
        np.maximum.at(rule_of, numbers[: len(rows)], rows)
        matched = rule_of[numbers[len(rows) :]]
        strongest = np.where(matched == NONE, strongest, matched)
    return strongest
