"""Brings one region into service: reads it, has it rebuilt if need be, verifies it, and retries after a failure."""

import logging
import math
import threading
import time
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from thataway.core.cancellation import holding, shielded
from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition
from thataway.core.http import Http
from thataway.core.notices import Notice
from thataway.core.settings import Settings
from thataway.regions import notices
from thataway.regions.build.inputs import BuiltEdition
from thataway.regions.derived import Conversion, DerivedRegion, SampleRegion
from thataway.regions.failures import cause_of
from thataway.regions.region import Region
from thataway.regions.sample import SAMPLE_NAME
from thataway.regions.store.editions import naming_region, read_manifest, with_origins
from thataway.regions.store.manifest import Manifest
from thataway.regions.store.origins import Origins
from thataway.regions.store.storage import Storage

_PAUSE_PER_FAILED_S = 20
"""After a failure, the next attempt waits this many times as long as the failed one took."""

_log = logging.getLogger(__name__)


class RegionLoader:
    def __init__(self, edition: Path | None, settings: Settings, clock: Clock, http: Http) -> None:
        """With no edition, it loads the sample."""
        self.name = edition.parent.name if edition else SAMPLE_NAME
        self.area: BaseGeometry | None = None
        self.derived: DerivedRegion | None = None if edition else SampleRegion(settings, clock)
        self._edition, self._settings, self._clock, self._http = edition, settings, clock, http
        self._region: Region | None = None
        self._problem: Notice = notices.RegionBeingOpened(self.name)
        self._retry_at = -math.inf
        self._has_warned = False
        self._lock = threading.Lock()

    @property
    def region(self) -> Region | None:
        region = self._region
        return region if region and not region.damage else None

    @property
    def problem(self) -> Notice | None:
        if region := self._region:
            return region.damage or region.failure
        return self.derived.status if self.derived and not self.derived.idle.is_set() else self._problem

    def poll(self, *, warm: bool) -> None:
        """Verifies a region that is in service, and tries to load one that is not. It starts no build."""
        if region := self.region:
            region.verify()
        else:
            self.load(warm=warm)

    def load(self, *, warm: bool) -> None:
        """With `warm`, the engines are opened before the region takes calls."""
        with holding(self._lock), shielded():
            started = time.monotonic()
            if self.region or started < self._retry_at or (self.derived and not self.derived.idle.is_set()):
                return
            try:
                region = self._open()
            except Exception as error:
                region, cause = None, cause_of(error)
                is_explained = isinstance(error, FailedPrecondition)
                self._note(cause if is_explained else notices.RegionNotOpened(self.name, "files", cause))
                self._retry_at = time.monotonic() + _PAUSE_PER_FAILED_S * (time.monotonic() - started)
            if region and warm:
                region.warm_up()
            self._region = region

    def start_build(self) -> None:
        with holding(self._lock):
            if self.derived and not self.region:
                self.derived.start()

    def stop_build(self) -> None:
        if self.derived:
            self.derived.stop()

    def close(self) -> None:
        self.stop_build()
        if self._region:
            self._region.close()

    def _open(self) -> Region | None:
        installed = self._read_installed(self._edition) if self._edition else None
        if installed and installed.manifest.is_outdated and not self.derived:
            self.derived = Conversion(installed, self._settings)
        served = self.derived.built() if self.derived else installed
        if not served:
            assert self.derived
            self._note(self.derived.status, is_news=bool(self.derived.failure))
            return None
        manifest = Origins.of(installed.manifest).applied_to(served.manifest) if installed else served.manifest
        with naming_region(Storage.of(self._settings), self.name):
            return Region(self.name, served.folder, manifest, self._settings, self._clock, self._http)

    def _read_installed(self, edition: Path) -> BuiltEdition:
        with naming_region(Storage.of(self._settings), self.name):
            manifest = read_manifest(edition)
        self.area = manifest.shape
        return BuiltEdition(edition, self._with_live_sources(edition, manifest))

    def _with_live_sources(self, edition: Path, manifest: Manifest) -> Manifest:
        """Another user's region is served without its live feeds."""
        try:
            return with_origins(edition, manifest)
        except FailedPrecondition as error:
            if manifest.has_timetables and not self._has_warned:
                _log.warning("%s Until then, it is served without live data.", error)
            self._has_warned = True
            return manifest

    def _note(self, problem: Notice, *, is_news: bool = True) -> None:
        if is_news and problem != self._problem:
            _log.warning("%s", problem)
        self._problem = problem
