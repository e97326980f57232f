"""An engine with a private file of live speeds, which is filled afresh for each trip.

Valhalla knows nothing of expiry or periods. With a file to itself, a trip sees just what holds at its own time.
"""

import struct
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from thataway.routes.streets.config import search_config
from thataway.routes.streets.engine import Actor
from thataway.routes.streets.tiles import Tile, lay_out
from thataway.routes.traffic.matching import MatchedEdge

CLOSED = 0.0

_HEADER = struct.Struct("<2Q4I")
_FORMAT_VERSION = 3
_WORD_BYTES = 8
_TILE_BITS = 25
_KMH_PER_STEP = 2
_UNKNOWN_STEP = 127
_WHOLE_EDGE = _UNKNOWN_STEP << 14 | _UNKNOWN_STEP << 21 | 255 << 28 | 255 << 36
"""The bits of a word which say that its first speed holds from end to end."""


def edge_speeds(stretches: Iterable[tuple[MatchedEdge, float | None]]) -> dict[int, float]:
    """One speed an edge: closed if any part is, else what takes as long as its parts do, unreported ones included."""
    closed, parts = set(), defaultdict(list)
    for stretch, speed_kmh in stretches:
        if speed_kmh is None:
            closed.add(stretch.edge)
        elif stretch.share > 0:
            parts[stretch.edge].append((stretch, max(speed_kmh, _KMH_PER_STEP)))
    return {edge: _overall_kmh(reported) for edge, reported in parts.items()} | dict.fromkeys(closed, CLOSED)


def _overall_kmh(reported: list[tuple[MatchedEdge, float]]) -> float:
    covered = sum(stretch.share for stretch, _ in reported)
    pace = sum(stretch.share / speed_kmh for stretch, speed_kmh in reported) / max(covered, 1)
    return 1 / (pace + max(1 - covered, 0) / max(reported[0][0].usual_kmh, _KMH_PER_STEP))


class Overlay:
    """For one thread at a time."""

    def __init__(self, archive: Path, tiles: Sequence[Tile]) -> None:
        # Once it is mapped, the file needs no name, and so nothing is left behind by a process that is killed.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Path(folder) / "traffic.tar"
            with path.open("wb") as file:
                places = lay_out(file, {tile.id: _HEADER.size + tile.edge_count * _WORD_BYTES for tile in tiles})
                for tile in tiles:
                    file.seek(places[tile.id])
                    file.write(_HEADER.pack(tile.id, 0, tile.edge_count, _FORMAT_VERSION, 0, 0))
            self._words = np.memmap(path, "<u8", "r+")
            self.engine = Actor(search_config(archive, overlay=path))
        self._first_words = {tile: (place + _HEADER.size) // _WORD_BYTES for tile, place in places.items()}
        self._written: list[int] = []

    def show(self, speeds: Mapping[int, float]) -> None:
        """Replace whatever it held with these speeds, by edge."""
        self._words[self._written] = 0
        self._written = [self._first_words[edge % 2**_TILE_BITS] + (edge >> _TILE_BITS) for edge in speeds]
        kmh = np.array(list(speeds.values()))
        steps = np.where(kmh == CLOSED, 0, np.clip(np.rint(kmh / _KMH_PER_STEP), 1, _UNKNOWN_STEP - 1)).astype(
            np.uint64
        )
        self._words[self._written] = steps | steps << 7 | _WHOLE_EDGE
