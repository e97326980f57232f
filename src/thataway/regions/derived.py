"""Regions that a process builds for itself in the data folder: the sample, and conversions to this release's format."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import override

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, NotFound
from thataway.core.imports import import_lock
from thataway.core.notices import Notice
from thataway.core.settings import Settings
from thataway.regions import notices
from thataway.regions.acquire.estimates import Estimate, duration_in_words
from thataway.regions.build.inputs import BuildInputs, BuiltEdition, MapData
from thataway.regions.failures import cause_of
from thataway.regions.sample import SAMPLE_EXTRACT, SAMPLE_NAME
from thataway.regions.store.commands import Command
from thataway.regions.store.editions import naming_region, read_manifest
from thataway.regions.store.leases import lease
from thataway.regions.store.manifest import EXTRACT, SOURCE, Manifest, MapSource
from thataway.regions.store.storage import Storage
from thataway.regions.store.verification import Verifier

QUICK_CONVERSION_S = 120
"""Calls wait for a conversion with a lower estimate. A slower one is left to a server, or to `update`."""
_PAUSE_PER_FAILED_S = 2
"""After a failure, the next attempt waits this many times as long as the failed one took."""

_log = logging.getLogger(__name__)


class _Stopped(Exception):
    """The process is closing."""


class DerivedRegion(ABC):
    """Built in a thread. Of several processes that need it at once, one builds it and the others wait."""

    is_quick = True

    def __init__(self, name: str, storage: Storage, settings: Settings, clock: Clock) -> None:
        self.name, self._storage, self._settings, self._clock = name, storage, settings, clock
        self.idle = threading.Event()
        self.idle.set()
        self.failure: Notice | None = None
        self._stage = "starting"
        self._retry_at = -math.inf
        self._is_stopped = False

    @property
    @abstractmethod
    def status(self) -> Notice:
        """Why it does not answer yet."""

    def built(self) -> BuiltEdition | None:
        """None unless a current and intact edition is on disk."""
        if edition := self._storage.editions().get(self.name):
            with suppress(FailedPrecondition):
                manifest = read_manifest(edition)
                if not manifest.is_outdated and self._is_current(manifest):
                    Verifier(edition, manifest, self._settings.home).verify()
                    return BuiltEdition(edition, manifest)
        return None

    def start(self) -> None:
        """Does nothing while a build runs, or just after one has failed."""
        if self.idle.is_set() and time.monotonic() >= self._retry_at:
            self.idle.clear()
            try:
                threading.Thread(target=self._run, name="rebuild", daemon=True).start()
            except RuntimeError:
                self.idle.set()
                raise

    def stop(self) -> None:
        self._is_stopped = True

    @abstractmethod
    def _is_current(self, manifest: Manifest) -> bool: ...

    @abstractmethod
    def _build(self) -> None: ...

    def _build_from(self, inputs: BuildInputs) -> None:
        with import_lock():
            from thataway.regions.build.builder import build_region

        build_region(self._storage, self.name, inputs, self._clock, self._note_progress)

    def _note_progress(self, stage: str, done: float) -> None:
        if self._is_stopped:
            raise _Stopped
        self._stage = f"{stage}, {done:.0%}"

    def _run(self) -> None:
        started = time.monotonic()
        try:
            with self._storage.writing(self._note_progress):
                if not self.built():
                    self._build()
            self.failure = None
        except _Stopped:
            pass
        except Exception as error:
            self.failure = cause_of(error, self._settings.home)
            self._retry_at = time.monotonic() + _PAUSE_PER_FAILED_S * (time.monotonic() - started)
        finally:
            self.idle.set()


class SampleRegion(DerivedRegion):
    def __init__(self, settings: Settings, clock: Clock) -> None:
        super().__init__(SAMPLE_NAME, Storage(settings.home / "sample"), settings, clock)

    @property
    @override
    def status(self) -> Notice:
        return notices.SampleNotBuilt(self.failure) if self.failure else notices.SampleBeingBuilt()

    @override
    def _is_current(self, manifest: Manifest) -> bool:
        return True

    @override
    def _build(self) -> None:
        source = MapSource(kind="file", location="", label="The packaged sample")
        self._build_from(BuildInputs([MapData(SAMPLE_EXTRACT, (source,))]))


class Conversion(DerivedRegion):
    """A region of another release, rebuilt from the sources kept in it. The original is not written to."""

    def __init__(self, original: BuiltEdition, settings: Settings) -> None:
        manifest = original.manifest
        super().__init__(original.folder.parent.name, _conversions(settings), settings, Clock(manifest.built_at))
        self._original = BuiltEdition(original.folder, manifest.public())
        self._seconds = _rebuild_seconds(manifest)
        self.is_quick = self._seconds <= QUICK_CONVERSION_S

    @property
    @override
    def status(self) -> Notice:
        if self.failure:
            return notices.RegionNotConverted(self.name, self.failure, _update(self.name, self._settings))
        if self.idle.is_set():
            return notices.RegionOutdated(
                self.name, duration_in_words(self._seconds), _update(self.name, self._settings)
            )
        return notices.RegionBeingConverted(self.name, self._stage, _update(self.name, self._settings))

    @override
    def _is_current(self, manifest: Manifest) -> bool:
        return _identity(manifest) == _identity(self._original.manifest)

    @override
    def _build(self) -> None:
        original, manifest = self._original, self._original.manifest
        _log.info("Rebuilding the region '%s' for this release of Thataway. This happens once.", self.name)
        with lease(original.folder):
            with naming_region(Storage.of(self._settings), self.name):
                manifest.check(original.folder, manifest.files_in(SOURCE), contents=True)
            # Nothing is linked from the original, since a new link would make other servers verify it again.
            self._build_from(BuildInputs([original.map], original.feeds, manifest.follows_catalogue))


def _rebuild_seconds(manifest: Manifest) -> float:
    feeds = {feed.kept_as for feed in manifest.feeds if feed.kept_as}
    costs = [Estimate.of_feed(manifest.files[name].size, 0) for name in feeds]
    return Estimate.total([Estimate.of_map(manifest.files[EXTRACT].size, 0), *costs]).seconds


def drop_conversion(settings: Settings, name: str) -> None:
    """For when the original has been rebuilt or removed."""
    storage = _conversions(settings)
    if name in storage.editions():
        with suppress(NotFound):
            storage.remove(name)
        storage.tidy()


def _conversions(settings: Settings) -> Storage:
    return Storage(settings.home / "converted")


def _update(name: str, settings: Settings) -> Command:
    return Command(f"update {name}", settings.folder_options)


def _identity(manifest: Manifest) -> list[object]:
    feeds = [(feed.name, feed.content, bool(feed.kept_as)) for feed in manifest.feeds]
    return [manifest.built_at, manifest.files[EXTRACT], manifest.coverage, feeds]
