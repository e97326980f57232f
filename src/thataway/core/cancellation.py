"""Stops a call's work once nobody waits for it. Long loops call `checkpoint`; compiled ones poll `stop_flag`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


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
