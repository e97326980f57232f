"""The packaged landmarks, memory-mapped. `scripts/build_landmarks.py` writes the files."""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

import marisa_trie
import orjson

from thataway.core.geo import Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.once import once
from thataway.places.landmarks.landmark import Fame, Landmark

DATA_FOLDER = Path(__file__).parent / "data"
ROWS_FILE, KEYS_FILE = "rows.marisa", "keys.marisa"
ROW_BYTES = 2

_ROWS_CACHED = 5_000


class KeyType(StrEnum):
    """The first character of a key."""

    NAME = "="
    """A whole name, as `terms.keys_of` writes it."""
    TERM = " "
    """One term of a name. Terms that many names have are left out."""
    CODE = "@"
    ID = "#"


def id_key(place_id: PlaceId) -> str:
    return f"{place_id.origin}{place_id.number:x}"


def pack(landmark: Landmark) -> bytes:
    (origin, number, point), *fields = landmark
    return orjson.dumps([origin, number, *point, *fields])


def unpack(packed: bytes) -> Landmark:
    origin, number, lat, lng, kind, fame, radius_m, country_code, area_id, confirmed, names, facts = orjson.loads(
        packed
    )
    place_id = PlaceId(Origin(origin), number, Point(lat, lng))
    return Landmark(place_id, kind, Fame(fame), radius_m, country_code, area_id, confirmed, tuple(names), facts)


class LandmarkTable:
    """Cheap to open, and safe to share between threads."""

    def __init__(self, folder: Path = DATA_FOLDER) -> None:
        self._rows = marisa_trie.BytesTrie().mmap(str(folder / ROWS_FILE))
        self._keys = marisa_trie.BytesTrie().mmap(str(folder / KEYS_FILE))
        self.row = lru_cache(_ROWS_CACHED)(self._read_row)

    def __len__(self) -> int:
        return len(self._rows)

    @once
    def well_known(self) -> list[Landmark]:
        """All but the obscure, the most famous first."""
        return list(takewhile(lambda one: one.fame > Fame.OBSCURE, map(self._read_row, range(len(self)))))

    def _read_row(self, row: int) -> Landmark:
        return unpack(self._rows[str(row)][0])

    def rows(self, key_type: KeyType, key: str) -> Sequence[int]:
        """The most famous first."""
        rows = self._keys.get(key_type + key)
        return sorted(map(int.from_bytes, rows)) if rows else ()

    def find(self, key_type: KeyType, key: str) -> Sequence[Landmark]:
        return [self.row(row) for row in self.rows(key_type, key)]

    def starting_with(self, key: str, limit: int) -> Sequence[Landmark]:
        """The most famous of those with a name that starts so."""
        rows = {int.from_bytes(row) for _, row in self._keys.iteritems(KeyType.NAME + key)}
        return [self.row(row) for row in sorted(rows)[:limit]]

    def by_id(self, place_id: PlaceId) -> Landmark | None:
        return next(iter(self.find(KeyType.ID, id_key(place_id))), None)
