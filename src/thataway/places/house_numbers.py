"""Keys that are the same however a house number is written, and the look-up of a house in its street."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from thataway.places.folding import fold
from thataway.places.language import load_table
from thataway.places.record import House, Record

_NUMBERS_CACHED = 10_000
_WIDEST_RANGE = 24
_HOUSE_DIGITS = 2
_PARTS = re.compile(r"[1-9]\d*|0\b|[a-z]+")
_RANGE = re.compile(r"(\d{1,6}) ?[-–] ?(\d{1,6})")
_FIRST_NUMBER = re.compile(r"\d{1,6}")

_TABLE = load_table("address_words")
_SHORT_FORMS = {word: short for short, words in _TABLE["number_words"].items() for word in words.split()}
_COUNTRIES = {custom: frozenset(codes.split()) for custom, codes in _TABLE["countries"].items()}


class HouseMatch(NamedTuple):
    house: House
    exact: bool
    """False for a neighbour that shares the numeral: 12 for 12A."""


def number_key(written: str) -> str:
    """The numbers and letters of a house number: "12A", "12 a" and "12-A" are all "12 a"."""
    parts = (_SHORT_FORMS.get(part, part) for part in _PARTS.findall(fold(written.replace("½", " 1/2"))))
    return " ".join(filter(None, parts))


@lru_cache(_NUMBERS_CACHED)
def number_keys(written: str, unit: str = "") -> tuple[str, ...]:
    """The key of a number as it is written, then with its staircase, then those that its list or range includes."""
    keys = [number_key(written)]
    if len(unit) == 1 and unit.isalpha():
        keys.append(number_key(f"{written} {unit}"))
    for part in re.split("[;,]", written):
        keys.append(number_key(part))
        if span := _RANGE.fullmatch(part.strip()):
            first, last = int(span[1]), int(span[2])
            if 0 < last - first <= _WIDEST_RANGE:
                keys += map(str, range(first, last + 1, 1 if (last - first) % 2 else 2))
    return tuple(filter(None, dict.fromkeys(keys)))


def numeric_part(written: str) -> int | None:
    found = _FIRST_NUMBER.search(written)
    return int(found[0]) if found else None


def find_house(street: Record, keys: Sequence[str]) -> list[HouseMatch]:
    """The houses that best fit a number, by the customs of the street's country. A long street may have several."""
    mapped, country = street.house_rows(), street.locality.country_code
    forms = (form for key in keys if key for form in _forms(key, country, mapped))
    key, exact = next((form for form in forms if form[0] in mapped), ("", False))
    return [HouseMatch(House(*row), exact) for row in mapped.get(key, ())]


def _forms(key: str, country: str, mapped: Mapping[str, object]) -> Iterator[tuple[str, bool]]:
    """The keys under which a number may be mapped, best first, and whether each is that very house."""
    parts = key.split()
    yield key, True
    if "k" in parts[1:-1]:
        yield key.replace(" k ", " "), True
    if country in _COUNTRIES["block_and_house"] and (digits := key.replace(" ", "")).isdigit():
        if len(parts) == 1:
            yield number_key(f"{key[:-_HOUSE_DIGITS]} {key[-_HOUSE_DIGITS:]}"), len(key) > _HOUSE_DIGITS
        elif len(parts[-1]) <= _HOUSE_DIGITS:
            yield digits.removesuffix(parts[-1]) + parts[-1].zfill(_HOUSE_DIGITS), True
    if country in _COUNTRIES["two_numbers"]:
        yield from ((other, True) for other in mapped if other.endswith(f" {key}") or other.startswith(f"{key} "))
        yield from ((part, True) for part in reversed(parts) if all(map(str.isdigit, parts)))
    if country in _COUNTRIES["flat_first"] and (rest := re.search(r" (\d.*)", key)):
        yield rest[1], True
    for size in range(len(parts) - 1, 0, -1):
        custom = "flat_last" if parts[size].isdigit() else "staircase_letter"
        yield " ".join(parts[:size]), country in _COUNTRIES[custom]
    yield from ((other, False) for other in sorted(mapped) if other.startswith(f"{parts[0]} "))
