"""Finds places of a kind: the nearest to somewhere, or the best known inside an area."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from thataway.core.geo import Box, Point
from thataway.places.record import Record
from thataway.places.sameness import same_place
from thataway.places.search.ranking import in_country
from thataway.places.search.scope import Candidate, Found, Scope
from thataway.places.search.zone import Zone
from thataway.places.source import Hit, Wanted
from thataway.places.vocabulary.attributes import meets
from thataway.places.vocabulary.meanings import Asked, Verdict

_RINGS_M = (200, 600, 1_800, 5_400, 16_000, 50_000)
# Up to this distance, a place that is known to pass the filters beats a nearer one of which it is not known.
_WORTH_A_DETOUR_M = 1_800
_JUST_OUTSIDE_M = 5_400
_HITS_IN_AN_AREA = (60, 3_000)
_MOST_HITS = 3_000
_MOST_EXAMINED = 150
_FAMOUS_FROM, _FAME_WEIGHT = 0.45, 2
_CENTRAL_WEIGHT = 0.15
_UNKNOWN_COST = 1.0
_NEAR_HALVES_AT_M = 500

type _Weighed = tuple[dict[str, float], float | None, Hit]
"""The parts of a hit's score, and its distance."""


def find_kinds(asked: Asked, scope: Scope, now: datetime, besides: Record | None = None) -> Found:
    """`besides` is the place that they are to be near, which is not near itself."""
    scope.trace.note("read", "kind of place:", *sorted(asked.keys), "| filters:", *asked.attributes, asked.when or "")
    picker, zone, origin = _Picker(asked, scope, now, besides), scope.zone, scope.origin
    notices = []
    if zone and not scope.near:
        picker.pick(_inside(zone, origin, scope, picker.requests))
        if not picker.chosen:
            picker.pick(_outwards(zone, scope, picker, _JUST_OUTSIDE_M))
            notices += [f"None is recorded in {zone.name} itself; these are the nearest."] * bool(picker.chosen)
    elif origin:
        around = zone or Zone("", origin, 0)
        if limit_m := scope.confined and scope.confined.metres:
            picker.pick(_outwards(around, scope, picker, limit_m, is_a_limit=True))
        if not picker.chosen:  # Beyond a limit, the nearest is still worth a mention.
            picker.pick(_outwards(around, scope, picker, _RINGS_M[-1]))
    chosen = sorted(picker.chosen, key=lambda candidate: -candidate.score)[: scope.limit]
    for candidate in chosen:
        scope.trace.note("rank", candidate)
    return Found(
        chosen, asked, is_category=True, anchor=zone.name if zone and (scope.near or notices) else "", notices=notices
    )


class _Picker:
    """Loads hits in the order given, until enough are known to pass the filters."""

    def __init__(self, asked: Asked, scope: Scope, now: datetime, besides: Record | None) -> None:
        self._asked, self._scope, self._now, self._besides = asked, scope, now, besides
        self._seen: set[tuple[Point, float]] = set()
        self._sure = 0
        self.chosen: list[Candidate] = []
        self.requests = [Wanted(categories=asked.keys)]
        if asked.attributes:
            self.requests.insert(0, Wanted(categories=asked.keys, attributes=asked.preferred_keys))

    def pick(self, hits: Iterable[_Weighed]) -> None:
        for parts, distance_m, hit in hits:
            if (hit.point, hit.prominence) in self._seen:
                continue
            self._seen.add((hit.point, hit.prominence))
            self._consider(Candidate(hit.load(), parts, distance_m=distance_m))
            if self._sure >= self._scope.limit or (len(self._seen) >= _MOST_EXAMINED and self.chosen):
                return

    def _consider(self, candidate: Candidate) -> None:
        record, zone = candidate.record, self._scope.zone
        if self._asked.keys.isdisjoint(record.categories) or (zone and not in_country(record, zone)):
            return
        if any(same_place(record, other) for other in (self._besides, *(c.record for c in self.chosen)) if other):
            return
        answer = Verdict.YES
        if self._asked.filters:
            answer = meets(self._asked, record.tags, record.point, record.locality.country_code, self._now)
        if answer is Verdict.YES:
            self._sure += 1
        elif answer is Verdict.NO or len(self.chosen) - self._sure >= self._scope.limit:
            return
        candidate.parts["not known to fit"] = -_UNKNOWN_COST * (answer is Verdict.UNKNOWN)
        self.chosen.append(candidate)


