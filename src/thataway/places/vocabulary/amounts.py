"""Parses amounts in folded words: "within 500 m of", "north of", "under 200 euros", "for 6 people"."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from thataway.places.folding import fold
from thataway.places.terms import is_plural
from thataway.places.vocabulary.lexicon import lexicon
from thataway.places.vocabulary.meanings import DistanceLimit, Phrase, Role, Wish

_THOUSANDS_DIGITS = 3
_LONGEST_SMALL_UNIT_M = 1
_FRACTION = re.compile(
    r"(?<![\w.,/])(?:(?:(?P<whole>\d{1,2})[ -]?)?(?:(?P<sign>[¼-¾⅐-⅞])|(?<!\d)(?P<over>\d)/(?P<under>[1-9]))"
    r"|(?P<decimal>\.\d{1,3}))(?!\d)"
)


def find_amounts(words: Sequence[str], typed: str) -> Iterator[Phrase]:
    if "".join(words).isalpha() and _telling_words().isdisjoint(words):
        return
    line = " ".join(words) + " "
    for found in _pattern().finditer(line):
        start, end = (line.count(" ", 0, offset) for offset in found.span())
        if found["side"]:
            # "Hotels west of Lyon", but not "University of the West of England".
            if start and is_plural(words[start - 1]):
                yield Phrase(start, end, Role.NEAR, DistanceLimit(bearing=_valued("side")[found["side"].strip()]), 1.0)
        elif found["floor"] and found["distance"]:
            yield from _beyond(found, start, end)
        elif found["link"] or (found["limit"] and found["distance"]):
            role = Role.NEAR if found["link"] and not found["here"] else Role.HERE
            yield Phrase(start, end, role, DistanceLimit(_metres(found, typed)), 1.0)
        elif found["party"]:
            yield Phrase(start, end, Role.UNCHECKED, found[0].strip(), 1.0)
        elif found["limit"] and found["digits"] and (found["money"] or found["limit"].strip() in _words("price")):
            yield Phrase(start, end, Role.WISH, Wish.PRICES, 1.0)


def _beyond(found: re.Match[str], start: int, end: int) -> Iterator[Phrase]:
    """In "more than 2 km from", the distance is not checked, and the link only says where."""
    link = found.string.count(" ", 0, found.start("link")) if found["link"] else end
    yield Phrase(start, link, Role.UNCHECKED, " ".join(found[0].split()[: link - start]), 1.0)
    if found["link"]:
        yield Phrase(link, end, Role.HERE if found["here"] else Role.NEAR, None, 1.0)


def _metres(found: re.Match[str], typed: str) -> float | None:
    """Parses a number whose decimal point, slash or thousands separator folding has turned into a space."""
    unit_m = _valued("unit").get(found["distance"].strip())
    if unit_m is None:
        return None
    if found["count"]:
        return unit_m * _valued("count")[found["count"].strip()]
    if fraction := next((one for one in _FRACTION.finditer(typed) if fold(one[0]) == found["digits"]), None):
        return unit_m * _value_of(fraction)
    whole, part = [*found["digits"].split()[-2:], ""][:2]
    is_thousands = len(part) == _THOUSANDS_DIGITS and unit_m <= _LONGEST_SMALL_UNIT_M
    return unit_m * float(whole + ("" if is_thousands else ".") + part)


def _value_of(fraction: re.Match[str]) -> float:
    if fraction["decimal"]:
        return float(fraction["decimal"])
    part = unicodedata.numeric(fraction["sign"]) if fraction["sign"] else int(fraction["over"]) / int(fraction["under"])
    return int(fraction["whole"] or 0) + part


@cache
def _valued(part: str) -> Mapping[str, float]:
    """The words of the lines such as "amount unit 1000: km", each with its number."""
    lines = ((name.partition(" "), words) for name, words in lexicon().amounts.items())
    return {word: float(value) for (name, _, value), words in lines if name == part for word in words}


def _words(part: str) -> Iterable[str]:
    return lexicon().amounts.get(part) or _valued(part)


@cache
def _telling_words() -> frozenset[str]:
    """An amount with no digits has one of these."""
    return frozenset(phrase.split()[0] for part in ("unit", "span", "side", "party") for phrase in _words(part))


def _any_of(*parts: str) -> str:
    words = sorted((word for part in parts for word in _words(part)), key=len, reverse=True)
    return f"(?:(?:{'|'.join(words)}) )"


@cache
def _pattern() -> re.Pattern[str]:
    limit, floor, count, manner, link, here, money, party, side = map(
        _any_of, ("limit", "floor", "count", "manner", "link", "here", "money", "party", "side")
    )
    return re.compile(
        rf"(?<!\S)(?:(?P<side>{side})|(?:(?P<limit>{limit})|(?P<floor>{floor}))?(?:a )?"
        rf"(?:(?P<digits>\d{{1,2}} [1-7] [2-8]|\d{{1,5}}(?: \d{{1,3}})?)(?: of a)?"
        rf"|(?P<count>{count.removesuffix(' )')}))(?= ))"
        rf"(?: ?(?P<distance>{_any_of('unit', 'span')}){manner}{{0,2}}(?P<link>{link}(?P<here>{here})?)?"
        rf"| (?P<party>{party})| (?P<money>{money}{{1,2}})?))"
    )
