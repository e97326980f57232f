"""Finds many places inside a given shape, such as the corridor of a route."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.places.record import Record
from thataway.places.sameness import same_place
from thataway.places.search.candidates.candidate import Candidate
from thataway.places.search.candidates.interpretations import Interpreter
from thataway.places.search.candidates.kinds import Lister
from thataway.places.search.candidates.retrieval import Retriever
from thataway.places.search.nearest import NearestHits
from thataway.places.search.reading import Reading
from thataway.places.search.searcher import Searcher
from thataway.places.search.trace import Trace
from thataway.places.search.where.scope import Scope
from thataway.places.search.where.zone import Zone
from thataway.places.search.words.annotation import Annotation
from thataway.places.shapes import Outline, box_of, point_of, radius_of
from thataway.places.source import PlaceSource, Wanted
from thataway.places.terms import keys_of
from thataway.places.vocabulary.meanings import Asked

_LOADED_PER_RESULT = 4


def find_within(
    reading: Reading,
    shape: BaseGeometry,
    cores: Sequence[BaseGeometry],
    sources: Sequence[PlaceSource],
    searcher: Searcher,
) -> tuple[list[Record], Asked]:
    """The model settles which name or kind is meant. Its places nearest to each core are then taken in turn."""
    limit, marks, box, now = reading.query.limit, reading.marks, box_of(shape), searcher.now()
    reading = replace(reading, query=replace(reading.query, limit=1, bias=None), mentions=())
    zone = Zone("", point_of(shape), radius_of(box), Outline(shape), extent=box)
    scope, interpreter = searcher.scope(reading, sources, None, zone), Interpreter(reading, now, Trace())
    candidates = _candidates(interpreter, scope, marks)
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
    nearest = NearestHits(shape, cores or [shapely.Point(zone.centre[::-1])], sources)
    hits = dict.fromkeys(hit for wanted in requests for hit in nearest.find(wanted, limit))
    for which, number in islice(hits, limit * _LOADED_PER_RESULT):
        record = sources[which].load(number)
        is_new = best.listing or not ("highway" in record.tags or any(same_place(record, other) for _, other in found))
        if is_new and (unconfirmed := lister.unconfirmed(record)) is not None:
            found.append((unconfirmed, record))
            if len(found) >= limit and sum(not count for count, _ in found) == limit:
                break
    return [record for _, record in sorted(found, key=lambda entry: entry[0])[:limit]], asked


def _candidates(interpreter: Interpreter, scope: Scope, marks: Annotation) -> list[Candidate]:
    """Words that all name a kind may be a whole name too, as "Subway" is. Only failing both are they part of one."""
    if not marks.core & ~marks.kind_words:
        found = interpreter.retriever(scope)
        found.whole_names()
        candidates = _named_or_of_kinds(interpreter, found, marks)
        if any(one.listing for one in candidates):
            return candidates
    return _named_or_of_kinds(interpreter, interpreter.retrieve(scope), marks)


def _named_or_of_kinds(interpreter: Interpreter, found: Retriever, marks: Annotation) -> list[Candidate]:
    matches = [match for match in found.matches if "highway" not in match.record.tags]
    candidates = list(interpreter.named(found.scope, matches))
    if not any(one.is_whole(marks) and one.match.mask & marks.core & ~marks.kind_words for one in candidates):
        candidates += interpreter.of_kinds(found.scope, matches)
    return candidates