def _hits(wanted: Wanted, scope: Scope, box: Box, limit: int) -> list[Hit]:
    hits = [hit for source in scope.sources for hit in source.find(wanted, box, limit)]
    scope.trace.note("retrieve", len(hits), "for", wanted)
    return hits


def _outwards(
    zone: Zone, scope: Scope, picker: _Picker, furthest_m: float, *, is_a_limit: bool = False
) -> Iterator[_Weighed]:
    """Ring by ring from the zone's edge."""
    if zone.outline is None:
        zone = Zone(zone.name, zone.centre, 0)
    for ring_m in _RINGS_M:
        reach_m = min(ring_m, furthest_m)
        for wanted in picker.requests:
            hits = _hits(wanted._replace(only_in_box=True), scope, zone.box(ring_m), _MOST_HITS)
            near = [
                (gap, hit)
                for gap, hit in zip(zone.gaps([hit.point for hit in hits]), hits, strict=True)
                if gap <= reach_m and scope.is_on_the_side(hit.point)
            ]
            weighed = [({"near": _nearness(gap, hit, zone)}, gap, hit) for gap, hit in near]
            yield from _best_first(weighed)[
                : None if wanted.attributes or len(picker.requests) == 1 else 2 * scope.limit
            ]
        if ring_m >= furthest_m or (ring_m >= _WORTH_A_DETOUR_M and len(picker.chosen) >= scope.limit):
            return
        if (
            picker.chosen
            and not is_a_limit
            and ring_m >= max(_JUST_OUTSIDE_M, (scope.bias and scope.bias.radius_m) or 0)
        ):
            return


def _nearness(gap_m: float, hit: Hit, zone: Zone) -> float:
    """A famous place is worth a longer way. Inside an outline, the middle breaks ties."""
    gap_m /= 1 + _FAME_WEIGHT * max(0, hit.prominence - _FAMOUS_FROM)
    return 1 / (1 + (gap_m or zone.centre.distance_to(hit.point) / (1 + zone.radius_m)) / _NEAR_HALVES_AT_M)


def _inside(zone: Zone, origin: Point | None, scope: Scope, requests: Sequence[Wanted]) -> Iterator[_Weighed]:
    """The nearest to a bias that lies in the zone; otherwise the prominent and the central."""
    for wanted in requests:
        if origin:
            rounds = [(Box.around(origin, ring_m), _MOST_HITS, ring_m) for ring_m in _RINGS_M]
        else:
            rounds = [(zone.box(0), limit, 0) for limit in _HITS_IN_AN_AREA]
        for box, limit, ring_m in rounds:
            hits = _hits(wanted, scope, box, limit)
            inside = [hit for gap, hit in zip(zone.gaps([hit.point for hit in hits]), hits, strict=True) if not gap]
            if origin:
                near = [(gap, hit) for hit in inside if (gap := origin.distance_to(hit.point)) <= ring_m]
                yield from _best_first([({"near": _nearness(gap, hit, zone)}, gap, hit) for gap, hit in near])
            else:
                yield from _best_first([(_standing(hit, zone), None, hit) for hit in inside])
                if len(hits) < limit:
                    break


def _standing(hit: Hit, zone: Zone) -> dict[str, float]:
    remoteness = zone.centre.distance_to(hit.point) / (1 + zone.radius_m)
    return {"prominence": hit.prominence, "central": _CENTRAL_WEIGHT * (1 - min(1.0, remoteness) ** 0.5)}


def _best_first(hits: Sequence[_Weighed]) -> list[_Weighed]:
    return sorted(hits, key=lambda weighed: -sum(weighed[0].values()))
