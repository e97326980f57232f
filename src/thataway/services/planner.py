"""Dispatches a trip to the region that covers it, else to a remote server, else to areas fetched on demand."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.errors import NotCovered
from thataway.core.http import Http
from thataway.core.imports import import_lock
from thataway.core.once import once
from thataway.core.place import Place
from thataway.core.remote import open_remote
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.regions.not_covered import going_online
from thataway.regions.registry import RegionRegistry
from thataway.routes.streets.interface import Streets
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.router import plan_streets
from thataway.routes.trip import Mode, Plan, Trip
from thataway.services import notices
from thataway.services.fetched_streets import FetchedStreets

if TYPE_CHECKING:
    from thataway.regions.cells.corridors import Corridors
    from thataway.routes.streets.remote.engine import RemoteStreets
    from thataway.routes.traffic.live import Traffic
    from thataway.routes.transit.motis import Motis


class Planner:
    """Traffic and the remote servers are loaded when they are first needed, which a single route is spared."""

    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        http: Http,
        store: Store,
        registry: RegionRegistry,
        corridors: Corridors | None,
    ) -> None:
        self._corridors = corridors
        self._registry, self._going_online = registry, going_online(settings)
        self._settings, self._clock, self._http, self._store = settings, clock, http, store

    def plan(self, trip: Trip) -> Plan:
        if trip.mode is Mode.TRANSIT:
            return self._by_transit(trip)
        streets = self.streets_for(trip)
        if trip.live and isinstance(streets, LocalStreets):
            return plan_streets(trip, streets, partial(self._traffic.find, streets))
        return plan_streets(trip, streets)

    def streets_for(self, trip: Trip) -> LocalStreets | RemoteStreets | FetchedStreets:
        places = trip.waypoints
        if region := self._registry.covering([place.point for place in places]):
            return region.streets
        if self._valhalla:
            return self._valhalla
        if self._corridors:
            find = self._traffic.find if trip.live else LocalStreets.routes
            return FetchedStreets(self._corridors, trip, partial(self._registry.not_covered, places), find)
        raise self._registry.not_covered(places)

    def coverage_of(self, streets: Streets, place: Place) -> Coverage | None:
        """Where the map ends, for streets that were chosen for a place. None for a server's."""
        source = streets.corridor if isinstance(streets, FetchedStreets) else self._registry.covering([place.point])
        return source.coverage if source else None

    def warm_up(self) -> None:
        for region in self._registry.regions():
            region.streets.warm_up()
        self._traffic.warm_up()
        _ = self._valhalla, self._motis

    def close(self) -> None:
        if "_traffic" in vars(self):
            self._traffic.close()

    @once
    def _traffic(self) -> Traffic:
        with import_lock():
            from thataway.routes.traffic.live import Traffic

        return Traffic(self._settings, self._clock, self._http)

    @once
    def _valhalla(self) -> RemoteStreets | None:
        with import_lock():
            from thataway.routes.streets.remote.client import PUBLIC_VALHALLA
            from thataway.routes.streets.remote.engine import RemoteStreets

        settings = self._settings
        remote = open_remote("Valhalla", settings.valhalla_url, PUBLIC_VALHALLA, settings, self._http, self._store)
        return RemoteStreets(remote) if remote else None

    @once
    def _motis(self) -> Motis | None:
        with import_lock():
            from thataway.routes.transit.motis import TRANSITOUS, Motis

        remote = open_remote("MOTIS", self._settings.motis_url, TRANSITOUS, self._settings, self._http, self._store)
        return Motis(remote) if remote else None

    def _by_transit(self, trip: Trip) -> Plan:
        points = [place.point for place in trip.waypoints]
        holders = (one for one in self._registry.regions() if all(map(one.coverage.holds, points)))
        region = next((one for one in holders if one.manifest.has_timetables), None) or self._registry.covering(points)
        if region and region.timetables:
            try:
                return region.timetables.plan(trip)
            except NotCovered:
                if not self._motis:
                    raise
        if self._motis:
            return self._motis.plan(trip)
        if not region:
            self._registry.require_town(trip.waypoints)
            return self._by_transit(trip)
        raise NotCovered(notices.NoTimetable(region.name, self._going_online))
