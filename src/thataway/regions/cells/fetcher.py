"""Starts the jobs that fetch cells, and lets calls wait for them."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from thataway.core.allowance import MAX_TOWNS, Allowance
from thataway.core.cancellation import wait_for
from thataway.core.child import Child
from thataway.core.errors import NotCovered, ResourceExhausted, Unavailable
from thataway.core.place import Place
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.regions.cells import notices
from thataway.regions.cells.jobs import GraphJob, IndexJob

MAX_JOBS = 6
MAX_CELLS_AN_HOUR = 600
FAILURE_KEPT_S = 15
"""For this long, calls hear of a failed job instead of starting it again."""

_POLL_S = 0.03
_RETRY_S = 10
_RUNNERS = {IndexJob: "thataway.regions.cells.indexing:run", GraphJob: "thataway.regions.cells.graphs:run"}


@dataclass(slots=True)
class _Running:
    child: Child
    asked_at: float = field(default_factory=time.monotonic)


class CellFetcher:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._jobs: dict[IndexJob | GraphJob, _Running] = {}
        self._lock = threading.Lock()

    def fetch(self, job: IndexJob | GraphJob, place: Place, allowance: Allowance, is_ready: Callable[[], bool]) -> None:
        """Returns once `is_ready`, or the job has ended. Raises NotCovered if it fails, Unavailable if it is slow."""
        child = self._started(job, place, allowance)
        while not is_ready():
            if child.ended.is_set():
                if child.error:
                    raise NotCovered(notices.FetchFailed(place.label, child.error.notice))
                return
            if time.monotonic() > allowance.deadline:
                raise Unavailable(notices.StillFetching(place.label, child.stage.lower(), child.share, _RETRY_S))
            allowance.progress(child.stage, child.share)
            wait_for(child.ended, _POLL_S)

    def _started(self, job: IndexJob | GraphJob, place: Place, allowance: Allowance) -> Child:
        with self._lock:
            now = time.monotonic()
            self._jobs = {
                key: running
                for key, running in self._jobs.items()
                if not running.child.ended.is_set() or (running.child.error and now < running.asked_at + FAILURE_KEPT_S)
            }
            if job not in self._jobs:
                if isinstance(job, IndexJob) and not allowance.admits(job.point):
                    raise NotCovered(notices.TooManyTowns(place.label, MAX_TOWNS))
                is_busy = sum(not running.child.ended.is_set() for running in self._jobs.values()) >= MAX_JOBS
                if (
                    wait_s := _RETRY_S
                    if is_busy
                    else self._store.spend("cells", MAX_CELLS_AN_HOUR, 3600, len(job.cells))
                ):
                    raise ResourceExhausted(notices.FetchingBusy(place.label, math.ceil(wait_s)), math.ceil(wait_s))
                self._jobs[job] = _Running(Child(_RUNNERS[type(job)], self._settings, job))
            return self._jobs[job].child

    def active(self) -> list[tuple[IndexJob | GraphJob, Child]]:
        return [(job, one.child) for job, one in list(self._jobs.items()) if not one.child.ended.is_set()]

    def finish(self, progress: Progress) -> None:
        """Waits for every job, for a program that is about to end."""
        for _, child in self.active():
            while not wait_for(child.ended, _POLL_S):
                progress(child.stage, child.share)

    def close(self) -> None:
        for _, child in self.active():
            child.kill()
