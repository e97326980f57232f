"""Arrays of records, and the few operations on them that numpy lacks."""

from pathlib import Path
from typing import Any

import numpy as np
import numpy.ma  # np.unique and numba would import it on first use, without the import lock.
from numpy.typing import NDArray

from thataway.core.geo import METRES_PER_DEGREE

type Array = NDArray[Any]

NONE = -1
"""A reference to no row."""


def record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


def records(dtype: np.dtype[np.void], count: int, /, **columns: Any) -> Array:
    """Fields that are not given are zero."""
    rows = np.zeros(count, dtype)
    for name, column in columns.items():
        rows[name] = column
    return rows


def stacked(first: Array, second: Array) -> Array:
    """The rows of both. np.concatenate would take longer to compare their fields than to copy them."""
    both = bytearray().join([first.tobytes(), second.tobytes()])
    return np.ndarray((len(first) + len(second), *first.shape[1:]), first.dtype, both)


def mapped(path: Path) -> Array:
    """A saved array. The file does not say that records are aligned, and to numba they would be of another type."""
    array = np.asarray(np.load(path, mmap_mode="r"))
    names = array.dtype.names
    return array.view(np.dtype([(name, array.dtype[name]) for name in names], align=True)) if names else array


def frozen(array: Array) -> Array:
    """Read-only, like a mapped file: numba would compile a kernel again for an array that is not."""
    array.flags.writeable = False
    return array


def starts_of(sorted_owners: Array, owner_count: int) -> Array:
    """Owner `i` has the rows from `starts[i]` up to `starts[i + 1]`."""
    return np.searchsorted(sorted_owners, np.arange(owner_count + 1))


def grouped(owners: Array, rows: Array, owner_count: int) -> tuple[Array, Array]:
    """The starts of the owners, and the rows in the order of their owners."""
    order = np.argsort(owners, kind="stable")
    return starts_of(owners[order], owner_count), rows[order]


def offsets_of(counts: Array) -> Array:
    """Where each block begins, when blocks of these sizes lie end to end."""
    offsets: Array = np.cumsum(counts, dtype=np.int64) - counts
    return offsets


def spans(firsts: Array, counts: Array) -> Array:
    """All the ranges `first` to `first + count`, end to end."""
    rows: Array = np.repeat(firsts - offsets_of(counts), counts) + np.arange(counts.sum())
    return rows


def paired(firsts: Array | int, seconds: Array) -> Array:
    """One key for two row numbers, which sorts by the first."""
    keys: Array = np.asarray(firsts, np.int64) << 32 | seconds
    return keys


def unpaired(keys: Array) -> tuple[Array, Array]:
    return np.divmod(keys, 2**32)


def find(sorted_keys: Array, keys: Array) -> Array:
    """The row of each key, or NONE."""
    if not len(sorted_keys):
        return np.full(len(keys), NONE, np.int32)
    rows = np.searchsorted(sorted_keys, keys).clip(max=len(sorted_keys) - 1).astype(np.int32)
    rows[sorted_keys[rows] != keys] = NONE
    return rows


def number_sequences(values: Array, counts: Array, salts: Array | int = 0) -> tuple[Array, Array]:
    """Give equal blocks of values, with equal salts, one number. Returns a block for each number, and the numbers."""
    mixed = _mix(_mix(values.astype(np.uint64)) + spans(np.zeros_like(counts), counts).astype(np.uint64))
    digests = _mix(np.add.reduceat(mixed, offsets_of(counts))) + np.asarray(salts).astype(np.uint64)
    _, examples, numbers = np.unique(digests, return_index=True, return_inverse=True)
    return examples, numbers


def _mix(values: Array) -> Array:
    for multiplier in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        values += np.uint64(1)
        values *= np.uint64(multiplier)
        values ^= values >> np.uint64(32)
    return values


def metres_between(here: Any, there: Any) -> Array:
    """Between rows that have `lat` and `lng`, taking the Earth as flat between the two."""
    east = ((there["lng"] - here["lng"] + 180.0) % 360 - 180) * np.cos(np.radians((here["lat"] + there["lat"]) / 2))
    metres: Array = np.hypot(there["lat"] - here["lat"], east) * METRES_PER_DEGREE
    return metres
