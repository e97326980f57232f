"""The one feature vector, for names, addresses, kinds and areas from every source. A feature that is left out is 0."""

from collections.abc import Sequence
from math import log1p, log10

from thataway.core.place import Kind
from thataway.places.areas import is_area
from thataway.places.search.candidates.candidate import FITS_FROM, Candidate
from thataway.places.search.reading import Reading
from thataway.places.search.where.mentions import Mention
from thataway.places.search.where.scope import QueryAnchor
from thataway.places.search.words.kind_spans import KindSpan
from thataway.places.search.words.text import Mask, first, positions, runs, span, union
from thataway.places.sources.osm.tagging import is_fixture, is_stop, main_tag
from thataway.places.vocabulary.categories import main_kind
from thataway.places.vocabulary.kinds import lineage
from thataway.places.vocabulary.meanings import Role
from thataway.places.vocabulary.weights import HINT

type Features = dict[str, float]

_NEXT_DOOR_M = 250


class Featuriser:
    """For one query. Counts go in as logarithms."""

    def __init__(self, reading: Reading) -> None:
        self._query, self._mentions = reading.query, reading.mentions
        self._marks = marks = reading.marks
        self._text = text = marks.text
        # The first word has a capital whatever it is.
        self._capitals = text.capitalised & ~marks.minor & ~(0 if text.capitalised & 2 or marks.proper & 1 else 1)
        self._plain = marks.core & ~marks.kind_words & ~text.digits
        self._wishes = marks.role(Role.WISH, Role.ATTRIBUTE, Role.TIME)
        self._fillers = marks.role(Role.FILLER) & ~marks.minor & ~text.capitalised
        self._placed = union(mask for mask, _ in marks.placings)
        self._shared = {
            "query has no capitals": not text.capitalised >> 1,
            "query is all capitals": not marks.core & text.whole_words & ~text.capitalised & ~text.digits,
            "query has small words": log1p((marks.minor & ~text.capitalised).bit_count()),
            "query has a plural kind": bool(marks.plurals),
            "query has a need": bool(marks.implied),
            "query is unspaced": bool(text.characters),
        }

    def describe(self, candidates: Sequence[Candidate]) -> None:
        """Gives each its features."""
        for candidate in candidates:
            candidate.features = found = {f"is {candidate.interpretation}": 1, **self._shared}
            subject = self._marks.core & ~candidate.scope.mask
            self._left_over(candidate, found)
            if candidate.area:
                self._area(candidate.area, found)
                continue
            self._place(candidate, subject, found)
            self._where(candidate, found)
            if candidate.kind:
                self._kind(candidate, candidate.kind, subject, found)
            elif candidate.match.mask:
                self._name(candidate, subject, found)
            if anchor := candidate.scope.anchor:
                self._anchor(candidate, anchor, found)
        self._rivals([one for one in candidates if one.match.mask & ~one.scope.mask & self._plain])

    def _rivals(self, named: Sequence[Candidate]) -> None:
        """How each name stands among the others that were found."""
        for candidate in named:
            match, found = candidate.match, candidate.features
            own = match.mask & ~candidate.scope.mask & self._plain
            sharing = [one.match for one in named if not own & ~one.match.mask and one.record.id != match.record.id]
            others = [one for one in sharing if one.record.point.distance_to(candidate.point) > _NEXT_DOOR_M]
            found["is alone with its words"] = (not others) * min(1, candidate.scope.matcher.weigh(own & ~match.loose))
            if sharing:
                found["other names with its words"] = log1p(len({one.name for one in others} - {match.name}))
                found["namesakes"] = log1p(len({one.record.id for one in others if one.name == match.name}))
                ids, far = ({one.record.id for one in some} for some in (sharing, others))
                found["neighbours with its words"] = log1p(len(ids - far))
                found["lead in prominence"] = match.record.prominence - max(one.record.prominence for one in sharing)

    def _left_over(self, candidate: Candidate, found: Features) -> None:
        marks, text, match, scope = self._marks, self._text, candidate.match, candidate.scope
        left, count, capitals = candidate.left & ~match.other_names, text.count, self._capitals
        named = match.mask | (candidate.kind_words if candidate.kind or not match.mask & ~scope.mask else 0)
        beside = left and text.beside(named | candidate.kind_words & text.beside(named)) & left
        if candidate.left:
            found["words in other names"] = log1p(count(candidate.left & match.other_names & marks.core))
            found["left wishes"] = log1p(count(left & self._wishes))
            found["left fillers"] = log1p(count(left & self._fillers))
            found["capitalised wording beside"] = count(beside & capitals & marks.wording & ~marks.units)
        if not (left := left & marks.core):
            found["accounts for all"] = 1
            return
        subject, weigh = marks.core & ~(scope.town.mask if scope.town else 0), scope.matcher.weigh
        plain, kinds, own = left & self._plain, left & marks.kind_words, match.mask & ~scope.mask
        found["left share"] = weigh(left) / weigh(subject | left)
        found["left early"] = _earliness(left, subject) / _earliness(subject | left, subject)
        found["left words"], found["left one word"] = log1p(count(left)), count(left) <= 1
        found["left digits"], found["left acronym"] = bool(left & text.digits), bool(left & text.acronyms)
        found["left in the placing"] = log1p(count(left & self._placed))
        found["left site"] = log1p(count(candidate.left_sites & left))
        found["left only parts of words"] = not left & ~text.compounds
        found["left only after the name"] = left & -left > own > 0
        found["left just before the name"] = bool(own and left & text.beside(match.mask) & match.mask - 1 & ~match.mask)
        found["left after the town"] = bool(scope.town and not left & span(0, scope.town.own.bit_length()))
        if plain:
            found["left proper, capitalised"] = log1p(count(plain & marks.proper & text.capitalised))
            found["left unknown, capitalised"] = log1p(count(plain & capitals & scope.matcher.unknown))
            found["left ordinary, lower case"] = log1p(count(plain & ~marks.proper & ~capitals & ~text.characters))
            found["left known to the map"] = log1p(weigh(plain & ~scope.matcher.unknown))
            found["rarest word left"] = scope.matcher.rarest(plain)
            found["capitalised beside"] = bool(beside & plain & capitals)
        if kinds:
            found["left kinds, capitalised"] = log1p(count(kinds & capitals))
            found["left kinds, lower case"] = log1p(count(kinds & ~capitals))
            found["left only a plural kind"] = not left & ~kinds and bool(kinds & marks.plurals & ~capitals)
            found["left implied kinds"] = log1p(count(kinds & marks.implied))
            found["left weak kinds"] = log1p(count(kinds & marks.weak_kinds))
            found["left first kind"] = _opens(left, marks.kind_words & subject)
            found["capitalised kind beside"] = bool(beside & kinds & capitals)
        # The "Stadt" of "Stadttheater" only describes.
        is_modifier = not left & ~text.compounds and bool(left << 1 & candidate.kind_words & ~text.whole_words)
        for title in marks.titles:
            if title & (named | candidate.kind_words) & subject and (unmatched := title & left):
                found["left of its title"] = weigh(unmatched) / weigh(title & (subject | left))
                found["left of a title that is all"] = not marks.core & ~scope.mask & ~title and not is_modifier
        if areas := [one for one in self._mentions if one.own & left]:
            found["left area"] = _evidence(areas)
            found["left area, not covered"] = _evidence([one for one in areas if not one.covered])

    def _place(self, candidate: Candidate, subject: Mask, found: Features) -> None:
        record, marks, count, scope = candidate.record, self._marks, self._text.count, candidate.scope
        found["prominence"], found["fame"], found["size"] = record.prominence, record.fame, _far(10 * record.radius_m)
        found["stop"], found["fixture"] = is_stop(record.tags), is_fixture(record)
        found["street"], found["area"] = record.kind is Kind.STREET, is_area(record)
        found["settlement"] = record.kind in (Kind.TOWN, Kind.DISTRICT, Kind.STATE)
        found["no kind"] = record.kind is Kind.POINT_OF_INTEREST and not record.categories
        found["brand"], found["unnamed"] = "brand" in record.tags, "name" not in record.tags
        if kinds := candidate.kind_words & ~scope.mask:
            found["kind words"] = log1p(count(kinds))
            found["kind words outside the name"] = log1p(count(kinds & ~candidate.match.mask))
        # A kind that only its name speaks for says no more than the name has, where that is the one asked for.
        is_named = candidate.match.is_exact and not candidate.kind
        keys = [key for key in record.categories if not (is_named and key.startswith(HINT))]
        if fits := [(one, fit) for one in marks.kinds if one.mask & ~scope.mask and (fit := one.fit(keys))]:
            head = 1 << next(runs(marks.kind_words & ~scope.mask)).bit_length() >> 1
            found["fits, summed"] = log1p(sum([fit * fit for _, fit in fits]))
            found["fit of the head word"] = max([fit * bool(kind.mask & head) for kind, fit in fits])
            fitting = {key for kind, fit in fits for key in keys if kind.weights.get(key) == fit >= FITS_FROM}
            found["rarity of what fits"] = max(map(scope.matcher.rarity, fitting), default=0)
            main = list(lineage(main_kind(record.tags)))
            found["fit of its main kind"] = max([kind.fit(main) for kind, _ in fits])
        if candidate.fact_words | candidate.address_words:
            found["fact words"] = log1p(count(candidate.fact_words))
            found["address words"] = log1p(count(candidate.address_words & ~(scope.town.mask if scope.town else 0)))
        if candidate.nearby_words:
            found["nearby distance"] = _far(candidate.nearby_m)
            found["nearby words come first"] = _opens(candidate.nearby_words, subject)
        if marks.postcodes and record.tags.get("addr:postcode"):
            found["postcode agrees" if marks.postcodes & candidate.address_words else "postcode differs"] = 1

    def _where(self, candidate: Candidate, found: Features) -> None:
        scope, region_code = candidate.scope, self._query.region_code
        if town := scope.town:
            found["in a named town"] = 1
            found["town may be part of a name"] = town.is_in_a_name
            found["town is in the name"] = bool(town.own & candidate.match.mask)
            found["town is partly covered"] = not (town.covered and town.covered.wholly)
            found["outside the town"] = _far(candidate.outside_m)
        elif scope.town_zone:
            found["in a named town"] = 1  # A shape is as good as a town.
        elif scope.bias:
            beyond_m = max(0, scope.bias.centre.distance_to(candidate.point) - (scope.bias.radius_m or 0))
            found["has a bias"], found["far from the bias"] = 1, _far(beyond_m / 3)
        else:
            found["says no town"] = 1
            found["says nowhere"] = not (scope.anchor or candidate.nearby_words or candidate.address_words)
        if region_code:
            found["in the region asked for"] = region_code == candidate.record.locality.country_code
        if taken := [one for one in self._mentions if one.own & candidate.match.mask and not one.covered]:
            found["name is a far area"] = _evidence(taken)

    def _name(self, candidate: Candidate, subject: Mask, found: Features) -> None:
        marks, text, match, scope = self._marks, self._text, candidate.match, candidate.scope
        own, left = match.mask & ~scope.mask, candidate.left & marks.core
        telling = own & marks.core & ~marks.kind_words
        found["name exact"], found["name exact and all"] = match.is_exact, bool(match.is_exact and telling and not left)
        found["name share"], found["name lacks a word"] = match.share, match.missing
        found["name weight"] = log1p(scope.matcher.weigh(own) * match.similarity)
        found["name words"] = log1p(text.count(own & marks.core))
        found["name of one word"] = " " not in match.name and match.name.isascii()
        found["name is a minor one"] = 1 - match.name_weight
        found["name is of a business"] = bool(main_tag(candidate.record.tags))
        found["name is only ordinary words"], found["name is only kinds"] = not own & marks.proper, not telling
        found["name is implied kinds"] = bool(own & marks.implied) and not telling
        found["name with proper words and its kind"] = bool(own & marks.proper and candidate.kind_words & ~scope.mask)
        found["rarest word matched"] = scope.matcher.rarest(telling & ~match.slips & ~scope.matcher.unknown)
        found["name capitalised"] = text.count(own & self._capitals) / max(1, text.count(own & ~marks.minor))
        found["name is lower case"] = bool(marks.titles) and not own & (text.capitalised | text.characters)
        found["name is a whole title"] = any(title & telling and not title & subject & ~own for title in marks.titles)
        found["name comes first"], found["name reordered"] = _opens(match.mask, subject), match.is_reordered
        found["approximate"] = match.approximate is not None
        found["name with a need left"] = bool(left & marks.implied & ~marks.guides)
        last = 1 << subject.bit_length() >> 1 & marks.kind_words & ~candidate.kind_words & ~(own * match.is_exact)
        found["is not the kind that ends the query"] = bool(last and candidate.record.categories)
        if match.loose:
            found["words translated"] = log1p(text.count(match.loose & ~marks.proper))
            found["name has typos"] = match.slips.bit_count()
            found["typo is a known word"] = bool(match.slips & ~(scope.matcher.unknown & marks.proper))

    def _kind(self, candidate: Candidate, kind: KindSpan, subject: Mask, found: Features) -> None:
        marks, match, scope, listing = self._marks, candidate.match, candidate.scope, candidate.listing
        assert listing
        head, *others = (one.record for one in listing.places)
        found[f"kind is {kind.topic or 'named'}"], found["kind is implied"] = 1, kind.topic is not None
        found["kind fit"], found["kind strength"] = kind.fit(candidate.record.categories), kind.strength
        found["kind is a word of names"] = not kind.mask & ~marks.weak_kinds
        found["kind is plural"] = bool(kind.mask & marks.plurals)
        found["kind capitalised"] = bool(kind.mask & self._capitals)
        found["kind length"] = log1p(self._text.count(kind.mask))
        found["words before the kind"] = log1p((subject & span(0, first(kind.mask))).bit_count())
        found["kind comes first"] = _opens(kind.mask, subject)
        after = kind.mask << 1 & candidate.left & ~self._text.commas
        found["kind before a kind"], found["kind before a word"] = (
            bool(after & marks.kind_words),
            bool(after & self._plain),
        )
        agreeing = {one.mask for one in marks.kinds if not one.mask & kind.mask and one.fit(listing.keys) >= FITS_FROM}
        found["kinds that agree"] = log1p(len(agreeing))
        found["kind rarity"] = min(map(scope.matcher.rarity, listing.keys))
        found["kind heads its list"], found["kind has one place"] = candidate.record.id == head.id, not others
        found["kind lead"] = max(0, candidate.record.prominence - max((one.prominence for one in others), default=0))
        title = union(title for title in marks.titles if title & kind.mask)
        found["kind is in a title"] = bool(title & ~kind.mask & ~scope.mask & ~self._text.compounds)
        found["kind is titled after the town"] = bool(scope.town and title & scope.town.own)
        found["kind with proper left"] = bool(candidate.left & marks.proper)
        found["kind with ordinary left"] = bool(candidate.left & marks.core) and not candidate.left & (
            marks.proper | self._capitals
        )
        if match.mask:
            found["kind word in the name"] = log1p(scope.matcher.weigh(match.mask & subject & marks.implied))
            found["kind with the town's name"] = bool(scope.town and match.mask & scope.town.own) * match.share
        if telling := match.mask & subject & ~marks.kind_words:
            found["kind with name words"] = log1p(scope.matcher.weigh(telling) * match.similarity)
            found["kind with share of name"], found["kind with a minor name"] = match.share, 1 - match.name_weight

    def _anchor(self, candidate: Candidate, anchor: QueryAnchor, found: Features) -> None:
        own, match = (candidate.match.mask | candidate.kind_words) & ~anchor.mask, anchor.match
        found["has an anchor"], found["anchor marked"], found["anchor near"] = 1, anchor.is_marked, anchor.is_near
        found["anchor distance"] = distance = _far(candidate.distance_m or 0)
        found["name far from anchor"] = distance * (not candidate.kind and not anchor.is_near)
        found["anchor comes first"] = first(anchor.mask) < first(own or 1)
        found["anchor weight"], found["anchor lag"] = (
            log1p(candidate.scope.matcher.weigh(anchor.mask)),
            log1p(anchor.lag),
        )
        found["anchor is an area"] = match is None or is_area(match.record)
        if match:
            found["anchor exact"], found["anchor name is a minor one"] = match.is_exact, 1 - match.name_weight
            found["anchor size"], found["anchor prominence"] = _far(10 * match.record.radius_m), match.record.prominence

    def _area(self, mention: Mention, found: Features) -> None:
        found["area score"], found["area quality"] = mention.score, mention.quality
        found["area is covered"], found["area is qualified"] = mention.covered is not None, mention.mask != mention.own
        found["area has a kind word"] = bool(mention.own & self._marks.kind_words)
        if bias := self._query.bias:
            beyond_m = max(0, bias.centre.distance_to(mention.area.point) - mention.area.radius_m)
            found["area far from the bias"] = _far(beyond_m / 300)


def is_near(one: Candidate, other: Candidate) -> bool:
    return one.point.distance_to(other.point) <= _NEXT_DOOR_M


def _opens(mask: Mask, words: Mask) -> bool:
    """Whether it has the first of them."""
    return bool(mask & words & -words)


def _evidence(mentions: Sequence[Mention]) -> float:
    return max([0, *(one.evidence for one in mentions)])


def _earliness(mask: Mask, subject: Mask) -> float:
    """A pile of keywords starts with what it is about."""
    return sum([1 / (1 + (subject & (1 << at) - 1).bit_count()) for at in positions(mask)])


def _far(metres: float) -> float:
    """0 for none, about 0.5 for a kilometre, and 1 for ten."""
    return log10(1 + metres / 100) / 2
