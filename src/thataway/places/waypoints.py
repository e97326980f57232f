"""Resolves the waypoints of one trip together: each tells in which town to seek the others."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from thataway.core.errors import InvalidArgument, NotFound, ThatawayError
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.places.query import Resolution
from thataway.places.search.notices import FarVillage

_SAME_NEIGHBOURHOOD_M = 20_000
_SAME_COUNTRYSIDE_M, _FURTHEST_VILLAGE_M = 60_000, 1_000_000


class Attempt(NamedTuple):
    outcome: Resolution | ThatawayError
    located: bool
    """The waypoint says where it is, and needs no help from the others."""
    is_village: bool = False
    """It is only the name of a small town, and may well mean a park or a quarter near the others."""


def resolve_in_context(
    waypoints: Sequence[str | Point],
    bias: Point | None,
    attempt: Callable[[str, Point | None], Attempt],
    roam: Callable[[str], Attempt] | None = None,
) -> list[Resolution]:
    """`roam` seeks a name all over the world. It is for a trip of which nothing else tells where it is."""
    attempts = [
        attempt(waypoint, bias) if isinstance(waypoint, str) else Attempt(Resolution(Place.at(waypoint)), True)
        for waypoint in waypoints
    ]
    # If "Eiffel Tower, Paris" is not covered, that is the fault to report, and not that "Louvre" is unknown.
    for outcome, located, _ in attempts:
        if located and isinstance(outcome, ThatawayError):
            raise outcome
    for index, waypoint in enumerate(waypoints):
        if roam and bias is None and isinstance(waypoint, str) and not _clues(attempts):
            attempts[index] = roam(waypoint)
    clues = _clues(attempts)
    resolutions = []
    for index, (waypoint, first) in enumerate(zip(waypoints, attempts, strict=True)):
        outcome, others = first.outcome, [at for at in clues if at != index]
        if isinstance(waypoint, str) and not first.located and bias is None and others:
            outcome = _near(clues[min(others, key=lambda at: abs(at - index))], waypoint, first, attempt)
        if isinstance(outcome, ThatawayError):
            raise outcome
        resolutions.append(outcome)
    return resolutions


def _clues(attempts: Sequence[Attempt]) -> dict[int, Point]:
    """The waypoints that say where they are; failing those, the surest one of the others."""
    found = {at: outcome for at, (outcome, *_) in enumerate(attempts) if isinstance(outcome, Resolution)}
    located = [at for at in found if attempts[at].located]
    surest = sorted(found, key=lambda at: (not found[at].certain, not attempts[at].is_village))[:1]
    return {at: found[at].place.point for at in located or surest}


def _near(
    clue: Point, text: str, first: Attempt, attempt: Callable[[str, Point | None], Attempt]
) -> Resolution | ThatawayError:
    """What a waypoint means, given where the rest of the trip is."""
    if isinstance(first.outcome, Resolution):
        gap_m = first.outcome.place.point.distance_to(clue)
        if (first.outcome.certain and gap_m <= _SAME_NEIGHBOURHOOD_M) or (
            first.is_village and gap_m <= _SAME_COUNTRYSIDE_M
        ):
            return first.outcome
    second = attempt(text, clue)
    outcome, _, is_village = (
        first if first.is_village and isinstance(second.outcome, NotFound | InvalidArgument) else second
    )
    if is_village and isinstance(outcome, Resolution) and outcome.place.point.distance_to(clue) > _FURTHEST_VILLAGE_M:
        return NotFound(FarVillage(text, outcome.place.label))
    return outcome
