"""stop_times.txt: puts each trip's calls in order, leaves out trips that make no sense, and fills in blank times."""

from typing import NamedTuple

import numpy as np

from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import NONE, Array, find, offsets_of, records
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.cells import ID, IS_GIVEN, OPTIONAL_ID, SEQUENCE, TIME_OR_BLANK, Texts, number
from thataway.routes.transit.gtfs.clipping import Clip
from thataway.routes.transit.gtfs.schedule import CALL
from thataway.routes.transit.gtfs.tables import LINE_NUMBER, Columns, FeedTables
from thataway.routes.transit.layout import ALIGHT, BOARD, DAY_S, MUST_BOOK

FILE = "stop_times.txt"
MAX_SLIP_S = 120
"""A time this much before the one ahead of it is taken for rounding, and moved up."""
NIGHT_END_S = 3 * 3600
"""A trip that starts before this usually belongs to the service of the day before."""

_NEVER, _BY_PHONE, _ASK_DRIVER = 1, 2, 3
_ON_DEMAND = ("location_id", "location_group_id", "start_pickup_drop_off_window", "start_pickup_dropoff_window")
"""The columns of GTFS-Flex, and of its draft, that make a row a zone or a window of time."""


class StopTimes(NamedTuple):
    table: Columns
    """The rows of the file, without those that are served on demand."""
    flexible_trips: Array
    """The keys of the trips that had such rows."""
    has_am_or_pm: bool


class _TimeSpelling(NamedTuple):
    has_am_or_pm: bool
    is_in_1900: bool
    """A spreadsheet gives that date to times past 24:00 only, but Python gives it to every time."""


class TripCalls(NamedTuple):
    calls: Array
    """Trip after trip."""
    counts: Array
    """By trip; 0 for one that is left out."""
    faulty_trips: int


def read_stop_times(tables: FeedTables, texts: Texts, clip: Clip) -> StopTimes:
    spellings = set()

    def read_time(cell: str) -> int:
        if cell:
            spellings.add(_TimeSpelling("m" in cell.lower(), "1900" in cell[:10]))
        return int(TIME_OR_BLANK.read(cell))

    limit, time = number(_ASK_DRIVER, empty=0), TIME_OR_BLANK._replace(read=read_time)
    table = tables.read(
        FILE,
        clip.trip_filter(),
        required=True,
        trip_id=ID,
        stop_id=OPTIONAL_ID._replace(required=True),
        arrival_time=time,
        departure_time=time,
        stop_sequence=SEQUENCE,
        stop_headsign=texts.column,
        pickup_type=limit,
        drop_off_type=limit,
        **dict.fromkeys(_ON_DEMAND, IS_GIVEN),
    )
    if spellings and all(spelling.is_in_1900 for spelling in spellings):
        line = int(table[LINE_NUMBER][0])
        raise InvalidArgument(tables.cite(FILE, line, "departure_time", notices.AmbiguousTime()))
    is_timed = (table["stop_id"] != 0) & ((table["arrival_time"] != NONE) | (table["departure_time"] != NONE))
    on_demand = np.any([table.pop(column) for column in _ON_DEMAND], axis=0) & ~is_timed
    tables.warn(FILE, table[LINE_NUMBER][on_demand], "trip_id", notices.OnDemandCall())
    flexible_trips = np.unique(table["trip_id"][on_demand])
    if len(flexible_trips):
        table = {name: values[~on_demand] for name, values in table.items()}
    return StopTimes(table, flexible_trips, any(spelling.has_am_or_pm for spelling in spellings))


