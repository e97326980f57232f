"""Reads a date as people and spreadsheets spell it."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

_UNAMBIGUOUS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%A %B %d %Y", "%A %d %B %Y"),
)
_DAY_FIRST = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y")
_MONTH_FIRST = ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$", re.IGNORECASE)


def dates_in(text: str) -> tuple[date | None, date | None]:
    """The date if the day comes first, and if the month does. Most spellings give the same for both."""
    text = _MIDNIGHT.sub("", unicodedata.normalize("NFKC", text).strip()).replace(",", "")
    with suppress(ValueError):
        return date.fromisoformat(text), date.fromisoformat(text)
    if day := _parse(text, _UNAMBIGUOUS):
        return day, day
    return _parse(text, _DAY_FIRST), _parse(text, _MONTH_FIRST)


def _parse(text: str, formats: Sequence[str]) -> date | None:
    for spelling in formats:
        with suppress(ValueError):
            return datetime.strptime(text, spelling).date()  # noqa: DTZ007 - only the date is used
    return None
