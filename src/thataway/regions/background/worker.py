"""The job of the process that carries out a server's background build."""

import threading
import time
from contextlib import closing
from pathlib import Path

from thataway.core.clock import Clock
from thataway.core.http import Http
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.plan import AddPlan, AddRequest, plan_add
from thataway.regions.background.status import BuildStatus
from thataway.regions.build.outline import as_text
from thataway.regions.changes.add import add
from thataway.regions.store.manifest import named_area

_POST_EVERY_S = 0.5


class StatusWriter:
    """Writes a build's progress to its status file."""

    def __init__(self, plan: AddPlan, home: Path, *, is_unasked: bool = False) -> None:
        area = named_area(plan.sources)
        self._status = BuildStatus(name=plan.name, area=None if area.is_empty else as_text(area), is_unasked=is_unasked)
        self._home = home
        self._shares: dict[str, float] = {}
        self._posted_at = 0.0
        self._lock = threading.Lock()

    def __call__(self, stage: str, done: float) -> None:
        with self._lock:
            is_news = stage not in self._shares or done == 1
            self._shares[stage] = done
            if is_news or time.monotonic() > self._posted_at + _POST_EVERY_S:
                stages = "; ".join(f"{name}: {share:.0%}" for name, share in self._shares.items() if share < 1)
                self._status.model_copy(update={"stages": stages or f"{stage}: done"}).post(self._home)
                self._posted_at = time.monotonic()


def add_region(name: str, argument: str, settings: Settings, clock: Clock, _: Progress) -> None:
    """Progress goes to the status file, where all of the server's workers can read it."""
    with closing(Http(settings)) as http:
        downloader = Downloader(settings, http)
        plan = plan_add(AddRequest([argument], name), downloader)
        add(plan, downloader, clock, StatusWriter(plan, settings.home))
