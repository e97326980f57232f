"""Shared state: caches, rate limits and remembered pins."""

from thataway.core.imports import import_lock
from thataway.core.settings import Settings
from thataway.core.state.failover import Failover
from thataway.core.state.sqlite import SqliteStore
from thataway.core.state.store import Shelf, Store

__all__ = ["Shelf", "Store", "open_store", "shared_store"]


def open_store(settings: Settings) -> Store:
    return Failover(shared_store(settings))


def shared_store(settings: Settings) -> Store:
    """The file or the server itself, which raises StoreFailure."""
    if settings.valkey_url:
        with import_lock():
            from thataway.core.state.valkey import ValkeyStore

        return ValkeyStore(settings.valkey_url)
    return SqliteStore(settings.home / "state.sqlite")
