"""The rides of one RAPTOR round: along patterns, live and added runs, and in-seat transfers.

The words "earlier", "enter" and "leave" follow the direction of the search, as `raptor` explains.
"""

from typing import Any

from numpy import uint64 as row  # Spares the check for a negative index.

from thataway.routes.arrays import NONE, Array
from thataway.routes.kernel import part
from thataway.routes.transit.layout import (
    ALIGHT,
    ARRIVAL,
    BOARD,
    DEPARTURE,
    LAST_PERIOD,
    PERIOD_S,
    WHEEL_ALIGHT,
    WHEEL_BOARD,
)
from thataway.routes.transit.search_state import (
    DAY_BITS,
    NEVER,
    DirectedTimetable,
    LiveRuns,
    SearchLimits,
    SearchState,
    ServiceDays,
)


@part
def scan_days(
    net: DirectedTimetable, live: LiveRuns, days: ServiceDays, limits: SearchLimits, state: SearchState, index: int
) -> None:
    """Each day is scanned apart, and so is each live run, because they may overtake one another."""
    pattern = net.patterns[index]
    bound = state.counters[0]["bound"]
    earliest, latest = (limits.time, bound) if net.sign > 0 else (-bound, -limits.time)
    for day in range(len(days.operating)):
        start = days.starts[pattern["feed"], day]
        if latest >= start and days.periods[index, day] & _periods(earliest - start, latest - start):
            _scan(net, live, days, limits, state, index, day, NONE)
    first_run = pattern["first_run"]
    for entry in range(_live_from(live, first_run, 0), _live_from(live, first_run + pattern["runs"], 0)):
        day = (live.runs[entry]["key"] & (2**DAY_BITS - 1)) - days.first
        if 0 <= day < len(days.operating) and live.runs[entry]["first_slot"] != NONE:
            _scan(net, live, days, limits, state, index, day, entry)
    state.first_step[index] = NEVER


