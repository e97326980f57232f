"""The regions that a process serves, kept in step with the folder that holds them."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from thataway.core.allowance import current_allowance
from thataway.core.cancellation import wait_for
from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, NotCovered, Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.imports import import_lock
from thataway.core.notices import Notice
from thataway.core.once import once
from thataway.core.place import Place
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.regions import notices
from thataway.regions.background.notices import AnotherTownBeingAdded, TownBeingAdded
from thataway.regions.background.status import builds_under_way
from thataway.regions.failures import cause_of
from thataway.regions.loader import RegionLoader
from thataway.regions.not_covered import NotCoveredMessages, UnavailableRegion
from thataway.regions.region import Region
from thataway.regions.store.migration import move_origins
from thataway.regions.store.storage import Storage

if TYPE_CHECKING:
    from thataway.places.index.reader import PlaceIndex
    from thataway.regions.background.towns import TownAdder

POLL_S = 0.5
GRACE_S = 2.0
"""A replaced region stays open this long for calls that hold one of its engines; longer if they hold the region."""
_SHARE_OF_CALL_SPENT_WAITING = 0.8

_log = logging.getLogger(__name__)


class RegionRegistry:
    def __init__(self, settings: Settings, clock: Clock, http: Http) -> None:
        self._settings, self._clock, self._http = settings, clock, http
        self._storage = Storage.of(settings)
        self._sample = RegionLoader(None, settings, clock, http)
        self._by_edition: dict[Path, RegionLoader] = {}
        self._by_name: dict[str, RegionLoader] = {}
        """A region's earlier edition stays here until the live one has loaded."""
        self._retired: list[tuple[float, RegionLoader]] = []
        self._wait_until = math.inf
        """A server's calls stop waiting for conversions at this time. Other callers have no deadline."""
        self._refreshing = threading.Lock()
        self._closed = threading.Event()
        self._not_covered = NotCoveredMessages(settings)

    def regions(self) -> Sequence[Region]:
        """Those that can be served, newest first; the sample while none is installed."""
        return [region for loader in self._loaders() if (region := loader.region)]

    def place_indexes(self) -> Sequence[PlaceIndex]:
        indexes = []
        for region in self.regions():
            with suppress(FailedPrecondition, Unavailable):  # The region notes the cause, and the others still serve.
                indexes.append(region.places)
        return indexes

    def covering(self, points: Sequence[Point]) -> Region | None:
        """The newest region that holds all the points."""
        for region in self.regions():
            if region.coverage.holds_all(points):
                return region
        return None

    def not_covered(self, places: Sequence[Place]) -> NotCovered:
        """Why no region answers for these places together, and what to do about it."""
        return NotCovered(self._not_covered.explain(places, self.regions(), self._unavailable()))

    def request_town(self, places: Sequence[Place]) -> Notice | None:
        """For a call that needs timetables or opening hours where no region is: adds the town, if settings allow."""
        return self._towns.request(places) if self._towns else None

    def require_town(self, places: Sequence[Place]) -> None:
        """For public transport outside every region. Raises, unless the call can wait until the town is added."""
        notice, allowance = self.request_town(places), current_allowance()
        if isinstance(notice, TownBeingAdded) and allowance and allowance.deadline == math.inf:
            self.finish_adding(allowance.progress)
            self.refresh()
            if self.covering([place.point for place in places]):
                return
            notice = self.request_town(places)
        if isinstance(notice, TownBeingAdded | AnotherTownBeingAdded):
            raise Unavailable(notice)
        raise NotCovered(notice) if notice else self.not_covered(places)

    def finish_adding(self, progress: Progress) -> None:
        """Waits for a town's download, which `close` would interrupt."""
        if "_towns" in vars(self) and self._towns:
            self._towns.finish(progress)

    def unavailable(self) -> list[Notice]:
        """A notice for each region that is damaged, unopened or still being built."""
        return [region.notice for region in self._unavailable()]

    def problems(self) -> list[Notice]:
        """A notice for each installed region that cannot be served."""
        return [problem for loader in self._loaders() if (problem := loader.problem)]

    def warm_up(self) -> None:
        """For a server. It opens every engine now, and converts even large regions, in the background."""
        self._wait_until = time.monotonic() + _SHARE_OF_CALL_SPENT_WAITING * self._settings.call_timeout
        for region in self.regions():
            region.warm_up()

    def refresh(self) -> None:
        """Picks up changes now, instead of within the next second."""
        _ = self._watcher
        self._refresh(warm=True)

    def close(self) -> None:
        self._closed.set()
        if "_towns" in vars(self) and self._towns:
            self._towns.close()
        with self._refreshing:
            retired = (loader for _, loader in self._retired)
            for loader in (self._sample, *self._by_edition.values(), *self._by_name.values(), *retired):
                loader.close()

    @property
    def awaits_sample(self) -> bool:
        """No region is installed, and the sample is not open yet."""
        _ = self._watcher
        return not (self._by_name or self._sample.region)

    @property
    def _is_server(self) -> bool:
        return self._wait_until < math.inf

    def _loaders(self) -> list[RegionLoader]:
        _ = self._watcher
        if (allowance := current_allowance()) and not allowance.waits_for_sample and self.awaits_sample:
            return []
        loaders = list(self._by_name.values()) or [self._sample]
        for loader in loaders:
            if not loader.region and not self._closed.is_set():
                self._try_to_load(loader)
        return loaders

    def _try_to_load(self, loader: RegionLoader) -> None:
        """Starts a build that the region needs, and waits if that is quick."""
        if not (derived := loader.derived):
            return
        loader.load(warm=False)
        if loader.region or not (derived.is_quick or self._is_server):
            return
        is_sample, is_retry = loader is self._sample, bool(derived.failure)
        loader.start_build()
        while is_sample or (derived.is_quick and not is_retry and time.monotonic() < self._wait_until):
            if wait_for(derived.idle, POLL_S):
                loader.load(warm=False)
                return

    def _unavailable(self) -> list[UnavailableRegion]:
        loaders = self._loaders()
        installed = [UnavailableRegion(problem, loader.area) for loader in loaders if (problem := loader.problem)]
        being_added = [status for status in builds_under_way(self._settings.home) if status.name not in self._by_name]
        return installed + [
            UnavailableRegion(status.notice, status.shape) for status in being_added if not status.is_unasked
        ]

    @once
    def _towns(self) -> TownAdder | None:
        if self._settings.fetch_mode != "full" or self._settings.regions_folder:
            return None
        with import_lock():
            from thataway.regions.background.towns import TownAdder

        return TownAdder(self._settings, self._clock)

    @once
    def _watcher(self) -> threading.Thread:
        if not self._settings.regions_folder:  # A server promises not to write to that.
            move_origins(self._storage)
        try:
            self._refresh(warm=False)
        except OSError as error:
            raise Unavailable(notices.RegionsFolderUnreadable(cause_of(error))) from None
        watcher = threading.Thread(target=self._watch, name="regions", daemon=True)
        watcher.start()
        return watcher

    def _watch(self) -> None:
        has_failed = False
        while not self._closed.wait(POLL_S):
            try:
                self._refresh(warm=True)
                has_failed = False
            except Exception:
                if not has_failed:
                    _log.exception("The regions folder could not be read")
                has_failed = True

    def _refresh(self, *, warm: bool) -> None:
        """With `warm`, a new edition's engines are opened before it takes over, so that no call waits or fails."""
        with self._refreshing:
            if self._closed.is_set():
                return
            editions, before = self._storage.editions(), self._by_name
            known, self._by_edition = self._by_edition, {e: self._loader_of(e) for e in editions.values()}
            self._by_name = {name: self._follow(e, before.get(name), warm) for name, e in editions.items()}
            if self._sample.region:
                self._sample.poll(warm=warm)
            in_use = {*self._by_name.values(), *self._by_edition.values()}
            now = time.monotonic()
            self._retired = [(until, loader) for until, loader in self._retired if until > now]
            for loader in {*before.values(), *known.values()} - in_use:
                loader.stop_build()
                self._retired.append((now + GRACE_S, loader))

    def _loader_of(self, edition: Path) -> RegionLoader:
        return self._by_edition.get(edition) or RegionLoader(edition, self._settings, self._clock, self._http)

    def _follow(self, edition: Path, serving: RegionLoader | None, warm: bool) -> RegionLoader:
        live = self._by_edition[edition]
        live.poll(warm=warm)
        if live.region or not serving or serving is live:
            return live
        serving.poll(warm=warm)
        if serving.region and not (live.derived and live.derived.failure):
            live.start_build()
        return serving if serving.region else live
