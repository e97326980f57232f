"""Progress reports from long work."""

from collections.abc import Callable

type Progress = Callable[[str, float], None]
"""Called with a stage, such as "Indexing places", and the share of that stage that is done, from 0 to 1."""


def no_progress(stage: str, done: float) -> None:
    """Discards the report."""
