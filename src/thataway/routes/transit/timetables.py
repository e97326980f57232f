"""A region's public transport."""

from pathlib import Path

from thataway.core.clock import Clock
from thataway.core.http import Http
from thataway.core.place import Place
from thataway.routes.transit.board import Board, BoardQuery
from thataway.routes.transit.departures import next_departures, stops_named
from thataway.routes.transit.door_to_door import DoorToDoor
from thataway.routes.transit.itinerary import WalkSteps
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.realtime import News, Realtime
from thataway.routes.transit.router import Router
from thataway.routes.transit.validity import require_cover
from thataway.routes.trip import Plan, Trip


class Timetables:
    """Live feeds are not read until an answer needs them."""

    def __init__(self, folder: Path, clock: Clock, http: Http) -> None:
        self._tables = TimetableArrays.load(folder)
        self._router = Router(self._tables)
        self._realtime = Realtime(self._tables, self._router.calendar, clock, http)

    def plan(self, trip: Trip, walk_steps: WalkSteps) -> Plan:
        """Raises NotCovered where no timetable speaks for the date or for one of the ends."""
        require_cover(self._tables.feeds, int(trip.time.timestamp()))
        return DoorToDoor(self._router, trip, self._realtime.news() if trip.live else News()).plan(walk_steps)

    def departures(self, query: BoardQuery) -> Board:
        return next_departures(self._router, query, self._realtime.news())

    def stops_named(self, name: str) -> list[Place]:
        return stops_named(self._tables, name)

    def warm_up(self) -> None:
        self._router.warm_up()

    def close(self) -> None:
        self._realtime.close()
