"""Describes a ride on one run: its line, stops, times, shape and alerts."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Credit
from thataway.routes.arrays import NONE, metres_between
from thataway.routes.transit import notices
from thataway.routes.transit.alerts import Alert, concerning, ride_selectors
from thataway.routes.transit.days import day_start
from thataway.routes.transit.layout import ARRIVAL, BOARD, DEPARTURE, MUST_BOOK, STEP_FREE, TimetableArrays, vehicle_of
from thataway.routes.transit.phrases import MAX_ALERTS_PER_RIDE
from thataway.routes.transit.realtime import LiveData
from thataway.routes.transit.router import RunSegment
from thataway.routes.transit.runs import REPORTED, live_calls, planned_calls
from thataway.routes.trip import Ride, StopCall


class RideView:
    def __init__(self, tables: TimetableArrays, segment: RunSegment, live_data: LiveData) -> None:
        self._tables, self._segment, self._live_data = tables, segment, live_data
        self._headway_s = 0
        if segment.run < len(tables.runs):
            run = tables.runs[segment.run]
            self._trip, self._headway_s = tables.trips[run["trip"]], int(run["headway"])
            self._planned = planned_calls(tables, segment.run)
            calls = live_calls(live_data.live, segment.run, segment.day, self._planned)
            sign = tables.call_labels[self._trip["first_call"] + segment.board]["headsign"] or self._trip["headsign"]
            self._headsign, along = tables.text(sign), tables.along[self._trip["first_distance"] :]
        else:
            self._trip, _, self._headsign, self._planned, calls, _ = live_data.added[segment.run - len(tables.runs)]
            stops = tables.stops[self._planned.slots["stop"]]
            along = np.append(0, np.cumsum(metres_between(stops[:-1], stops[1:])))
        self._calls, self._line = calls or self._planned, tables.lines[self._trip["line"]]
        self._start = day_start(tables.feeds[self._trip["feed"]], segment.day)
        self._from_m, self._to_m = along[segment.board], along[segment.alight]
        self.board, self.alight = (int(self._planned.slots[at]["stop"]) for at in (segment.board, segment.alight))
        self.leaves = self._start + int(self._calls.times[segment.board, DEPARTURE])
        self.arrives = self._start + int(self._calls.times[segment.alight, ARRIVAL])
        self.is_cancelled = not calls or not calls.slots[segment.board]["flags"] & BOARD

    @property
    def line(self) -> str:
        return self._tables.text(self._line["name"])

    @property
    def stops(self) -> list[int]:
        """From the one of boarding to the one of alighting."""
        stops: list[int] = self._planned.slots["stop"][self._segment.board : self._segment.alight + 1].tolist()
        return stops

    @property
    def metres(self) -> float:
        return float(self._to_m - self._from_m)

    @property
    def credit(self) -> Credit:
        agency = self._tables.agencies[self._line["agency"]]
        return Credit(self._tables.text(agency["name"]), self._tables.text(agency["url"]))

    @property
    def has_headway(self) -> bool:
        return bool(self._headway_s)

    @property
    def is_live(self) -> bool:
        return any(self._calls.slots[at]["flags"] & REPORTED for at in (self._segment.board, self._segment.alight))

    @property
    def must_be_booked(self) -> bool:
        return bool(self._planned.slots[self._segment.board]["flags"] & MUST_BOOK)

    @property
    def is_known_step_free(self) -> bool:
        return all(
            row["wheelchair"] == STEP_FREE for row in (self._trip, *self._tables.stops[[self.board, self.alight]])
        )

    def alerts(self) -> list[Alert]:
        """Those of its own feed, and of any other that holds the same run."""
        tables, (_, _, alerts, twins), segment = self._tables, self._live_data, self._segment
        rides = [(self._trip, self._planned)]
        for twin in twins.of(segment.run, segment.day) if twins and alerts else ():
            rides.append((tables.trips[tables.runs[twin]["trip"]], planned_calls(tables, twin)))
        return [
            alert
            for trip, calls in rides
            for alert in concerning(
                alerts.get(trip["feed"], ()),
                ride_selectors(tables, trip, segment.day, calls.slots["stop"][[segment.board, segment.alight]]),
                (self.leaves, self.arrives),
            )
        ][:MAX_ALERTS_PER_RIDE]

    def ride(self, language: str) -> Ride:
        tables, segment = self._tables, self._segment
        return Ride(
            line=self.line,
            vehicle=vehicle_of(int(self._line["route_type"])),
            agency=self.credit.name,
            headsign=self._headsign or tables.stop_name(self._planned.slots[-1]["stop"]),
            board=self._call(segment.board, DEPARTURE),
            alight=self._call(segment.alight, ARRIVAL),
            stop_count=segment.alight - segment.board,
            headway_s=self._headway_s or None,
            stay_aboard=segment.stays_aboard,
            alerts=tuple(dict.fromkeys(alert.text_in(language) for alert in self.alerts())),
        )

    def shape(self) -> list[Point]:
        tables = self._tables
        if self._trip["shape"] == NONE:
            return [tables.stop_point(stop) for stop in self.stops]
        first, count = tables.shapes[self._trip["shape"]].item()
        points = tables.shape_points[first : first + count]
        metres = points["metres"]
        marks = np.concatenate([[self._from_m], metres[(self._from_m < metres) & (metres < self._to_m)], [self._to_m]])
        return list(map(Point, *(np.interp(marks, metres, points[axis]).tolist() for axis in ("lat", "lng"))))

    def _call(self, position: int, side: int) -> StopCall:
        tables, (stop, flags) = self._tables, self._calls.slots[position].item()
        time = int(self._calls.times[position, side])
        return StopCall(
            tables.stop_name(stop),
            tables.stop_point(stop),
            local_time(tables, stop, self._start + time),
            tables.text(tables.stops[stop]["platform"]),
            time - int(self._planned.times[position, side]) if flags & REPORTED else None,
        )


def local_time(tables: TimetableArrays, stop: int, moment: int) -> datetime:
    return datetime.fromtimestamp(moment, ZoneInfo(tables.text(tables.stops[stop]["zone"])))


def ride_notices(views: list[RideView], language: str, *, live: bool, wheelchair: bool = False) -> list[Notice]:
    lines: dict[type[notices.LineNotice], list[str]] = {
        notices.TimesEstimated: [view.line for view in views if view.has_headway and not view.is_live],
        notices.NoLiveTimes: [view.line for view in views if live and not view.is_live],
        notices.MustBeBooked: [view.line for view in views if view.must_be_booked],
        notices.WheelchairAccessUnknown: [view.line for view in views if wheelchair and not view.is_known_step_free],
    }
    severe = {alert.text_in(language): view for view in views for alert in view.alerts() if alert.severe}
    return [
        *notices.line_notices(lines),
        *(notices.AgencyWarning(view.credit.name, text) for text, view in severe.items()),
    ]
