"""RAPTOR: round after round, one more vehicle, from the stops that the round before reached.

A search by arrival is the same search in a mirror. Times are negated, and slots, runs, transfers and links are read
the other way, so that here "earlier" is always better and one always "enters" a vehicle before one "leaves" it.

Each stop keeps two times: the best on leaving a vehicle, and the best at which one can be entered. So a journey has
exactly one transfer between two rides, and transfers need not be closed under chaining.
"""

from typing import Any, NamedTuple

from numpy import uint64 as row  # Spares the check for a negative index.

from thataway.routes.arrays import NONE, Array, record
from thataway.routes.kernel import kernel, part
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

NEVER = 2**30
DAY_BITS = 22
"""The key of a live run is `run << DAY_BITS | day`."""

REACH = record(stop="i4", seconds="i4", metres="i4")
"""The walk between an end of the journey and a stop."""
LABEL = record(time="i4", stop="i4", run="i4", day="i4", entered="i4", left="i4", parent="i4", walked="i4")
"""A ride between two positions, after the ride `parent`. Where the traveller stays aboard, `stop` is NONE."""
LIVE_RUN = record(key="i8", first_slot="i8")
"""A run on a day, which has slots and times of its own. If it is cancelled, `first_slot` is NONE."""
TALLY = record(round="i4", first_label="i4", labels="i4", bound="i4")


class DirectedTimetable(NamedTuple):
    """The timetable, as it is read in one direction."""

    sign: int
    patterns: Array
    slots: Array
    runs: Array
    times: Array
    visit_starts: Array
    visits: Array
    transfer_starts: Array
    transfers: Array
    link_starts: Array
    links: Array


class Live(NamedTuple):
    runs: Array
    slots: Array
    times: Array


class Days(NamedTuple):
    """The days of service around a search."""

    first: int
    starts: Array
    """By feed and day: when its times count from, on the search's clock."""
    operating: Array
    """By day and service."""
    periods: Array
    """By pattern and day: the periods in which some run of it is under way."""


class Ask(NamedTuple):
    time: int
    limit: int
    """Journeys must end before this."""
    max_rides: int
    wheelchair: bool


class Work(NamedTuple):
    """A search's memory. The first arrays have a row a stop."""

    rode: Array
    """At the start, the times from which on it is useless to get there."""
    rode_label: Array
    ready: Array
    ready_label: Array
    ready_walked: Array
    ready_round: Array
    to_finish: Array
    marked: Array
    first_step: Array
    """By pattern: the first and the last step along it at which this round can enter."""
    last_step: Array
    queue: Array
    stayed: Array
    """By link and day; zero at the start."""
    labels: Array
    tally: Array
    results: Array
    """By number of rides: the last label and the final time of a journey that beats all with fewer."""


@kernel
def search(net: DirectedTimetable, live: Live, days: Days, ask: Ask, starts: Array, ends: Array, work: Work) -> None:
    tally = work.tally[0]
    tally["round"], tally["labels"], tally["bound"] = 0, 0, ask.limit
    work.ready.fill(NEVER)
    work.to_finish.fill(NEVER)
    work.first_step.fill(NEVER)
    work.ready_round.fill(NONE)
    work.rode_label.fill(NONE)
    work.results.fill(NONE)
    for end in ends:
        work.to_finish[end["stop"]] = end["seconds"]
    marked = 0
    for start in starts:
        marked = _make_ready(work, start["stop"], ask.time + start["seconds"], NONE, start["metres"], marked)
    while marked and tally["round"] < ask.max_rides:
        tally["round"] += 1
        tally["first_label"] = tally["labels"]
        for queued in range(_queue_patterns(net, work, marked)):
            _scan_days(net, live, days, ask, work, work.queue[queued])
        _ride_on(net, live, days, ask, work)
        marked = _transfer(net, ask, work) if tally["round"] < ask.max_rides else 0


@part
def _make_ready(work: Work, stop: int, time: int, label: int, walked: int, marked: int) -> int:
    work.ready[stop], work.ready_label[stop], work.ready_walked[stop] = time, label, walked
    if work.ready_round[stop] == work.tally[0]["round"]:
        return marked
    work.ready_round[stop] = work.tally[0]["round"]
    work.marked[marked] = stop
    return marked + 1


