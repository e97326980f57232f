"""The one feature vector, for names, addresses, kinds and areas from every source. A feature that is left out is 0."""

import math
from collections.abc import Sequence

from thataway.core.place import Kind
from thataway.places.areas import is_area
from thataway.places.query import Query
from thataway.places.search.annotation import Annotation
from thataway.places.search.candidate import FITS_FROM, Candidate
from thataway.places.search.matching import NEARLY_WHOLE
from thataway.places.search.mentions import Mention
from thataway.places.search.scope import QueryAnchor
from thataway.places.search.text import Mask, first, hull, positions, runs, span, union
from thataway.places.sources.osm.tagging import is_stop, main_tag
from thataway.places.vocabulary.categories import main_kind
from thataway.places.vocabulary.kinds import lineage
from thataway.places.vocabulary.meanings import Role
from thataway.places.vocabulary.needs import Topic

type Features = dict[str, float]

_NEXT_DOOR_M = 250
_OWN_NAME = 0.85
"""Below this lie former names, operators and descriptions."""


class Featuriser:
    """For one query."""

    def __init__(self, query: Query, marks: Annotation, mentions: Sequence[Mention]) -> None:
        self._query, self._marks, self._mentions = query, marks, mentions
        text = self._text = marks.text
        # The first word has a capital whatever it is.
        self._capitals = text.capitalised & ~marks.minor & ~(0 if text.capitalised & 2 or marks.proper & 1 else 1)
        self._plain = marks.core & ~marks.kind_words & ~text.digits
        self._facts, self._placing = marks.role(Role.FACT), marks.role(Role.NEAR, Role.AFTER_NEAR)
        self._wishes = marks.role(Role.WISH, Role.ATTRIBUTE, Role.TIME)
        self._fillers = marks.role(Role.FILLER) & ~marks.minor & ~text.capitalised
        self._placed = union(mask for mask, _ in marks.placings)
        self._word_parts = (later_parts := text.all & ~text.whole_words) | later_parts >> 1
        self._shared = {
            "query length": _damped(text.count(marks.core)),
            "query has no capitals": not text.capitalised >> 1,
            "query has a plural kind": bool(marks.plurals),
            "query has a need": bool(marks.implied),
            "query is unspaced": bool(text.characters),
        }

    def describe(self, candidates: Sequence[Candidate]) -> None:
        """Gives each its features."""
        for candidate in candidates:
            candidate.features = self._features(candidate)
        self._rivals(candidates)

    def _rivals(self, candidates: Sequence[Candidate]) -> None:
        """How each name stands among the others that were found."""
        named = [one for one in candidates if one.match.mask & ~one.scope.mask & self._plain]
        whole = union(one.match.mask & ~one.match.loose for one in named if one.match.share >= NEARLY_WHOLE)
        opening = union(one.match.mask & ~one.match.slips for one in named) & self._marks.proper & 1
        for candidate in candidates:
            left, weigh = candidate.left & self._plain, candidate.scope.matcher.weigh
            candidate.features["left names another place"] = _damped(weigh(left & whole))
            candidate.features["left opens another name"] = _damped(weigh(left & opening))
        for candidate in named:
            match, found = candidate.match, candidate.features
            own = match.mask & ~candidate.scope.mask & self._plain
            sharing = [one for one in named if not own & ~one.match.mask and one.record.id != match.record.id]
            others = [one for one in sharing if not is_near(one, candidate)]
            found["other names with its words"] = _damped(len({one.match.name for one in others} - {match.name}))
            found["namesakes"] = _damped(len({one.point for one in others if one.match.name == match.name}))
            found["neighbours with its words"] = _damped(
                len({one.point for one in sharing} - {one.point for one in others})
            )
            found["lead in prominence"] = match.record.prominence - max(
                (one.record.prominence for one in sharing), default=match.record.prominence
            )
            found["is alone with its words"] = (not others) * min(1, candidate.scope.matcher.weigh(own & ~match.loose))

    def _features(self, candidate: Candidate) -> Features:
        found: Features = {f"is {candidate.interpretation}": 1, **self._shared}
        self._left_over(candidate, found)
        if candidate.area:
            self._area(candidate.area, found)
            return found
        self._place(candidate, found)
        self._where(candidate, found)
        if candidate.match.mask:
            self._name(candidate, found)
        if candidate.kind:
            self._kind(candidate, found)
        if anchor := candidate.scope.anchor:
            self._anchor(candidate, anchor, found)
        return found

    def _left_over(self, candidate: Candidate, found: Features) -> None:
        marks, text, match, scope = self._marks, self._text, candidate.match, candidate.scope
        left, count, capitals = candidate.left & ~match.other_names, text.count, self._capitals
        found["words in other names"] = _damped(count(candidate.left & match.other_names & marks.core))
        found["left wishes"] = _damped(count(left & self._wishes))
        found["left fillers"] = _damped(count(left & self._fillers))
        found["asks a fact"] = bool(left & self._facts)
        found["left near"] = bool(left & self._placing) and not (scope.anchor or scope.is_near_town)
        named = match.mask | (candidate.kind_words if candidate.kind or not match.mask & ~scope.mask else 0)
        beside = text.beside(named | candidate.kind_words & text.beside(named)) & left
        found["capitalised wording beside"] = count(beside & capitals & marks.wording & ~marks.units)
        if not (left := left & marks.core):
            found["accounts for all"] = 1
            return
        subject, weigh = marks.core & ~(scope.town.mask if scope.town else 0), scope.matcher.weigh
        plain, proper = left & self._plain, left & marks.proper
        found["left share"] = weigh(left) / weigh(subject | left)
        found["left proper, capitalised"] = _damped(count(proper & text.capitalised))
        found["left proper, lower case"] = _damped(count(proper & ~text.capitalised))
        found["left ordinary, capitalised"] = _damped(count(plain & ~proper & capitals))
        found["left ordinary, lower case"] = _damped(count(plain & ~proper & ~capitals & ~text.characters))
        found["left characters"] = _damped(count(plain & text.characters))
        found["left known to the map"] = _damped(weigh(plain & ~scope.matcher.unknown))
        found["left kinds, capitalised"] = _damped(count(left & marks.kind_words & capitals))
        found["left kinds, lower case"] = _damped(count(left & marks.kind_words & ~capitals))
        found["left early"] = _earliness(left, subject) / _earliness(subject | left, subject)
        found["left in the placing"] = _damped(count(left & self._placed))
        found["left site"] = _damped(count(candidate.left_sites & left))
        found["left implied kinds"] = _damped(count(left & marks.implied))
        own = (named | candidate.kind_words) & subject
        for title in marks.titles:
            if title & own and (unmatched := title & left):
                found["left of its title"] = weigh(unmatched) / weigh(title & (subject | left))
                found["left of a title that is all"] = (
                    not subject & ~title & ~(scope.anchor.mask if scope.anchor else 0)
                )
        found["rarest word left"] = max([scope.matcher.weights[at] for at in positions(plain)], default=0)
        found["left only parts of words"] = not left & ~self._word_parts
        found["left only after the name"] = left & -left > match.mask & ~scope.mask > 0
        found["left digits"] = bool(left & text.digits)
        found["left first word"] = bool(left & subject & -subject)
        found["left first kind"] = bool(left & (kinds := marks.kind_words & subject) & -kinds)
        found["left plural"] = bool(left & marks.plurals)
        found["proper beside"] = bool(beside & proper)
        found["capitalised beside"] = bool(beside & plain & capitals)
        found["word beside"] = bool(beside & plain)
        found["kind beside"] = bool(beside & marks.kind_words)
        found["capitalised kind beside"] = bool(beside & marks.kind_words & capitals)
        found["left after the town"] = bool(scope.town and not left & span(0, scope.town.own.bit_length()))
        found["left in another part"] = not left & ~self._other_parts(match.mask | candidate.kind_words)
        others = [one for one in self._mentions if one.own & left]
        found["left area"] = max((max(0, one.evidence) for one in others), default=0)
        found["left area, not covered"] = max((max(0, one.evidence) for one in others if not one.covered), default=0)

    def _other_parts(self, mask: Mask) -> Mask:
        """The words that a comma parts from these."""
        commas = self._text.commas
        later = commas >> mask.bit_length() << mask.bit_length()
        earlier = commas & span(0, first(mask) + 1)
        return (span(first(later), len(self._text)) if later else 0) | span(0, max(0, earlier.bit_length() - 1))

    def _place(self, candidate: Candidate, found: Features) -> None:
        record, marks, count = candidate.record, self._marks, self._text.count
        found["prominence"], found["fame"] = record.prominence, record.fame
        found["stop"] = is_stop(record.tags)
        found["street"] = record.kind is Kind.STREET
        found["area"] = is_area(record)
        found["settlement"] = record.kind in (Kind.TOWN, Kind.DISTRICT, Kind.STATE)
        found["no kind"] = record.kind is Kind.POINT_OF_INTEREST and not record.categories
        found["brand"] = "brand" in record.tags
        found["unnamed"] = "name" not in record.tags
        kinds = candidate.kind_words & ~candidate.scope.mask
        found["kind words"] = _damped(count(kinds))
        found["kind words outside the name"] = _damped(count(kinds & ~candidate.match.mask))
        found["first kind fits"] = bool(kinds & (asked := marks.kind_words & ~candidate.scope.mask) & -asked)
        if marks.kinds and record.categories:
            fits = [(kind, kind.fit(record.categories)) for kind in marks.kinds if kind.mask & ~candidate.scope.mask]
            opening = next(runs(marks.kind_words & ~candidate.scope.mask), 0)
            last_of_opening = 1 << opening.bit_length() >> 1
            found["fits, summed"] = _damped(sum(fit * fit for _, fit in fits))
            found["fit of the head word"] = max((fit for kind, fit in fits if kind.mask & last_of_opening), default=0)
            found["fit of the first kind"] = max(
                (fit for kind, fit in fits if kind.mask & opening & -opening), default=0
            )
            found["fit of the name's kind word"] = max(
                (fit for kind, fit in fits if kind.mask & candidate.match.mask), default=0
            )
            fitting = {
                key
                for kind, fit in fits
                if fit >= FITS_FROM
                for key in record.categories
                if kind.weights.get(key) == fit
            }
            found["rarity of what fits"] = max(map(candidate.scope.matcher.rarity, fitting), default=0)
            main = list(lineage(main_kind(record.tags)))
            found["fit of its main kind"] = max((kind.fit(main) for kind, _ in fits), default=0)
        found["fact words"] = _damped(count(candidate.fact_words))
        found["a neighbour is named after it"] = candidate.is_eponym
        found["nearby distance"] = _distance(candidate.nearby_m)
        found["address words"] = _damped(
            count(candidate.address_words & ~(town.mask if (town := candidate.scope.town) else 0))
        )
        found["nearby words"] = _damped(count(candidate.nearby_words))
        found["nearby words come first"] = bool(
            candidate.nearby_words & (subject := marks.core & ~candidate.scope.mask) & -subject
        )
        if marks.postcodes and record.tags.get("addr:postcode"):
            found["postcode agrees" if marks.postcodes & candidate.address_words else "postcode differs"] = 1

    def _where(self, candidate: Candidate, found: Features) -> None:
        scope, query = candidate.scope, self._query
        if (town := scope.town) is None and scope.town_zone:
            found["in a named town"] = found["town evidence"] = 1  # A shape is as good as a town.
        elif town:
            found["in a named town"] = 1
            found["town evidence"] = town.evidence
            found["town may be part of a name"] = town.is_in_a_name
            found["town is in the name"] = bool(town.own & candidate.match.mask)
            found["town is partly covered"] = not (town.covered and town.covered.wholly)
            found["outside the town"] = _distance(candidate.outside_m)
        elif scope.bias:
            found["has a bias"] = 1
            beyond_m = max(0, scope.bias.centre.distance_to(candidate.point) - (scope.bias.radius_m or 0))
            found["far from the bias"] = _distance(beyond_m / 3)
        else:
            found["says nowhere"] = not (scope.anchor or candidate.nearby_words or candidate.address_words)
            found["says no town"] = 1
        found["in the region asked for"] = (
            bool(query.region_code) and query.region_code == candidate.record.locality.country_code
        )
        taken = (
            one for one in self._mentions if one is not town and one.own & candidate.match.mask and not one.covered
        )
        found["name is a far area"] = max((max(0, one.evidence) for one in taken), default=0)

    def _name(self, candidate: Candidate, found: Features) -> None:
        marks, text, match, scope = self._marks, self._text, candidate.match, candidate.scope
        own = match.mask & ~scope.mask
        telling = own & marks.core & ~marks.kind_words
        weigh = scope.matcher.weigh
        if candidate.kind:
            found["kind with name words"] = _damped(weigh(telling) * match.similarity)
            found["kind word in the name"] = _damped(weigh(own & marks.implied))
            found["kind with share of name"] = match.share * bool(telling)
            found["kind with a minor name"] = (1 - match.name_weight) * bool(telling)
            found["kind with a name that lacks a word"] = match.missing * bool(telling)
            found["kind with words only alike"] = _damped(text.count(match.loose & telling))
            found["kind with proper name words"] = _damped(text.count(telling & marks.proper))
            found["kind with the town's name"] = bool(scope.town and match.mask & scope.town.own) * match.share
            return
        found["name exact"] = match.is_exact
        found["name exact and all"] = match.is_exact and not candidate.left & marks.core and bool(telling)
        found["name exact, of a kind word"] = match.is_exact and not candidate.left & marks.core and not telling
        found["name share"] = match.share
        found["name similarity"] = match.similarity
        found["name lacks a word"] = match.missing
        found["name weight"] = _damped(weigh(own) * match.similarity)
        found["name telling weight"] = _damped(weigh(telling) * match.similarity)
        found["name proper words"] = _damped(text.count(own & marks.proper))
        found["rarest word matched"] = max(
            [scope.matcher.weights[at] for at in positions(telling & ~match.slips & ~scope.matcher.unknown)], default=0
        )
        found["proper word only alike"] = _damped(text.count(match.loose & marks.proper & ~scope.mask))
        found["words translated"] = _damped(text.count(match.loose & ~marks.proper))
        found["name is a whole title"] = any(
            title & telling and not title & marks.core & ~match.mask & ~scope.mask for title in marks.titles
        )
        found["name is lower case"] = bool(marks.titles) and not own & (text.capitalised | text.characters)
        found["name is implied kinds"] = bool(own & marks.implied) and not telling
        last = 1 << (marks.core & ~scope.mask).bit_length() >> 1
        found["is not the kind that ends the query"] = bool(
            last & marks.kind_words & ~candidate.kind_words
            and candidate.record.categories
            and not (match.is_exact and last & match.mask)
        )
        found["is not the kind that ends a title"] = found["is not the kind that ends the query"] and bool(
            last & text.capitalised
        )
        opens = match.is_exact and bool(telling & (opening := marks.core & ~scope.mask) & -opening)
        found["opens with a whole name"] = opens * weigh(telling) / max(1, weigh(telling))
        found["opens with a brand"] = opens and candidate.is_brand
        found["name is of a business"] = bool(main_tag(candidate.record.tags))
        found["name words"] = _damped(text.count(own & marks.core))
        found["name capitalised"] = text.count(own & self._capitals) / max(1, text.count(own & ~marks.minor))
        found["name is a minor one"] = 1 - match.name_weight
        found["name is not its own"] = match.name_weight < _OWN_NAME
        is_another_kind = own & marks.kind_words & ~candidate.kind_words & ~marks.implied
        found["has only the name of the kind"] = bool(is_another_kind and candidate.record.categories) * (
            1 - match.share
        )
        found["has only the name of a plural kind"] = bool(is_another_kind & marks.plurals)
        found["name is only kinds"] = not telling
        found["name is only the town"] = not own & ~marks.minor
        found["name is a plural kind"] = not telling and bool(own & marks.plurals)
        found["name has typos"] = match.slips.bit_count()
        found["typo is a known word"] = bool(match.slips & ~(scope.matcher.unknown & marks.proper))
        found["name reordered"] = match.is_reordered
        found["name scattered"] = _damped(text.count(hull(own) & candidate.left & marks.core))
        found["name crosses a comma"] = (
            bool(hull(match.mask) & text.commas & ~(match.mask & -match.mask)) and not match.number
        )
        found["name comes first"] = bool(match.mask & (subject := marks.core & ~scope.mask) & -subject)
        found["name follows near"] = bool(self._placing & span(0, first(match.mask))) and bool(
            candidate.left & marks.core
        )
        found["name follows in"] = bool(marks.role(Role.IN) & span(0, first(match.mask))) and bool(
            candidate.left & marks.core
        )
        found["word replaced"] = match.missing * bool(text.beside(match.mask) & candidate.left & self._plain)
        found["approximate"] = match.approximate is not None
        found["house missing"] = bool(match.number) and candidate.record.kind is Kind.STREET

    def _kind(self, candidate: Candidate, found: Features) -> None:
        kind, listing, marks = candidate.kind, candidate.listing, self._marks
        assert kind and listing  # noqa: PT018
        head, *others = (one.record for one in listing.places)
        found["kind fit"] = kind.fit(candidate.record.categories)
        found["kind strength"] = kind.strength
        found["kind is implied"] = kind.topic is not None
        found["kind is a guide's"] = kind.topic is Topic.GUIDE
        found["kind is plural"] = bool(kind.mask & marks.plurals)
        found["kind capitalised"] = bool(kind.mask & self._capitals)
        found["kind length"] = _damped(self._text.count(kind.mask))
        found["kind comes first"] = bool(kind.mask & (subject := marks.core & ~candidate.scope.mask) & -subject)
        found["kind rarity"] = min(map(candidate.scope.matcher.rarity, listing.keys))
        found["kind heads its list"] = candidate.record.id == head.id
        found["kind has one place"] = not others
        found["kind lead"] = max(0, candidate.record.prominence - max((one.prominence for one in others), default=0))
        found["kind only outside"] = listing.is_outside
        found["kind is in the placing"] = bool(kind.mask & self._placed)
        found["kind is in a title"] = any(
            title & kind.mask and title & ~kind.mask & ~candidate.scope.mask for title in marks.titles
        )
        found["kind is titled after the town"] = (town := candidate.scope.town) is not None and any(
            title & kind.mask and title & town.own for title in marks.titles
        )
        found["is some such place of the town"] = candidate.lacks_the_towns_name(marks)
        found["kind with ordinary left"] = bool(candidate.left & marks.core) and not candidate.left & (
            marks.proper | self._capitals
        )
        found["kind with proper left"] = bool(candidate.left & marks.proper)

    def _anchor(self, candidate: Candidate, anchor: QueryAnchor, found: Features) -> None:
        found["has an anchor"] = 1
        found["anchor is a kind before the kind"] = not anchor.is_marked and not anchor.mask & ~self._marks.kind_words
        found["anchor marked"] = anchor.is_marked
        found["anchor near"] = anchor.is_near
        found["anchor distance"] = _distance(candidate.distance_m or 0)
        found["name far from anchor"] = found["anchor distance"] * (not candidate.kind and not anchor.is_near)
        found["anchor in own address"] = bool(anchor.mask & candidate.address_words)
        found["anchor comes first"] = first(anchor.mask) < first(
            (candidate.match.mask | candidate.kind_words) & ~anchor.mask or 1
        )
        match = anchor.match
        found["anchor share"] = match.share * match.similarity if match else 1
        found["anchor weight"] = _damped(candidate.scope.matcher.weigh(anchor.mask))
        found["anchor is an area"] = match is None or is_area(match.record)
        if match:
            found["anchor exact"] = match.is_exact
            found["anchor name is a minor one"] = 1 - match.name_weight
            found["anchor lacks a word"] = match.missing
            found["anchor only alike"] = _damped(self._text.count(match.loose))
            found["anchor reordered"] = match.is_reordered
            far = (one for one in self._mentions if one.own & match.loose and not one.covered)
            found["anchor is like a far area"] = max((max(0, one.evidence) for one in far), default=0)
            found["anchor prominence"] = match.record.prominence
            found["anchor is a street"] = match.record.kind is Kind.STREET or bool(match.number)
            found["anchor is a stop"] = is_stop(match.record.tags)
            found["anchor has words beside"] = bool(
                self._text.beside(anchor.mask) & candidate.left & self._plain & self._capitals
            )

    def _area(self, mention: Mention, found: Features) -> None:
        area, query = mention.area, self._query
        found["area score"] = mention.score
        found["area quality"] = mention.quality
        found["area is covered"] = mention.covered is not None
        found["area is qualified"] = mention.mask != mention.own
        found["area is wording"] = not mention.own & self._plain
        found["area has a kind word"] = bool(mention.own & self._marks.kind_words)
        if query.bias:
            found["area far from the bias"] = _distance(
                max(0, query.bias.centre.distance_to(area.point) - area.radius_m) / 300
            )


def is_near(one: Candidate, other: Candidate) -> bool:
    return one.point.distance_to(other.point) <= _NEXT_DOOR_M


def _earliness(mask: Mask, subject: Mask) -> float:
    """A pile of keywords starts with what it is about."""
    return sum(1 / (1 + (subject & (1 << at) - 1).bit_count()) for at in positions(mask))


def _damped(amount: float) -> float:
    return math.log1p(amount) if amount else 0


def _distance(metres: float) -> float:
    """0 for none, about 0.5 for a kilometre, and 1 for ten."""
    return math.log10(1 + metres / 100) / 2
