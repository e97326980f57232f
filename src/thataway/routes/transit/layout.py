"""The stored form of a region's timetables: one mapped array a table, and a list of the feeds.

A *trip* is GTFS's. A *run* is one departure of it: a trip with frequencies has many. A *pattern* holds the runs that
call at the same stops and never overtake each other, and a *slot* is one of its stops. Days are proleptic ordinals.
Times are seconds from noon less twelve hours on the day of service.
"""

import hashlib
import unicodedata
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import orjson

from thataway.core.errors import FailedPrecondition
from thataway.core.geo import Point
from thataway.routes.arrays import Array, mapped, record
from thataway.routes.transit.notices import TimetablesDamaged, TimetablesTooNew

FORMAT = 3
DAY_S = 86_400

ARRIVAL, DEPARTURE = 0, 1
"""The columns of `times`."""
BOARD, ALIGHT, WHEEL_BOARD, WHEEL_ALIGHT, MUST_BOOK = 1, 2, 4, 8, 16
"""The flags of a slot."""
STEP_FREE, NOT_STEP_FREE = 1, 2
"""GTFS's values for wheelchairs; 0 is unknown."""

# `key` is the digest of a GTFS ID. Names, platforms, zones, headsigns and URLs are rows of the texts.
AGENCY = record(key="i8", name="i4", url="i4")
LINE = record(key="i8", agency="i4", name="i4", route_type="i4", feed="i4")
STOP = record(
    key="i8", name_key="i8", lat="f8", lng="f8", feed="i4", name="i4", platform="i4", zone="i4", station="i4",
    original="i4", wheelchair="i1",
)  # fmt: skip
"""`station` is the parent, or the stop itself. `original` differs from the row only in a copy made for a rule."""
SERVICE = record(first_day="i4", last_day="i4", weekdays="i4")
EXCEPTION = record(day="i4", service="i4", operates="?")
TRIP = record(
    key="i8", block="i8", first_call="i8", first_distance="i8", calls="i4", feed="i4", line="i4", service="i4",
    headsign="i4", shape="i4", wheelchair="i1", direction="i1",
)  # fmt: skip
"""`first_distance` is where the distances of its stops begin in `along`."""
CALL_LABEL = record(sequence="u4", headsign="i4")
SHAPE = record(first_point="i8", points="i4")
SHAPE_POINT = record(lat="f4", lng="f4", metres="f4")

PATTERN = record(first_time="i8", first_slot="i4", slots="i4", first_run="i4", runs="i4", feed="i4", linked="?")
"""`times` holds its runs at the first slot, then at the second, and so on. `linked`: some run goes on as another."""
SLOT = record(stop="i4", flags="i4")
RUN = record(trip="i4", pattern="i4", service="i4", headway="i4", bars_wheelchairs="?")
PERIOD_S, LAST_PERIOD = 1800, 61
"""A bit of `run_periods` is set if the run is under way in that period of its day. The last has no end."""
VISIT = record(pattern="i4", position="i4")
TRANSFER = record(stop="i4", seconds="i4", wheel_seconds="i4", metres="i4")
"""`wheel_seconds` is NONE where the change is impossible by wheelchair."""

NODE = record(lat="f8", lng="f8")
BAND = record(stop="i4", lat="f8", lng="f8")
"""The stops that have service, from south to north."""

_INDEX = "timetables.json"
# The basic route types, then the extended ones by their hundreds.
_VEHICLES = {
    0: "TRAM", 1: "SUBWAY", 2: "RAIL", 3: "BUS", 4: "FERRY", 5: "CABLE_CAR", 6: "GONDOLA_LIFT", 7: "FUNICULAR",
    11: "BUS", 12: "RAIL", 100: "RAIL", 200: "BUS", 300: "RAIL", 400: "SUBWAY", 500: "SUBWAY", 600: "SUBWAY",
    700: "BUS", 800: "BUS", 900: "TRAM", 1000: "FERRY", 1200: "FERRY", 1300: "GONDOLA_LIFT", 1400: "FUNICULAR",
}  # fmt: skip
_FIRST_EXTENDED_TYPE = 100


class CompiledFeed(NamedTuple):
    zone: str
    agencies: list[str]
    first_day: int
    last_day: int
    latest_s: int = 0
    """The latest time of any of its runs."""
    source: int = 0
    """The position, in the build, of the source that held it."""


@dataclass(frozen=True)
class TimetableArrays:
    feeds: list[CompiledFeed]
    text_bytes: Array
    text_starts: Array
    agencies: Array
    lines: Array
    stops: Array
    services: Array
    exceptions: Array
    trips: Array
    call_labels: Array
    along: Array
    shapes: Array
    shape_points: Array

    patterns: Array
    slots: Array
    runs: Array
    run_periods: Array
    times: Array
    visit_starts: Array
    visits: Array
    trip_run_starts: Array
    trip_runs: Array
    transfer_out_starts: Array
    transfers_out: Array
    transfer_in_starts: Array
    transfers_in: Array
    next_run_starts: Array
    next_runs: Array
    previous_run_starts: Array
    previous_runs: Array

    stop_hits: Array
    """Where each stop lies on the region's street graph: on foot, and by wheelchair."""
    band: Array

    def save(self, folder: Path) -> None:
        for field in fields(self)[1:]:
            np.save(folder / f"{field.name}.npy", np.ascontiguousarray(getattr(self, field.name)))
        (folder / _INDEX).write_bytes(orjson.dumps({"format": FORMAT, "feeds": [f._asdict() for f in self.feeds]}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            index = orjson.loads((folder / _INDEX).read_bytes())
            if index["format"] > FORMAT:
                raise FailedPrecondition(TimetablesTooNew())
            arrays = (mapped(folder / f"{field.name}.npy") for field in fields(cls)[1:])
            return cls([CompiledFeed(**feed) for feed in index["feeds"]], *arrays)
        except (OSError, ValueError, EOFError, KeyError, TypeError):
            raise FailedPrecondition(TimetablesDamaged()) from None

    def text(self, row: int) -> str:
        return self.text_bytes[self.text_starts[row] : self.text_starts[row + 1]].tobytes().decode()

    def stop_name(self, stop: int) -> str:
        return self.text(self.stops[stop]["name"])

    def stop_point(self, stop: int) -> Point:
        row = self.stops[stop]
        return Point(float(row["lat"]), float(row["lng"]))


def key_of(identifier: str) -> int:
    """IDs are kept as digests, so that a country's millions fit in arrays. No ID is 0."""
    digest = hashlib.blake2b(unicodedata.normalize("NFC", identifier).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if identifier else 0


def name_key_of(name: str) -> int:
    """The same for names that differ only in case, accents, spaces and punctuation."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    # The marks of other scripts, such as vowel signs, make other names.
    kept = (one for one in letters if unicodedata.category(one)[0] in "LMN" and not "\u0300" <= one <= "\u036f")
    return key_of("".join(kept))


def vehicle_of(route_type: int) -> str:
    return _VEHICLES.get(route_type if route_type < _FIRST_EXTENDED_TYPE else route_type // 100 * 100, "OTHER")


def add_wheelchair_flags(slots: Array, stops: Array) -> None:
    accessible = stops["wheelchair"][slots["stop"]] != NOT_STEP_FREE
    for flag, wheel_flag in ((BOARD, WHEEL_BOARD), (ALIGHT, WHEEL_ALIGHT)):
        slots["flags"][accessible & (slots["flags"] & flag > 0)] |= wheel_flag
