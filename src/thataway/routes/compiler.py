"""numba, which takes about half a second to load, and so is imported only when a kernel needs it."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.registry import cpu_target
from numba.extending import register_jitable

# The first call of a kernel would import much of numba, without the import lock.
cpu_target.target_context.refresh()

_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ROUTES = Path(__file__).parent
_CONSTANTS = ("layout.py", "schedules.py", "search_state.py")
"""The files that kernels take constants from, besides those that hold kernels."""
_MARK = re.compile(rb"\n@(kernel|fixed_kernel|part)\b")


def compile_kernel(function: Callable[..., Any]) -> Any:
    """numba keeps the code beside the package or, if that is read-only, in the user's cache.

    It notices a change only in a kernel's own file, so the name under which it is kept holds a digest of the others.
    """
    function.__qualname__ += f"_{_digest(function.__module__.removeprefix(f'{__package__}.').partition('.')[0])}"
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # No folder is writable.
        return numba.njit(**_OPTIONS)(function)


def register_part(function: Callable[..., Any]) -> None:
    register_jitable(forceinline=True, **_OPTIONS)(function)


@cache
def _digest(engine: str) -> str:
    texts = ((path.name, path.read_bytes()) for path in sorted((_ROUTES / engine).rglob("*.py")))
    compiled = [text for name, text in texts if name in _CONSTANTS or _MARK.search(text)]
    return hashlib.blake2b(b"".join([(_ROUTES / "kernel.py").read_bytes(), *compiled]), digest_size=4).hexdigest()