@part
def _periods(earliest: int, latest: int) -> int:
    return (2 << min(latest // PERIOD_S, LAST_PERIOD)) - (1 << min(max(earliest, 0) // PERIOD_S, LAST_PERIOD))


@part
def _scan(
    net: DirectedTimetable,
    live: LiveRuns,
    days: ServiceDays,
    limits: SearchLimits,
    state: SearchState,
    index: int,
    day: int,
    entry: int,
) -> None:
    """Follows a pattern aboard the earliest run that could be entered so far. Ranks number its runs by time."""
    pattern, counters, sign = net.patterns[index], state.counters[0], net.sign
    slots, times, first_run, count = _calls(net, live, pattern, entry)
    enter_flag, enter_side, leave_flag, leave_side = _sides(sign, limits.wheelchair)
    start, end, origin = sign * days.starts[pattern["feed"], day], len(slots) - 1, 0 if sign > 0 else count - 1
    last_step, last_round = state.last_step[index], counters["round"] - 1
    rank, untried, entered, parent, walked, position, column = count, count, 0, NONE, 0, 0, 0
    for step in range(state.first_step[index], len(slots)):
        position = step if sign > 0 else end - step
        slot, column = slots[row(position)], position * count + origin
        stop = row(slot["stop"])
        time = start + sign * times[row(column + sign * rank), row(leave_side)] if rank < count else NEVER
        if time >= counters["bound"]:
            if step > last_step:
                return
        elif time < state.rode[stop] and slot["flags"] & leave_flag:
            _leave(state, slot["stop"], time, first_run + origin + sign * rank, day, entered, position, parent, walked)
        if state.ready_round[stop] != last_round or not slot["flags"] & enter_flag or step == end:
            continue
        ready = state.ready[stop] - start
        found, first = rank, _first_rank(times, column, enter_side, sign, ready, untried)
        for earlier in range(first, untried):
            if _usable(net, live, days, limits, first_run + origin + sign * earlier, day, entry):
                found = earlier
                break
        untried = first
        # Of two places to enter the same run, take the one with less walking.
        if found < rank or (
            rank < count
            and state.ready_walked[stop] < walked
            and sign * times[column + sign * rank, enter_side] >= ready
        ):
            rank, entered, parent, walked = found, position, state.ready_label[stop], state.ready_walked[stop]
    # A later run may go on to where the earliest does not.
    for later in range(rank, count if pattern["linked"] else 0):
        run, time = first_run + origin + sign * later, start + sign * times[column + sign * later, leave_side]
        if time >= counters["bound"]:
            break
        if _usable(net, live, days, limits, run, day, entry):
            _stay(net, state, time, run, day, entered, position, parent, walked)


@part
def scan_added(
    net: DirectedTimetable, live: LiveRuns, days: ServiceDays, limits: SearchLimits, state: SearchState, index: int
) -> None:
    added, counters, sign = live.added[index], state.counters[0], net.sign
    day, entered, parent, walked = added["day"] - days.first, NONE, NONE, NEVER
    if not 0 <= day < len(days.operating) or (limits.wheelchair and added["bars_wheelchairs"]):
        return
    enter_flag, enter_side, leave_flag, leave_side = _sides(sign, limits.wheelchair)
    for step in range(added["slots"]):
        position = step if sign > 0 else added["slots"] - 1 - step
        at, start = added["first_slot"] + position, days.starts[added["feed"], day]
        stop, flags, time = live.slots[at]["stop"], live.slots[at]["flags"], sign * (start + live.times[at, leave_side])
        if entered != NONE and flags & leave_flag and time < min(counters["bound"], state.rode[stop]):
            _leave(state, stop, time, len(net.runs) + index, day, entered, position, parent, walked)
        if (
            state.ready_round[stop] == counters["round"] - 1
            and flags & enter_flag
            and sign * (start + live.times[at, enter_side]) >= state.ready[stop]
            and state.ready_walked[stop] < walked
        ):
            entered, parent, walked = position, state.ready_label[stop], state.ready_walked[stop]


@part
def _calls(net: DirectedTimetable, live: LiveRuns, pattern: Any, entry: int) -> tuple[Array, Array, int, int]:
    """The slots, times, first run and number of runs of a pattern, or of the one live run `entry`."""
    if entry == NONE:
        slots = net.slots[pattern["first_slot"] : pattern["first_slot"] + pattern["slots"]]
        return slots, net.times[pattern["first_time"] :], pattern["first_run"] + 0, pattern["runs"] + 0
    first = live.runs[entry]["first_slot"]
    return live.slots[first : first + pattern["slots"]], live.times[first:], live.runs[entry]["key"] >> DAY_BITS, 1


@part
def _sides(sign: int, wheelchair: bool) -> tuple[int, int, int, int]:
    board, alight = (WHEEL_BOARD, WHEEL_ALIGHT) if wheelchair else (BOARD, ALIGHT)
    return (board, DEPARTURE, alight, ARRIVAL) if sign > 0 else (alight, ARRIVAL, board, DEPARTURE)


@part
def _first_rank(times: Array, column: int, side: int, sign: int, ready: int, below: int) -> int:
    """The first rank under `below` that leaves at or after `ready`, else `below`."""
    if not below or sign * times[row(column + sign * (below - 1)), row(side)] < ready:
        return below
    low, high = 0, below - 1
    while low < high:
        middle = (low + high) >> 1
        if sign * times[row(column + sign * middle), row(side)] < ready:
            low = middle + 1
        else:
            high = middle
    return low


@part
def _usable(
    net: DirectedTimetable, live: LiveRuns, days: ServiceDays, limits: SearchLimits, run: int, day: int, entry: int
) -> bool:
    if limits.wheelchair and net.runs[run]["bars_wheelchairs"]:
        return False
    if entry != NONE:
        return bool(live.runs[entry]["first_slot"] != NONE)
    return bool(days.operating[day, net.runs[run]["service"]]) and _live_entry(live, run, days.first + day) == NONE


@part
def _live_from(live: LiveRuns, run: int, day: int) -> int:
    key, low, high = run << DAY_BITS | day, 0, len(live.runs)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if live.runs[middle]["key"] < key else (low, middle)
    return low


@part
def _live_entry(live: LiveRuns, run: int, day: int) -> int:
    entry = _live_from(live, run, day)
    return entry if entry < len(live.runs) and live.runs[entry]["key"] == run << DAY_BITS | day else NONE


@part
def _leave(
    state: SearchState, stop: int, time: int, run: int, day: int, entered: int, left: int, parent: int, walked: int
) -> None:
    counters = state.counters[0]
    if state.rode_label[stop] < counters["first_label"]:
        state.rode_label[stop] = counters["labels"]
        counters["labels"] += 1
    state.rode[stop] = time
    _write(state.labels[state.rode_label[stop]], time, stop, run, day, entered, left, parent, walked)
    if state.to_finish[stop] != NEVER and time + state.to_finish[stop] < counters["bound"]:
        counters["bound"] = time + state.to_finish[stop]
        state.results[counters["round"], 0], state.results[counters["round"], 1] = (
            state.rode_label[stop],
            counters["bound"],
        )


@part
def _stay(
    net: DirectedTimetable,
    state: SearchState,
    time: int,
    run: int,
    day: int,
    entered: int,
    left: int,
    parent: int,
    walked: int,
) -> None:
    link, counters = net.link_starts[run], state.counters[0]
    if link < net.link_starts[run + 1] and not state.stayed[link, day]:
        state.stayed[link, day] = True
        _write(state.labels[counters["labels"]], time, NONE, run, day, entered, left, parent, walked)
        counters["labels"] += 1


@part
def _write(
    label: Any, time: int, stop: int, run: int, day: int, entered: int, left: int, parent: int, walked: int
) -> None:
    label["time"], label["stop"], label["run"], label["day"] = time, stop, run, day
    label["entered"], label["left"], label["parent"], label["walked"] = entered, left, parent, walked


@part
def ride_on(
    net: DirectedTimetable, live: LiveRuns, days: ServiceDays, limits: SearchLimits, state: SearchState
) -> None:
    """Follows in-seat transfers from the labels that `_stay` wrote in this round."""
    index = state.counters[0]["first_label"] + 0
    while len(net.links) and index < state.counters[0]["labels"]:
        label = state.labels[index]
        if label["stop"] == NONE:
            for run in net.links[net.link_starts[label["run"]] : net.link_starts[label["run"] + 1]]:
                _ride_through(net, live, days, limits, state, run, index)
        index += 1


@part
def _ride_through(
    net: DirectedTimetable,
    live: LiveRuns,
    days: ServiceDays,
    limits: SearchLimits,
    state: SearchState,
    run: int,
    parent: int,
) -> None:
    pattern, before, sign = net.patterns[net.runs[run]["pattern"]], state.labels[parent], net.sign
    day, walked = before["day"], before["walked"]
    entry = _live_entry(live, run, days.first + day)
    if not _usable(net, live, days, limits, run, day, entry):
        return
    slots, times, first_run, count = _calls(net, live, pattern, entry)
    _, enter_side, leave_flag, leave_side = _sides(sign, limits.wheelchair)
    start, entered = days.starts[pattern["feed"], day], 0 if sign > 0 else len(slots) - 1
    position, time = entered, sign * (start + times[entered * count + run - first_run, enter_side])
    if time < before["time"]:
        return
    for _ in range(len(slots) - 1):
        position += sign
        stop, time = slots[position]["stop"], sign * (start + times[position * count + run - first_run, leave_side])
        if time >= state.counters[0]["bound"]:
            return
        if slots[position]["flags"] & leave_flag and time < state.rode[stop]:
            _leave(state, stop, time, run, day, entered, position, parent, walked)
    _stay(net, state, time, run, day, entered, position, parent, walked)
