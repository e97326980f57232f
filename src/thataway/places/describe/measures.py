"""Distances and times, as a summary writes them."""

from datetime import date, timedelta

from thataway.places.describe.phrasebook import Phrases
from thataway.places.vocabulary.hours import Opening
from thataway.places.vocabulary.meanings import MINUTES_PER_DAY, NOW, OpeningTime
from thataway.places.vocabulary.schedule import OpenInterval

_METRES_PER_MILE = 1609.344
# Countries that sign their roads in miles, with the unit for short distances and its length in metres.
_SHORT_UNITS = dict.fromkeys(("US", "PR", "GU", "VI", "AS", "MP", "LR"), ("ft", 0.3048)) | {"GB": ("yd", 0.9144)}
_SHORTEST_IN_MILES_M = 0.2 * _METRES_PER_MILE
_SHORTEST_IN_KILOMETRES_M = 995
_LONGEST_WITH_DECIMAL = 99.9


def distance_text(metres: float, country_code: str, phrases: Phrases, *, least: int = 10) -> str:
    """Miles where they are used, for readers of English; otherwise metres."""
    if phrases["language"] == "en" and country_code in _SHORT_UNITS:
        unit, length = _SHORT_UNITS[country_code]
        if metres < _SHORTEST_IN_MILES_M:
            return f"{_in_tens(metres / length, least)} {unit}"
        return f"{_rounded(metres / _METRES_PER_MILE)} mi"
    if metres < _SHORTEST_IN_KILOMETRES_M:
        return f"{_in_tens(metres, least)} {phrases['m']}"
    return f"{_rounded(metres / 1000).replace('.', phrases['decimal'])} {phrases['km']}"


def short_unit(country_code: str) -> str:
    """The unit of short distances on a country's signs: m, or else ft or yd, which go with miles."""
    return _SHORT_UNITS[country_code][0] if country_code in _SHORT_UNITS else "m"


def when_text(when: OpeningTime, opening: Opening, phrases: Phrases) -> str:
    """The time that was asked about, with its date so that a misreading shows."""
    if when == NOW or opening.day is None:
        return phrases["now"]
    if when.minutes is None:
        return _day_text(opening.day, phrases)
    start, end = when.minutes
    day = _day_text(opening.day + timedelta(days=start // MINUTES_PER_DAY), phrases)
    if end - start == 1:
        return f"{day} {clock_text(start)}"
    # A place may be open for only a part of an evening, so its own hours are given in place of the evening's.
    return day if opening.spans and not when.throughout else f"{day} {span_text(OpenInterval(start, end))}"


def span_text(span: OpenInterval) -> str:
    return f"{clock_text(span.start)}–{'24:00' if span.end == MINUTES_PER_DAY else clock_text(span.end)}"


def _day_text(day: date, phrases: Phrases) -> str:
    return f"{phrases['weekdays'].split(', ')[day.weekday()]} {day.isoformat()}"


def clock_text(minute: int) -> str:
    return f"{minute % MINUTES_PER_DAY // 60:02}:{minute % 60:02}"


def _in_tens(number: float, least: int) -> int:
    return max(least, round(number / 10) * 10)


def _rounded(number: float) -> str:
    return f"{number:.1f}" if number < _LONGEST_WITH_DECIMAL else f"{number:.0f}"
