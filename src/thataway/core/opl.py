"""Reads an OpenStreetMap file as OPL text, which is several times quicker to parse than libosmium's objects are to
visit."""

import os
import re
import tempfile
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import osmium

from thataway.core.cancellation import checkpoint
from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.core.osm_io import osm_writer, pieces

WITH_POSITIONS = "opl,add_metadata=false,locations_on_ways=true"
WITH_TIMES = "opl,add_metadata=timestamp"

_BYTES_IN_A_TEXT = 2**23
_MOST_THREADS = 4
_ESCAPE = re.compile(r"%([0-9a-f]+)%")
_TEXTS_CACHED = 20_000


class WayOffEarth(Notice):
    for_model = "A way in the map has a node beyond 90° of latitude or 180° of longitude. Correct that node."


def texts(path: Path, kinds: Any, scratch: Path | None, *handlers: Any, form: str = WITH_POSITIONS) -> Iterator[bytes]:
    """A line for each element that passes the handlers, many lines at a time."""
    threads = osmium.io.ThreadPool(min(os.cpu_count() or 1, _MOST_THREADS))
    # A reader sets to work when it is made, so each is made one piece ahead.
    readers = (osmium.io.Reader(piece, kinds, threads) for piece in pieces(path))
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        written = Path(folder) / "elements.opl"
        for reader, _ in pairwise(chain(readers, [None])):
            assert reader
            try:
                with reader, osm_writer(written, form, threads) as writer:
                    osmium.apply(reader, *handlers, writer)
            except osmium.InvalidLocationError:
                if form != WITH_POSITIONS:
                    raise  # It is the reader's, for a position that is no number.
                raise InvalidArgument(WayOffEarth()) from None
            with written.open("rb") as file:
                while text := file.read(_BYTES_IN_A_TEXT) + file.readline():
                    checkpoint()
                    yield text
            written.unlink()  # Overwriting a file would make the system write it to disk.


@lru_cache(_TEXTS_CACHED)
def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
