"""libosmium's writer and location index, set up so that a full disk raises an error and does not kill the process."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import osmium

_LOCATIONS_IN_MEMORY_UP_TO_BYTES = 100 * 2**20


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


def location_index(extract: Path, scratch: Path) -> str:
    """Where osmium is to keep node positions. Only a large file's go to a mapped file, where a full disk is SIGBUS."""
    is_small = extract.stat().st_size <= _LOCATIONS_IN_MEMORY_UP_TO_BYTES
    return "flex_mem" if is_small else f"sparse_file_array,{scratch / 'locations'}"
