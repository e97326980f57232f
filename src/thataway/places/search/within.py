"""Finds many places inside a given shape, such as the corridor of a route."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.geo import Box
from thataway.places.record import Record
from thataway.places.sameness import same_place
from thataway.places.search.interpretations import Interpreter
from thataway.places.search.kinds import Lister
from thataway.places.search.reading import Reading
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace
from thataway.places.search.zone import Zone
from thataway.places.shapes import Outline, box_of, point_of, radius_of
from thataway.places.source import Hit, PlaceSource, Wanted
from thataway.places.terms import keys_of
from thataway.places.vocabulary.meanings import Asked

_PATCHES_ALONG = 12
_SMALLEST_PATCH_DEGREES = 0.01
_HITS_IN_A_PATCH = 1_000
_LOADED_PER_RESULT = 4


def find_within(
    reading: Reading, shape: BaseGeometry, sources: Sequence[PlaceSource], searcher: Searcher
) -> tuple[list[Record], Asked]:
    """The model settles which name or kind is meant. Its places are then taken evenly from all parts of the shape."""
    limit, marks, box, now = reading.query.limit, reading.marks, box_of(shape), searcher.now()
    reading = replace(reading, query=replace(reading.query, limit=1, bias=None), mentions=())
    zone = Zone("", point_of(shape), radius_of(box), Outline(shape), extent=box)
    scope, interpreter = searcher.scope(reading, sources, None, zone), Interpreter(reading, now, Trace())
    matches = [match for match in interpreter.retrieve(scope).matches if "highway" not in match.record.tags]
    candidates = list(interpreter.named(scope, matches))
    if not any(one.is_whole(marks) and one.match.mask & marks.core & ~marks.kind_words for one in candidates):
        candidates += interpreter.of_kinds(scope, matches)
    ranking = searcher.ranking(reading, candidates, Trace())
    if ranking.is_a_miss:
        return [], marks.asked(0, marks.bare_kinds(0))
    best = ranking.candidates[0]
    if best.listing:
        asked = marks.asked(0, best.listing.keys, best.words_left(marks))
        requests = [Wanted(categories=asked.keys, attributes=one) for one in dict.fromkeys((asked.preferred_keys, ()))]
    else:
        asked, requests = marks.asked(best.match.mask), [Wanted(keys=keys_of(best.match.name))]
    lister = Lister(scope, asked if best.listing else Asked(), None, limit, now)
    found: list[tuple[int, Record]] = []
    for hit in _spread(requests, shape, list(_patches(shape)), sources)[: limit * _LOADED_PER_RESULT]:
        record = hit.load()
        is_new = best.listing or not ("highway" in record.tags or any(same_place(record, other) for _, other in found))
        if is_new and (unconfirmed := lister.unconfirmed(record)) is not None:
            found.append((unconfirmed, record))
            if len(found) >= limit and sum(not count for count, _ in found) == limit:
                break
    return [record for _, record in sorted(found, key=lambda entry: entry[0])[:limit]], asked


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
                turns.setdefault((*hit.point, hit.number), (order, turn, hit))
    return [hit for *_, hit in sorted(turns.values(), key=lambda entry: entry[:2])]


def _patches(shape: BaseGeometry) -> Iterator[Box]:
    south, west, north, east = box_of(shape)
    side = max(_SMALLEST_PATCH_DEGREES, max(north - south, east - west) / _PATCHES_ALONG)
    for row in range(math.ceil((north - south) / side)):
        for column in range(math.ceil((east - west) / side)):
            low, left = south + row * side, west + column * side
            if shape.intersects(shapely.box(left, low, left + side, low + side)):
                yield Box(low, left, low + side, left + side)
