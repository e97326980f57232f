"""Shared state for several machines, on a Valkey or Redis server. Every operation is one round trip."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from valkey import Valkey, ValkeyError
from valkey.backoff import NoBackoff
from valkey.exceptions import ConnectionError as ConnectionLost
from valkey.retry import Retry

from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.core.state.store import Shelf, StoreFailure

TIMEOUT_S = 0.5
PREFIX = "thataway:1"
"""The number is the format's version."""

# KEYS: the entry, and the shelf's list of entries by age. ARGV: the value, its life in ms (0: no end), the bound.
_PUT = """
if ARGV[2] == '0' then redis.call('SET', KEYS[1], ARGV[1]) else redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
local newest = redis.call('ZRANGE', KEYS[2], -1, -1, 'WITHSCORES')[2] or 0
redis.call('ZADD', KEYS[2], newest + 1, KEYS[1])
for _ = 1, redis.call('ZCARD', KEYS[2]) - ARGV[3] do redis.call('DEL', redis.call('ZPOPMIN', KEYS[2])[1]) end
"""
# KEYS: the budget. ARGV: the limit, the window in ms, the cost. Gives 0, or the ms to wait.
_SPEND = """
redis.call('SET', KEYS[1], 0, 'PX', ARGV[2], 'NX')
if redis.call('GET', KEYS[1]) + ARGV[3] > tonumber(ARGV[1]) then return math.max(redis.call('PTTL', KEYS[1]), 1) end
redis.call('INCRBY', KEYS[1], ARGV[3])
return 0
"""


class BadValkeyUrl(Notice):
    for_model = "THATAWAY_VALKEY_URL is wrong. Write it as valkey://:PASSWORD@HOST:6379/0, or valkeys:// for TLS."


class ValkeyStore:
    def __init__(self, url: str) -> None:
        try:
            self._server = Valkey.from_url(
                url,
                socket_timeout=TIMEOUT_S,
                socket_connect_timeout=TIMEOUT_S,
                # A pooled connection may have been closed while it lay idle. A time-out is not tried again.
                retry=Retry(NoBackoff(), 1, (ConnectionLost,)),
                retry_on_error=[ConnectionLost],
            )
            # Options in the URL are not checked until a connection object is made.
            pool = self._server.connection_pool
            pool.connection_class(**pool.connection_kwargs)
        except (ValueError, TypeError, ValkeyError):
            raise InvalidArgument(BadValkeyUrl()) from None
        self._put = self._server.register_script(_PUT)
        self._spend = self._server.register_script(_SPEND)

    def get(self, shelf: Shelf, key: str) -> bytes | None:
        with _failures_named():
            return cast(bytes | None, self._server.get(f"{_key_of(shelf)}:{key}"))

    def put(self, shelf: Shelf, key: str, value: bytes, ttl_s: float | None = None) -> None:
        life_ms = 0 if ttl_s is None else _milliseconds(ttl_s)
        with _failures_named():
            self._put([f"{_key_of(shelf)}:{key}", _key_of(shelf)], [value, life_ms, shelf.max_entries])

    def spend(self, budget: str, limit: int, window_s: float, cost: int = 1) -> float:
        with _failures_named():
            return cast(int, self._spend([f"{PREFIX}:budget:{budget}"], [limit, _milliseconds(window_s), cost])) / 1000

    def close(self) -> None:
        self._server.connection_pool.disconnect()


def _key_of(shelf: Shelf) -> str:
    return f"{PREFIX}:shelf:{{{shelf.name}}}"


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))


@contextmanager
def _failures_named() -> Iterator[None]:
    try:
        yield
    except (ValkeyError, OSError) as error:
        # Its message may quote the command.
        raise StoreFailure(f"Valkey failed ({type(error).__name__}).") from None
