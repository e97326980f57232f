"""Reads times, dates and decimals, as GTFS and spreadsheets spell them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from thataway.core.errors import InvalidArgument
from thataway.routes.transit.gtfs import notices

MAX_HOURS = 240

# A spreadsheet shows 25:10 as a time on the first days of 1900, its day 1 being 1 January.
_TIME = re.compile(
    r"(?:(?:1900-01-0?(?P<iso_day>\d)|0?1[./]0?1[./]1900|(?P<days>\d) days?,?)[ T])?"
    r"(?P<hour>\d{1,3})(?::|\.(?=\d\d\.\d\d))(?P<minute>[0-5]?\d)(?:[:.](?P<second>[0-5]?\d)(?:[.,]\d+)?)?"
    r"(?:\s?(?P<half>[ap])\.?\s?m\.?)?",
    re.IGNORECASE,
)
_TRUTH = {"true": 1, "false": 0}
_UNAMBIGUOUS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%A %B %d %Y", "%A %d %B %Y"),
)
_DAY_FIRST = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y")
_MONTH_FIRST = ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$", re.IGNORECASE)
_GROUPED = re.compile(r"\d\d([,. \xa0\u202f']\d{3}){2}")


def read_time(cell: str) -> int:
    """Seconds from the start of the service day."""
    if parts := _TIME.fullmatch(unicodedata.normalize("NFKC", cell)):
        hour, days = int(parts["hour"]), int(parts["iso_day"] or parts["days"] or parts.start("hour") > 0)
        if parts["half"]:
            hour = hour % 12 + 12 * (parts["half"] in "pP") if hour <= 12 else MAX_HOURS
        if (hour := hour + 24 * days) < MAX_HOURS:
            return hour * 3600 + int(parts["minute"]) * 60 + int(parts["second"] or 0)
    raise InvalidArgument(notices.NotATime(MAX_HOURS))


def read_decimal(cell: str) -> float:
    """With a point, a comma or an exponent. NaN if it is no number."""
    try:
        return float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return _TRUTH.get(cell.lower(), math.nan)


def read_day(cell: str) -> int:
    """The ordinal of a date in a spelling that has one meaning."""
    day_first, month_first = date_readings(cell)
    if day_first != month_first:
        raise InvalidArgument(notices.AmbiguousDate())
    return day_first


def date_readings(cell: str) -> tuple[int, int]:
    """The ordinal with the day first, and with the month first. One that is no date is 0."""
    text = re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) else _MIDNIGHT.sub("", cell)
    if (digits := read_decimal(text)).is_integer() and len(text) >= len("yyyymmdd"):
        text = f"{int(digits) // 10_000:04}-{int(digits) // 100 % 100}-{int(digits) % 100}"
    text = text.replace(",", "")
    if day := _parse(text, _UNAMBIGUOUS):
        return day, day
    readings = _parse(text, _DAY_FIRST), _parse(text, _MONTH_FIRST)
    if not any(readings):
        raise InvalidArgument(notices.NotADate())
    return readings


def _parse(text: str, formats: Sequence[str]) -> int:
    for spelling in formats:
        with suppress(ValueError):
            return datetime.strptime(text, spelling).toordinal()  # noqa: DTZ007 - only the date is used
    return 0
