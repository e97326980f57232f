"""Compiles the inner loops to machine code."""

import math
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, cast

import numba
import numpy.ma  # noqa: F401
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from thataway.core.geo import METRES_PER_DEGREE

# The first call of a kernel would import numpy.ma and much of numba, without the import lock.
cpu_target.target_context.refresh()

_RELEASE = version("thataway").replace(".", "_")
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel releases the GIL, and allocates nothing, which spares it counting references to its arrays.

    numba keeps the code beside the package or, if that is read-only, in the user's cache. It notices a change only in
    a kernel's own file, so each release gets its own names; after editing what kernels import, delete the `.nbi` files.
    """
    function.__qualname__ += f"_{_RELEASE}"
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder is writable.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def part[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of kernels, compiled into those that call it."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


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
