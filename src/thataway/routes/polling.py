"""Keeps live data from files and URLs fresh in the background, for as long as somebody uses it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from thataway.core.cancellation import checkpoint
from thataway.core.errors import ThatawayError, Unavailable
from thataway.core.http import MAX_REPLY_BYTES, Http, Service
from thataway.core.notices import Notice
from thataway.core.urls import is_url

FETCH_TIMEOUT_S = 20.0
FIRST_WAIT_S = 3.0
"""How long callers wait for a source's first reading before they go on without it."""
FILE_INTERVAL_S = 1.0
IDLE_AFTER_S = 600.0
"""A source that nobody has used for this long is not read again until somebody does."""

_WAIT_STEP_S = 0.1

_log = logging.getLogger(__name__)


class FileTooLarge(Notice):
    limit: int
    for_model = "The file is larger than the limit of {limit:,} bytes."


def _download_one(fetch: Callable[[str], bytes], url: str) -> bytes:
    return fetch(url)


class PolledSource[Value](NamedTuple):
    service: Service
    """Its name is logged; the location, which may hold a key, never is."""
    location: str
    """An http(s) URL, or a path."""
    parse: Callable[[bytes], Value]
    """Runs in the background, on new content only. It raises ThatawayError for content that it cannot read."""
    download: Callable[[Callable[[str], bytes], str], bytes] = _download_one
    """Gives a URL's content, using a function that fetches one URL. A feed with pages has its own."""


class Poller[Value]:
    """Reads each source on a thread of its own, so that one that hangs holds up no other."""

    def __init__(self, sources: Sequence[PolledSource[Value]], http: Http, *, interval_s: float, stale_after_s: float):
        """A value is dropped once its source has not been read for `stale_after_s`."""
        self._closed = threading.Event()
        self._watches = [_Watch(source, http, interval_s, stale_after_s, self._closed) for source in sources]

    def current(self) -> list[Value | None]:
        """One value a source, None where there is no fresh one. Unchanged content keeps giving the same object."""
        for watch in self._watches:
            watch.wake()
        return [watch.value() for watch in self._watches]

    def close(self) -> None:
        self._closed.set()


class _Snapshot[Value](NamedTuple):
    version: object
    value: Value
    read_at: float


class _Watch[Value]:
    def __init__(
        self, source: PolledSource[Value], http: Http, interval_s: float, stale_after_s: float, closed: threading.Event
    ) -> None:
        self._source, self._http, self._stale_after_s, self._closed = source, http, stale_after_s, closed
        self._interval_s = interval_s if is_url(source.location) else min(interval_s, FILE_INTERVAL_S)
        self._lock = threading.Lock()
        self._tried = threading.Event()
        self._running = False
        self._woken_at = self._used_at = 0.0
        self._snapshot: _Snapshot[Value] | None = None
        self._fault = ""

    def wake(self) -> None:
        with self._lock:
            self._used_at = time.monotonic()
            if not self._running and not self._closed.is_set():
                self._woken_at = self._used_at
                self._tried.clear()
                threading.Thread(target=self._run, name="thataway-poller", daemon=True).start()
                self._running = True  # Only now, so that a thread that cannot start is tried again.

    def value(self) -> Value | None:
        while time.monotonic() < self._woken_at + FIRST_WAIT_S and not self._tried.wait(_WAIT_STEP_S):
            checkpoint()
        latest = self._snapshot
        return latest.value if latest and time.monotonic() - latest.read_at <= self._stale_after_s else None

    def _run(self) -> None:
        while True:
            self._try_to_read()
            self._tried.set()
            closed = self._closed.wait(self._interval_s)
            with self._lock:
                if closed or time.monotonic() - self._used_at > IDLE_AFTER_S:
                    self._running = False
                    return

    def _try_to_read(self) -> None:
        try:
            self._read()
        except ThatawayError as error:
            self._report(str(error))
        except OSError as error:  # Its whole message would quote the location.
            self._report(error.strerror or type(error).__name__)
        except Exception as error:
            self._report(type(error).__name__, bug=error)
        else:
            self._fault = ""

    def _report(self, fault: str, bug: Exception | None = None) -> None:
        """Logs a fault once, however often it repeats."""
        if fault != self._fault and not self._closed.is_set():
            _log.warning("%s was not refreshed: %s", self._source.service.name, fault, exc_info=bug)
        self._fault = fault

    def _fetch(self, url: str) -> bytes:
        return self._http.fetch(self._source.service, url, timeout_s=FETCH_TIMEOUT_S).checked().body

    def _read(self) -> None:
        _, location, parse, download = self._source
        version: object
        if is_url(location):
            body = download(self._fetch, location)
            version = hash(body)
        else:
            facts = Path(location).stat()
            if facts.st_size > MAX_REPLY_BYTES:
                raise Unavailable(FileTooLarge(MAX_REPLY_BYTES))
            body, version = None, (facts.st_ino, facts.st_mtime_ns, facts.st_size)
        if self._snapshot and self._snapshot.version == version:
            value = self._snapshot.value
        else:
            value = parse(Path(location).read_bytes() if body is None else body)
        self._snapshot = _Snapshot(version, value, time.monotonic())
