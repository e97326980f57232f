"""The job of the process that adds a town unasked, within the limits on downloads, disk and memory."""

import os
import re
import time
from contextlib import closing, suppress
from pathlib import Path

from thataway.core.child import lower_priority
from thataway.core.clock import Clock
from thataway.core.disk import free_bytes
from thataway.core.errors import FailedPrecondition
from thataway.core.http import Http
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.estimates import RESERVE_BYTES, Estimate, size_in_words
from thataway.regions.acquire.plan import AddPlan, plan_town
from thataway.regions.background import notices
from thataway.regions.background.ledger import Spending, editing_ledger, read_ledger
from thataway.regions.background.worker import StatusWriter
from thataway.regions.changes.add import add
from thataway.regions.changes.remove import remove
from thataway.regions.store.editions import read_manifest

KEPT_BYTES = 10 * 10**9
"""The disk that regions which were added unasked may take together."""
_BASE_MEMORY_BYTES = 800 * 10**6


def add_town(town_id: int, name: str, settings: Settings, clock: Clock, progress: Progress) -> None:
    lower_priority()  # Calls are answered meanwhile.
    month_bytes, town_bytes = settings.fetch_month_mb * 10**6, settings.fetch_town_mb * 10**6
    allowed = min(town_bytes, month_bytes - read_ledger(settings.home).bytes_this_month)
    with closing(Http(settings)) as http:
        downloader = Downloader(settings, http, max_bytes=allowed)
        plan = plan_town(town_id, name, downloader, allowed)
        if (size := plan.estimate.download_bytes) > town_bytes:
            raise FailedPrecondition(notices.TownTooLarge(size_in_words(size), size_in_words(town_bytes)))
        if size > allowed:
            raise FailedPrecondition(notices.MonthlyLimitReached(size_in_words(month_bytes)))
        _require_memory(plan.estimate)
        _make_room(plan, downloader)
        _add(town_id, plan, downloader, clock, progress)


def _add(town_id: int, plan: AddPlan, downloader: Downloader, clock: Clock, progress: Progress) -> None:
    home = downloader.settings.home
    write_status = StatusWriter(plan, home, is_unasked=True)

    def report(stage: str, done: float) -> None:
        write_status(stage, done)
        progress(stage, done)

    # The estimate is booked first, in case this process is killed.
    with editing_ledger(home) as ledger:
        ledger.downloads.append(Spending(at=time.time(), size=plan.estimate.download_bytes))
    edition = None
    try:
        add(plan, downloader, clock, report)
        edition = downloader.storage.edition(plan.name).name
    finally:
        with editing_ledger(home) as ledger:
            ledger.downloads[-1:] = [Spending(at=time.time(), size=downloader.received_bytes)]
            if town_id in ledger.towns:
                ledger.towns[town_id].edition = edition


def _make_room(plan: AddPlan, downloader: Downloader) -> None:
    """Removes the oldest of the regions that were added unasked, and have not been changed since."""
    storage, home = downloader.storage, downloader.settings.home
    editions, sizes = storage.editions(), {}
    for town_id, entry in read_ledger(home).towns.items():
        if (edition := editions.get(entry.region)) and edition.name == entry.edition:
            with suppress(FailedPrecondition):
                sizes[town_id, entry.region] = read_manifest(edition).size
    lacking = plan.estimate.peak_bytes + RESERVE_BYTES - free_bytes(storage.root)
    if lacking > sum(sizes.values()):
        return  # The build is refused anyway, so nothing is given up for it.
    excess = max(lacking, sum(sizes.values()) + plan.estimate.kept_bytes - KEPT_BYTES)
    for (town_id, name), size in sizes.items():
        if excess > 0:
            remove(name, downloader)
            with editing_ledger(home) as ledger:
                ledger.towns.pop(town_id, None)
            excess -= size


def _require_memory(estimate: Estimate) -> None:
    needed, available = _BASE_MEMORY_BYTES + estimate.kept_bytes - estimate.download_bytes, _available_memory()
    if available and available < needed:
        raise FailedPrecondition(notices.TooLittleMemory(size_in_words(needed), size_in_words(available)))


def _available_memory() -> int | None:
    """Linux says how much is available. Elsewhere, half of all memory is assumed to be."""
    with suppress(OSError):
        if found := re.search(r"MemAvailable: +(\d+) kB", Path("/proc/meminfo").read_text("ascii")):
            return int(found[1]) * 1024
    with suppress(AttributeError, ValueError, OSError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    return None
