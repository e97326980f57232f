"""Starts the jobs that fetch cells, and lets calls wait for them."""

import math
import threading
import time
from collections.abc import Callable

from thataway.core.allowance import MAX_TOWNS, Allowance
from thataway.core.cancellation import wait_for
from thataway.core.child import Child
from thataway.core.errors import NotCovered, ResourceExhausted, Unavailable
from thataway.core.place import Place
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.regions.cells import notices
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.jobs import GraphJob, IndexJob, Job, rows_entry

MAX_JOBS = 6
MAX_CELLS_AN_HOUR = 600
OUTAGE_KEPT_S = 20
"""For this long after the host has failed, calls hear of that failure and start no job."""

_POLL_S = 0.03
_RETRY_S = 10
_RUNNERS = {IndexJob: "thataway.regions.cells.indexing:run", GraphJob: "thataway.regions.cells.graphs:run"}


class CellFetcher:
    def __init__(self, settings: Settings, store: Store, cache: CellCache) -> None:
        self._settings, self._store, self._cache = settings, store, cache
        self._jobs: dict[Job, Child] = {}
        self._outage: Child | None = None
        self._lock = threading.Lock()

    def fetch(self, job: Job, place: Place, allowance: Allowance, is_ready: Callable[[], bool]) -> None:
        """Returns once `is_ready`, or the job has ended. Raises NotCovered if it fails, Unavailable if it is slow."""
        if is_ready() and any(other.entries == job.entries for other, _ in self.active()):
            return
        child = self._started(job, place, allowance)
        while not is_ready():
            if child.ended.is_set():
                if child.error:
                    raise NotCovered(notices.FetchFailed(place.label, child.error.notice)) from child.error
                return
            if time.monotonic() > allowance.deadline:
                raise Unavailable(notices.StillFetching(place.label, child.stage.lower(), child.share, _RETRY_S))
            allowance.progress(child.stage, child.share)
            wait_for(child.ended, _POLL_S)

    def _started(self, job: Job, place: Place, allowance: Allowance) -> Child:
        with self._lock:
            ended = [self._jobs.pop(key) for key, child in list(self._jobs.items()) if child.ended.is_set()]
            for child in ended:
                if isinstance(child.error, Unavailable):
                    self._outage = child
            if job in self._jobs:
                return self._jobs[job]
            if self._outage and time.monotonic() < self._outage.ended_at + OUTAGE_KEPT_S:
                return self._outage
            if isinstance(job, IndexJob) and not allowance.admits(job.point):
                raise NotCovered(notices.TooManyTowns(place.label, MAX_TOWNS))
            is_busy = len(self._jobs) >= MAX_JOBS
            if (
                wait_s := _RETRY_S
                if is_busy
                else self._store.spend("cells", MAX_CELLS_AN_HOUR, 3600, self._new_cells(job))
            ):
                raise ResourceExhausted(notices.FetchingBusy(place.label, math.ceil(wait_s)), math.ceil(wait_s))
            self._jobs[job] = Child(_RUNNERS[type(job)], self._settings, job)
            return self._jobs[job]

    def _new_cells(self, job: Job) -> int:
        """How many are neither downloaded nor on their way."""
        type = "segment" if isinstance(job, GraphJob) else "place"
        cells = set(job.cells).difference(*(other.cells for other in self._jobs))
        return sum(not self._cache.is_fresh(rows_entry(type, cell)) for cell in cells)

    def active(self) -> list[tuple[Job, Child]]:
        return [(job, child) for job, child in list(self._jobs.items()) if not child.ended.is_set()]

    def finish(self, progress: Progress) -> None:
        """Waits for every job, for a program that is about to end."""
        for _, child in self.active():
            while not wait_for(child.ended, _POLL_S):
                progress(child.stage, child.share)

    def close(self) -> None:
        for _, child in self.active():
            child.kill()
