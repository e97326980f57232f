"""Finds many places inside a given shape, such as the corridor of a route."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import Box
from thataway.places.search import retrieval
from thataway.places.search.matching import best_fit
from thataway.places.search.ranking import distinct
from thataway.places.search.scope import Candidate, Found
from thataway.places.search.subject import AreaWords, Subject
from thataway.places.search.text import Text
from thataway.places.search.typos import Speller
from thataway.places.shapes import box_of
from thataway.places.source import Hit, PlaceSource, Wanted
from thataway.places.vocabulary.attributes import meets
from thataway.places.vocabulary.meanings import Asked, Verdict

_PATCHES_ALONG = 12
_SMALLEST_PATCH_DEGREES = 0.01
_HITS_IN_A_PATCH = 1_000
_LOADED_PER_RESULT = 4


def find_within(text: Text, shape: BaseGeometry, sources: Sequence[PlaceSource], limit: int, now: datetime) -> Found:
    """Where there are more than `limit`, they are taken evenly from all parts of the shape, the prominent first."""
    patches = list(_patches(shape))
    subject = Subject.of(text, AreaWords())
    if not subject.terms:
        return Found([])
    named = _named(subject, retrieval.exact_requests(subject, ()), shape, patches, sources, limit, None)
    asked = text.category
    # "Subway" is a chain, as well as a kind of place.
    if asked and not any(one.is_literal and "brand" in one.record.tags for one in named):
        return Found(_of_kind(asked, shape, patches, sources, limit, now), asked, is_category=True)
    speller = Speller(sources, subject)
    named = named or _named(subject, retrieval.looser_requests(subject, ()), shape, patches, sources, limit, None)
    for requests in () if named else retrieval.lenient_requests(subject, (), speller):
        named = named or _named(subject, requests, shape, patches, sources, limit, speller)
    return Found(named, text.asked_about(subject.core))


def _named(
    subject: Subject,
    requests: Sequence[Wanted],
    shape: BaseGeometry,
    patches: Sequence[Box],
    sources: Sequence[PlaceSource],
    limit: int,
    speller: Speller | None,
) -> list[Candidate]:
    records = [hit.load() for hit in _spread(requests, shape, patches, sources)[: limit * _LOADED_PER_RESULT]]
    fits = ((record, best_fit(subject, record, speller)) for record in records if "highway" not in record.tags)
    named = [Candidate(record, {"name": fit.similarity}, fit) for record, fit in fits if fit]
    return distinct(([one for one in named if one.is_whole] or named)[:limit])


def _of_kind(
    asked: Asked, shape: BaseGeometry, patches: Sequence[Box], sources: Sequence[PlaceSource], limit: int, now: datetime
) -> list[Candidate]:
    requests = [
        Wanted(categories=asked.keys, attributes=wanted) for wanted in dict.fromkeys((asked.preferred_keys, ()))
    ]
    by_answer: dict[Verdict, list[Candidate]] = {answer: [] for answer in Verdict}
    for hit in _spread(requests, shape, patches, sources)[: limit * _LOADED_PER_RESULT]:
        record = hit.load()
        answer = (
            meets(asked, record.tags, record.point, record.locality.country_code, now) if asked.filters else Verdict.YES
        )
        by_answer[answer].append(Candidate(record, {}))
        if len(by_answer[Verdict.YES]) == limit:
            break
    return (by_answer[Verdict.YES] + by_answer[Verdict.UNKNOWN])[:limit]


def _spread(
    requests: Sequence[Wanted], shape: BaseGeometry, patches: Sequence[Box], sources: Sequence[PlaceSource]
) -> list[Hit]:
    """For each request: the best hit of every patch, then the second best of every patch, and so on."""
    turns: dict[tuple[float, ...], tuple[int, int, Hit]] = {}
    for order, wanted in enumerate(requests):
        for patch in patches:
            hits = [
                hit
                for source in sources
                for hit in source.find(wanted, patch, _HITS_IN_A_PATCH)
                if patch.holds(hit.point)
            ]
            spots = [(hit.point.lng, hit.point.lat) for hit in hits]
            inside = [hits[at] for at in shapely.intersects_xy(shape, spots).nonzero()[0]] if hits else []
            for turn, hit in enumerate(inside):
                turns.setdefault((*hit.point, hit.prominence), (order, turn, hit))
    return [hit for *_, hit in sorted(turns.values(), key=lambda entry: entry[:2])]


def _patches(shape: BaseGeometry) -> Iterator[Box]:
    south, west, north, east = box_of(shape)
    side = max(_SMALLEST_PATCH_DEGREES, max(north - south, east - west) / _PATCHES_ALONG)
    for row in range(math.ceil((north - south) / side)):
        for column in range(math.ceil((east - west) / side)):
            low, left = south + row * side, west + column * side
            if shape.intersects(shapely.box(left, low, left + side, low + side)):
                yield Box(low, left, low + side, left + side)
