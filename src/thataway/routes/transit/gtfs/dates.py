"""Settles whether the day or the month comes first, from all of a feed's dates together."""

from collections.abc import Sequence

import numpy as np

from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import Array, paired, unpaired
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.spellings import date_readings
from thataway.routes.transit.gtfs.tables import LINE_NUMBER, Column, Columns, FeedTables


def _read_both(cell: str) -> Array:
    day_first, month_first = date_readings(cell)
    return paired(day_first, np.array(month_first))


DATE = Column(_read_both, "i8", required=True)
"""Both readings of each cell, until `settle_dates` picks one."""


def settle_dates(tables: FeedTables, columns: Sequence[tuple[str, Columns, str]]) -> None:
    """Replaces each DATE column, given as file, table and name, by ordinals."""
    readings = [unpaired(table[name]) for _, table, name in columns]
    possible = [order for order in (0, 1) if all(both[order].all() for both in readings)]
    for (file, table, name), both in zip(columns, readings, strict=True):
        if len(possible) != 1 and (differs := both[0] != both[1]).any():
            line = int(table[LINE_NUMBER][differs.argmax()])
            raise InvalidArgument(tables.cite(file, line, name, notices.AmbiguousDate()))
        table[name] = both[possible[0] if possible else 0].astype(np.int32)
