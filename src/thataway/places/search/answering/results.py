"""Which places an answer lists, once its best candidate is known."""

from collections.abc import Iterable

from thataway.core.notices import Notice
from thataway.core.place import Kind
from thataway.places.sameness import same_place
from thataway.places.search.candidates.candidate import Candidate
from thataway.places.search.candidates.kinds import Listed
from thataway.places.search.notices import AlternativeMissing
from thataway.places.search.reading import Reading
from thataway.places.search.scoring.ranking import Ranking, is_namesake
from thataway.places.search.words.text import union
from thataway.places.sources.osm.tagging import is_fixture, is_stop

LANDMARK_PROMINENCE = 0.5
_RIVAL_SHARE = 0.3
_SAME_SPOT_M = 30


def places_for(reading: Reading, ranking: Ranking) -> tuple[list[Listed], list[Notice]]:
    """For a kind, its list. For a name, the places that bear it, and any that is nearly as likely."""
    best = ranking.candidates[0]
    if best.listing:
        listed = best.listing.places
        own = next((one for one in listed if one.record.id == best.record.id), None)
        return _distinct([own or Listed(best.record, best.distance_m if best.scope.origin else None, 0), *listed]), []
    names = reading.marks.alternatives
    peers = [
        one
        for one in ranking.candidates
        if one.scope is best.scope
        and not one.kind
        and (_is_peer(one, best) or (names and one.match.is_exact and any(one.match.mask & name for name in names)))
    ]
    anchor, origin = best.scope.anchor, best.scope.origin
    if origin and (names or best.record.prominence < LANDMARK_PROMINENCE) and not best.address_words & best.scope.mask:
        peers.sort(key=lambda one: (not (names or is_namesake(one, best)), one.distance_m or 0))
    if anchor and not anchor.is_near and not anchor.has_inside:
        # An address after a name means the branch that is there, and not the next ones.
        peers = [
            one
            for one in peers
            if (one.distance_m or 0) <= 2 * (peers[0].distance_m or 0) + _SAME_SPOT_M
            and one.address_words == peers[0].address_words
        ]
        origin = origin if (peers[0].distance_m or 0) > _SAME_SPOT_M else None
    found = union(one.match.mask for one in peers)
    missing: list[Notice] = [AlternativeMissing(reading.marks.text.quote(name)) for name in names if not name & found]
    return _distinct(Listed(one.record, one.distance_m if origin else None, 0) for one in peers), missing


def _is_peer(one: Candidate, best: Candidate) -> bool:
    if one.record.kind is not best.record.kind or is_stop(one.record.tags) != is_stop(best.record.tags):
        return False
    if is_fixture(one.record) and not is_fixture(best.record):
        return False  # The shop's car park is not another branch.
    if (one.match.approximate, one.match.number) != (best.match.approximate, best.match.number) or (
        one.outside_m and not best.outside_m
    ):
        return False
    if best.record.kind is Kind.ADDRESS and one.point.distance_to(best.point) <= 2 * _SAME_SPOT_M:
        return one is best
    is_alike = is_namesake(one, best) and one.left == best.left and best.record.prominence < LANDMARK_PROMINENCE
    return is_alike or (one.share >= _RIVAL_SHARE * best.share and not one.left & ~best.left)


def _distinct(places: Iterable[Listed]) -> list[Listed]:
    kept: list[Listed] = []
    for one in places:
        if not any(same_place(one.record, other.record) for other in kept):
            kept.append(one)
    return kept