@part
def _queue_patterns(net: DirectedTimetable, work: Work, marked: int) -> int:
    queued = 0
    for stop in work.marked[:marked]:
        for visit in net.visits[net.visit_starts[stop] : net.visit_starts[stop + 1]]:
            pattern = row(visit["pattern"])
            step = visit["position"] if net.sign > 0 else net.patterns[pattern]["slots"] - 1 - visit["position"]
            if work.first_step[pattern] == NEVER:
                work.queue[queued], work.last_step[pattern] = pattern, step
                queued += 1
            work.first_step[pattern] = min(work.first_step[pattern], step)
            work.last_step[pattern] = max(work.last_step[pattern], step)
    return queued


@part
def _scan_days(net: DirectedTimetable, live: Live, days: Days, ask: Ask, work: Work, index: int) -> None:
    """Each day is scanned apart, and so is each live run, because they may overtake one another."""
    pattern = net.patterns[index]
    bound = work.tally[0]["bound"]
    earliest, latest = (ask.time, bound) if net.sign > 0 else (-bound, -ask.time)
    for day in range(len(days.operating)):
        start = days.starts[pattern["feed"], day]
        if latest >= start and days.periods[index, day] & _periods(earliest - start, latest - start):
            _scan(net, live, days, ask, work, index, day, NONE)
    first_run = pattern["first_run"]
    for entry in range(_live_from(live, first_run, 0), _live_from(live, first_run + pattern["runs"], 0)):
        day = (live.runs[entry]["key"] & (2**DAY_BITS - 1)) - days.first
        if 0 <= day < len(days.operating) and live.runs[entry]["first_slot"] != NONE:
            _scan(net, live, days, ask, work, index, day, entry)
    work.first_step[index] = NEVER


