"""Reads an OpenStreetMap extract as OPL text, which is several times quicker to parse than libosmium's objects are to
visit."""

import re
import struct
import tempfile
from collections.abc import Iterator
from functools import lru_cache
from itertools import batched, chain, groupby
from pathlib import Path
from typing import Any

import osmium

from thataway.core.cancellation import checkpoint
from thataway.core.geo import Point
from thataway.core.osm_io import osm_writer

type Corners = list[tuple[float, float]]
"""Longitude first."""

_FORMAT = "opl,add_metadata=false,locations_on_ways=true"
_LINES_BETWEEN_CHECKS = 20_000
_ESCAPE = re.compile(r"%([0-9a-f]+)%")
_TEXTS_CACHED = 20_000
_WKB_LINE = 2


def locator_of(locations: Any) -> Any:
    """A handler that fills a location index, and places ways from it. Nodes that the extract lacks are left blank."""
    locator = osmium.NodeLocationsForWays(locations)
    locator.ignore_errors()
    return locator


def elements(extract: Path | osmium.io.File, kinds: Any, scratch: Path, *handlers: Any) -> Iterator[list[str]]:
    """For each element that passes the handlers: its type and ID, its tags, and its position, nodes or members."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        text = Path(folder) / "elements.opl"
        with osm_writer(text, _FORMAT) as writer, osmium.io.Reader(extract, kinds) as source:
            osmium.apply(source, *handlers, writer)
        with text.open(encoding="utf-8", newline="\n") as lines:
            for batch in batched(lines, _LINES_BETWEEN_CHECKS):
                checkpoint()
                yield from [line.split(" ", 2) for line in batch]


@lru_cache(_TEXTS_CACHED)
def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def tags_in(field: str) -> dict[str, str]:
    words = field[1:].replace("=", ",").split(",")
    if "%" in field:
        words = [unescaped(word) if "%" in word else word for word in words]
    return dict(zip(words[::2], words[1::2], strict=False))


def position_in(field: str) -> Point | None:
    """None for a node that is nowhere on Earth."""
    lng, _, lat = field[1:-1].partition(" y")
    return Point(float(lat), float(lng)) if lng and abs(float(lat)) <= 90 and abs(float(lng)) <= 180 else None


def node_ids_in(field: str) -> list[int]:
    return [int(node[1 : node.index("x")]) for node in field[1:-1].split(",") if node]


def stretches_in(field: str) -> list[Corners]:
    """A line for each stretch of a way whose nodes the extract holds. A lone node gives a line of no length."""
    words = field[:-1].replace("y", ",").replace("x", ",").split(",")
    lngs, lats = words[1::3], words[2::3]
    if "" not in lngs:
        corners = [corner for corner, _ in groupby(zip(map(float, lngs), map(float, lats), strict=True))]
        if len(corners) > 1:
            return [corners]
    runs = groupby(zip(lngs, lats, strict=True), lambda corner: bool(corner[0]))
    held = [[(float(lng), float(lat)) for lng, lat in run] for is_held, run in runs if is_held]
    return [corners * 2 if len(corners) == 1 else corners for corners in held]


def line_wkb(corners: Corners) -> bytes:
    return struct.pack(f"<?II{2 * len(corners)}d", True, _WKB_LINE, len(corners), *chain.from_iterable(corners))
