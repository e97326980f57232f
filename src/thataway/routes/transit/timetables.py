"""Journeys, departures and stops from one region's timetables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from thataway.core.clock import Clock
from thataway.core.http import Http
from thataway.core.ids import PlaceId
from thataway.core.place import Place
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.transit.board import Board, BoardQuery
from thataway.routes.transit.departures import next_departures
from thataway.routes.transit.door_to_door import DoorToDoor
from thataway.routes.transit.feeds import LiveSource
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.realtime import LiveData, Realtime
from thataway.routes.transit.router import Router
from thataway.routes.transit.stops import stop_with_id, stops_named
from thataway.routes.transit.validity import require_cover
from thataway.routes.transit.walks import StopWalks
from thataway.routes.trip import Plan, Trip


class Timetables:
    """Live feeds are not read until an answer needs them."""

    def __init__(
        self,
        folder: Path,
        streets: LocalStreets,
        clock: Clock,
        http: Http,
        live: Mapping[int, Sequence[LiveSource]] | None = None,
    ) -> None:
        """`live` is by the position of a feed's source in the list that `build_timetables` was given."""
        self._tables = TimetableArrays.load(folder)
        self._router = Router(self._tables)
        stops, hits, served = self._tables.stops, self._tables.stop_hits, self._tables.band["stop"]
        self._walks = [StopWalks(streets, stops, hits, served, wheelchair=wheelchair) for wheelchair in (False, True)]
        self._realtime = Realtime(self._tables, self._router.calendar, clock, http, live or {})

    def plan(self, trip: Trip) -> Plan:
        """Raises NotCovered where no timetable covers the date or one of the ends."""
        require_cover(self._tables.feeds, int(trip.time.timestamp()))
        live_data = self._realtime.current() if trip.live else LiveData()
        return DoorToDoor(self._router, self._walks[trip.modifiers.wheelchair], trip, live_data).plan()

    def departures(self, query: BoardQuery) -> Board:
        return next_departures(self._router, query, self._realtime.current())

    def stops_named(self, name: str) -> list[Place]:
        return stops_named(self._tables, name)

    def stop_with_id(self, place_id: PlaceId) -> Place | None:
        return stop_with_id(self._tables, place_id)

    def warm_up(self) -> None:
        self._router.warm_up()
        self._walks[False].warm_up()

    def close(self) -> None:
        self._realtime.close()