@part
def _periods(earliest: int, latest: int) -> int:
    return (2 << min(latest // PERIOD_S, LAST_PERIOD)) - (1 << min(max(earliest, 0) // PERIOD_S, LAST_PERIOD))


@part
def _scan(
    net: DirectedTimetable, live: Live, days: Days, ask: Ask, work: Work, index: int, day: int, entry: int
) -> None:
    """Go along a pattern aboard the earliest run that could be entered so far. A run's rank is its place in time."""
    pattern, tally, sign = net.patterns[index], work.tally[0], net.sign
    slots, times, first_run, count = _calls(net, live, pattern, entry)
    enter_flag, enter_side, leave_flag, leave_side = _sides(sign, ask.wheelchair)
    start, end, origin = sign * days.starts[pattern["feed"], day], len(slots) - 1, 0 if sign > 0 else count - 1
    last_step, last_round = work.last_step[index], tally["round"] - 1
    rank, untried, entered, parent, walked, position, column = count, count, 0, NONE, 0, 0, 0
    for step in range(work.first_step[index], len(slots)):
        position = step if sign > 0 else end - step
        slot, column = slots[row(position)], position * count + origin
        stop = row(slot["stop"])
        time = start + sign * times[row(column + sign * rank), row(leave_side)] if rank < count else NEVER
        if time >= tally["bound"]:
            if step > last_step:
                return
        elif time < work.rode[stop] and slot["flags"] & leave_flag:
            _leave(work, slot["stop"], time, first_run + origin + sign * rank, day, entered, position, parent, walked)
        if work.ready_round[stop] != last_round or not slot["flags"] & enter_flag or step == end:
            continue
        ready = work.ready[stop] - start
        found, first = rank, _first_rank(times, column, enter_side, sign, ready, untried)
        for earlier in range(first, untried):
            if _usable(net, live, days, ask, first_run + origin + sign * earlier, day, entry):
                found = earlier
                break
        untried = first
        # Of two places to enter the same run, take the one with less walking.
        if found < rank or (
            rank < count
            and work.ready_walked[stop] < walked
            and sign * times[column + sign * rank, enter_side] >= ready
        ):
            rank, entered, parent, walked = found, position, work.ready_label[stop], work.ready_walked[stop]
    # A later run may go on to where the earliest does not.
    for later in range(rank, count if pattern["linked"] else 0):
        run, time = first_run + origin + sign * later, start + sign * times[column + sign * later, leave_side]
        if time >= tally["bound"]:
            break
        if _usable(net, live, days, ask, run, day, entry):
            _stay(net, work, time, run, day, entered, position, parent, walked)


@part
def _calls(net: DirectedTimetable, live: Live, pattern: Any, entry: int) -> tuple[Array, Array, int, int]:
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
    """The first rank under `below` that is not gone by `ready`, else `below`."""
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
def _usable(net: DirectedTimetable, live: Live, days: Days, ask: Ask, run: int, day: int, entry: int) -> bool:
    if ask.wheelchair and net.runs[run]["bars_wheelchairs"]:
        return False
    if entry != NONE:
        return bool(live.runs[entry]["first_slot"] != NONE)
    return bool(days.operating[day, net.runs[run]["service"]]) and _live_entry(live, run, days.first + day) == NONE


@part
def _live_from(live: Live, run: int, day: int) -> int:
    key, low, high = run << DAY_BITS | day, 0, len(live.runs)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if live.runs[middle]["key"] < key else (low, middle)
    return low


@part
def _live_entry(live: Live, run: int, day: int) -> int:
    entry = _live_from(live, run, day)
    return entry if entry < len(live.runs) and live.runs[entry]["key"] == run << DAY_BITS | day else NONE


@part
def _leave(
    work: Work, stop: int, time: int, run: int, day: int, entered: int, left: int, parent: int, walked: int
) -> None:
    tally = work.tally[0]
    if work.rode_label[stop] < tally["first_label"]:
        work.rode_label[stop] = tally["labels"]
        tally["labels"] += 1
    work.rode[stop] = time
    _write(work.labels[work.rode_label[stop]], time, stop, run, day, entered, left, parent, walked)
    if work.to_finish[stop] != NEVER and time + work.to_finish[stop] < tally["bound"]:
        tally["bound"] = time + work.to_finish[stop]
        work.results[tally["round"], 0], work.results[tally["round"], 1] = work.rode_label[stop], tally["bound"]


@part
def _stay(
    net: DirectedTimetable, work: Work, time: int, run: int, day: int, entered: int, left: int, parent: int, walked: int
) -> None:
    link, tally = net.link_starts[run], work.tally[0]
    if link < net.link_starts[run + 1] and not work.stayed[link, day]:
        work.stayed[link, day] = True
        _write(work.labels[tally["labels"]], time, NONE, run, day, entered, left, parent, walked)
        tally["labels"] += 1


@part
def _write(
    label: Any, time: int, stop: int, run: int, day: int, entered: int, left: int, parent: int, walked: int
) -> None:
    label["time"], label["stop"], label["run"], label["day"] = time, stop, run, day
    label["entered"], label["left"], label["parent"], label["walked"] = entered, left, parent, walked


@part
def _ride_on(net: DirectedTimetable, live: Live, days: Days, ask: Ask, work: Work) -> None:
    """Carry those who stay aboard through the runs that their vehicles become."""
    index = work.tally[0]["first_label"] + 0
    while len(net.links) and index < work.tally[0]["labels"]:
        label = work.labels[index]
        if label["stop"] == NONE:
            for run in net.links[net.link_starts[label["run"]] : net.link_starts[label["run"] + 1]]:
                _ride_through(net, live, days, ask, work, run, index)
        index += 1


@part
def _ride_through(net: DirectedTimetable, live: Live, days: Days, ask: Ask, work: Work, run: int, parent: int) -> None:
    pattern, before, sign = net.patterns[net.runs[run]["pattern"]], work.labels[parent], net.sign
    day, walked = before["day"], before["walked"]
    entry = _live_entry(live, run, days.first + day)
    if not _usable(net, live, days, ask, run, day, entry):
        return
    slots, times, first_run, count = _calls(net, live, pattern, entry)
    _, enter_side, leave_flag, leave_side = _sides(sign, ask.wheelchair)
    start, entered = days.starts[pattern["feed"], day], 0 if sign > 0 else len(slots) - 1
    position, time = entered, sign * (start + times[entered * count + run - first_run, enter_side])
    if time < before["time"]:
        return
    for _ in range(len(slots) - 1):
        position += sign
        stop, time = slots[position]["stop"], sign * (start + times[position * count + run - first_run, leave_side])
        if time >= work.tally[0]["bound"]:
            return
        if slots[position]["flags"] & leave_flag and time < work.rode[stop]:
            _leave(work, stop, time, run, day, entered, position, parent, walked)
    _stay(net, work, time, run, day, entered, position, parent, walked)


@part
def _transfer(net: DirectedTimetable, ask: Ask, work: Work) -> int:
    marked, bound = 0, work.tally[0]["bound"]
    for index in range(work.tally[0]["first_label"], work.tally[0]["labels"]):
        stop, left_at, walked = work.labels[index]["stop"], work.labels[index]["time"], work.labels[index]["walked"]
        if stop == NONE or left_at >= bound:
            continue
        for transfer in net.transfers[net.transfer_starts[stop] : net.transfer_starts[stop + 1]]:
            seconds = transfer["wheel_seconds"] if ask.wheelchair else transfer["seconds"]
            if left_at + seconds < min(bound, work.ready[row(transfer["stop"])]) and seconds != NONE:
                marked = _make_ready(
                    work, transfer["stop"], left_at + seconds, index, walked + transfer["metres"], marked
                )
    return marked
