"""Reads addresses from tags and from interpolation lines."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.ids import Origin
from thataway.places.record import House, Tags

STEPS = {"all": 1, "odd": 2, "even": 2} | {str(step): step for step in range(1, 21)}
"""The values of `addr:interpolation`, and the difference between neighbouring numbers."""
_MOST_INTERPOLATED = 500
# Japanese addresses are often mapped as one text: the ward or city, the quarter, and three numbers.
_BY_BLOCK = re.compile(
    r"(?:.*区|.*?市)?(?P<quarter>[^ -~]+?)(?P<chome>\d+)(?:丁目|[-−ー])(?P<block>\d+)(?:番地?|[-−ー])(?P<house>\d+)"
)


def street_and_number(tags: Tags) -> tuple[str, str]:
    """An address's street and house number. Where houses are numbered by village or quarter, that is the street."""
    number = tags.get("addr:housenumber", "")
    whole = tags.get("addr:full", number)
    if not whole.isascii() and (found := _BY_BLOCK.match(unicodedata.normalize("NFKC", whole))):
        return f"{found['quarter']}{found['chome']}丁目", f"{found['block']}-{found['house']}"
    if street := tags.get("addr:street") or tags.get("addr:place"):
        return street, number
    quarter = tags.get("addr:quarter", "") + tags.get("addr:neighbourhood", "")
    block = tags.get("addr:block_number")
    return quarter or tags.get("addr:hamlet", ""), "-".join(filter(None, (block, number)))


def interpolate(way_number: int, line: BaseGeometry, known: Sequence[House], rule: str) -> Iterator[House]:
    """The houses that an interpolation line implies between those that are mapped on it."""
    step = STEPS.get(rule)
    for ends in pairwise(house for house in known if house.house_number.isdecimal()):
        low, high = sorted(ends, key=lambda house: int(house.house_number))
        first, last = int(low.house_number), int(high.house_number)
        if not step or last - first > _MOST_INTERPOLATED * step:
            continue
        start, end = (line.project(shapely.Point(house.lng, house.lat)) for house in (low, high))
        for number in range(first + step, last, step):
            spot = line.interpolate(start + (end - start) * (number - first) / (last - first))
            lat, lng = round(spot.y, 7), round(spot.x, 7)
            yield House(Origin.WAY.value, way_number, lat, lng, str(number), low.postcode, low.town, True)
