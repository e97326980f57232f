"""The rules that no score can overrule."""

from collections.abc import Sequence

from thataway.core.place import Kind
from thataway.places.areas import is_area
from thataway.places.search.candidates.candidate import Candidate, Interpretation, kind_mask
from thataway.places.search.names.name_match import NEARLY_WHOLE, NameMatch
from thataway.places.search.reading import Reading
from thataway.places.search.where.mentions import Mention
from thataway.places.search.where.zone import Zone
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import Mask, union
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.terms import is_plural
from thataway.places.vocabulary.meanings import Role

# On the gazetteer's scale, where a town of 100,000 has about 0.5.
_SIZEABLE, _WELL_KNOWN, _OUTWEIGHS_ANY_QUARTER = 0.4, 0.5, 0.65
_TELLING_WORD = 0.3
_PLAINLY_NAMED, _EVERYDAY = 0.9, 0.7
# What a mapped place is worth against a far town of the same name, on that scale.
_LOCAL_BASE, _LOCAL_WEIGHT, _LOCAL_NEAR_BIAS, _NEAR_BIAS_M = 0.25, 0.65, 0.25, 30_000
_CITY_M = 8_000
_TRANSLATED = 0.97
_NAMED_AFTER_TOWNS = ("public_transport/station", "aeroway/aerodrome")


def admissible(candidates: Sequence[Candidate], reading: Reading) -> list[Candidate]:
    exact = [
        one for one in candidates if not one.match.number and (one.is_whole(reading.marks) or _is_at_the_address(one))
    ]
    return [
        one
        for one in candidates
        if _is_admissible(one, reading) and not any(_gives_way(one, named, reading.marks) for named in exact)
    ]


def _is_at_the_address(candidate: Candidate) -> bool:
    anchor = candidate.scope.anchor
    return bool(candidate.kind and anchor and anchor.match and anchor.match.number & candidate.address_words)


def _gives_way(candidate: Candidate, named: Candidate, marks: Annotation) -> bool:
    """To a place that the query names exactly. The address is no answer to "Lindner, Markt 5", if Lindner is mapped."""
    match, record, town = named.match, named.record, named.scope.town
    if area := candidate.area:
        is_its_quarter = record.kind is Kind.DISTRICT and town and town.area == area.area
        is_near = named.scope.bias is not None and named.scope.bias.centre.distance_to(record.point) <= _NEAR_BIAS_M
        worth = _LOCAL_BASE + _LOCAL_WEIGHT * record.prominence + _LOCAL_NEAR_BIAS * is_near
        is_slighter = not area.covered and area.score < worth
        comes_first = match.mask < area.own & -area.own and match.mask & (match.mask - 1)  # "River View California"
        return (
            is_slighter
            or bool(comes_first)
            or bool(is_its_quarter and (candidate.left & match.mask or area.quality < _PLAINLY_NAMED))
        )
    if candidate.interpretation is Interpretation.ADDRESS:
        return not (match.mask | named.kind_words) & ~candidate.left
    if named.kind or match.name_weight < _PLAINLY_NAMED or is_stop(record.tags):
        return False
    if kind := candidate.kind:
        # "Kauppatori" is that square, before it is a rare word for any market.
        is_rare = kind.strength < _EVERYDAY and not kind.topic and not (candidate.scope.anchor or named.scope.anchor)
        is_more_than_a_kind = match.mask & ~candidate.kind_words and not kind.mask & marks.plurals
        return is_rare or bool(candidate.record.id == record.id and is_more_than_a_kind)
    return candidate.scope is named.scope and bool(candidate.match.loose & ~candidate.match.slips)


def _is_admissible(candidate: Candidate, reading: Reading) -> bool:
    if candidate.area:
        return not (reading.uncovered and candidate.left & reading.marks.core)
    if reading.uncovered and not _accounts_for(candidate, reading.uncovered, reading):
        return False
    rules = (_changes_digits, _changes_the_street, _is_the_anchor, _ignores_a_town, _is_another_station, _splits_a_name)
    return not any(rule(candidate, reading) for rule in rules)


