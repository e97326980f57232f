"""Settles the area: finds the town, state or country that a query names, and what is left of the query without it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from thataway.places.gazetteer.area import Area, AreaParse, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.query import Query
from thataway.places.search.coverage import Covered, Sources
from thataway.places.search.edges import EdgeReader
from thataway.places.search.text import COMMA, Span, Text
from thataway.places.terms import MINOR
from thataway.places.vocabulary.lexicon import lexicon
from thataway.places.vocabulary.meanings import Role

# An installed town is taken before a namesake with up to a hundred times its people.
_INSTALLED_BONUS = 0.2
_CLOSE_CALL = 0.03
_SLIGHT_BELOW = 0.3
_SHORTEST_POSTCODE = 3
_MOST_ENDS = 5
_SIZEABLE, _WELL_KNOWN, _RENOWNED = 0.45, 0.55, 0.72
_HAS_LANDMARKS = 0.6
_OVERLAP_M = 30_000
_LEADS_TO_A_PLACE = (Role.IN, Role.NEAR)


class Mention(NamedTuple):
    """Some words of a query, read as an area."""

    area: Area
    span: Span
    words: str
    rest: Text
    """The query without those words, or the "in" or "near" before them."""
    lead: Role | None
    """That "in" or "near"."""
    firm: bool
    """A comma or a preposition sets the words off. Otherwise they may as well be part of a name."""
    credible: bool
    """Even if nothing is found there, the words are very likely an area."""
    score: float
    covered: Covered | None
    greater: Area | None = None
    """A likelier namesake that was passed over because no region covers it."""

    @property
    def is_slight(self) -> bool:
        """So small or so obscurely named that the words may well mean a quarter or a park in a city."""
        return self.score < _SLIGHT_BELOW

    @property
    def is_a_city(self) -> bool:
        return self.area.is_settlement and self.score >= _HAS_LANDMARKS

    def __str__(self) -> str:
        where = self.covered.zone if self.covered else f"{self.area.name}, {self.area.country_code}: not covered"
        return f'{where}, {"firm" if self.firm else "loose"}, score {self.score:.2f}, leaving "{self.rest}"'


class Settler:
    def __init__(self, gazetteer: Gazetteer, sources: Sources) -> None:
        self._gazetteer = gazetteer
        self._sources = sources
        self._edges = EdgeReader(gazetteer)

    def mentions(self, text: Text, query: Query) -> list[Mention]:
        """The firm ones first, then those that take most words. Each stretch of words is read as one area."""
        mentions: dict[Span, Mention | None] = {}
        stretches = list(_stretches(text))
        for at_end, (start, end) in product((True, False), stretches):
            for span, readings in self._edges.areas(text, (start, end), query, at_end=at_end):
                if span not in mentions and span != (0, len(text)):
                    mentions[span] = self._mention(text, span, readings, query)
            if any(one and (one.firm or (one.covered and one.score >= _WELL_KNOWN)) for one in mentions.values()):
                break
        return _in_order(list(filter(None, mentions.values())))

    def names_only_areas(self, text: Text) -> bool:
        """A quick test that rules out most texts."""
        return self._edges.reach(text, (0, len(text)), at_end=True) == len(text)

    def is_renowned(self, text: Text) -> bool:
        """Whether a text is the name of a place that everybody knows."""
        return any(
            area.prominence >= _RENOWNED and quality == 1
            for area, quality, _ in self._gazetteer.named(text.folded())[:1]
        )

    def unknown_qualifier(self, text: Text) -> Span | None:
        """The unknown county or region after the installed town of "Tesco, Newport, Wentloog"."""
        for start, end in pairwise([*text.commas()[1:], len(text)]):
            is_unknown = text.glued(start, end).isalpha() and not self._gazetteer.named(text.folded(start, end))
            if is_unknown and not text.part(start, end).phrases and self._installed_town_before(text, start):
                return start, end
        return None

    def _installed_town_before(self, text: Text, comma: int) -> bool:
        """Whether all that stands between this comma and the one before is the name of an installed town."""
        edges = [0, *text.commas()]
        if comma not in edges[1:]:
            return False
        named = self._gazetteer.named(text.folded(edges[edges.index(comma) - 1], comma))
        towns = (area for area, quality, _ in named if area.level is Level.TOWN and quality >= BELIEVABLE_QUALITY)
        return any(map(self._sources.installed_for, towns))

    def misspelt(self, text: Text, query: Query) -> Mention | None:
        """An area with a typo, after a comma or "in"."""
        end = text.name_spans[-1][1] if text.name_spans else 0
        for start in sorted({*text.commas(), *(phrase.end for phrase in text.phrases_of(*_LEADS_TO_A_PLACE))})[-2:]:
            if start < end and (
                found := self._gazetteer.find_misspelt(str(text.part(start, end)), query.bias, query.region_code)
            ):
                if found.area.is_settlement and self._installed_town_before(text, start):
                    continue  # What follows a town is its county or region, and not a slip for some other town.
                reading = AreaParse((), (found.area,), BELIEVABLE_QUALITY, True, True, found.area.prominence)
                return self._mention(text, (start, end), [reading], query)
        return None

    def _mention(self, text: Text, span: Span, readings: Sequence[AreaParse], query: Query) -> Mention | None:
        start, end = span
        # In "near Union Station", the words are the start of a name.
        opens_a_name = text.kind_at(end) is not None or (start > 0 and _runs_on(text, end))
        lead = next((phrase for phrase in text.phrases_of(*_LEADS_TO_A_PLACE) if phrase.end == start), None)
        lead = None if text.tokens[start].gap == COMMA or opens_a_name else lead
        after = next((phrase for phrase in text.phrases_of(Role.AFTER_NEAR) if phrase.start == end), None)
        is_known = any(phrase.start <= start < phrase.end for phrase in text.phrases)
        if start == 0:
            firm = after is not None or (end in text.commas() and not is_known and len(readings[0].chain) > 1)
        else:
            firm = _follows_a_comma(text, start) or (lead is not None and lead.start > 0)
        readings = [reading for reading in readings if firm or reading.quality >= BELIEVABLE_QUALITY]
        # "Park", "Nice" and "Best" are towns, and more often just words.
        if not readings or (is_known and not firm and readings[0].area.prominence < _WELL_KNOWN):
            return None
        best = readings[0]
        chosen, covered = self._choose(readings, query)
        is_another = chosen is not best and chosen.area.point.distance_to(best.area.point) > max(
            _OVERLAP_M, chosen.area.radius_m
        )
        greater = best.area if is_another and best.score - chosen.score > _CLOSE_CALL else None
        rest = text.without(lead.start if lead else start, after.end if after else end)
        role = Role.NEAR if after else lead.role if lead else None
        credible = (
            firm
            or (covered is not None and bool(rest.category))
            or (len(chosen.chain) > 1 and not is_known)
            or _is_credible_alone(
                chosen, rest, at_end=start > 0 and not opens_a_name, is_code=text.tokens[start].typed.isupper()
            )
        )
        return Mention(
            chosen.area, span, text.folded(*span), rest, role, firm, credible, chosen.score, covered, greater
        )

    def _choose(self, readings: Sequence[AreaParse], query: Query) -> tuple[AreaParse, Covered | None]:
        best = readings[0]
        is_pointed_at = query.bias and query.bias.centre.distance_to(best.area.point) <= best.area.radius_m + _OVERLAP_M
        for reading in readings:
            is_abroad = best.area.country_code == query.region_code != reading.area.country_code
            if best.score - reading.score > (_CLOSE_CALL if is_pointed_at or is_abroad else _INSTALLED_BONUS):
                continue
            # The state of New York being covered does not make the city so.
            if reading.area.key not in best.area.lineage and (covered := self._sources.installed_for(reading.area)):
                return reading, covered
        return best, self._sources.beyond_for(best.area)


def _runs_on(text: Text, end: int) -> bool:
    """Whether a word that may be part of a name comes next."""
    if end == len(text) or text.tokens[end].gap == COMMA or any(phrase.start == end for phrase in text.phrases):
        return False
    return text.tokens[end].word not in lexicon().clause_words


def _follows_a_comma(text: Text, start: int) -> bool:
    """A postcode may come between them: "Markt 1, 52062 Aachen"."""
    before = text.tokens[start - 1]
    is_postcode = before.gap == COMMA and before.word.isdigit() and len(before.word) >= _SHORTEST_POSTCODE
    return is_postcode or text.tokens[start].gap == COMMA


def _is_credible_alone(reading: AreaParse, rest: Text, *, at_end: bool, is_code: bool) -> bool:
    """ "Starbucks Paris" and "hotels Buxton" name a town. "Statue of Liberty" and "Golden Gate Park" do not."""
    if not rest or (at_end and rest.tokens[-1].word in MINOR):
        return False
    if rest.category:
        return at_end or rest.asks_for_many or (reading.area.is_settlement and reading.score >= _HAS_LANDMARKS)
    is_address = at_end and any(token.word[0].isdigit() for token in rest.tokens)
    return is_address or reading.score >= (_SIZEABLE if at_end else _WELL_KNOWN if is_code else _RENOWNED)


def _stretches(text: Text) -> Iterator[Span]:
    """The parts of a query at whose edge an area may stand: all of it, and what comes before other wording."""
    ends = [len(text)]
    for phrase in reversed(text.phrases):
        if phrase.end == ends[-1] and phrase.start:
            ends.append(phrase.start)
    ends += [phrase.start for phrase in text.phrases_of(Role.NEAR, Role.AFTER_NEAR, Role.UNCHECKED) if phrase.start]
    # "Hotels in Lyon with a sauna"
    clauses = lexicon().clause_words
    ends += [at for at, (word, _, _) in enumerate(text.tokens) if at > 1 and word in clauses]
    start = max((start for start, _ in text.name_spans), default=0)
    yield from ((0, end) for end in list(dict.fromkeys(ends))[:_MOST_ENDS])
    starts = {start, *(phrase.end for phrase in text.phrases_of(Role.NEAR)[:1])} - {0, len(text)}
    yield from ((at, len(text)) for at in sorted(starts))


def _in_order(mentions: list[Mention]) -> list[Mention]:
    # In "Aldi Aachen, Germany", the comma vouches for the town as well.
    firm_ends = {mention.span[1] for mention in mentions if mention.firm}
    return sorted(
        mentions,
        key=lambda m: (
            not (m.firm or (m.covered and m.span[1] in firm_ends)),
            m.span[0] - m.span[1],
            m.covered is None,
            -m.score,
        ),
    )