def assemble_calls(
    tables: FeedTables, stop_times: StopTimes, trip_keys: Array, usable: Array, stops: Array
) -> TripCalls:
    """The calls of the sound trips among the `usable`. It empties the table of stop times."""
    trip_ids, lines = stop_times.table.pop("trip_id"), stop_times.table.pop(LINE_NUMBER)
    calls, owners = _as_calls(stop_times.table, stops), find(trip_keys, trip_ids)
    tables.warn(FILE, lines[owners == NONE], "trip_id", notices.UnknownId("trips.txt"))
    faulty = len(np.unique(trip_ids[owners == NONE])) + np.count_nonzero(~usable)
    rows = np.flatnonzero(np.append(usable, False)[owners])
    rows = rows[np.lexsort((calls["sequence"][rows], owners[rows]))]
    calls, owners, lines = calls[rows], owners[rows], lines[rows]
    follows = np.diff(owners, prepend=NONE) == 0
    repeats = follows & (calls["sequence"] == np.roll(calls["sequence"], 1))
    if repeats.any():
        fresh = ~(repeats & (calls == np.roll(calls, 1)))
        calls, owners, lines, follows, repeats = (column[fresh] for column in (calls, owners, lines, follows, repeats))
    is_last = ~np.roll(follows, -1)
    # A flexible trip may have one timed stop, or none, without fault.
    sound = ~np.isin(trip_keys, stop_times.flexible_trips) | (np.bincount(owners, minlength=len(trip_keys)) > 1)
    for column, fault, found in (
        ("trip_id", notices.SingleStop(), ~follows & is_last),
        ("stop_id", notices.UnknownStop(), calls["stop"] == NONE),
        ("stop_sequence", notices.SequenceRepeated(), repeats),
        ("arrival_time", notices.BlankEnd(), (~follows | is_last) & (calls["arrival"] == NONE)),
        ("arrival_time", notices.OutOfOrder(), _put_in_order(calls, owners)),
    ):
        rows = np.flatnonzero(found & sound[owners])
        tables.warn(FILE, lines[rows], column, notices.TripLeftOut(fault))
        sound[owners[rows]] = False
        faulty += len(np.unique(owners[rows]))
    kept = sound[owners]
    if stop_times.has_am_or_pm:
        early = kept & ~follows & (calls["departure"] < NIGHT_END_S)
        tables.warn(FILE, lines[early], "departure_time", notices.AfterMidnightUnclear())
    return TripCalls(calls[kept], np.bincount(owners[kept], minlength=len(trip_keys)), int(faulty))


def _as_calls(table: Columns, stops: Array) -> Array:
    stop = find(stops["key"].copy(), table.pop("stop_id"))
    stop[np.isnan(np.append(stops["lat"] + stops["lng"], 0))[stop]] = NONE
    arrival, departure, pickup = table.pop("arrival_time"), table.pop("departure_time"), table.pop("pickup_type")
    calls = records(
        CALL,
        len(stop),
        stop=stop,
        arrival=np.where(arrival == NONE, departure, arrival),
        departure=np.where(departure == NONE, arrival, departure),
        sequence=table.pop("stop_sequence"),
        headsign=table.pop("stop_headsign"),
    )
    calls["flags"][pickup != _NEVER] |= BOARD
    calls["flags"][table.pop("drop_off_type") != _NEVER] |= ALIGHT
    calls["flags"][pickup == _BY_PHONE] |= MUST_BOOK
    return calls


def _put_in_order(calls: Array, owners: Array) -> Array:
    """Mends times that wrap at midnight or slip a little. Returns a mask of the calls that cannot be mended."""
    timed = np.flatnonzero(calls["arrival"] != NONE)
    times = np.column_stack([calls["arrival"][timed], calls["departure"][timed]]).ravel()
    trips = np.repeat(owners[timed], 2)
    unmendable = np.zeros(len(calls), bool)
    falls = (np.diff(times) < 0) & (np.diff(trips) == 0)
    chosen = np.flatnonzero(np.isin(trips, trips[1:][falls]))
    if len(chosen):
        trips, mended = trips[chosen], times[chosen].astype(np.int64)
        wraps = np.cumsum(np.diff(mended, prepend=0) < -DAY_S // 2)
        mended += DAY_S * np.minimum(wraps - wraps[np.searchsorted(trips, trips)], 1)
        apart = trips.astype(np.int64) << 32  # Keeps one trip's running maximum out of the next.
        times[chosen] = np.maximum.accumulate(mended + apart) - apart
        unmendable[timed[chosen[times[chosen] - mended > MAX_SLIP_S] // 2]] = True
        calls["arrival"][timed], calls["departure"][timed] = times[::2], times[1::2]
    return unmendable


def fill_blank_times(trips: Array, calls: Array, along: Array) -> None:
    """In proportion to the distance between the timed calls on either side."""
    is_blank = calls["arrival"] == NONE
    if not is_blank.any():
        return
    blank, timed = np.flatnonzero(is_blank), np.flatnonzero(~is_blank)
    following = np.searchsorted(timed, blank)
    before, after = timed[following - 1], timed[following]
    to_distance = np.repeat(trips["first_distance"] - offsets_of(trips["calls"]), trips["calls"])[blank]
    start, here, end = (along[rows + to_distance] for rows in (before, blank, after))
    share = np.divide(here - start, end - start, out=(blank - before) / (after - before), where=end > start)
    leaves = calls["departure"][before]
    calls["arrival"][blank] = calls["departure"][blank] = leaves + np.rint(share * (calls["arrival"][after] - leaves))
