"""Lets one thread import at a time.

Python locks each module separately. Two threads that enter one package by different modules can each be handed the
other's half-built module, and numpy then stays broken until the process ends. So every import that runs after start-up
holds this lock. An import-linter contract checks our code, and tests/server/test_start_up.py the libraries that we use.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from thataway.core.cancellation import holding, shielded

_lock = threading.RLock()


@contextmanager
def import_lock() -> Iterator[None]:
    """Surrounds the imports inside a function. An import that has begun is never cancelled."""
    with holding(_lock), shielded():
        yield
