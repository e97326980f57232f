"""Marks the inner loops that are compiled to machine code."""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any, cast

from thataway.core.geo import METRES_PER_DEGREE
from thataway.core.imports import import_lock

_unregistered_parts: list[Callable[..., Any]] = []
_is_interpreting = ContextVar("is_interpreting", default=False)


class _Kernel:
    interpreting_left_s = 0.25
    """How much longer this process may run kernels as plain Python: about half of what loading numba takes."""

    def __init__(self, function: Callable[..., Any], *, is_fixed: bool = False) -> None:
        self.function, self._is_fixed = function, is_fixed
        self.compiled: Any = None
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if _is_interpreting.get():
            return self.function(*arguments)
        if not self.compiled:
            dispatcher = self._load()
            types = tuple(map(dispatcher.typeof_pyval, arguments))
            self.compiled = dispatcher.compile(types) if self._is_fixed else dispatcher
        return self.compiled(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """Lets kernels call each other."""
        return self._load()._numba_type_

    def _load(self) -> Any:
        with import_lock():
            from thataway.routes import compiler

            while _unregistered_parts:
                compiler.register_part(_unregistered_parts.pop())
            self._dispatcher = self._dispatcher or compiler.compile_kernel(self.function)
        return self._dispatcher


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel releases the GIL, and allocates nothing, which spares it counting references to its arrays."""
    return cast(Function, _Kernel(function))


def fixed_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose caller makes sure that its arguments have the same types each time: only the first are checked.

    Checking the two dozen arrays of a network and a workspace takes as long as a search in a town.
    """
    return cast(Function, _Kernel(function, is_fixed=True))


def part[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of kernels, compiled into those that call it."""
    _unregistered_parts.append(function)
    return function


def briefly[Function: Callable[..., Any]](function: Function, is_brief: bool = True) -> Function:
    """A kernel, for a call that does little. The first few run as plain Python, so one route never waits for numba."""
    if is_brief and _Kernel.interpreting_left_s > 0:
        return cast(Function, partial(_interpret, function))
    return function.compiled or function  # type: ignore[attr-defined]


def stop_interpreting() -> None:
    """For a process that will answer many calls."""
    _Kernel.interpreting_left_s = 0


def _interpret(function: Callable[..., Any], *arguments: Any) -> Any:
    token, began = _is_interpreting.set(True), time.thread_time()
    try:
        return function(*arguments)
    finally:
        _is_interpreting.reset(token)
        _Kernel.interpreting_left_s -= time.thread_time() - began


@part
def project(point: Any, start: Any, end: Any, squeeze: float) -> tuple[float, float]:
    """Metres from a point to a segment, and the share of the segment before the nearest spot.

    All three have `lat` and `lng`. `squeeze` is the cosine of the latitude.
    """
    north, east = end["lat"] - start["lat"], (end["lng"] - start["lng"]) * squeeze
    up, across = point["lat"] - start["lat"], (point["lng"] - start["lng"]) * squeeze
    length = north * north + east * east
    share = min(1.0, max(0.0, (up * north + across * east) / length)) if length else 0.0
    return math.sqrt((up - share * north) ** 2 + (across - share * east) ** 2) * METRES_PER_DEGREE, share
