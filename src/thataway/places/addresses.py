"""Finds the spans of a text that may be a house number, a unit or a postcode. Spans overlap; the search chooses."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from thataway.places.house_numbers import number_key
from thataway.places.language import load_table

_WORDS = load_table("address_words")
_MOST_EXTENSIONS = 4


class AddressRole(Enum):
    NUMBER = auto()
    UNIT = auto()
    """A flat, a suite or a floor, which does not change the position."""
    POSTCODE = auto()
    MARK = auto()
    """A mark on the name of a town: "г." before it, or the Turkish "'da" after it."""


class AddressPart(NamedTuple):
    start: int
    end: int
    role: AddressRole
    keys: tuple[str, ...] = ()
    """For a number, its keys for `find_house`. For a postcode, the code without its country's prefix."""


def _either(name: str) -> str:
    return "(?:" + "|".join(sorted(map(re.escape, _WORDS[name].split()), key=len, reverse=True)) + ")"


# A letter of a script that parts its words with spaces, so that a number cannot begin or end beside it.
_LETTER = r"[A-Za-zÀ-ɏͰ-ԯ]"
_START, _END = rf"(?<!{_LETTER})(?<!\d)", rf"(?!{_LETTER})(?!\d)"
_LETTERS = re.compile(f"{_LETTER}+")
_DASH = r"[-‐–−ー－]"

_NUMBER = re.compile(
    rf"(?P<mark>{_START}{_either('number_marks')}[.:°º]{{0,2}} ?|[№#] ?)?(?(mark)|{_START})(?P<digits>\d{{1,6}})(?!\d)",
    re.IGNORECASE,
)
_NO_HOUSE = re.compile(rf"{_either('ordinal_endings')}{_END}|{_either('street_counters')}|[.:]\d|[º°ª]", re.IGNORECASE)
_EXTENSION = re.compile(
    rf",? ?{_either('wings')}\.? ?(?:\d{{1,3}}|(?<!{_LETTER}){_LETTER}){_END}"
    rf"| ?{_either('number_suffixes')}{_END}"
    rf"| 1/2(?!\d)| ?½"
    rf"| ?(?:{_DASH}|[/之の]) ?\d{{1,5}}(?!\d)"
    rf"|{_either('number_counters')}(?:\d{{1,4}}(?!\d))?"
    rf"|(?: ?(?:{_DASH}|/) ?| )?{_LETTER}\d{{0,3}}{_END}(?!['’/])"
    rf"|(?<= [A-Z]) \d{{1,3}}{_END}",
    re.IGNORECASE,
)
_WHOLE = re.compile(_END)

_UNIT_ID = rf"(?:{_LETTER}?-?\d{{1,4}}(?:-?{_LETTER}|[-/.]\d{{1,3}})?|(?<!{_LETTER}){_LETTER}){_END}"
_DOOR = rf"(?:[ ,-]{{0,2}}(?:{_either('doors')}\.?|\d{{1,2}}\.?[ªa]|{_LETTER}){_END})?"
_UNITS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_START}{_either('units')}[.:]? ?(?:no\.? ?|#)?(?<!-){_UNIT_ID}",
        # A floor has few digits, which tells it from Florida and its ZIP code.
        rf"{_START}{_either('floors')}[.:]? ?\d{{1,3}}{_END}",
        rf"{_START}(?:\d{{1,3}}(?:\.|\.?[º°ª]|-?{_either('ordinal_endings')})? ?|{_either('floor_ordinals')} )"
        rf"{_either('floors')}{_END}\.?",
        rf"{_START}{_either('whole_floors')}{_END}",
        rf"{_START}\d{{1,2}}\.?[º°ª]{_DOOR}",
        rf"{_START}(?:B?\d{{1,3}}/?F{_END}|(?:地下|지하 ?|B)?\d{{1,4}} ?{_either('unspaced_units')})",
        rf"# ?{_UNIT_ID}",
    )
]
_POSTCODE = re.compile(
    rf"{_START}(?:{_either('postcode_prefixes')}-|〒 ?|CEP:? ?)?"
    r"(?P<code>\d{5}-\d{3,4}|\d{2}-\d{3}|\d{3}-\d{4}|\d{4}-\d{3}|\d{3} \d\d|\d{4} ?(?-i:[A-Z]{2})|\d{4,7}"
    rf"|[A-Z]{{1,2}}\d[A-Z\d]? ?\d[A-Z]{{2}}|[A-Z]\d[A-Z] ?\d[A-Z]\d|(?-i:[A-Z]\d\d [A-Z\d]{{4}})){_END}",
    re.IGNORECASE,
)
_MARK = re.compile(rf"{_START}{_either('town_marks')}|(?<={_LETTER})['’]{_either('town_endings')}{_END}", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
# Far quicker than the patterns themselves: a text with a unit has one of these words, or one of these signs.
_UNIT_WORDS = frozenset(
    _LETTERS.findall(" ".join(_WORDS[name] for name in ("units", "floors", "whole_floors")).casefold())
)
_UNIT_SIGN = re.compile(r"[#º°ª]|\d/?f|[^\0-ԯ]", re.IGNORECASE)


def address_parts(text: str) -> list[AddressPart]:
    """The parts by their character offsets: from the left, and the longest first."""
    parts = [AddressPart(*found.span(), AddressRole.MARK) for found in _MARK.finditer(text)]
    units = []
    if _UNIT_SIGN.search(text) or not _UNIT_WORDS.isdisjoint(_LETTERS.findall(text.casefold())):
        units = [AddressPart(*found.span(), AddressRole.UNIT) for unit in _UNITS for found in unit.finditer(text)]
    if _DIGIT.search(text):
        parts += _numbers(text)
        parts += [AddressPart(*one.span(), AddressRole.POSTCODE, (one["code"],)) for one in _POSTCODE.finditer(text)]
    return sorted([*parts, *units], key=lambda part: (part.start, -part.end))


def _numbers(text: str) -> Iterator[AddressPart]:
    """Each number alone, and with each of its extensions: in "9 E 45th St" it may be 9 or 9E."""
    for found in _NUMBER.finditer(text):
        start, end = found.span("digits")
        if _NO_HOUSE.match(text, end):
            continue
        for _ in range(_MOST_EXTENSIONS + 1):
            if _WHOLE.match(text, end):
                keys = (number_key(text[start:end]),)
                yield from (AddressPart(at, end, AddressRole.NUMBER, keys) for at in {found.start(), start})
            if not (extension := _EXTENSION.match(text, end)):
                break
            end = extension.end()
