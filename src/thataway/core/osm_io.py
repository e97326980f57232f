"""libosmium's writer and location index, set up so that a full disk raises an error and does not kill the process."""

import ctypes
import math
import os
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import repeat
from pathlib import Path
from typing import Any

import osmium

_LOCATIONS_IN_MEMORY_UP_TO_BYTES = 100 * 2**20
_LEAST_BYTES_A_NODE = 5
"""Real extracts have 7 to 16 bytes of PBF for each node."""
_LOCATIONS_IN_A_BLOCK = 2**20
_BLANK_LOCATION = struct.pack("=Qii", 0, 2**31 - 1, 2**31 - 1)


@contextmanager
def osm_writer(path: Path, file_format: str) -> Iterator[osmium.SimpleWriter]:
    writer = osmium.SimpleWriter(osmium.io.File(str(path), file_format), overwrite=True)
    try:
        with writer:
            yield writer
    except RuntimeError:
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
