"""Adds a town's region in the background when a call asks for what fetched areas lack: timetables or opening hours."""

import logging
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from thataway.core.cancellation import wait_for
from thataway.core.child import Child
from thataway.core.clock import Clock
from thataway.core.commands import quoted
from thataway.core.coverage import Coverage
from thataway.core.errors import FailedPrecondition, InvalidArgument
from thataway.core.geo import Box, Point
from thataway.core.notices import Notice, Verbatim
from thataway.core.place import Place
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire.estimates import size_in_words
from thataway.regions.acquire.towns import DEFAULT_RADIUS_RANGE_KM, default_radius_km
from thataway.regions.background import notices
from thataway.regions.background.ledger import TownEntry, editing_ledger, read_ledger
from thataway.regions.background.status import BuildStatus, builds_under_way, status_lock
from thataway.regions.store.commands import Command
from thataway.regions.store.editions import read_manifest
from thataway.regions.store.names import MAX_NAME_LENGTH, checked_name, name_from
from thataway.regions.store.storage import Storage

MAX_STARTS = 3
"""A download that ended with its process is resumed by a later call. One that failed is not."""
_SHARE_OF_RADIUS = 0.8
"""A place nearer to the edge of a town's region would lose the services beyond it."""
_LOCK_WAIT_S = 1
_POLL_S = 0.1
_ROOM_FOR_ID = 12

_log = logging.getLogger(__name__)


class TownAdder:
    """Adds each town once, and one at a time among all the processes that share the data folder."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings, self._clock, self._storage = settings, clock, Storage.of(settings)
        self._gazetteer = Gazetteer()
        self._child: Child | None = None
        self._idle = threading.Event()
        self._idle.set()
        self._is_closed = False

    def request(self, places: Sequence[Place]) -> Notice | None:
        """Starts the download, or says how it stands. None if no one town holds the places, or a region does."""
        points = [place.point for place in places]
        town = self._town_holding(points)
        if not town or self._is_installed(points):
            return None
        with suppress(OSError):  # A data folder that cannot be written adds nothing.
            if notice := self._outcome(town):
                return notice
            return self._start(town) if not self._is_built(town) else None
        return None

    def finish(self, progress: Progress) -> None:
        """Waits for the download, for a program that is about to end."""
        while not wait_for(self._idle, _POLL_S):
            if child := self._child:
                progress(child.stage, child.share)

    def close(self) -> None:
        self._is_closed = True
        if child := self._child:
            child.kill()
            self._idle.wait()

    def _town_holding(self, points: Sequence[Point]) -> Area | None:
        """The largest, so that a suburb gets its city's region."""
        nearby = self._gazetteer.towns_in(Box.around(points[0], DEFAULT_RADIUS_RANGE_KM[1] * 1000))
        holding = [
            town
            for town in nearby
            if town.level is Level.TOWN
            and max(map(town.point.distance_to, points)) <= _SHARE_OF_RADIUS * 1000 * default_radius_km(town)
        ]
        return max(holding, key=lambda town: town.population, default=None)

    def _is_installed(self, points: Sequence[Point]) -> bool:
        """Such a region is damaged or not open yet, and its own notice says so."""
        for edition in self._storage.editions().values():
            with suppress(FailedPrecondition, OSError):
                if all(map(Coverage(read_manifest(edition).shape).holds, points)):
                    return True
        return False

    def _is_built(self, town: Area) -> bool:
        entry = read_ledger(self._settings.home).towns.get(town.geonames_id)
        return bool(entry and entry.edition)

    def _outcome(self, town: Area) -> Notice | None:
        """Of an earlier request, unless that has left a region or is to be resumed."""
        if not (entry := read_ledger(self._settings.home).towns.get(town.geonames_id)):
            return None
        if entry.failure:
            return self._not_added(town, Verbatim(entry.failure))
        if entry.edition:
            return None if entry.region in self._storage.editions() else self._not_added(town, notices.TownWasRemoved())
        for status in builds_under_way(self._settings.home):
            if status.name == entry.region:
                return notices.TownBeingAdded(town.name, status.stages)
        return self._not_added(town, notices.TownKeptStopping()) if entry.starts >= MAX_STARTS else None

    def _start(self, town: Area) -> Notice:
        home = self._settings.home
        with ExitStack() as locks:
            try:
                locks.enter_context(FileLock(home / "adding" / ".towns.lock", thread_local=False).acquire(_POLL_S))
            except Timeout:
                return self._outcome(town) or notices.AnotherTownBeingAdded(town.name)
            if read_ledger(home).bytes_this_month >= (limit := self._settings.fetch_month_mb * 10**6):
                return self._not_added(town, notices.MonthlyLimitReached(size_in_words(limit)))
            with editing_ledger(home) as ledger:
                entry = ledger.towns.setdefault(town.geonames_id, TownEntry(region=self._free_name(town)))
                entry.starts += 1
            locks.enter_context(status_lock(home, entry.region).acquire(_LOCK_WAIT_S))
            status = BuildStatus(name=entry.region, is_unasked=True)
            status.post(home)
            _log.info("Adding a town's region in the background")
            job = "thataway.regions.background.town_job:add_town"
            self._child = Child(job, town.geonames_id, entry.region, self._settings, self._clock)
            self._idle.clear()
            arguments = self._child, town.geonames_id, locks.pop_all()
            threading.Thread(target=self._follow, args=arguments, name="add-town", daemon=True).start()
        return notices.TownBeingAdded(town.name, status.stages)

    def _follow(self, child: Child, town_id: int, locks: ExitStack) -> None:
        with locks, suppress(OSError):
            child.ended.wait()
            if child.error and not self._is_closed:
                with editing_ledger(self._settings.home) as ledger:
                    if town_id in ledger.towns:
                        ledger.towns[town_id].failure = str(child.error)
        self._idle.set()

    def _free_name(self, town: Area) -> str:
        taken = {*self._storage.editions(), *(one.region for one in read_ledger(self._settings.home).towns.values())}
        name = name_from(town.name)[: MAX_NAME_LENGTH - _ROOM_FOR_ID]
        with suppress(InvalidArgument):
            if checked_name(name) not in taken:
                return name
        return f"{name}-{town.geonames_id}"

    def _not_added(self, town: Area, cause: Notice) -> Notice:
        add = Command(f"add {quoted(self._gazetteer.place(town).label)}", self._settings.folder_options)
        return notices.TownNotAdded(town.name, cause, add)
