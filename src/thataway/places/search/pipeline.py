"""One search, stage by stage: read the query, settle the area, then retrieve and re-rank under each reading."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area, Level
from thataway.places.query import Query
from thataway.places.search.coverage import Sources
from thataway.places.search.interpreter import Interpreter
from thataway.places.search.matching import LANDMARK_PROMINENCE
from thataway.places.search.presenting import naming
from thataway.places.search.qualifiers import in_local_words
from thataway.places.search.ranking import FAR_FROM_BIAS_M
from thataway.places.search.rewording import read, without_centre
from thataway.places.search.scope import Candidate, Found, Scope
from thataway.places.search.settling import Mention, Settler
from thataway.places.search.subject import AreaWords
from thataway.places.search.text import Span, Text
from thataway.places.search.trace import Trace
from thataway.places.source import PlaceSource
from thataway.places.terms import terms_of
from thataway.places.vocabulary.meanings import Role

_MOST_AREAS_TRIED = 3
_AREAS_REMEMBERED = 1024
_MOST_POSTCODE_TOKENS = 2
_SHORTEST_POSTCODE, _UNMISTAKABLE_LENGTH = 3, 5
# A bias this close to a region is served by it.
_BIAS_REACH_M = 3_000
# What a local place is worth against a town of the same name, on the gazetteer's scale of prominence.
_LOCAL_BASE, _LOCAL_WEIGHT, _LOCAL_NEAR_BIAS = 0.25, 0.65, 0.2
_OUTWEIGHS_ANY_QUARTER = 0.65
_NEAR_BIAS_M = 30_000


class Outcome(NamedTuple):
    found: Found
    mention: Mention | None = None
    """The area that was searched or, after a miss, the one that the query most likely names."""
    unserved_bias: Point | None = None
    """Set after a miss, if no source covers the bias."""


class _Reading(NamedTuple):
    text: Text
    scope: Scope
    mention: Mention | None
    has_unserved_bias: bool = False


class Pipeline:
    def __init__(
        self, sources: Sources, settler: Settler, interpreter: Interpreter, is_postcode: Callable[[str, str], bool]
    ) -> None:
        self._sources = sources
        self._settler = settler
        self._interpreter = interpreter
        self._is_postcode = is_postcode

    def run(self, text: Text, query: Query, trace: Trace) -> Outcome:
        mentions = self._settler.mentions(text, query)
        for mention in mentions:
            trace.note("area", mention)
        outcome = self._best(text, query, mentions, trace)
        if not outcome.found and (central := self._in_the_centre(query, trace)):
            return central
        if not outcome.found and outcome.mention and (local := in_local_words(text, outcome.mention.area.country_code)):
            again = self._best(local, query, self._settler.mentions(local, query), trace)
            outcome = again if again.found and again.found.best.is_whole else outcome
        if outcome.found or outcome.found.is_category or any(mention.firm for mention in mentions):
            return outcome
        if corrected := self._settler.misspelt(text, query):
            trace.note("area", "misspelt:", corrected)
            outcome = self._best(text, query, [corrected], trace)
            outcome.found.notices.append(f'"{text.part(*corrected.span)}" was read as {corrected.area.name}.')
        return outcome

    def _in_the_centre(self, query: Query, trace: Trace) -> Outcome | None:
        """ "Hotels in downtown Lyon" are those near the middle of Lyon."""
        if (shorter := without_centre(query.text)) == query.text:
            return None
        text = read(replace(query, text=shorter))
        mentions = self._settler.mentions(text, query)
        central = [one._replace(lead=Role.NEAR) for one in mentions if one.credible and (one.firm or one.rest.category)]
        return self._best(text, query, central, trace) if central and central[0].rest.category else None

    def _best(self, text: Text, query: Query, mentions: Sequence[Mention], trace: Trace) -> Outcome:
        """The first answer that accounts for a whole name, unless a partial one before it scores higher."""
        fallback = Outcome(Found([]))
        for outcome in self._outcomes(text, query, mentions, trace):
            found = outcome.found
            if found and (found.best.is_whole or found.is_category):
                return outcome if not fallback.found or found.best.score > fallback.found.best.score else fallback
            if not fallback.found and (found or (found.is_category and not fallback.found.is_category)):
                fallback = outcome
        if fallback.found:
            return fallback
        unserved = query.bias.centre if query.bias and not self._near_bias(query) else None
        # Near a covered bias, "Columbus Circle" is a name that was not found, and not something in Columbus.
        has_served_bias = query.bias is not None and unserved is None
        likely = [one for one in mentions if not _is_overshadowed(one, mentions)]
        likeliest = _likeliest([one for one in likely if not (has_served_bias and _opens_a_name(one, text))])
        # "Caerleon Amphitheatre" is a name that was not found, though its words alone read as a kind of place.
        is_name = likeliest and likeliest.covered and fallback.mention is None
        return Outcome(Found([]) if is_name else fallback.found, likeliest, unserved)

    def _outcomes(self, text: Text, query: Query, mentions: Sequence[Mention], trace: Trace) -> Iterator[Outcome]:
        """Every reading plainly, and then in far-fetched ways. A settled area is exhausted before any other reading."""
        is_settled = any(one.firm for one in mentions) and (mentions[0].covered or _is_beyond_doubt(text, mentions[0]))
        plain, far_fetched = self._interpreter.plain, self._interpreter.far_fetched
        put_off = []
        for reading in self._readings(text, query, mentions, trace):
            if is_settled and reading.mention is None:
                put_off.append((plain, reading))
            else:
                yield self._checked(plain(reading.text, reading.scope), reading, query, mentions)
                put_off.append((far_fetched, reading))
        for attempt, reading in put_off:
            yield self._checked(attempt(reading.text, reading.scope), reading, query, mentions)

    def _checked(self, found: Found, reading: _Reading, query: Query, mentions: Sequence[Mention]) -> Outcome:
        if not found:
            stands = True
        elif reading.mention is None:
            # Far from the bias, a "City Hall" is some other city's.
            is_anothers = reading.text.category is not None and (found.best.distance_m or 0) > FAR_FROM_BIAS_M
            stands = not is_anothers and self._stands_without_area(found, reading, query, mentions)
        elif _is_uncovered(mentions):
            # In "cafes in Chelsea, New York", a hamlet of that name gives way only to a Chelsea in the city.
            stands = (found.anchored_at or found.best).is_literal and not found.notices
        elif not (reading.mention.area.is_settlement and reading.mention.span[0]) and self._settler.is_renowned(
            reading.text
        ):
            stands = found.best.is_literal  # "Paris, Germany" is a mistake, and not a shop called La Paris.
        else:
            stands = not _contradicts(found, reading.mention)
        return Outcome(found if stands else Found([]), reading.mention)

    def _readings(self, text: Text, query: Query, mentions: Sequence[Mention], trace: Trace) -> Iterator[_Reading]:
        """Within each area that may be meant, and then with no words taken for an area."""
        scope = partial(
            Scope,
            trace=trace,
            limit=query.limit,
            bias=query.bias,
            region_code=query.region_code,
            naming=naming(query),
            confined=query.confined,
        )
        covered = [(mention, mention.covered) for mention in mentions if mention.covered and mention.rest]
        if _is_uncovered(mentions):
            covered = [(one, zone) for one, zone in covered if mentions[0].is_slight and one.area.is_settlement]
        for mention, (zone, sources, _) in covered[:_MOST_AREAS_TRIED]:
            near, words = mention.lead is Role.NEAR, _area_words(text, mention)
            within = scope(sources, zone=zone, near=near, area_words=words)
            yield _Reading(self._without_postcode(mention.rest, mention.area), within, mention)
        near_bias = list(self._near_bias(query))
        # What a region covers is never asked of another source.
        is_served = bool(near_bias) or any(one.covered and one.credible for one in mentions)
        others = [self._sources.installed()] if is_served else self._sources.anywhere()
        for sources in [near_bias, *(group for group in others if list(group) != near_bias)]:
            if sources:
                yield _Reading(text, scope(sources), None, query.bias is not None and not near_bias)

    def _near_bias(self, query: Query) -> Sequence[PlaceSource]:
        return self._sources.near(query.bias.centre, max(_BIAS_REACH_M, query.bias.radius_m or 0)) if query.bias else ()

    def _without_postcode(self, text: Text, area: Area) -> Text:
        """ "Markt 1, 52062" is left of "Markt 1, 52062 Aachen". A house number stays, though it may look alike."""
        for start, end in _postcode_spans(text):
            if self._is_postcode(text.folded(start, end), area.country_code):
                return text.without(start, end)
        return text

    def _stands_without_area(self, found: Found, reading: _Reading, query: Query, mentions: Sequence[Mention]) -> bool:
        """Whether to believe an answer that took no words for an area, when some could be."""
        named = found.anchored_at or found.best
        if reading.has_unserved_bias:
            if found.is_category and not found.anchored_at:
                return False
            if named.record.prominence < LANDMARK_PROMINENCE:
                return False
        if not mentions:
            return True
        first = mentions[0]
        if found.anchored_at and first.firm:
            return named.is_literal and (_is_more_than(named, first) or local_worth(named, query) > first.score)
        if first.rest.category and first.credible:
            # "Hotel Paris" may be a name. "Hotels Paris" and "hotel, Paris" are not.
            return named.is_literal and not (first.firm and first.lead is None and not found.is_category)
        return not any(mention.firm for mention in mentions) or (
            named.is_whole and not (named.fit and named.fit.misspelt)
        )


def local_worth(candidate: Candidate, query: Query) -> float:
    """How a place in a region compares with a town of the same name."""
    record = candidate.record
    is_near = query.bias is not None and query.bias.centre.distance_to(record.point) <= _NEAR_BIAS_M
    prominence = max(record.prominence, LANDMARK_PROMINENCE) if record.kind is Kind.DISTRICT else record.prominence
    return _LOCAL_BASE + _LOCAL_WEIGHT * prominence + _LOCAL_NEAR_BIAS * is_near


def _postcode_spans(text: Text) -> Iterator[Span]:
    digits = [at for at, token in enumerate(text.tokens) if not token.word.isalpha()]
    for size in range(min(_MOST_POSTCODE_TOKENS, len(text) - 1), 0, -1) if digits else ():
        start = len(text) - size
        length, is_set_off, has_number = len(text.glued(start)), start in text.commas(), digits[0] < start
        # The shorter it is, the more else must say that it is no house number.
        if (
            digits[-1] >= start >= max(text.commas(), default=0)
            and length + is_set_off + has_number >= _UNMISTAKABLE_LENGTH
        ):
            yield start, len(text)
        if digits[0] == 0 and text.tokens[size].is_character and len(text.glued(0, size)) >= _SHORTEST_POSTCODE:
            yield 0, size


def _is_more_than(named: Candidate, mention: Mention) -> bool:
    return named.fit is not None and len(named.fit.name.split()) > mention.span[1] - mention.span[0]


def _is_uncovered(mentions: Sequence[Mention]) -> bool:
    return bool(mentions) and mentions[0].firm and mentions[0].covered is None


def _is_beyond_doubt(text: Text, mention: Mention) -> bool:
    """Whether no quarter or landmark could be meant by the same words."""
    start, end = mention.span
    return mention.score >= _OUTWEIGHS_ANY_QUARTER or any(start < at < end for at in text.commas())


def _contradicts(found: Found, mention: Mention) -> bool:
    """Where only a part of a town is installed, a branch outside it may well not be the one in it."""
    is_a_guess = not mention.firm and mention.span[0] == 0 and not found.best.is_whole
    is_partly_covered = mention.covered is not None and not mention.covered.wholly
    is_one_of_many = len(found.candidates) > 1 or found.is_brand or not found.best.is_whole
    return (
        bool(found.best.outside_m) and (is_a_guess or (is_partly_covered and is_one_of_many)) and not found.anchored_at
    )


def _opens_a_name(mention: Mention, text: Text) -> bool:
    is_for_many = mention.rest.category is not None and mention.rest.asks_for_many
    return mention.span[0] == 0 and not (mention.firm or mention.covered or is_for_many)


def _is_overshadowed(mention: Mention, mentions: Sequence[Mention]) -> bool:
    """ "Cardiff Bay" is not in Bay, Somalia, nor "Bristol Parkway" in Parkway, California."""
    start = mention.span[0]
    cities = (one for one in mentions if one.span[0] == 0 and one.span[1] <= start and one.is_a_city)
    return not (mention.firm or mention.covered or mention.area.level is Level.COUNTRY) and any(
        city.span[1] == start or city.score > mention.score for city in cities
    )


def _likeliest(mentions: Sequence[Mention]) -> Mention | None:
    """Of "Starbucks Buffalo, NY", it is the town, though only the state is set off."""
    credible = [mention for mention in mentions if mention.credible]
    telling = (one for one in credible if not one.is_slight or (one.firm and one.area.level is Level.COUNTY))
    wider = [mention for mention in telling if mention.span[1] == credible[0].span[1]]
    return min(wider, key=lambda mention: mention.span[0]) if wider else next(iter(credible), None)


@lru_cache(_AREAS_REMEMBERED)
def _own_terms(words: str, name: str) -> frozenset[str]:
    return frozenset((*terms_of(words), *terms_of(fold(name))))


def _area_words(text: Text, mention: Mention) -> AreaWords:
    start, end = mention.span
    own = _own_terms(mention.words, mention.area.name)
    spans = [span for span in text.name_spans if span[0] <= start and end <= span[1]]
    # "Hotel, Paris" is not the Hotel Paris.
    if not spans or (mention.firm and mention.lead is None and mention.rest.category):
        return AreaWords(own)
    # A name may begin after "near", and may end in the middle of the areas: "Police Station of Fontvieille, Monaco".
    firsts = {spans[0][0], spans[-1][0], *(phrase.end for phrase in text.phrases_of(Role.NEAR))}
    wholes = {spans[0], spans[-1], *((first, at + 1) for first in firsts if first < start for at in range(start, end))}
    kind = text.kind_at(end)
    return AreaWords(own, [text.folded(*span) for span in wholes], kind and text.part(start, kind.end))
