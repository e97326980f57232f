"""Finds out which regions of `serve --region` are missing, and builds each in a worker process."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from filelock import Timeout

from thataway.core.child import Child
from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.errors import FailedPrecondition
from thataway.core.imports import import_lock
from thataway.core.settings import Settings
from thataway.regions.background.status import BuildStatus, status_lock, status_path
from thataway.regions.failures import cause_of
from thataway.regions.store.editions import read_manifest
from thataway.regions.store.names import map_label, name_from, without_ending
from thataway.regions.store.storage import Storage

_LOCK_WAIT_S = 1
_OPENING_S = 5
"""Workers may take this long to pick a finished region up."""

_log = logging.getLogger(__name__)
_held_locks = ExitStack()
"""The lock of a failed build is held until the server stops, so that calls go on being told the cause."""


def add_all(arguments: Sequence[str], settings: Settings, clock: Clock) -> None:
    claimed = {}
    for name, argument in {name_from(without_ending(map_label(argument))): argument for argument in arguments}.items():
        if not _is_installed(name, argument, Storage.of(settings)):
            with suppress(Timeout):  # Another server is adding it.
                _held_locks.enter_context((lock := status_lock(settings.home, name)).acquire(_LOCK_WAIT_S))
                BuildStatus(name=name).post(settings.home)
                claimed[name] = argument, lock
    for name, (argument, lock) in claimed.items():
        _log.info("Adding the region '%s' in the background", name)
        try:
            _add(name, argument, settings, clock)
        except Exception as error:
            status = BuildStatus(name=name, failure=str(cause_of(error, Storage.of(settings).root)))
            status.post(settings.home)
            _log.error("%s", status.notice)
        else:
            _log.info("The region '%s' is ready", name)
            time.sleep(_OPENING_S)
            status_path(settings.home, name).unlink(missing_ok=True)
            lock.release()


def _is_installed(name: str, argument: str, storage: Storage) -> bool:
    """Under this name, or under the one that `add` gives it: "Paris, France" is paris, but "Paris, TX" is not."""
    editions = storage.editions()
    if name in editions or not editions:
        return name in editions
    with import_lock():
        from thataway.places.gazetteer.gazetteer import Gazetteer

    found = Gazetteer().find(argument)
    if found and (edition := editions.get(name_from(found.area.name))):
        with suppress(FailedPrecondition):
            return Coverage(read_manifest(edition).shape).holds(found.area.point)
    return False


def _add(name: str, argument: str, settings: Settings, clock: Clock) -> None:
    child = Child("thataway.regions.background.worker:add_region", name, argument, settings, clock)
    child.ended.wait()
    if child.error:
        raise child.error
