"""Shared state: caches, rate limits and remembered pins."""

from thataway.core.imports import import_lock
from thataway.core.settings import Settings
from thataway.core.state.failover import Failover
from thataway.core.state.sqlite import SqliteStore
from thataway.core.state.store import Shelf, Store

__all__ = ["Shelf", "Store", "open_store"]


def open_store(settings: Settings) -> Store:
    if settings.valkey_url:
        with import_lock():
            from thataway.core.state.valkey import ValkeyStore

        return Failover(ValkeyStore(settings.valkey_url))
    return Failover(SqliteStore(settings.home / "state.sqlite"))
