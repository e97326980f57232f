"""Scoring against Pelias's cases for world towns, by the first result alone."""

import json
from typing import NamedTuple

from tests.support.shared import shared
from thataway.places.folding import fold
from thataway.places.gazetteer.gazetteer import Gazetteer

TARGET = 0.97
REGION_CODES = {"capitalCities.json": "", "top_us_cities.json": "US"}


class Answer(NamedTuple):
    name: str
    country_code: str


class Score(NamedTuple):
    share_right: float
    misses: list[str]


def score(first_result, file_names=tuple(REGION_CODES)):
    """`first_result(text, region_code)` gives an Answer or None.

    It is right if its name and country are the expected ones, but for case, accents and punctuation. Positions are
    not compared: the cases ask for a bare "Springfield" several times, and expect different towns.
    """
    gazetteer = Gazetteer()
    cases = [(name, case) for name in file_names for case in json.loads(shared(f"cases/{name}").read_bytes())["tests"]]
    misses = []
    for file_name, case in cases:
        text, expected = case["in"]["text"], case["expected"]
        answer = first_result(text, REGION_CODES[file_name])
        if not (answer and _is_right(answer, expected, gazetteer)):
            misses.append(f"{text}: expected {expected['properties'][0]}, got {answer}")
    return Score(1 - len(misses) / len(cases), misses)


def _is_right(answer, expected, gazetteer):
    wanted = expected["properties"][0]
    country = gazetteer.country(answer.country_code)
    in_country = any(match.area == country for match in gazetteer.named(fold(wanted["country_a"])))
    return in_country and fold(answer.name) == fold(wanted["name"])
