"""Places, routes and weather for AI agents, from open data."""

from typing import TYPE_CHECKING, Any

from thataway.core.errors import ThatawayError
from thataway.core.imports import import_lock

if TYPE_CHECKING:
    from thataway.tools.library import Thataway

__all__ = ["Thataway", "ThatawayError"]


def __getattr__(name: str) -> Any:
    # On demand, so that a build worker which needs one module does not load every engine.
    if name == "Thataway":
        with import_lock():
            from thataway.tools.library import Thataway

        return Thataway
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
