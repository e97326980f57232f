"""Keeps the memory of a server or a build flat under glibc.

glibc gives each thread a heap, and hands back only the end of each. The routing engine's temporary arrays then leave
a gigabyte of holes. Mapping each such array by itself would avoid them too, but triples a route's time on a dense map.
"""

import ctypes
import gc
import os
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

TRIM_EVERY_S = 5
_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000
_M_ARENA_MAX = -8  # See mallopt(3).


def limit_fragmentation() -> None:
    """For a server, which has its process to itself."""
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, os.cpu_count() or 1)
        threading.Thread(target=_keep_trimming, name="allocator", daemon=True).start()


def release_free_memory() -> None:
    if libc := _glibc():
        libc.malloc_trim(0)


@contextmanager
def rare_collections() -> Iterator[None]:
    """A build makes millions of tuples and no cycles. Searching them for cycles would take a tenth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], _ALLOCATIONS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _keep_trimming() -> None:
    while True:
        time.sleep(TRIM_EVERY_S)
        release_free_memory()


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
