"""Puts a stretch of a run into the words and times that a traveller needs."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from thataway.core.geo import Point
from thataway.core.place import Credit
from thataway.routes.arrays import NONE
from thataway.routes.transit import notices
from thataway.routes.transit.alerts import Alert, concerning
from thataway.routes.transit.days import day_start
from thataway.routes.transit.layout import ARRIVAL, DEPARTURE, MUST_BOOK, STEP_FREE, TimetableArrays
from thataway.routes.transit.realtime import News
from thataway.routes.transit.router import RunSegment
from thataway.routes.transit.runs import REPORTED, live_calls, planned_calls
from thataway.routes.trip import Ride, StopCall

# The basic route types, then the extended ones by their hundreds.
_VEHICLES = {
    0: "TRAM", 1: "SUBWAY", 2: "RAIL", 3: "BUS", 4: "FERRY", 5: "CABLE_CAR", 6: "GONDOLA_LIFT", 7: "FUNICULAR",
    11: "BUS", 12: "RAIL", 100: "RAIL", 200: "BUS", 300: "RAIL", 400: "SUBWAY", 500: "SUBWAY", 600: "SUBWAY",
    700: "BUS", 800: "BUS", 900: "TRAM", 1000: "FERRY", 1200: "FERRY", 1300: "GONDOLA_LIFT", 1400: "FUNICULAR",
}  # fmt: skip
_FIRST_EXTENDED_TYPE = 100


class RideView:
    def __init__(self, tables: TimetableArrays, stretch: RunSegment, news: News) -> None:
        self._tables, self._stretch, self._news = tables, stretch, news
        self._run = tables.runs[stretch.run]
        self._trip = tables.trips[self._run["trip"]]
        self._line = tables.lines[self._trip["line"]]
        self._start = day_start(tables.feeds[self._trip["feed"]], stretch.day)
        self._planned = planned_calls(tables, stretch.run)
        self._calls = live_calls(news.live, stretch.run, stretch.day, self._planned) or self._planned
        self.board, self.alight = (int(self._planned.slots[at]["stop"]) for at in (stretch.board, stretch.alight))
        self.leaves = self._start + int(self._calls.times[stretch.board, DEPARTURE])
        self.arrives = self._start + int(self._calls.times[stretch.alight, ARRIVAL])
        self._from_m, self._to_m = (tables.along[self._trip["course"] + at] for at in (stretch.board, stretch.alight))

    @property
    def line(self) -> str:
        return self._tables.text(self._line["name"])

    @property
    def metres(self) -> float:
        return float(self._to_m - self._from_m)

    @property
    def credit(self) -> Credit:
        agency = self._tables.agencies[self._line["agency"]]
        return Credit(self._tables.text(agency["name"]), self._tables.text(agency["url"]))

    @property
    def has_headway(self) -> bool:
        return bool(self._run["headway"])

    @property
    def is_live(self) -> bool:
        return any(self._calls.slots[at]["flags"] & REPORTED for at in (self._stretch.board, self._stretch.alight))

    @property
    def must_be_booked(self) -> bool:
        return bool(self._planned.slots[self._stretch.board]["flags"] & MUST_BOOK)

    @property
    def is_known_step_free(self) -> bool:
        return all(
            row["wheelchair"] == STEP_FREE for row in (self._trip, *self._tables.stops[[self.board, self.alight]])
        )

    def alerts(self) -> list[Alert]:
        known = self._news.alerts.get(self._trip["feed"], [])
        return concerning(known, self._tables, self._run["trip"], [self.board, self.alight], self.leaves, self.arrives)

    def ride(self, language: str) -> Ride:
        tables, stretch, kind = self._tables, self._stretch, int(self._line["route_type"])
        sign = tables.call_labels[self._trip["first_call"] + stretch.board]["headsign"] or self._trip["headsign"]
        return Ride(
            line=self.line,
            vehicle=_VEHICLES.get(kind if kind < _FIRST_EXTENDED_TYPE else kind // 100 * 100, "OTHER"),
            agency=self.credit.name,
            headsign=tables.text(sign) or tables.stop_name(self._planned.slots[-1]["stop"]),
            board=self._call(stretch.board, DEPARTURE),
            alight=self._call(stretch.alight, ARRIVAL),
            stop_count=stretch.alight - stretch.board,
            headway_s=int(self._run["headway"]) or None,
            stay_aboard=stretch.stays_aboard,
            alerts=tuple(dict.fromkeys(alert.text_in(language) for alert in self.alerts())),
        )

    def shape(self) -> list[Point]:
        tables = self._tables
        if self._trip["shape"] == NONE:
            stops = self._planned.slots["stop"][self._stretch.board : self._stretch.alight + 1]
            return [tables.stop_point(stop) for stop in stops]
        first, count = tables.shapes[self._trip["shape"]].item()
        points = tables.shape_points[first : first + count]
        metres = points["metres"]
        marks = [self._from_m, *metres[(self._from_m < metres) & (metres < self._to_m)], self._to_m]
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


def caveats(views: list[RideView], language: str, *, live: bool, wheelchair: bool = False) -> list[str]:
    """What would mislead about these rides if it went unsaid."""
    doubts = {
        notices.ESTIMATED: [view.line for view in views if view.has_headway and not view.is_live],
        notices.NOT_LIVE: [view.line for view in views if live and not view.is_live],
        notices.MUST_BE_BOOKED: [view.line for view in views if view.must_be_booked],
        notices.ACCESS_UNKNOWN: [view.line for view in views if wheelchair and not view.is_known_step_free],
    }
    severe = {alert.text_in(language): view for view in views for alert in view.alerts() if alert.severe}
    return notices.line_notices(doubts) + [f"{view.credit.name} warns: {text}" for text, view in severe.items()]