def _changes_the_street(candidate: Candidate, reading: Reading) -> bool:
    """A word of an address cannot both lose a part and have another respelt: "Rosenbuschweg" is not Rossweg."""
    match, text = candidate.match, reading.marks.text
    later_parts = text.all & ~text.whole_words
    same_word = match.loose << 1 & later_parts | (match.loose & later_parts) >> 1
    return bool(match.number and same_word & candidate.left & reading.marks.core)


def _splits_a_name(candidate: Candidate, reading: Reading) -> bool:
    """ "Hermitage Museum" does not ask for a museum near the Hermitage hotel."""
    anchor, kind, marks = candidate.scope.anchor, candidate.kind, reading.marks
    if not (kind and anchor and anchor.match) or anchor.is_marked or kind.mask & marks.plurals:
        return False
    is_business = anchor.match.record.kind is Kind.POINT_OF_INTEREST and not is_area(anchor.match.record)
    return is_business and any(title & kind.mask and title & anchor.mask for title in marks.titles)


def _is_another_station(candidate: Candidate, reading: Reading) -> bool:
    """Tokyo has many stations, and none of the others is Tokyo Station."""
    town = candidate.scope.town
    if not (town and town.area.radius_m >= _CITY_M and candidate.lacks_the_towns_name(reading.marks)):
        return False
    return any(key.startswith(_NAMED_AFTER_TOWNS) for key in candidate.record.categories) and not (
        town.covered and town.covered.wholly
    )


def _accounts_for(candidate: Candidate, uncovered: Mention, reading: Reading) -> bool:
    """An uncovered town never gets a namesake. Its words must be part of a whole name, or name a quarter here."""
    match, anchor, marks = candidate.match, candidate.scope.anchor, reading.marks
    if candidate.left & uncovered.mask & marks.core:
        return False
    if match.is_exact and match.mask & uncovered.own and match.mask & ~uncovered.mask & marks.core:
        is_set_off = uncovered.is_set_off and (uncovered.own & marks.text.commas or uncovered.is_inflected)
        return not (is_set_off or candidate.left & marks.core or match.mask & marks.plurals)
    by_anchor = anchor.match if anchor and anchor.match and anchor.mask & uncovered.own & ~anchor.match.loose else None
    is_quarter = by_anchor and (by_anchor.share == 1 or is_area(by_anchor.record) or uncovered.score < _WELL_KNOWN)
    is_local = is_quarter or candidate.scope.town or (candidate.address_words | candidate.nearby_words) & uncovered.own
    return bool(is_local) and uncovered.score < _OUTWEIGHS_ANY_QUARTER


def _ignores_a_town(candidate: Candidate, reading: Reading) -> bool:
    """The only town in "Middlesbrough Transporter Bridge" cannot be left out, or taken for a word like it."""
    if candidate.scope.town:
        return False
    anchor, marks = candidate.scope.anchor, reading.marks
    matches = (candidate.match, *([anchor.match] if anchor and anchor.match else ()))
    alike = union(match.loose for match in matches if not match.mask & ~match.loose & marks.proper)
    for one in reading.mentions:
        is_plain = one.area.is_settlement and one.is_at_edge and one.quality >= _PLAINLY_NAMED and not one.covered
        unmatched = (candidate.left if one.score >= _WELL_KNOWN else 0) | (alike if one.score >= _SIZEABLE else 0)
        if is_plain and one.own & unmatched & marks.proper & (marks.text.capitalised or marks.text.all):
            return True
    return False


def _changes_digits(candidate: Candidate, reading: Reading) -> bool:
    """ "Studio 55" is never Studio 54, and a house number alone names nothing."""
    match, marks = candidate.match, reading.marks
    if candidate.kind:
        return bool(
            candidate.kind.mask << 1 & marks.text.digits & candidate.left & marks.core
            and marks.text.count(marks.core & ~candidate.scope.mask) <= 2
        )
    is_only_digits = not match.mask & ~marks.text.digits and bool(candidate.left & marks.core)
    return is_only_digits or (
        match.lacks_number and bool(marks.text.beside(match.mask) & marks.text.digits & ~marks.units & candidate.left)
    )


