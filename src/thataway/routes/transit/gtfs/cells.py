"""How each kind of GTFS cell is read, in the specification's spelling or a spreadsheet's."""

import math
import re
from collections.abc import Callable
from functools import cache, partial
from zoneinfo import available_timezones

import numpy as np

from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import NONE, Array
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.spellings import read_decimal, read_time
from thataway.routes.transit.gtfs.tables import Column
from thataway.routes.transit.layout import key_of
from thataway.routes.transit.phrases import name_text

MAX_NUMBER = 2**32 - 1

_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'\s]\d{3})+")


class Texts:
    """Numbers each distinct text. The empty one is 0."""

    def __init__(self) -> None:
        self._rows = {"": 0}
        self.column = Column(self.add, "i4")

    def add(self, text: str) -> int:
        return self._rows.setdefault(name_text(text), len(self._rows))

    def all(self) -> list[str]:
        return list(self._rows)

    def packed(self) -> tuple[Array, Array]:
        encoded = [text.encode() for text in self._rows]
        return np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])


def read_zone(cell: str) -> str:
    if zone := _zones().get(cell.casefold().replace(" ", "_")):
        return zone
    raise InvalidArgument(notices.NotATimeZone())


@cache
def _zones() -> dict[str, str]:
    return {zone.casefold(): zone for zone in available_timezones() - {"localtime"}}


def _read_number(lowest: int, highest: int, cell: str) -> int:
    is_grouped = bool(_THOUSANDS.fullmatch(cell))
    value = read_decimal(re.sub(r"\D", "", cell) if is_grouped else cell)
    is_ambiguous = is_grouped and read_decimal(cell).is_integer()  # "1,000" may be one or a thousand.
    if is_ambiguous or not (lowest <= value <= highest and value.is_integer()):
        raise InvalidArgument(notices.NotAWholeNumber(lowest, highest))
    return int(value)


def _read_degrees(limit: int, cell: str) -> float:
    if not cell:
        return math.nan
    degrees = read_decimal(cell.removesuffix("°"))
    if not abs(degrees) <= limit:
        raise InvalidArgument(notices.NotDegrees(limit))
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
        except InvalidArgument:
            return unknown

    return Column(read, "i1")


ID = Column(key_of, "i8", required=True)
OPTIONAL_ID = Column(key_of, "i8")
IS_GIVEN = Column(bool, "?")
TIME = Column(read_time, "i4", required=True)
TIME_OR_BLANK = Column(_or(NONE, read_time), "i4", required=True)
SEQUENCE = Column(partial(_read_number, 0, MAX_NUMBER), "u4", required=True)
LATITUDE = Column(partial(_read_degrees, 90), "f8", required=True)
LONGITUDE = Column(partial(_read_degrees, 180), "f8", required=True)
WHEELCHAIR = hint(2, unknown=0)
