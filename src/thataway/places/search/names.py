"""Finds the places, streets and houses that a text names."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from thataway.core.geo import Box
from thataway.core.place import Kind
from thataway.places.record import Record
from thataway.places.search import retrieval
from thataway.places.search.addresses import Numbered, houses_in, numbered_readings, street_instead
from thataway.places.search.matching import LANDMARK_PROMINENCE, WHOLE_STREET, Fit, best_fit
from thataway.places.search.ranking import distinct, is_elsewhere, ranked
from thataway.places.search.scope import Candidate, Found, Scope
from thataway.places.search.splitting import alternatives
from thataway.places.search.subject import AreaWords, Subject
from thataway.places.search.text import Text
from thataway.places.search.typos import Speller
from thataway.places.source import Wanted
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.terms import STREET_TYPES

_STREETS = (Kind.STREET,)
_SIGNPOSTED_M, _WORTH_A_SIGN = 500, 0.3
_LEAST_SCORE = 0.55
# A stop is often named after where its buses go.
_LEAST_OF_A_STOP = 0.5
# A bus stop or a car park with just this name does not end the search for what it is named after.
_WORTH_STOPPING_AT = 0.15


def find_named(text: Text, scope: Scope, *, lenient: bool = False, kinds: Collection[Kind] = ()) -> Found:
    """`lenient` looks for what the text may be a misspelling of, and for nothing else."""
    subject = Subject.of(text, scope.area_words)
    if not subject.terms:
        return Found([])
    scope.trace.note("read", subject, "(allowing typos)" if lenient else "")
    speller = Speller(scope.sources, subject) if lenient else None
    found: list[Candidate] = []
    for box in retrieval.search_boxes(scope):
        found = _Lookup(scope, box, speller).best(subject, kinds) or found
        if found and found[0].is_whole:
            break
    if not (found and (fit := found[0].fit)):
        return Found([])
    return Found(_signposted(found[0], text, scope) or found, subject.asked(fit.name))


def find_literal(text: Text, scope: Scope) -> Found:
    """Those whose name the text holds letter for letter. Mostly there is none, which one look-up shows."""
    subject = Subject.of(text, scope.area_words)
    wanted, widest = Wanted(subject.typed, keys=subject.literals.keys()), list(retrieval.search_boxes(scope))[-1]
    if text.glued().isalpha() and not any(source.find(wanted, widest, 1) for source in scope.sources):
        return Found([])
    return find_named(text, scope).literal()


def find_either(text: Text, scope: Scope) -> Found:
    """ "Aldi or Lidl": the places of each name, together."""
    each = {str(name): find_named(name, scope) for name in alternatives(text)}
    whole = {name: found for name, found in each.items() if found and found.best.is_whole}
    if not whole:
        return Found([])
    candidates = [one for found in whole.values() for one in found.candidates if one.is_whole]
    candidates.sort(key=lambda one: (one.distance_m or 0, -one.score))
    notices = [f'Nothing called "{name}" was found there.' for name in each if name not in whole]
    return Found(distinct(candidates), list(whole.values())[-1].asked, notices=notices)


def _signposted(sign: Candidate, text: Text, scope: Scope) -> list[Candidate]:
    """What a sign or a stop is named after, where only the sign bears the name in the language of the query."""
    record = sign.record
    if not (is_stop(record.tags) and sign.fit and sign.fit.name != record.names[0][0]):
        return []
    subject = Subject.of(Text.read(record.names[0][0], text.language), AreaWords())
    named = _Lookup(scope, Box.around(record.point, _SIGNPOSTED_M), None).best(subject, ()) if subject.terms else []
    return [one for one in named[:1] if one.is_literal and one.record.prominence >= _WORTH_A_SIGN]


class _Lookup:
    def __init__(self, scope: Scope, box: Box | None, speller: Speller | None) -> None:
        self._scope = scope
        self._box = box
        self._speller = speller

    def best(self, subject: Subject, kinds: Collection[Kind]) -> list[Candidate]:
        has_digits = not kinds and any(term[0].isdigit() for term in subject.terms)
        addresses = self._addresses(subject) if has_digits else []
        if _is_settled(addresses) and not STREET_TYPES.isdisjoint(subject.terms):
            return addresses
        named = [Candidate(record, {"name": fit.similarity}, fit) for record, fit in self._fitting(subject, kinds)]
        return [
            one
            for one in ranked([*filter(self._is_credible, named), *addresses], self._scope)
            if one.score >= _LEAST_SCORE
        ]

    def _is_credible(self, candidate: Candidate) -> bool:
        """With no word of where, a part of a name is more likely to mean something that is not installed."""
        if candidate.fit and candidate.fit.share < _LEAST_OF_A_STOP and is_stop(candidate.record.tags):
            return False
        is_somewhere = self._box is not None
        return is_somewhere or candidate.is_whole or candidate.record.prominence >= LANDMARK_PROMINENCE

    def _addresses(self, subject: Subject) -> list[Candidate]:
        readings = list(numbered_readings(subject.text.part(*subject.core)))
        streets = [(reading, list(self._streets(reading))) for reading in readings]
        houses = [one for (number, _), found in streets for street in found for one in houses_in(*street, number)]
        best = ranked(houses, self._scope)
        if _is_settled(best):
            return best
        whole = [
            (number, street) for (number, _), found in streets for street in found if street[1].share >= WHOLE_STREET
        ]
        if best and best[0].is_whole and not (best[0].approximate or best[0].outside_m):
            # Its postal town may be only a quarter of the town named. That is so unless the town has its own street.
            whole = [(number, street) for number, street in whole if self._is_the_towns_own(street[0])]
        return ranked([*best, *(street_instead(*street, number) for number, street in whole)], self._scope)

    def _is_the_towns_own(self, street: Record) -> bool:
        return any(map(self._scope.area_words.is_name, {house.town for house in street.houses()}))

    def _streets(self, reading: Numbered) -> Iterable[tuple[Record, Fit]]:
        subject = Subject.of(reading.street, self._scope.area_words._replace(whole_names=()))
        self._scope.trace.note("read", "house number", reading.number, "in a street", subject)
        return self._fitting(subject, _STREETS)

    def _fitting(self, subject: Subject, kinds: Collection[Kind]) -> list[tuple[Record, Fit]]:
        fitting: list[tuple[Record, Fit]] = []
        for requests in self._requests(subject, kinds):
            records = retrieval.retrieve(requests, subject, self._scope, self._box)
            fitting += [(record, fit) for record in records if (fit := best_fit(subject, record, self._speller))]
            # The nearest "Chase bank" may be called just "Chase".
            if self._scope.origin and not self._speller:
                continue
            if any(fit.share == 1 and record.prominence >= _WORTH_STOPPING_AT for record, fit in fitting):
                break
        return fitting

    def _requests(self, subject: Subject, kinds: Collection[Kind]) -> Iterator[Sequence[Wanted]]:
        if self._speller:
            yield from retrieval.lenient_requests(subject, kinds, self._speller)
        else:
            yield retrieval.exact_requests(subject, kinds)
            yield retrieval.looser_requests(subject, kinds)


def _is_settled(houses: Sequence[Candidate]) -> bool:
    return bool(houses) and houses[0].is_whole and not houses[0].approximate and not is_elsewhere(houses[0])
