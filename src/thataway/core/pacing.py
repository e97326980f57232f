"""Keeps to the rate limits of outside services."""

import time

from thataway.core.cancellation import sleep
from thataway.core.http import Reply
from thataway.core.state import Store

_LONGEST_RETRY_AFTER_S = 3600


def retry_after_s(reply: Reply, default_s: float) -> float:
    """The seconds in a reply's Retry-After header."""
    asked = reply.headers.get("retry-after", "")
    return min(float(asked), _LONGEST_RETRY_AFTER_S) if asked.isdecimal() else default_s


def await_turn(store: Store, budget: str, limit: int, window_s: float, *, patience_s: float, cost: int = 1) -> float:
    """Spends from a rate limit, waiting up to `patience_s` for it to renew. Gives 0, or the wait still needed."""
    deadline = time.monotonic() + patience_s
    while wait_s := store.spend(budget, limit, window_s, cost):
        if time.monotonic() + wait_s > deadline:
            break
        sleep(wait_s)
    return wait_s
