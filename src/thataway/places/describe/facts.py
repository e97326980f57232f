"""Reads a place's recorded facts from its tags."""

import re
from collections.abc import Mapping
from datetime import datetime
from urllib.parse import quote

from thataway.core.place import Place
from thataway.places.describe.details import Details
from thataway.places.describe.markdown import one_line, web_address
from thataway.places.describe.naming import display_name, kind_of
from thataway.places.vocabulary.attributes import recorded_attributes, values_of
from thataway.places.vocabulary.categories import CUISINE, cuisines_of, label
from thataway.places.vocabulary.hours import Opening, opening_at
from thataway.places.vocabulary.meanings import NOW, OpeningTime, Verdict
from thataway.places.vocabulary.stored import FACT_TAGS

LINKS = frozenset({"website", "menu", "wikipedia"})
"""The facts that are http(s) URLs."""

_ARTICLE = re.compile(r"([a-z-]{2,12}):(?!//)(.+)")
_TRUTH = {Verdict.YES: True, Verdict.NO: False}


def details_of(place: Place, now: datetime, language: str = "") -> Details:
    attributes = recorded_attributes(place.tags)
    return Details(
        name=display_name(place, language),
        address=one_line(place.address),
        category=kind_of(place, language),
        cuisines=cuisine_labels(place.tags, language),
        open_now=_TRUTH.get(opening_of(place, NOW, now).answer),
        attributes={str(attribute): _TRUTH[answer] for attribute, answer in attributes.items() if answer in _TRUTH},
        **{fact: recorded(fact, place.tags) for fact in FACT_TAGS},
    )


def recorded(fact: str, tags: Mapping[str, str]) -> str:
    """A fact's text on one line, or nothing."""
    texts = (_tidied(fact, tags[tag]) for tag in FACT_TAGS[fact] if tag in tags)
    return next(filter(None, texts), "")


def cuisine_labels(tags: Mapping[str, str], language: str) -> tuple[str, ...]:
    return tuple(one_line(label(CUISINE + cuisine, language)) for cuisine in cuisines_of(tags))


def opening_of(place: Place, when: OpeningTime, now: datetime) -> Opening:
    return opening_at(when, place.tags.get("opening_hours", ""), place.point, place.country_code, now)


def _tidied(fact: str, text: str) -> str:
    if fact == "wikipedia":
        found = _ARTICLE.fullmatch(one_line(text))
        return f"https://{found[1]}.wikipedia.org/wiki/{quote(found[2].replace(' ', '_'))}" if found else ""
    if fact in LINKS:
        return next(filter(None, map(web_address, values_of(text))), "")
    return one_line(", ".join(values_of(text)) if fact in ("phone", "email") else text)
