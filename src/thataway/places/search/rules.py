"""The few rules that no score can overrule."""

from collections.abc import Sequence

from thataway.core.place import Kind
from thataway.places.areas import is_area
from thataway.places.search.candidate import Candidate, Interpretation
from thataway.places.search.mentions import Mention
from thataway.places.search.reading import Reading
from thataway.places.sources.osm.tagging import is_stop

# On the gazetteer's scale, where a town of 100,000 has about 0.5.
_WELL_KNOWN, _OUTWEIGHS_ANY_QUARTER = 0.5, 0.65
_PLAINLY_NAMED, _EVERYDAY = 0.9, 0.7
# What a mapped place is worth against a far town of the same name, on that scale.
_LOCAL_BASE, _LOCAL_WEIGHT = 0.25, 0.65
_CITY_M = 8_000
_NAMED_AFTER_TOWNS = ("public_transport/station", "aeroway/aerodrome")


def admissible(candidates: Sequence[Candidate], reading: Reading) -> list[Candidate]:
    exact = [
        one for one in candidates if not one.match.number and (one.is_whole(reading.marks) or _is_at_the_address(one))
    ]
    return [
        one for one in candidates if _is_admissible(one, reading) and not any(_gives_way(one, named) for named in exact)
    ]


def _is_at_the_address(candidate: Candidate) -> bool:
    anchor = candidate.scope.anchor
    return bool(candidate.kind and anchor and anchor.match and anchor.match.number & candidate.address_words)


def _gives_way(candidate: Candidate, named: Candidate) -> bool:
    """To a place that the query names exactly. The address is no answer to "Lindner, Markt 5", if Lindner is mapped."""
    match, record, town = named.match, named.record, named.scope.town
    if area := candidate.area:
        is_its_quarter = record.kind is Kind.DISTRICT and town and town.area == area.area
        is_slighter = not area.covered and area.score < _LOCAL_BASE + _LOCAL_WEIGHT * record.prominence
        return is_slighter or bool(is_its_quarter and (candidate.left & match.mask or area.quality < _PLAINLY_NAMED))
    if candidate.interpretation is Interpretation.ADDRESS:
        return not (match.mask | named.kind_words) & ~candidate.left
    if named.kind or match.name_weight < _PLAINLY_NAMED or is_stop(record.tags):
        return False
    if kind := candidate.kind:
        # "Kauppatori" is that square, before it is a rare word for any market.
        is_rare = kind.strength < _EVERYDAY and not kind.topic and not (candidate.scope.anchor or named.scope.anchor)
        return is_rare or (
            candidate.record.id == record.id and bool(match.mask & ~candidate.kind_words & ~named.scope.mask)
        )
    return candidate.scope is named.scope and bool(candidate.match.loose & ~candidate.match.slips)


def _is_admissible(candidate: Candidate, reading: Reading) -> bool:
    if candidate.area:
        return not (reading.uncovered and candidate.left & reading.marks.core)
    if reading.uncovered and not _accounts_for(candidate, reading.uncovered, reading):
        return False
    return not any(
        rule(candidate, reading) for rule in (_changes_digits, _is_the_anchor, _ignores_a_town, _is_another_station)
    )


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
    by_anchor = anchor.match if anchor and anchor.mask & uncovered.own else None
    is_quarter = by_anchor and (by_anchor.share == 1 or is_area(by_anchor.record) or uncovered.score < _WELL_KNOWN)
    is_local = is_quarter or candidate.scope.town or (candidate.address_words | candidate.nearby_words) & uncovered.own
    return bool(is_local) and uncovered.score < _OUTWEIGHS_ANY_QUARTER


def _ignores_a_town(candidate: Candidate, reading: Reading) -> bool:
    """The only town in "Middlesbrough Transporter Bridge" cannot be left out, or taken for a word like it."""
    if candidate.scope.town:
        return False
    unmatched = (candidate.left | candidate.match.loose) & reading.marks.proper
    towns = (one for one in reading.mentions if one.area.is_settlement and one.is_at_edge and one.own & unmatched)
    return any(one.score >= _WELL_KNOWN and one.quality >= _PLAINLY_NAMED and not one.covered for one in towns)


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
    marks = reading.marks
    wanted = (candidate.kind.mask if candidate.kind else candidate.match.mask) & ~(
        town.mask if (town := candidate.scope.town) else 0
    )
    for stretch, is_near in marks.placings:
        outside = marks.core & ~stretch & ~candidate.scope.mask
        if (
            is_near
            and wanted
            and not wanted & ~stretch
            and outside
            and not (is_stop(candidate.record.tags) and candidate.kind_words & outside)
        ):
            return True
    return False
