"""stop_times.txt: puts each trip's calls in order, leaves out trips that make no sense, and fills in blank times."""

import numpy as np

from thataway.routes.arrays import NONE, Array, find, offsets_of, records
from thataway.routes.transit.gtfs.archive import Archive
from thataway.routes.transit.gtfs.cells import ID, OPTIONAL_ID, SEQUENCE, TIME_OR_BLANK, Texts, number
from thataway.routes.transit.gtfs.schedule import CALL
from thataway.routes.transit.layout import ALIGHT, BOARD, DAY_S, MUST_BOOK

FILE = "stop_times.txt"
MAX_SLIP_S = 120
"""A time this much before the one ahead of it is taken for rounding, and moved up."""

_NEVER, _BY_PHONE, _ASK_DRIVER = 1, 2, 3


def read_calls(archive: Archive, texts: Texts, trip_keys: Array, usable: Array, stops: Array) -> tuple[Array, Array]:
    """The calls of the sound trips among the `usable`, trip after trip, and how many each trip has."""
    calls, owners = _read(archive, texts, trip_keys, stops)
    rows = np.lexsort((calls["sequence"], owners))
    rows = rows[(owners[rows] != NONE) & usable[owners[rows]]]
    calls, owners = calls[rows], owners[rows]
    follows = np.diff(owners, prepend=NONE) == 0
    repeats = follows & (calls["sequence"] == np.roll(calls["sequence"], 1))
    if repeats.any():
        fresh = ~(repeats & (calls == np.roll(calls, 1)))
        calls, owners, rows, follows, repeats = (column[fresh] for column in (calls, owners, rows, follows, repeats))
    at_end = ~follows | ~np.roll(follows, -1)
    sound = np.bincount(owners, minlength=len(trip_keys)) > 1
    archive.warn(FILE, rows[~sound[owners]], "trip_id", "has only one stop, so it is left out")
    for column, fault, found in (
        ("stop_id", "is not a stop with a position in stops.txt", calls["stop"] == NONE),
        ("stop_sequence", "is repeated", repeats),
        ("arrival_time", "is blank at an end of the trip", at_end & (calls["arrival"] == NONE)),
        ("arrival_time", "is out of order", _put_in_order(calls, owners)),
    ):
        archive.warn(FILE, rows[found & sound[owners]], column, f"{fault}, so its trip is left out")
        sound[owners[found]] = False
    kept = sound[owners]
    return calls[kept], np.bincount(owners[kept], minlength=len(trip_keys))


def _read(archive: Archive, texts: Texts, trip_keys: Array, stops: Array) -> tuple[Array, Array]:
    limit = number(_ASK_DRIVER, empty=0)
    table = archive.read(
        FILE,
        required=True,
        trip_id=ID,
        stop_id=OPTIONAL_ID._replace(required=True),
        arrival_time=TIME_OR_BLANK,
        departure_time=TIME_OR_BLANK,
        stop_sequence=SEQUENCE,
        stop_headsign=texts.column,
        pickup_type=limit,
        drop_off_type=limit,
    )
    owners = find(trip_keys, table.pop("trip_id"))
    archive.warn(FILE, np.flatnonzero(owners == NONE), "trip_id", "is not in trips.txt")
    stop = find(stops["key"].copy(), table.pop("stop_id"))
    stop[np.isnan(stops["lat"] + stops["lng"])[stop]] = NONE
    arrival, departure, pickup = table["arrival_time"], table["departure_time"], table["pickup_type"]
    calls = records(
        CALL,
        len(owners),
        stop=stop,
        arrival=np.where(arrival == NONE, departure, arrival),
        departure=np.where(departure == NONE, arrival, departure),
        sequence=table["stop_sequence"],
        headsign=table["stop_headsign"],
    )
    calls["flags"][pickup != _NEVER] |= BOARD
    calls["flags"][table["drop_off_type"] != _NEVER] |= ALIGHT
    calls["flags"][pickup == _BY_PHONE] |= MUST_BOOK
    return calls, owners


def _put_in_order(calls: Array, owners: Array) -> Array:
    """Mend times that wrap at midnight or slip a little. Marks the calls that are beyond that."""
    timed = np.flatnonzero(calls["arrival"] != NONE)
    times = np.column_stack([calls["arrival"][timed], calls["departure"][timed]]).ravel()
    trips = np.repeat(owners[timed], 2)
    hopeless = np.zeros(len(calls), bool)
    falls = (np.diff(times) < 0) & (np.diff(trips) == 0)
    chosen = np.flatnonzero(np.isin(trips, trips[1:][falls]))
    if len(chosen):
        trips, mended = trips[chosen], times[chosen].astype(np.int64)
        wraps = np.cumsum(np.diff(mended, prepend=0) < -DAY_S // 2)
        mended += DAY_S * np.minimum(wraps - wraps[np.searchsorted(trips, trips)], 1)
        apart = trips.astype(np.int64) << 32  # Keeps one trip's running maximum out of the next.
        times[chosen] = np.maximum.accumulate(mended + apart) - apart
        hopeless[timed[chosen[times[chosen] - mended > MAX_SLIP_S] // 2]] = True
        calls["arrival"][timed], calls["departure"][timed] = times[::2], times[1::2]
    return hopeless


def fill_blank_times(trips: Array, calls: Array, along: Array) -> None:
    """In proportion to the distance between the timed calls on either side."""
    is_blank = calls["arrival"] == NONE
    if not is_blank.any():
        return
    blank, timed = np.flatnonzero(is_blank), np.flatnonzero(~is_blank)
    following = np.searchsorted(timed, blank)
    before, after = timed[following - 1], timed[following]
    to_course = np.repeat(trips["course"] - offsets_of(trips["calls"]), trips["calls"])[blank]
    start, here, end = (along[rows + to_course] for rows in (before, blank, after))
    share = np.divide(here - start, end - start, out=(blank - before) / (after - before), where=end > start)
    leaves = calls["departure"][before]
    calls["arrival"][blank] = calls["departure"][blank] = leaves + np.rint(share * (calls["arrival"][after] - leaves))
