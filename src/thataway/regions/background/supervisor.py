"""A server's side of its background builds: which regions are missing, and what became of each."""

import logging
import pickle
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from filelock import Timeout

from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.errors import FailedPrecondition, ThatawayError
from thataway.core.http import Http
from thataway.core.imports import import_lock
from thataway.core.settings import Settings
from thataway.regions.background.status import BuildStatus, claim, status_path
from thataway.regions.store.names import name_from, title_of
from thataway.regions.store.storage import Storage, read_manifest

_CLAIM_WAIT_S = 1
_OPENING_S = 5
"""Workers may take this long to pick a finished region up."""

_log = logging.getLogger(__name__)
_claims = ExitStack()
"""Those of failed builds last as long as the server, so that calls keep hearing why."""


def add_all(arguments: Sequence[str], settings: Settings, clock: Clock, http: Http) -> None:
    claimed = {}
    for name, argument in {name_from(title_of(argument)): argument for argument in arguments}.items():
        if not _is_installed(name, argument, Storage.of(settings)):
            with suppress(Timeout):  # Another server is adding it.
                _claims.enter_context((lock := claim(settings.home, name)).acquire(_CLAIM_WAIT_S))
                BuildStatus(name=name).post(settings.home)
                claimed[name] = argument, lock
    for name, (argument, lock) in claimed.items():
        _log.info("Adding the region '%s' in the background", name)
        try:
            _add(name, argument, settings, clock, http)
        except Exception as error:
            is_explained = isinstance(error, ThatawayError)
            status = BuildStatus(name=name, failure=str(error) if is_explained else "The server's log has the cause.")
            status.post(settings.home)
            _log.error("%s", status.report, exc_info=not is_explained)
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


def _add(name: str, argument: str, settings: Settings, clock: Clock, http: Http) -> None:
    with import_lock():
        from thataway.regions.acquire.downloader import Downloader
        from thataway.regions.acquire.proposal import AddRequest, propose

    proposal = propose(AddRequest([argument], name), Downloader(settings, http))
    # In a process of its own, a build neither slows the calls nor leaves its memory with the server.
    command = [sys.executable, "-P", "-m", "thataway.regions.background.worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdin
        assert worker.stdout
        worker.stdin.write(pickle.dumps((proposal, dict(settings), clock)))
        worker.stdin.flush()
        failure = worker.stdout.read().decode(errors="replace").strip()
        if status := worker.wait():
            raise FailedPrecondition(failure or f"Its build stopped with status {status}. Memory may have run out.")
