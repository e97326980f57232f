"""Falls back to an in-memory store while the shared store fails."""

import logging
import threading
import time
from collections.abc import Callable

from thataway.core.state.sqlite import SqliteStore
from thataway.core.state.store import Shelf, Store, StoreFailure

PAUSE_S = 2.0
"""How long a store that failed is left alone, so that calls do not each wait for its time-out."""
MAX_STANDBY_ENTRIES = 1_000
"""For each shelf."""

_log = logging.getLogger(__name__)


class Failover:
    def __init__(self, shared: Store, pause_s: float = PAUSE_S) -> None:
        self._shared = shared
        self._pause_s = pause_s
        self._standby = SqliteStore(None)
        self._standby_has_values = False
        self._lock = threading.Lock()
        self._next_try: float | None = None
        """None while the shared store works."""

    def get(self, shelf: Shelf, key: str) -> bytes | None:
        value = self._use(lambda store: store.get(shelf, key))
        # What was kept during an outage is still good after it.
        return self._standby.get(shelf, key) if value is None and self._standby_has_values else value

    def put(self, shelf: Shelf, key: str, value: bytes, ttl_s: float | None = None) -> None:
        def put_in(store: Store) -> None:
            if store is self._standby:
                self._standby_has_values = True
                store.put(Shelf(shelf.name, min(shelf.max_entries, MAX_STANDBY_ENTRIES)), key, value, ttl_s)
            else:
                store.put(shelf, key, value, ttl_s)
                if self._standby_has_values:
                    self._standby.forget(shelf, key)

        self._use(put_in)

    def spend(self, budget: str, limit: int, window_s: float, cost: int = 1) -> float:
        return self._use(lambda store: store.spend(budget, limit, window_s, cost))

    def close(self) -> None:
        self._shared.close()
        self._standby.close()

    def _use[Result](self, act: Callable[[Store], Result]) -> Result:
        is_retry = self._next_try is not None
        if is_retry and not self._claim_retry():
            return act(self._standby)
        try:
            result = act(self._shared)
        except StoreFailure as failure:
            self._pause(failure)
            return act(self._standby)
        if is_retry:
            self._next_try = None
            _log.info("Shared state works again.")
        return result

    def _claim_retry(self) -> bool:
        """True for one thread after each pause."""
        with self._lock:
            if self._next_try is None:
                return True
            if time.monotonic() < self._next_try:
                return False
            self._next_try = time.monotonic() + self._pause_s
            return True

    def _pause(self, failure: StoreFailure) -> None:
        with self._lock:
            if self._next_try is None:
                _log.warning("%s For now, caches, rate limits and pins are kept by this process alone.", failure)
            self._next_try = time.monotonic() + self._pause_s
