"""libosmium's files, filters and location index. A full disk raises an error, and does not kill the process."""

import ctypes
import math
import os
import re
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice, repeat
from pathlib import Path
from typing import Any

import osmium
from osmium.filter import InvertFilter

_FORMAT_BY_START = {b"\x1f\x8b": "osm.gz", b"BZ": "osm.bz2", b"\x00\x00": "pbf"}
_BLOCK_START = re.compile(rb"\x00\x00\x00.\n\x07OSMData", re.DOTALL)
"""The length of a PBF block's header, and the header's first field."""
_BYTES_IN_A_PIECE, _BYTES_IN_A_BUFFER = 2**21, 2**20
_LOCATIONS_IN_MEMORY_UP_TO_BYTES = 500 * 2**20
"""Of the extract. They take about twice as much, which is less than its streets will."""
_LEAST_BYTES_A_NODE = 5
"""Real extracts have 7 to 16 bytes of PBF for each node."""
_LOCATIONS_IN_A_BLOCK = 2**20
_BLANK_LOCATION = struct.pack("=Qii", 0, 2**31 - 1, 2**31 - 1)


def format_of(path: Path) -> str:
    with path.open("rb") as file:
        return _FORMAT_BY_START.get(file.read(2), "osm")


def pieces(path: Path) -> Iterator[osmium.io.File | osmium.io.FileBuffer]:
    """A PBF file as small ones, each with its header and some of its blocks. Any other file comes whole.

    libosmium cannot pause in a file, and so would hold the interpreter, and fill the disk with its output.
    """
    if format_of(path) != "pbf":
        yield osmium.io.File(path, format_of(path))
        return
    header = rest = b""
    with path.open("rb") as file:
        while more := file.read(_BYTES_IN_A_PIECE):
            rest += more
            if starts := [block.start() for block in _BLOCK_START.finditer(rest)]:
                header = header or rest[: starts[0]]
                yield osmium.io.FileBuffer(header + rest[starts[0] : starts[-1]], "pbf")
                rest = rest[starts[-1] :]
    yield osmium.io.FileBuffer(header + rest, "pbf")


def only_for(kinds: Any, *filters: Any) -> Any:
    """A filter that lets pass other kinds of element, and those of these kinds that any of the filters does."""
    either = InvertFilter(*map(InvertFilter, filters))
    either.enable_for(kinds)
    return either


def tags_of(item: Any) -> dict[str, str]:
    # Stopping by count spares a C++ exception an object, which would take most of the time.
    tags = item.tags
    return dict(islice(tags, len(tags)))


@contextmanager
def osm_writer(path: Path, file_format: str, threads: Any = None) -> Iterator[osmium.SimpleWriter]:
    file = osmium.io.File(str(path), file_format)
    writer = osmium.SimpleWriter(file, _BYTES_IN_A_BUFFER, overwrite=True, thread_pool=threads)
    try:
        with writer:
            yield writer
    except (RuntimeError, osmium.InvalidLocationError):
        # After a failed write, its destructor throws in C++, which aborts Python. So it is never destroyed.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(writer))
        with suppress(OSError):
            os.truncate(path, 0)
        raise


def location_index(extract: Path, scratch: Path) -> Any:
    """osmium's table of node positions: in memory, or for a large extract in a mapped file.

    A write to a mapped page that the disk has no room for kills the process. So the file is first filled with blank
    entries by ordinary writes, which can fail with an error. osmium takes those for spare capacity.
    """
    size = extract.stat().st_size
    if size <= _LOCATIONS_IN_MEMORY_UP_TO_BYTES:
        return osmium.index.create_map("flex_mem")
    descriptor, name = tempfile.mkstemp(dir=scratch)
    try:
        with os.fdopen(descriptor, "wb") as file:
            block = _BLANK_LOCATION * _LOCATIONS_IN_A_BLOCK
            file.writelines(repeat(block, math.ceil(size / _LEAST_BYTES_A_NODE / _LOCATIONS_IN_A_BLOCK)))
        return osmium.index.create_map(f"sparse_file_array,{name}")
    finally:
        with suppress(OSError):  # Windows deletes no open file. It then goes with the scratch folder.
            Path(name).unlink()
