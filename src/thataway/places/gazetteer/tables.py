"""The gazetteer's files, memory-mapped. `scripts/build_gazetteer.py` writes them."""

import heapq
import mmap
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import marisa_trie

from thataway.core.geo import Box, Point
from thataway.places.gazetteer.area import Area, Level, Naming

DATA_FOLDER = Path(__file__).parent / "data"
AREAS_FILE = "areas.bin"
NAMES_FILE = "names.marisa"
LABELS_FILE = "labels.marisa"
TRANSLATIONS_FILE = "translations.marisa"

# The areas file is these columns, one after another, little-endian. Settlements come last, sorted by cell.
COLUMNS = {
    "geonames_id": "i",
    "lat": "i",
    "lng": "i",
    "population": "i",
    "parent": "i",
    "label": "i",
    "by_id": "i",
    "radius": "H",
    "country": "H",
    "level": "B",
    "prominence": "B",
}
COLUMN_BYTES = {"i": 4, "H": 2, "B": 1}
NO_PARENT = -1
STEPS_PER_DEGREE = 100_000
RADIUS_STEP_M = 100
PROMINENCE_STEPS = 255
BAND_STEPS = STEPS_PER_DEGREE // 4
KEY_BYTES = 3

_AREAS_REMEMBERED = 20_000


class GazetteerTables:
    def __init__(self, folder: Path = DATA_FOLDER) -> None:
        with (folder / AREAS_FILE).open("rb") as file:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        self._count = len(whole) // sum(COLUMN_BYTES[code] for code in COLUMNS.values())
        self._columns: dict[str, memoryview] = {}
        for name, code in COLUMNS.items():
            size = self._count * COLUMN_BYTES[code]
            self._columns[name], whole = whole[:size].cast(code), whole[size:]  # type: ignore[call-overload]
        self._first_settlement = bisect_left(self._columns["level"], Level.TOWN)
        self._names = marisa_trie.BytesTrie().mmap(str(folder / NAMES_FILE))
        self._labels = marisa_trie.Trie().mmap(str(folder / LABELS_FILE))
        self._translations = marisa_trie.BytesTrie().mmap(str(folder / TRANSLATIONS_FILE))
        self.area = lru_cache(_AREAS_REMEMBERED)(self._read_area)

    def _read_area(self, key: int) -> Area:
        columns = self._columns
        parent = columns["parent"][key]
        return Area(
            key,
            columns["geonames_id"][key],
            Level(columns["level"][key]),
            self._labels.restore_key(columns["label"][key]),
            Point(columns["lat"][key] / STEPS_PER_DEGREE, columns["lng"][key] / STEPS_PER_DEGREE),
            columns["country"][key].to_bytes(2).decode(),
            columns["population"][key],
            columns["radius"][key] * RADIUS_STEP_M,
            columns["prominence"][key] / PROMINENCE_STEPS,
            () if parent == NO_PARENT else (parent, *self.area(parent).lineage),
        )

    def named(self, phrase: str) -> list[tuple[Area, Naming]]:
        entries = self._names.get(phrase) or ()
        return [(self.area(int.from_bytes(entry[1:])), Naming(entry[0])) for entry in entries]

    def starting_with(self, prefix: str, limit: int) -> list[tuple[str, Area]]:
        """The most prominent areas with a well-known name that starts so, each with that name."""
        entries = self._names.iteritems(prefix)
        keys = [(name, int.from_bytes(entry[1:])) for name, entry in entries if entry[0] <= Naming.VARIANT]
        shortest = {key: name for name, key in sorted(keys, key=lambda named: -len(named[0]))}
        best = heapq.nlargest(limit, shortest, key=self._columns["prominence"].__getitem__)
        return [(shortest[key], self.area(key)) for key in best]

    def translation(self, area: Area, language: str) -> str | None:
        names = self._translations.get(f"{area.key} {language}")
        return names[0].decode() if names else None

    def by_id(self, geonames_id: int) -> Area | None:
        ids, order = self._columns["geonames_id"], self._columns["by_id"]
        at = bisect_left(order, geonames_id, key=ids.__getitem__)
        return self.area(order[at]) if at < self._count and ids[order[at]] == geonames_id else None

    def settlements_in(self, box: Box) -> Iterator[Area]:
        lats, lngs = self._columns["lat"], self._columns["lng"]
        south, west, north, east = (round(degrees * STEPS_PER_DEGREE) for degrees in box)
        edge = 180 * STEPS_PER_DEGREE
        spans = [(west, east)] if west <= east else [(west, edge), (-edge, east)]
        start = self._first_settlement
        for band in range(south // BAND_STEPS, north // BAND_STEPS + 1):
            start = bisect_left(lats, band * BAND_STEPS, start)
            end = bisect_left(lats, (band + 1) * BAND_STEPS, start)
            for low, high in spans:
                for key in range(bisect_left(lngs, low, start, end), bisect_right(lngs, high, start, end)):
                    if south <= lats[key] <= north:
                        yield self.area(key)
