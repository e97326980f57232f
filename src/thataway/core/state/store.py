"""The interface to shared state, which SQLite or Valkey holds."""

from typing import NamedTuple, Protocol


class Shelf(NamedTuple):
    """One kind of entry, with its own bound, so that a busy cache cannot push out remembered pins."""

    name: str
    max_entries: int


class Store(Protocol):
    """Small values shared by threads, workers and replicas.

    The store that `open_store` gives raises nothing. While its file or server fails, it keeps values and counts for
    this process alone, and what was kept before reads as missing.
    """

    def get(self, shelf: Shelf, key: str) -> bytes | None: ...

    def put(self, shelf: Shelf, key: str, value: bytes, ttl_s: float | None = None) -> None:
        """Keep a value. A full shelf drops the one written longest ago."""

    def spend(self, budget: str, limit: int, window_s: float, cost: int = 1) -> float:
        """Take from a rate limit. Gives 0 if there was enough left, else the seconds until there will be.

        A window opens with its first spend. A refused spend takes nothing.
        """

    def close(self) -> None: ...


class StoreFailure(Exception):
    """The state file or server failed. The message is for the log, and holds no key or value."""