def _is_the_anchor(candidate: Candidate, reading: Reading) -> bool:
    """The station is no answer to "cafes near the station", though a stop may be to "bus stop near the station"."""
    marks, match, town = reading.marks, candidate.match, candidate.scope.town
    named = match.mask & ~(town.mask if town else 0) if not candidate.kind or match.share >= NEARLY_WHOLE else 0
    for stretch, is_near in marks.placings:
        outside = marks.core & ~stretch & ~candidate.scope.mask
        is_inside = any(mask & -mask & stretch for mask in (named, candidate.kind.mask if candidate.kind else 0))
        if (
            is_near
            and is_inside
            and outside
            and not (is_stop(candidate.record.tags) and candidate.kind_words & outside)
        ):
            return True
    return False


def is_incidental(match: NameMatch, marks: Annotation, subject: Mask, mapped_kinds: Mask) -> bool:
    """Whether a part of a name only happens to be in the query. The map has places of the `mapped_kinds`."""
    record, text = match.record, marks.text
    if match.is_exact or (match.share >= NEARLY_WHOLE and text.count(match.mask & subject) > 1):
        # "Aachen museums" does not ask for the Aachen Museum.
        is_a_list = match.mask & marks.plurals & mapped_kinds and not subject & ~marks.kind_words
        return bool(is_a_list) and not any(map(is_plural, match.name.split()))
    if not match.mask & marks.core & ~mapped_kinds & ~marks.word("compass"):
        # "Cafes" does not ask for the Café Royal, nor "Central Park" for the Central Park Deli.
        is_bare = (
            not subject & ~marks.kind_words and not subject & marks.implied & ~marks.role(Role.CATEGORY) & ~marks.guides
        )
        if is_bare and (subject & (marks.plurals | marks.guides) or not subject & (text.capitalised | text.characters)):
            return True
        is_another_kind = record.categories and not match.mask & marks.implied and not kind_mask(marks, record)
        if is_another_kind and match.missing >= _TELLING_WORD:
            return True
    if is_stop(record.tags):
        return match.share < _TELLING_WORD or (match.share < NEARLY_WHOLE and not kind_mask(marks, record))
    return bool(match.slips) and record.kind is Kind.STREET and not match.number and match.missing > 0


def without_other_streets(matches: list[NameMatch]) -> list[NameMatch]:
    """A house on the street of that name goes before one on a street that is also called so."""
    found = [match for match in matches if match.number and not match.approximate and not match.missing]
    own = {match.mask for match in found if match.name_weight >= _TRANSLATED}
    others = {id(match) for match in found if match.mask in own and match.name_weight < _TRANSLATED}
    return [match for match in matches if id(match) not in others]


def without_guesses(matches: list[NameMatch], units: Mask) -> list[NameMatch]:
    """Where a street has the house, the same number is not guessed at, nor that of a flat taken for another house."""
    found = {match.name: match.number for match in matches if match.number and match.is_exact and not match.approximate}
    return [
        one for one in matches if not (one.approximate and one.name in found and one.number & (found[one.name] | units))
    ]


def without_next_towns(matches: list[NameMatch], town: Zone | None) -> list[NameMatch]:
    """A street that the town has is never taken from the next town, though only that one has the number."""
    numbered = [match for match in matches if match.number]
    if not (town and town.outline and len(numbered) > 1):
        return matches
    gaps = town.gaps([match.record.point for match in numbered])
    inside = {match.name for match, gap in zip(numbered, gaps, strict=True) if not gap}
    outside = {id(match) for match, gap in zip(numbered, gaps, strict=True) if gap and match.name in inside}
    return [match for match in matches if id(match) not in outside]
