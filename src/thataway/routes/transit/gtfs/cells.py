"""How each kind of GTFS cell is read."""

import math
import re
from collections.abc import Callable
from datetime import date
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np

from thataway.routes.arrays import NONE, Array
from thataway.routes.transit.gtfs.archive import Column
from thataway.routes.transit.layout import key_of
from thataway.routes.transit.phrases import one_line

MAX_HOURS = 240
MAX_TEXT_LENGTH = 200
MAX_NUMBER = 2**32 - 1

_TIME = re.compile(r"(\d{1,3}):([0-5]?\d)(?::([0-5]?\d))?")
_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_WHOLE_NUMBER = re.compile(r"\+?(\d{1,10})(?:\.0*)?")


class Texts:
    """Numbers each distinct text. The empty one is 0."""

    def __init__(self) -> None:
        self._rows = {"": 0}
        self.column = Column(self.add, "i4")

    def add(self, text: str) -> int:
        return self._rows.setdefault(one_line(text)[:MAX_TEXT_LENGTH], len(self._rows))

    def all(self) -> list[str]:
        return list(self._rows)

    def packed(self) -> tuple[Array, Array]:
        encoded = [text.encode() for text in self._rows]
        return np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])


def read_time(cell: str) -> int:
    parts = _TIME.fullmatch(cell)
    if not parts or int(parts[1]) >= MAX_HOURS:
        raise ValueError(f"a time such as 25:10:00, under {MAX_HOURS} hours")
    return int(parts[1]) * 3600 + int(parts[2]) * 60 + int(parts[3] or 0)


def read_day(cell: str) -> int:
    parts = _DATE.fullmatch(cell)
    try:
        return date(*map(int, parts.groups() if parts else (0, 0, 0))).toordinal()
    except ValueError:
        raise ValueError("a date such as 20261231") from None


def read_zone(cell: str) -> str:
    try:
        return ZoneInfo(cell).key
    except (KeyError, ValueError, OSError):
        raise ValueError("a time zone such as Europe/Paris") from None


def _read_number(lowest: int, highest: int, cell: str) -> int:
    digits = _WHOLE_NUMBER.fullmatch(cell)
    if not digits or not lowest <= int(digits[1]) <= highest:
        raise ValueError(f"a whole number from {lowest} to {highest}")
    return int(digits[1])


def _read_degrees(limit: int, cell: str) -> float:
    try:
        degrees = float(cell)
    except ValueError:
        degrees = math.nan
    if not abs(degrees) <= limit:
        raise ValueError(f"a number from -{limit} to {limit}")
    return degrees


def _or[Value](empty: Value, read: Callable[[str], Value]) -> Callable[[str], Value]:
    return lambda cell: read(cell) if cell else empty


def number(highest: int, *, lowest: int = 0, empty: int | None = None) -> Column:
    """With `empty`, the column is optional."""
    read = partial(_read_number, lowest, highest)
    dtype = np.min_scalar_type(-highest - 1).str
    return Column(read, dtype, required=True) if empty is None else Column(_or(empty, read), dtype)


def hint(highest: int, *, unknown: int) -> Column:
    """An optional code, which is not worth failing a feed for where it cannot be read."""

    def read(cell: str) -> int:
        try:
            return _read_number(0, highest, cell)
        except ValueError:
            return unknown

    return Column(read, "i1")


ID = Column(key_of, "i8", required=True)
OPTIONAL_ID = Column(key_of, "i8")
TIME = Column(read_time, "i4", required=True)
TIME_OR_BLANK = Column(_or(NONE, read_time), "i4", required=True)
DAY = Column(read_day, "i4", required=True)
SEQUENCE = Column(partial(_read_number, 0, MAX_NUMBER), "u4", required=True)
LATITUDE = Column(_or(math.nan, partial(_read_degrees, 90)), "f8", required=True)
LONGITUDE = Column(_or(math.nan, partial(_read_degrees, 180)), "f8", required=True)
WHEELCHAIR = hint(2, unknown=0)
