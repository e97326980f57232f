"""The GTFS feeds that go into a region, and the outcome of reading each."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from thataway.core.notices import Notice


class FeedSource(NamedTuple):
    name: str
    """What messages call it. It is stored with the timetables."""
    path: Path
    """A zip file or a folder, which holds one feed or several."""
    member: str = ""
    """The zip file or folder inside `path` to read. Empty for all."""


class LiveSource(NamedTuple):
    """A GTFS-Realtime feed. Its location may hold a key, so it is never stored with the timetables."""

    location: str
    """A URL or an absolute path."""
    user_set: bool = False
    """The user gave it, not a catalogue, so `offline` does not forbid it."""


class FeedReport(NamedTuple):
    name: str
    agencies: tuple[str, ...] = ()
    first_day: date | None = None
    last_day: date | None = None
    warnings: tuple[Notice, ...] = ()
    error: Notice | None = None
    """Why the feed was left out, with file and line."""
    trips: int = 0
    """The usable trips that call in or near the region."""
    stops: int = 0
    """The stops of those trips."""
    faulty_trips: int = 0
    """Trips that are left out for a fault, which a warning names."""
