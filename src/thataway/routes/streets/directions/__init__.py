"""Turn-by-turn directions for a path through the street graph."""

from thataway.routes.streets.directions.narrative import steps
from thataway.routes.streets.directions.phrases import has_language

__all__ = ["has_language", "steps"]
