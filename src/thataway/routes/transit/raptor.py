"""The RAPTOR search. Each round rides one more vehicle, from the stops that the round before reached.

A search by arrival is the same search with time reversed. Times are negated, and slots, runs, transfers and links are
read the other way, so that here "earlier" is always better and one always "enters" a vehicle before one "leaves" it.

Each stop keeps two times: the best on leaving a vehicle, and the best at which one can be entered. So a journey has
exactly one transfer between two rides, and transfers need not be closed under chaining.
"""

from numpy import uint64 as row  # Spares the check for a negative index.

from thataway.routes.arrays import NONE, Array
from thataway.routes.kernel import kernel, part
from thataway.routes.transit.scanning import ride_on, scan_added, scan_days
from thataway.routes.transit.search_state import (
    NEVER,
    DirectedTimetable,
    LiveRuns,
    SearchLimits,
    SearchState,
    ServiceDays,
)


@kernel
def search(
    net: DirectedTimetable,
    live: LiveRuns,
    days: ServiceDays,
    limits: SearchLimits,
    starts: Array,
    ends: Array,
    state: SearchState,
) -> None:
    counters = state.counters[0]
    counters["round"], counters["labels"], counters["bound"] = 0, 0, limits.limit
    state.ready.fill(NEVER)
    state.to_finish.fill(NEVER)
    state.first_step.fill(NEVER)
    state.ready_round.fill(NONE)
    state.rode_label.fill(NONE)
    state.results.fill(NONE)
    for end in ends:
        state.to_finish[end["stop"]] = end["seconds"]
    marked = 0
    for start in starts:
        marked = _make_ready(state, start["stop"], limits.time + start["seconds"], NONE, start["metres"], marked)
    while marked and counters["round"] < limits.max_rides:
        counters["round"] += 1
        counters["first_label"] = counters["labels"]
        for queued in range(_queue_patterns(net, state, marked)):
            scan_days(net, live, days, limits, state, state.queue[queued])
        for added in range(len(live.added)):
            scan_added(net, live, days, limits, state, added)
        ride_on(net, live, days, limits, state)
        marked = _transfer(net, limits, state) if counters["round"] < limits.max_rides else 0


@part
def _make_ready(state: SearchState, stop: int, time: int, label: int, walked: int, marked: int) -> int:
    state.ready[stop], state.ready_label[stop], state.ready_walked[stop] = time, label, walked
    if state.ready_round[stop] == state.counters[0]["round"]:
        return marked
    state.ready_round[stop] = state.counters[0]["round"]
    state.marked[marked] = stop
    return marked + 1


@part
def _queue_patterns(net: DirectedTimetable, state: SearchState, marked: int) -> int:
    queued = 0
    for stop in state.marked[:marked]:
        for visit in net.visits[net.visit_starts[stop] : net.visit_starts[stop + 1]]:
            pattern = row(visit["pattern"])
            step = visit["position"] if net.sign > 0 else net.patterns[pattern]["slots"] - 1 - visit["position"]
            if state.first_step[pattern] == NEVER:
                state.queue[queued], state.last_step[pattern] = pattern, step
                queued += 1
            state.first_step[pattern] = min(state.first_step[pattern], step)
            state.last_step[pattern] = max(state.last_step[pattern], step)
    return queued


@part
def _transfer(net: DirectedTimetable, limits: SearchLimits, state: SearchState) -> int:
    marked, bound = 0, state.counters[0]["bound"]
    for index in range(state.counters[0]["first_label"], state.counters[0]["labels"]):
        stop, left_at, walked = state.labels[index]["stop"], state.labels[index]["time"], state.labels[index]["walked"]
        if stop == NONE or left_at >= bound:
            continue
        for transfer in net.transfers[net.transfer_starts[stop] : net.transfer_starts[stop + 1]]:
            seconds = transfer["wheel_seconds"] if limits.wheelchair else transfer["seconds"]
            if left_at + seconds < min(bound, state.ready[row(transfer["stop"])]) and seconds != NONE:
                marked = _make_ready(
                    state, transfer["stop"], left_at + seconds, index, walked + transfer["metres"], marked
                )
    return marked
