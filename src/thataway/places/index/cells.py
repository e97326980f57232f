"""A grid at several scales. Each record is indexed under its cells, so a search reads only its own surroundings."""

import math
from collections.abc import Iterator
from functools import lru_cache

from thataway.core.geo import Box, Point

type _Cell = tuple[int, int]

# The cells of each level are four times as wide as those of the one before.
_FINEST_DEGREES, _LEVELS = 0.0025, 7
_BOXES_CACHED, _WORDS_CACHED = 256, 4096
_MOST_CELLS_OF_A_RECORD = 100
_MOST_CELLS_OF_A_SEARCH = 12


def cells_of(point: Point, extent: Box | None) -> str:
    """The cells of a record, as words. On scales far finer than its extent, it is filed under its middle."""
    middle = _finest(*point)
    if extent is None:
        return _words(middle, middle, middle)
    return _words(middle, _finest(extent.south, extent.west), _finest(extent.north, extent.east))


def _finest(lat: float, lng: float) -> _Cell:
    return math.floor(lat / _FINEST_DEGREES), math.floor(lng / _FINEST_DEGREES)


@lru_cache(_WORDS_CACHED)
def _words(middle: _Cell, first: _Cell, last: _Cell) -> str:
    words = []
    for level in range(_LEVELS):
        rows, columns = _spans(first, last, level)
        if len(rows) * len(columns) > _MOST_CELLS_OF_A_RECORD or not columns:
            rows, columns = _spans(middle, middle, level)
        words += [f"{level}:{row}:{column}" for row in rows for column in columns]
    return " ".join(words)


@lru_cache(_BOXES_CACHED)
def cells_over(box: Box) -> tuple[str, ...]:
    """A few cells that together cover a box. Empty if the box covers much of the world."""
    corners = [(_finest(*part[:2]), _finest(*part[2:])) for part in _either_side_of_the_date_line(box)]
    for level in range(_LEVELS):
        spans = [_spans(first, last, level) for first, last in corners]
        if sum(len(rows) * len(columns) for rows, columns in spans) <= _MOST_CELLS_OF_A_SEARCH:
            return tuple([f"{level}:{row}:{column}" for rows, columns in spans for row in rows for column in columns])
    return ()


def _spans(first: _Cell, last: _Cell, level: int) -> tuple[range, range]:
    """The rows and columns, on one level, between two of the finest cells."""
    shift = 2 * level
    return range(first[0] >> shift, (last[0] >> shift) + 1), range(first[1] >> shift, (last[1] >> shift) + 1)


def _either_side_of_the_date_line(box: Box) -> Iterator[Box]:
    if box.west <= box.east:
        yield box
    else:
        yield box._replace(east=180)
        yield box._replace(west=-180)
