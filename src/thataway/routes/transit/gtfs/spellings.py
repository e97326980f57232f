"""Reads times, dates and decimals, as GTFS and spreadsheets spell them."""

import math
import re
import unicodedata

from thataway.core.dates import dates_in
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
_RESPELT_NUMBER = re.compile(r"[1-9]\d*[.,]0+|[1-9]([.,]\d+E\+?|E\+)\d\d?", re.IGNORECASE)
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
    text = re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) else plain_number(cell)
    day_first, month_first = (day.toordinal() if day else 0 for day in dates_in(text))
    if not (day_first or month_first):
        raise InvalidArgument(notices.NotADate())
    return day_first, month_first


def plain_number(cell: str) -> str:
    """`11` for the `11.0` or `1.1E+01` that a spreadsheet has made of it. Other text stays as it is."""
    digits = unicodedata.normalize("NFKC", cell)
    if _RESPELT_NUMBER.fullmatch(digits) and (value := read_decimal(digits)).is_integer():
        return str(int(value))
    return digits if cell.isdecimal() else cell
