"""Stops a call's work once nobody waits for it.

Long loops call `checkpoint`, and compiled ones poll `stop_flag`. Whatever blocks uses one of the waits below.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from typing import Protocol, override

_POLL_S = 0.05


class Cancelled(BaseException):
    """Not an Exception, so that code which carries on after a failure does not carry on after this."""


class Cancellation:
    """One call's signal to stop. Any thread may give it."""

    def __init__(self) -> None:
        self.flag = bytearray(1)

    def cancel(self) -> None:
        self.flag[0] = 1

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Makes this the signal that the block's checkpoints obey."""
        token = _flag.set(self.flag)
        try:
            yield
        finally:
            _flag.reset(token)


_NEVER = bytearray(1)
_flag = ContextVar("stop_flag", default=_NEVER)


def stop_flag() -> bytearray:
    """One byte that turns 1 when the current call is cancelled. Call `checkpoint` after a kernel that polls it."""
    return _flag.get()


def checkpoint() -> None:
    if _flag.get()[0]:
        raise Cancelled


def shielded() -> AbstractContextManager[None]:
    """Surrounds work that later calls share, so that it goes on even if this call is cancelled."""
    return Cancellation().applied()


def sleep(seconds: float) -> None:
    wait_for(threading.Event(), seconds)


def wait_for(event: threading.Event, timeout_s: float | None = None) -> bool:
    """Whether the event was set in time."""
    return _poll(event.wait, timeout_s)


def result_of[Result](future: futures.Future[Result], timeout_s: float | None = None) -> Result:
    """Raises TimeoutError if the future is not done in time."""
    _poll(lambda slice_s: future.done() or bool(futures.wait([future], slice_s).done), timeout_s)
    return future.result(0)


class Lockable(Protocol):
    def acquire(self, *, timeout: float) -> bool: ...

    def release(self) -> None: ...


@contextmanager
def holding(lock: Lockable) -> Iterator[None]:
    """Holds a lock or a semaphore for the block."""
    _poll(lambda slice_s: lock.acquire(timeout=slice_s), None)
    try:
        yield
    finally:
        lock.release()


class CallThreads(futures.ThreadPoolExecutor):
    """A thread pool whose jobs are cancelled with the call that submits them."""

    @override
    def submit[**Arguments, Result](
        self, job: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> futures.Future[Result]:
        def run() -> Result:
            checkpoint()
            return job(*args, **kwargs)

        return super().submit(copy_context().run, run)


def _poll(wait: Callable[[float], bool], timeout_s: float | None) -> bool:
    """Repeats a short wait until it succeeds, the time is up, or the call is cancelled."""
    deadline = math.inf if timeout_s is None else time.monotonic() + timeout_s
    while True:
        checkpoint()
        left_s = max(deadline - time.monotonic(), 0)
        if wait(min(left_s, _POLL_S)):
            return True
        if left_s <= _POLL_S:
            return False
