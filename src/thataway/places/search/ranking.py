"""Re-ranks candidates by how prominent they are and where they lie. Each part of a score has a name."""

from collections.abc import Iterable, Sequence

from thataway.core.place import Kind
from thataway.places.gazetteer.area import Level
from thataway.places.record import Record
from thataway.places.sameness import same_place
from thataway.places.search.matching import LANDMARK_PROMINENCE
from thataway.places.search.scope import Candidate, Scope
from thataway.places.search.zone import Zone
from thataway.places.sources.osm.tagging import is_stop

_PROMINENCE_WEIGHT = 0.3
# With a point to be near, everyday places count as equally prominent, so that the nearest branch comes first.
_EVERYDAY = (0.15, 0.36)
_FAMOUS_FROM, _FAME_WEIGHT = 0.6, 0.15
_GROUNDS = 1.2
_STOP_COST = 0.12
_NEARNESS_WEIGHT, _NEARNESS_HALVES_AT_M = 0.25, 2_000
_IN_CIRCLE_BONUS = 0.15
_CENTRAL_WEIGHT = 0.03
_OUTSIDE_COST = 0.2
_OTHER_TOWN_COST = 0.17
_UNSURE_TOWN_COST = 0.02
_REGION_BONUS = 0.08
FAR_FROM_BIAS_M = 60_000
_ANOTHER_PART_OF_THE_WORLD_M = 1_000_000
# Candidates that fall this far behind the best, distance aside, are not what was asked for.
_RIVAL_WINDOW = 0.07
_DISTANCE_PARTS = ("near", "in circle", "central")


def ranked(candidates: Sequence[Candidate], scope: Scope) -> list[Candidate]:
    """Those that may be meant, best first, one for each real place."""
    if not candidates:
        return []
    origin = scope.origin
    gaps = scope.zone.gaps([one.record.point for one in candidates]) if scope.zone else [0.0] * len(candidates)
    kept = []
    for candidate, gap in zip(candidates, gaps, strict=True):
        record, parts = candidate.record, candidate.parts
        parts["prominence"] = _PROMINENCE_WEIGHT * _prominence(record, levelled=origin is not None)
        parts["fame"] = _FAME_WEIGHT * max(0, record.prominence - _FAMOUS_FROM)
        parts["stop"] = -_STOP_COST * is_stop(record.tags)
        parts["region"] = _REGION_BONUS * (record.locality.country_code == scope.region_code != "")
        if scope.zone and not _place_in_zone(candidate, scope, scope.zone, gap):
            continue
        if origin:
            from_edge = scope.near and scope.zone and scope.zone.outline
            candidate.distance_m = gap if from_edge else origin.distance_to(record.point)
            if not _weigh_distance(candidate, scope, candidate.distance_m):
                continue
        kept.append(candidate)
    kept.sort(key=lambda candidate: -candidate.score)
    for candidate in kept:
        scope.trace.note("rank", candidate)
    least = _merit(kept[0]) - _RIVAL_WINDOW if kept else 0
    return distinct(candidate for candidate in kept if _merit(candidate) >= least)


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    for candidate in candidates:
        if not any(same_place(other.record, candidate.record) or _is_part_of(candidate, other) for other in kept):
            kept.append(candidate)
    return kept


def _is_part_of(one: Candidate, other: Candidate) -> bool:
    """A stadium's pitch or a market's hall bears the name of the whole."""
    if not (one.fit and other.fit and one.record.kind is other.record.kind is Kind.POINT_OF_INTEREST):
        return False
    reach_m = one.record.radius_m + other.record.radius_m
    return one.fit.name == other.fit.name and one.record.point.distance_to(other.record.point) <= _GROUNDS * reach_m


def is_elsewhere(candidate: Candidate) -> bool:
    """Whether it lies in another town than the one named."""
    return candidate.parts.get("area", 0) <= -_OTHER_TOWN_COST


def _merit(candidate: Candidate) -> float:
    return sum(value for name, value in candidate.parts.items() if name not in _DISTANCE_PARTS)


def _prominence(record: Record, *, levelled: bool) -> float:
    low, high = _EVERYDAY
    is_everyday = levelled and low <= record.prominence <= high and record.kind is Kind.POINT_OF_INTEREST
    return (low + high) / 2 if is_everyday else record.prominence


def _place_in_zone(candidate: Candidate, scope: Scope, zone: Zone, gap: float) -> bool:
    record = candidate.record
    if gap and record.kind is not Kind.ADDRESS:
        gap = max(0.0, gap - record.radius_m)
    if gap > scope.reach_m or not in_country(record, zone) or not scope.is_on_the_side(record.point):
        return False
    if not scope.near:
        stated = record.tags.get("addr:city", "")
        is_stated = scope.area_words.is_name(stated)
        candidate.outside_m = 0 if is_stated else gap
        candidate.parts["area"] = -(0 if is_stated else _OUTSIDE_COST if gap else _doubt(record, zone, stated))
        candidate.parts["central"] = _CENTRAL_WEIGHT / (
            1 + zone.centre.distance_to(record.point) / (zone.radius_m or 1)
        )
    return True


def in_country(record: Record, zone: Zone) -> bool:
    """The circle of a state or a country takes in much that is abroad."""
    if zone.outline or zone.area is None or zone.area.level >= Level.TOWN:
        return True
    return record.locality.country_code in (zone.area.country_code, "")


def _doubt(record: Record, zone: Zone, stated_town: str) -> float:
    """Without a boundary, being inside a town's circle does not prove that a place belongs to it."""
    if zone.outline or zone.area is None or zone.area.level is not Level.TOWN:
        return 0
    if record.kind is Kind.ADDRESS and stated_town:
        return _OTHER_TOWN_COST
    return 0 if record.locality.geonames_id == zone.area.geonames_id else _UNSURE_TOWN_COST


def _weigh_distance(candidate: Candidate, scope: Scope, distance_m: float) -> bool:
    candidate.parts["near"] = _NEARNESS_WEIGHT / (1 + distance_m / _NEARNESS_HALVES_AT_M)
    if scope.zone or not scope.bias:
        return True
    radius_m = scope.bias.radius_m or 0
    candidate.parts["in circle"] = _IN_CIRCLE_BONUS * (distance_m <= radius_m)
    if distance_m <= radius_m + FAR_FROM_BIAS_M:
        return True
    # Far away, a branch or a street of this name is only a namesake.
    record = candidate.record
    if distance_m > _ANOTHER_PART_OF_THE_WORLD_M and record.prominence < _FAMOUS_FROM:
        return False
    is_unique = record.kind is not Kind.STREET and record.kind is not Kind.ADDRESS and "brand" not in record.tags
    return candidate.is_whole and (record.prominence >= LANDMARK_PROMINENCE or (is_unique and candidate.is_literal))
