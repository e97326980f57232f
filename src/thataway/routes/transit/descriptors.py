"""Matches the trip descriptors of GTFS-Realtime, and its IDs, to one feed's rows."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from google.transit.gtfs_realtime_pb2 import TripDescriptor, TripUpdate

from thataway.core.errors import InvalidArgument
from thataway.core.text import clean
from thataway.routes.arrays import NONE, Array, grouped
from thataway.routes.transit.days import ServiceCalendar, utc_day
from thataway.routes.transit.gtfs.spellings import read_day, read_time
from thataway.routes.transit.layout import ARRIVAL, DEPARTURE, TimetableArrays, key_of
from thataway.routes.transit.runs import planned_calls

MAX_DAYS_AWAY = 30
"""An update for a day farther from now than this is a fault in the feed."""
START_SLACK_S = 59
"""A start time may be rounded to the minute."""


def text_of(field: str | bytes) -> str:
    """protobuf gives text that is not UTF-8 as bytes."""
    return clean(field if isinstance(field, str) else field.decode(errors="replace")).strip()


def id_key(field: str | bytes) -> int:
    return key_of(text_of(field))


def stated_time(field: str) -> int | None:
    with suppress(InvalidArgument):
        return read_time(text_of(field))
    return None


class FeedIndex:
    """One feed's trips, lines and stops by their IDs, at the time `now`."""

    def __init__(self, tables: TimetableArrays, calendar: ServiceCalendar, feed: int, now: int) -> None:
        self.tables, self.feed, self.now, self._calendar = tables, feed, now, calendar
        self._operating: dict[int, Array] = {}
        self._rows = {
            name: np.flatnonzero(rows["feed"] == feed)
            for name, rows in (("trips", tables.trips), ("lines", tables.lines), ("stops", tables.stops))
        }
        # A copy of a stop has no live data of its own, and comes after the sorted originals.
        self._rows["stops"] = np.intersect1d(self._rows["stops"], tables.stops["original"])
        self._keys = {name: getattr(tables, name)["key"][rows] for name, rows in self._rows.items()}
        self._line_runs: tuple[Array, Array] | None = None

    def row(self, table: str, identifier: str) -> int:
        """NONE for a blank or unknown ID."""
        key, keys = id_key(identifier), self._keys[table]
        at = int(np.searchsorted(keys, key))
        return int(self._rows[table][at]) if key and at < len(keys) and keys[at] == key else NONE

    def stated_day(self, field: str) -> int | None:
        with suppress(InvalidArgument):
            if abs((day := read_day(text_of(field))) - utc_day(self.now)) <= MAX_DAYS_AWAY:
                return day
        return None

    def match(self, update: TripUpdate) -> tuple[int, int] | None:
        """The run and day that an update is about, if there is exactly one."""
        described = update.trip
        trip = self.row("trips", described.trip_id)
        if trip != NONE:
            run = self._run_of_trip(trip, described)
            day = None if run is None else self._day(run, described)
            return None if run is None or day is None else (run, day)
        found = [
            (run, day)
            for run in self._runs_starting(described)
            if (day := self._day(run, described)) and self._operates(run, day)
        ]
        if len(found) > 1:  # Two branches of a line may start at once.
            named = {id_key(call.stop_id) for call in update.stop_time_update} - {0}
            found = [(run, day) for run, day in found if named.issubset(self.stop_keys(run))]
        return found[0] if len(found) == 1 else None

    def runs_of_trip(self, trip: int) -> Array:
        return self.tables.trip_runs[self.tables.trip_run_starts[trip] : self.tables.trip_run_starts[trip + 1]]

    def stop_keys(self, run: int) -> list[int]:
        keys: list[int] = self.tables.stops["key"][planned_calls(self.tables, run).slots["stop"]].tolist()
        return keys

    def _run_of_trip(self, trip: int, described: TripDescriptor) -> int | None:
        runs = self.runs_of_trip(trip)
        if len(runs) == 1:
            return int(runs[0])
        if (start := stated_time(described.start_time)) is None:
            return None
        offsets = np.abs(self._first_times(runs)[:, DEPARTURE] - start)
        nearest = int(runs[offsets.argmin()])
        return nearest if offsets.min() <= max(START_SLACK_S, self.tables.runs[nearest]["headway"]) else None

    def _runs_starting(self, described: TripDescriptor) -> Iterable[int]:
        """Without a trip ID that we know, a run is named by its route, direction and start time."""
        tables, line, start = self.tables, self.row("lines", described.route_id), stated_time(described.start_time)
        if line == NONE or start is None:
            return ()
        if self._line_runs is None:
            lines = tables.trips["line"][tables.runs["trip"]]
            self._line_runs = grouped(lines, np.arange(len(tables.runs)), len(tables.lines))
        starts, runs = self._line_runs
        runs = runs[starts[line] : starts[line + 1]]
        if described.HasField("direction_id"):
            runs = runs[np.isin(tables.trips["direction"][tables.runs["trip"][runs]], (described.direction_id, NONE))]
        offsets = np.abs(self._first_times(runs) - start).min(axis=1)
        found: list[int] = runs[offsets <= (0 if (offsets == 0).any() else START_SLACK_S)].tolist()
        return found

    def _first_times(self, runs: Array) -> Array:
        patterns = self.tables.patterns[self.tables.runs["pattern"][runs]]
        times: Array = self.tables.times[patterns["first_time"] + runs - patterns["first_run"]]
        return times

    def _day(self, run: int, described: TripDescriptor) -> int | None:
        """The day that is stated, or else the one on which the run is nearest to now, if it operates then."""
        if described.start_date:
            return self.stated_day(described.start_date)
        (zero, days), times = self._calendar.around(self.now), planned_calls(self.tables, run).times
        middles = zero + days.starts[self.feed] + (times[0, DEPARTURE] + times[-1, ARRIVAL]) // 2
        day = days.first + int(np.abs(middles - self.now).argmin())
        return day if self._operates(run, day) else None

    def _operates(self, run: int, day: int) -> bool:
        if day not in self._operating:
            self._operating[day] = self._calendar.operating(day)
        return bool(self._operating[day][self.tables.runs[run]["service"]])
