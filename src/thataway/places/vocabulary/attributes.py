"""Checks a place against attribute filters: yes, no or unknown. A missing tag is never a no."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.places.vocabulary.hours import opening_at
from thataway.places.vocabulary.meanings import Asked, Attribute, Verdict
from thataway.places.vocabulary.tables import DATA, read_entries


class Tally(NamedTuple):
    """How many of the filters a place is known to pass, may pass, and is known to fail."""

    passed: int
    unknown: int
    failed: int


def tally(asked: Asked, tags: Mapping[str, str], point: Point, country_code: str, now: datetime) -> Tally:
    recorded = recorded_attributes(tags) if asked.attributes else {}
    answers = [recorded.get(attribute, Verdict.UNKNOWN) for attribute in asked.attributes]
    if asked.when is not None:
        answers.append(opening_at(asked.when, tags.get("opening_hours", ""), point, country_code, now).answer)
    return Tally(answers.count(Verdict.YES), answers.count(Verdict.UNKNOWN), answers.count(Verdict.NO))


def meets(asked: Asked, tags: Mapping[str, str], point: Point, country_code: str, now: datetime) -> Verdict:
    """No if the place is known to fail any filter, yes if it is known to pass them all."""
    _, unknown, failed = tally(asked, tags, point, country_code, now)
    return Verdict.NO if failed else Verdict.UNKNOWN if unknown else Verdict.YES


def recorded_attributes(tags: Mapping[str, str]) -> dict[Attribute, Verdict]:
    """The verdict on each attribute that the tags record."""
    answers: dict[Attribute, Verdict] = {}
    evidence = _evidence()
    for tag in tags:
        if tag in evidence:
            for value in values_of(tags[tag].lower()):
                for attribute, answer in evidence[tag].get(value, ()):
                    answers[attribute] = answer if answers.get(attribute, answer) is answer else Verdict.UNKNOWN
    return answers


def tags_of_attributes() -> frozenset[str]:
    return frozenset(_evidence())


def values_of(text: str) -> list[str]:
    """Splits a tag value at its semicolons."""
    return [value for part in text.split(";") if (value := part.strip())]


@cache
def _evidence() -> dict[str, dict[str, list[tuple[Attribute, Verdict]]]]:
    evidence: dict[str, dict[str, list[tuple[Attribute, Verdict]]]] = defaultdict(dict)
    for name, taggings in read_entries(DATA / "attributes.txt"):
        attribute, answer = name.split()
        for tagging in taggings.split(", "):
            tag, values = tagging.split("=")
            for value in values.split("|"):
                evidence[tag].setdefault(value, []).append((Attribute(attribute), Verdict(answer)))
    return dict(evidence)
