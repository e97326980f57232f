"""Parses days and times of day in folded words: "on sunday at 9 30 pm", "nach 22 uhr", "24 hours"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from thataway.places.vocabulary.meanings import MINUTES_PER_DAY, NOW, OpeningTime

_NOON = 12 * 60
_CLOCK = re.compile(r"(\d{1,2})(?:h?([0-5]\d))?(am|pm|h|uhr)?")
_MINUTES = re.compile(r"([0-5]\d)(am|pm|h|uhr)?")
_MOST_WORDS = 4
_WEEKDAYS = {day: (number,) for number, day in enumerate(("mo", "tu", "we", "th", "fr", "sa", "su"))}
_WEEKDAYS_AND_WEEKEND: Mapping[str, tuple[int, ...]] = {**_WEEKDAYS, "weekend": (5, 6)}
_DAYS_AHEAD = {"today": 0, "tonight": 0, "tomorrow": 1, "overmorrow": 2}
_HOURS = {
    "early": (5, 7.5),
    "morning": (6, 11),
    "afternoon": (13, 17),
    "evening": (19, 22),
    "tonight": (20, 26),
    "late": (21.5, 28),
}
_CLOCKS = {"noon": _NOON, "midnight": MINUTES_PER_DAY}
_RELATIONS = frozenset({"at", "until", "after", "before"})
_AFTER_NOON = frozenset({"pm", "afternoon", "evening", "tonight", "late"})
# The "Uhr" of "3 Uhr" reads a clock of 24 hours, and the "o'clock" of "3 o'clock" a dial of 12.
_HOUR_WORDS = frozenset({"oclock", "dial"})
_MARKS = _AFTER_NOON | _HOUR_WORDS | {"am", "morning"}
# Nobody who asks what is open "at 5" means the morning, and "tonight at 1" is after midnight.
_EARLIEST_BARE_HOUR = 7 * 60
_NIGHT_ENDS = 5 * 60


@dataclass(slots=True)
class _Said:
    words: set[str] = field(default_factory=set)
    clock: int | None = None
    exact: bool = False
    """The clock time has minutes or a mark such as "pm", so it cannot be a house number."""
    has_minutes: bool = False
    whole_day_clock: bool = False
    last: "_Said | None" = None
    """Where a range ends."""


def read_time(words: Sequence[str], start: int, known: Mapping[str, str]) -> tuple[int, OpeningTime, bool] | None:
    """The end of the time that begins at `start`, its meaning, and whether it is only a number such as "at 9"."""
    said, at, best = _Said(), start, None
    while at < len(words):
        if end := _read_range_end(words, at, known, said):
            at = end
        elif found := _time_word(words, at, known):
            at, word = found
            # Before a clock time, "am" is the German for "on".
            word = "on" if word == "am" and said.clock is None else word
            if word in said.words or word == "to":
                break
            said.words.add(word)
            if word == "on" or (word in _RELATIONS and not _follows_its_time(word, words[at - 1])):
                continue
        elif said.clock is None and (end := _read_clock(words, at, said)):
            at = end
        else:
            break
        if (when := _meaning(said)) is not None:
            best = at, when, said.words <= _RELATIONS and not (said.last or said).exact
    return best


def merged(first: OpeningTime, second: OpeningTime) -> OpeningTime:
    """Merges two time phrases: "on Sunday ... after 9pm"."""
    days_ahead = second.days_ahead if first.days_ahead is None else first.days_ahead
    timed = first if first.minutes else second
    return OpeningTime(
        tuple(dict.fromkeys(first.weekdays + second.weekdays)), days_ahead, timed.minutes, timed.throughout
    )


def _follows_its_time(relation: str, typed: str) -> bool:
    """Japanese puts "until" after the time. Elsewhere it begins what follows: "at 9pm at the station"."""
    return relation != "at" and not typed.isascii()


def _time_word(words: Sequence[str], at: int, known: Mapping[str, str]) -> tuple[int, str] | None:
    for end in range(min(len(words), at + _MOST_WORDS), at, -1):
        if word := known.get(" ".join(words[at:end])):
            return end, word
    return None


def _read_clock(words: Sequence[str], at: int, said: _Said) -> int | None:
    found = _CLOCK.fullmatch(words[at])
    if not found or int(found[1]) > MINUTES_PER_DAY // 60:
        return None
    hour, minute, mark = found.groups()
    if minute and not mark and "h" not in words[at]:
        return None
    if not minute and not mark and at + 1 < len(words) and (more := _MINUTES.fullmatch(words[at + 1])):
        minute, mark = more.groups()
        at += 1
    said.clock = int(hour) * 60 + int(minute or 0)
    said.exact = bool(mark) or (bool(minute) and not said.words.isdisjoint(_RELATIONS))
    said.has_minutes = bool(minute)
    said.whole_day_clock = hour.startswith("0") or mark in ("h", "uhr")
    if mark in ("am", "pm"):
        said.words.add(mark)
    return at + 1


def _read_range_end(words: Sequence[str], at: int, known: Mapping[str, str], said: _Said) -> int | None:
    """The "to 11 am" of "from 9 to 11 am". Folding drops the dash of "10pm-2am"."""
    if said.clock is None or said.last or not said.words.isdisjoint(_RELATIONS - {"at"}):
        return None
    after, word = _time_word(words, at, known) or (at, "")
    if after == len(words) or word not in ("", "to", "until", "at"):
        return None
    last = _Said()
    end = _read_clock(words, after, last)
    if mark := _time_word(words, end or after, known):
        if end and mark[1] in ("am", "pm", *_HOUR_WORDS):
            end, last.exact = mark[0], True
            last.words.add(mark[1])
        elif not end and mark[1] in _CLOCKS:
            end, last.exact, last.clock, last.whole_day_clock = mark[0], True, _CLOCKS[mark[1]], True
    is_plainly_a_time = last.exact or (last.has_minutes and said.has_minutes) or (word and "at" in said.words)
    if end and is_plainly_a_time:
        said.last = last
        return end
    return None


def _range(first: int, said: _Said, last: _Said) -> tuple[int, int]:
    """An hour with no "am" or "pm" is taken so that the range is short."""
    start, end = _on_day_clock(first, said), _on_day_clock(last.clock or 0, last)
    is_open_ended, is_bare = (
        one.words.isdisjoint(_MARKS - _HOUR_WORDS) and not one.whole_day_clock and (one.clock or 0) <= _NOON
        for one in (last, said)
    )
    if is_open_ended:
        return start, start + ((end - start) % _NOON or _NOON)
    if is_bare and not last.whole_day_clock:
        start = (end - ((end - start) % _NOON or _NOON)) % MINUTES_PER_DAY
    return start, start + ((end - start) % MINUTES_PER_DAY or MINUTES_PER_DAY)


def _meaning(said: _Said) -> OpeningTime | None:
    words = said.words
    weekdays = tuple(day for word, days in _WEEKDAYS_AND_WEEKEND.items() if word in words for day in days)
    days_ahead = max((days for word, days in _DAYS_AHEAD.items() if word in words), default=None)
    if "always" in words:
        return OpeningTime(weekdays, days_ahead, (0, MINUTES_PER_DAY), throughout=True)
    clock = next((minute for word, minute in _CLOCKS.items() if word in words), None)
    if said.clock is not None:
        if said.last:
            return OpeningTime(weekdays, days_ahead, _range(said.clock, said, said.last), throughout=True)
        if (
            not said.exact
            and words.isdisjoint(_RELATIONS | _MARKS)
            and not (said.has_minutes and (weekdays or days_ahead is not None))
        ):
            return None
        clock = _on_day_clock(said.clock, said)
    if clock is not None:
        return OpeningTime(weekdays, days_ahead, _around(clock, words))
    hours = [hours for word, hours in _HOURS.items() if word in words]
    if hours:
        first, last = hours[0] if "early" in words else hours[-1]
        return OpeningTime(weekdays, days_ahead, (int(first * 60), int(last * 60)))
    if "now" in words:
        return NOW
    return OpeningTime(weekdays, days_ahead) if weekdays or days_ahead is not None else None


def _on_day_clock(clock: int, said: _Said) -> int:
    words = said.words
    if clock >= _NOON + 60:
        return clock
    at_night = not words.isdisjoint({"tonight", "late", "until"})
    if at_night and clock % _NOON < _NIGHT_ENDS and words.isdisjoint({"pm", "afternoon"}):
        is_noon = clock >= _NOON and words.isdisjoint({"am", "tonight", "late"})
        return clock if is_noon else clock % _NOON + MINUTES_PER_DAY
    if not words.isdisjoint(_AFTER_NOON):
        return clock % _NOON + _NOON
    if "am" in words:
        return clock % _NOON
    is_bare = not said.whole_day_clock and words.isdisjoint({"morning", "early", "before", "oclock"})
    in_evening = clock < _EARLIEST_BARE_HOUR or (clock < _NOON and not words.isdisjoint({"until", "after"}))
    return clock + _NOON if is_bare and in_evening else clock


def _around(clock: int, words: set[str]) -> tuple[int, int]:
    if "until" in words:
        return clock - 1, clock
    if "before" in words:
        return max(0, clock - 60), max(1, clock)
    return clock, clock + 1
