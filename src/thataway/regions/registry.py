"""The regions that a process serves, kept in step with the folder that holds them."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from thataway.core.clock import Clock
from thataway.core.errors import FailedPrecondition, NotCovered, ThatawayError
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.once import once
from thataway.core.place import Place
from thataway.core.settings import Settings
from thataway.regions.background.status import builds_under_way
from thataway.regions.derived import SAMPLE_NAME, Conversion, sample_edition
from thataway.regions.not_covered import NotCoveredMessages, Obstacle
from thataway.regions.region import Region
from thataway.regions.store.manifest import Manifest
from thataway.regions.store.storage import Storage, damage_report, read_manifest

if TYPE_CHECKING:
    from thataway.places.index.reader import PlaceIndex

POLL_S = 0.5
GRACE_S = 2.0
"""A replaced region stays open this long for calls that hold one of its engines; longer if they hold the region."""
RETRY_DAMAGED_S = 30.0
VERIFIED_UP_TO_BYTES = 200 * 10**6
"""Of a larger region only the sizes of its files are checked, so that a server still starts at once."""
CONVERSION_WAIT_S = 15.0
"""The first call waits this long for regions of another release to be rebuilt."""

_log = logging.getLogger(__name__)


@dataclass
class _Entry:
    """An installed edition, and whether it can be served."""

    edition: Path
    manifest: Manifest | None = None
    region: Region | None = None
    conversion: Conversion | None = None
    refusal: str | None = None
    retry_at: float | None = None

    @property
    def problem(self) -> str | None:
        if self.region:
            return self.region.damage
        return self.refusal or (self.conversion.report if self.conversion else None)


class RegionRegistry:
    def __init__(self, settings: Settings, clock: Clock, http: Http) -> None:
        self._settings, self._clock, self._http = settings, clock, http
        self._storage = Storage.of(settings)
        self._entries: dict[str, _Entry] = {}
        self._retired: list[tuple[float, Region]] = []
        self._refreshing = threading.Lock()
        self._closed = threading.Event()
        self._not_covered = NotCoveredMessages(settings)

    def regions(self) -> Sequence[Region]:
        """Those that can be served, newest first; the sample while none is installed."""
        entries = self._current().values() or [self._sample]
        return [entry.region for entry in entries if entry.region and not entry.region.damage]

    def place_indexes(self) -> Sequence[PlaceIndex]:
        indexes = []
        for region in self.regions():
            with suppress(FailedPrecondition):  # The region has noted its damage, and the others still serve.
                indexes.append(region.places)
        return indexes

    def covering(self, points: Sequence[Point]) -> Region | None:
        """The newest region that holds all the points."""
        return next((region for region in self.regions() if all(map(region.coverage.holds, points))), None)

    def not_covered(self, places: Sequence[Place]) -> NotCovered:
        """Why no region answers for these places together, and what to do about it."""
        return NotCovered(self._not_covered.explain(places, self.regions(), self._obstacles()))

    def obstacles(self) -> list[str]:
        """A sentence for each region that is damaged or still being added, for a miss whose position is unknown."""
        return [obstacle.report for obstacle in self._obstacles()]

    def problems(self) -> list[str]:
        """A sentence for each installed region that cannot be served."""
        return [problem for entry in self._current().values() or [self._sample] if (problem := entry.problem)]

    def warm_up(self) -> None:
        for region in self.regions():
            with suppress(FailedPrecondition):
                region.warm_up()

    def refresh(self) -> None:
        """Pick up changes now, instead of within the next second."""
        self._current()
        self._refresh(warm=True)

    def close(self) -> None:
        self._closed.set()
        with self._refreshing:
            entries = [*self._entries.values(), *([self._sample] if "_sample" in vars(self) else [])]
            for region in [entry.region for entry in entries] + [region for _, region in self._retired]:
                if region:
                    region.close()

    def _current(self) -> dict[str, _Entry]:
        _ = self._watcher
        return self._entries

    def _obstacles(self) -> list[Obstacle]:
        entries = self._current() or {SAMPLE_NAME: self._sample}
        unfit = [Obstacle(e.problem, e.manifest.shape if e.manifest else None) for e in entries.values() if e.problem]
        building = [status for status in builds_under_way(self._settings.home) if status.name not in entries]
        return unfit + [Obstacle(status.report, status.shape) for status in building]

    @once
    def _sample(self) -> _Entry:
        try:
            edition = sample_edition(self._settings.home, self._clock)
        except ThatawayError as error:
            _log.warning("The sample region could not be built. %s", error)
            return _Entry(self._settings.home, refusal=f"The sample region could not be built. {error}")
        return self._open(SAMPLE_NAME, _Entry(edition), warm=False)

    @once
    def _watcher(self) -> threading.Thread:
        self._refresh(warm=False)
        deadline = time.monotonic() + CONVERSION_WAIT_S
        for entry in self._entries.values():
            if entry.conversion:
                entry.conversion.wait(deadline - time.monotonic())
                self._refresh(warm=False)
        watcher = threading.Thread(target=self._watch, name="regions", daemon=True)
        watcher.start()
        return watcher

    def _watch(self) -> None:
        while not self._closed.wait(POLL_S):
            try:
                self._refresh(warm=True)
            except Exception:
                _log.exception("The regions folder could not be read")
                self._closed.wait(RETRY_DAMAGED_S)

    def _refresh(self, *, warm: bool) -> None:
        """With `warm`, a new region's engines are opened before it takes over, so that no call waits or fails."""
        with self._refreshing:
            if self._closed.is_set():
                return
            before = self._entries
            after = {name: self._follow(name, edition, warm) for name, edition in self._storage.editions().items()}
            self._entries = after
            now = time.monotonic()
            gone = [entry.region for name, entry in before.items() if after.get(name) is not entry]
            self._retired = [kept for kept in self._retired if kept[0] > now]
            self._retired += [(now + GRACE_S, region) for region in gone if region]

    def _follow(self, name: str, edition: Path, warm: bool) -> _Entry:
        known = self._entries.get(name)
        if not known or known.edition != edition:
            entry = self._open(name, _Entry(edition), warm)
            if known and entry.problem and self._storage.editions().get(name) != edition:
                return known  # It was replaced again while it was being opened.
            return entry
        if known.conversion and not (known.region or known.refusal):
            return self._open(name, known, warm) if known.conversion.result else known
        if known.problem and known.retry_at is None:
            _log.warning("%s", known.problem)
            known.retry_at = time.monotonic() + RETRY_DAMAGED_S
        if known.retry_at and time.monotonic() > known.retry_at:
            return self._open(name, _Entry(edition), warm=True)
        return known

    def _open(self, name: str, entry: _Entry, warm: bool) -> _Entry:
        folder = entry.conversion.result if entry.conversion and entry.conversion.result else entry.edition
        try:
            entry.manifest = manifest = read_manifest(folder)
            if manifest.is_outdated:
                entry.conversion = Conversion(name, folder, manifest, self._settings.home)
                return entry
            region = Region(name, folder, manifest, self._clock, self._http)
            manifest.check(folder, contents=manifest.size <= VERIFIED_UP_TO_BYTES)
        except (FailedPrecondition, OSError) as error:
            entry.refusal, entry.retry_at = damage_report(name, str(error)), time.monotonic() + RETRY_DAMAGED_S
            _log.warning("%s", entry.refusal)
            return entry
        if warm:
            with suppress(FailedPrecondition):
                region.warm_up()
        entry.region = region
        return entry
