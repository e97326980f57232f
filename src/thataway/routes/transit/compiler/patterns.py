"""Expands trips into runs, and groups the runs into patterns."""

from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import Array, grouped, number_sequences, offsets_of, records, spans, starts_of
from thataway.routes.kernel import kernel, part
from thataway.routes.transit.gtfs.schedule import Schedule
from thataway.routes.transit.layout import (
    ARRIVAL,
    DEPARTURE,
    LAST_PERIOD,
    NOT_STEP_FREE,
    PATTERN,
    PERIOD_S,
    RUN,
    SLOT,
    VISIT,
    add_wheelchair_flags,
)

MAX_PATTERNS_TRIED = 32
"""A run tries this many of the newest patterns with its stops before it starts another."""

_FLAG_BITS = 8


class Patterns(NamedTuple):
    patterns: Array
    slots: Array
    runs: Array
    run_periods: Array
    times: Array
    visit_starts: Array
    visits: Array
    trip_run_starts: Array
    trip_runs: Array


def build_patterns(schedule: Schedule) -> Patterns:
    trips, calls = schedule.trips, schedule.calls
    trip, shift, headway = _expand(schedule)
    _, sequences = number_sequences(calls["stop"].astype(np.int64) << _FLAG_BITS | calls["flags"], trips["calls"])
    first_calls, last_calls = (rows[trip] for rows in schedule.end_calls())
    leaves, ends = calls["departure"][first_calls] + shift, calls["arrival"][last_calls] + shift
    order = np.lexsort((ends, leaves, sequences[trip]))
    pattern_of = np.empty(len(order), np.int64)
    _split_overtaking_runs(
        calls, trips[trip[order]], shift[order], sequences[trip[order]], np.empty_like(pattern_of), pattern_of
    )
    order, pattern_of = order[np.argsort(pattern_of, kind="stable")], np.sort(pattern_of)
    trip, shift = trip[order], shift[order]
    barred = trips["wheelchair"][trip] == NOT_STEP_FREE
    runs = records(
        RUN,
        len(trip),
        trip=trip,
        pattern=pattern_of,
        service=trips["service"][trip],
        headway=headway[order],
        bars_wheelchairs=barred,
    )
    patterns, slots = _patterns_and_slots(schedule, runs)
    times = np.empty((int(trips["calls"][trip].sum()), 2), np.int32)
    _fill_times(calls, trips["first_call"][trip], shift, patterns, times)
    first, last = ((time[order].astype(np.int64) // PERIOD_S).clip(max=LAST_PERIOD) for time in (leaves, ends))
    periods = (2 << last) - (1 << first)
    by_trip = np.lexsort((shift, trip)).astype(np.int32)
    visits = _visits(patterns, slots, len(schedule.stops))
    return Patterns(patterns, slots, runs, periods, times, *visits, starts_of(trip[by_trip], len(trips)), by_trip)


def _expand(schedule: Schedule) -> tuple[Array, Array, Array]:
    """For each run: its trip, how much later it is than the trip's own times, and its headway if it is not exact."""
    frequencies = schedule.frequencies
    plain = np.setdiff1d(np.arange(len(schedule.trips)), frequencies["trip"])
    counts = -((frequencies["start"] - frequencies["end"]) // frequencies["headway"])
    rows = np.repeat(frequencies, counts)
    own_start = schedule.calls["departure"][schedule.trips["first_call"][rows["trip"]]]
    shift = rows["start"] + spans(np.zeros_like(counts), counts) * rows["headway"] - own_start
    repeated = np.column_stack([rows["trip"], shift, np.where(rows["exact"], 0, rows["headway"])])
    _, distinct = np.unique((repeated[:, 0] << 32) + shift, return_index=True)
    trip, shift, headway = np.vstack([np.outer(plain, [1, 0, 0]), repeated[distinct]]).T.copy()
    return trip, shift, headway


def _patterns_and_slots(schedule: Schedule, runs: Array) -> tuple[Array, Array]:
    _, first_runs, run_counts = np.unique(runs["pattern"], return_index=True, return_counts=True)
    examples = schedule.trips[runs["trip"][first_runs]]
    patterns = records(
        PATTERN,
        len(examples),
        first_time=offsets_of(examples["calls"] * run_counts),
        first_slot=offsets_of(examples["calls"]),
        slots=examples["calls"],
        first_run=first_runs,
        runs=run_counts,
        feed=examples["feed"],
    )
    calls = schedule.calls[spans(examples["first_call"], examples["calls"])]
    slots = records(SLOT, len(calls), stop=calls["stop"], flags=calls["flags"])
    add_wheelchair_flags(slots, schedule.stops)
    return patterns, slots


def _visits(patterns: Array, slots: Array, stop_count: int) -> tuple[Array, Array]:
    owners = np.repeat(np.arange(len(patterns)), patterns["slots"])
    visits = records(VISIT, len(slots), pattern=owners, position=np.arange(len(slots)) - patterns["first_slot"][owners])
    return grouped(slots["stop"], visits, stop_count)


@kernel
def _split_overtaking_runs(
    calls: Array, trips: Array, shifts: Array, sequences: Array, last_runs: Array, pattern_of: Array
) -> None:
    """Gives each run, in order of departure, a pattern whose last run it never overtakes."""
    first_pattern = pattern_count = 0
    for run in range(len(trips)):
        if run and sequences[run] != sequences[run - 1]:
            first_pattern = pattern_count
        pattern = max(first_pattern, pattern_count - MAX_PATTERNS_TRIED)
        while pattern < pattern_count and _overtakes(calls, trips, shifts, run, last_runs[pattern]):
            pattern += 1
        pattern_count = max(pattern_count, pattern + 1)
        pattern_of[run], last_runs[pattern] = pattern, run


@part
def _overtakes(calls: Array, trips: Array, shifts: Array, run: int, ahead: int) -> bool:
    lead = shifts[run] - shifts[ahead]
    for position in range(trips[run]["calls"]):
        own, other = calls[trips[run]["first_call"] + position], calls[trips[ahead]["first_call"] + position]
        if own["arrival"] + lead < other["arrival"] or own["departure"] + lead < other["departure"]:
            return True
    return False


@kernel
def _fill_times(calls: Array, first_calls: Array, shifts: Array, patterns: Array, times: Array) -> None:
    for pattern in patterns:
        for rank in range(pattern["runs"]):
            run = pattern["first_run"] + rank
            for position in range(pattern["slots"]):
                call, row = (
                    calls[first_calls[run] + position],
                    pattern["first_time"] + position * pattern["runs"] + rank,
                )
                times[row, ARRIVAL] = call["arrival"] + shifts[run]
                times[row, DEPARTURE] = call["departure"] + shifts[run]
