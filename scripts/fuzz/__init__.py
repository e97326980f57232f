"""Coverage-guided fuzzing of our own parsers. Each module has `TARGETS`, by name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


class Target(NamedTuple):
    parse: Callable[[bytes], object]
    """It may raise ThatawayError. Any other exception is a fault."""
    seeds: Sequence[bytes]
