"""Lists the places of a kind: the nearest to somewhere, or the best known inside an area."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from thataway.core.geo import Box
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Level
from thataway.places.language import load_table
from thataway.places.record import Record
from thataway.places.sameness import same_place
from thataway.places.search.where.scope import Scope, is_on_side
from thataway.places.search.where.zone import Zone
from thataway.places.search.words.kind_spans import KindSpan
from thataway.places.source import Hit, Wanted
from thataway.places.vocabulary.attributes import tally
from thataway.places.vocabulary.guidebook import GUIDE, appeal, varied
from thataway.places.vocabulary.meanings import Asked, DistanceLimit

_STATION = "public_transport/station"
_MAIN_STATION = frozenset(map(fold, load_table("queries")["words"]["main_station"]))
_RINGS_M = (250, 900, 2_700, 8_000, 50_000)
# Up to this distance, a place that is known to fit beats a nearer one of which it is not known.
_WORTH_A_DETOUR_M = 2_700
_JUST_OUTSIDE_M = 8_000
_HITS_IN_AN_AREA, _MOST_HITS, _MOST_EXAMINED = 40, 3_000, 120
_GUESSED_EDGE_WEIGHT = 0.5
_SIGHTS_WEIGHED, _AS_ASKED = 24, 0.95
_SAME_TIER = 0.92
_FAMOUS_FROM, _FAME_WEIGHT, _CENTRAL_WEIGHT = 0.45, 2, 0.15


class Listed(NamedTuple):
    record: Record
    distance_m: float | None
    unconfirmed: int
    """How many of the filters it is not known to pass."""


@dataclass(slots=True)
class Listing:
    """Best first."""

    keys: frozenset[str] = frozenset()
    places: list[Listed] = field(default_factory=list)
    is_outside: bool = False
    """The zone has none, and these are the nearest to it."""


def tiers(kind: KindSpan) -> Iterator[frozenset[str]]:
    """Its category keys in groups, from those that answer it best to its fall-backs."""
    weights = dict(kind.weights)
    while weights:
        least = max(weights.values()) * _SAME_TIER
        yield (tier := frozenset(key for key, weight in weights.items() if weight >= least))
        weights = {key: weight for key, weight in weights.items() if key not in tier}


class Lister:
    def __init__(self, scope: Scope, asked: Asked, limit: DistanceLimit | None, most: int, now: datetime) -> None:
        self._scope, self._asked, self._limit, self._most, self._now = scope, asked, limit or DistanceLimit(), most, now

    def places_of(self, kind: KindSpan) -> Listing:
        """Those of the best tier that has any."""
        scope, zone, origin = self._scope, self._scope.zone, self._scope.origin
        present = [tier for tier in tiers(kind) if any(map(scope.matcher.frequency, tier))]
        for keys in present:
            is_last = keys is present[-1] or max(map(kind.weights.__getitem__, keys)) >= _AS_ASKED
            guide = next((key for key in sorted(keys) if key.startswith(GUIDE)), None)
            if guide and (places := self._sights(guide)):
                return Listing(keys, places)
            if origin:
                inside = zone if scope.is_inside else None
                hits = self._outwards(keys, origin, _RINGS_M[-1] if is_last else _WORTH_A_DETOUR_M, inside)
            else:
                hits = self._inside(keys, zone) if zone else iter(())
            if places := self._pick(hits, self._most):
                if not origin and any(key.startswith(_STATION) for key in keys):
                    places.sort(key=lambda one: (one.unconfirmed, not _is_main_station(one.record)))
                return Listing(keys, places)
            if zone and scope.is_inside and is_last:
                edge = zone if zone.outline else Zone(zone.name, zone.centre, 0)
                if places := self._pick(self._outwards(keys, edge, _JUST_OUTSIDE_M + zone.radius_m, None), self._most):
                    return Listing(keys, places, is_outside=True)
        return Listing()

    def _sights(self, guide: str) -> list[Listed]:
        """As a guidebook would list them: by appeal, and varied."""
        scope, origin = self._scope, self._scope.origin
        if scope.zone and scope.is_inside:
            zone = scope.zone
        elif origin:
            zone = Zone(
                "", origin.centre, max(origin.radius_m + _WORTH_A_DETOUR_M, (scope.bias and scope.bias.radius_m) or 0)
            )
        else:
            return []
        places = [
            one for one in self._pick(self._inside(frozenset({guide}), zone), _SIGHTS_WEIGHED) if one.record.names
        ]
        records = [one.record for one in places]
        gaps = origin.gaps([record.point for record in records]) if origin else [0.0] * len(records)
        remote = gaps if origin else [zone.centre.distance_to(record.point) * _CENTRAL_WEIGHT * 2 for record in records]
        scores = [appeal(one, guide) / (1 + gap / zone.radius_m) for one, gap in zip(records, remote, strict=True)]
        ordered = [
            places[at]._replace(distance_m=gaps[at] if origin else None) for at in varied(records, scores)[: self._most]
        ]
        return sorted(ordered, key=lambda one: one.unconfirmed)

    def unconfirmed(self, record: Record) -> int | None:
        """None if it is known to fail a filter."""
        if not self._asked.filters:
            return 0
        _, unknown, failed = tally(self._asked, record.tags, record.point, record.locality.country_code, self._now)
        return None if failed else unknown

    def _pick(self, batches: Iterable[Sequence[tuple[float | None, Hit]] | None], most: int) -> list[Listed]:
        """Loads hits in the order given, until enough are known to pass. A None says that what there is will do."""
        town, anchor = self._scope.town, self._scope.anchor
        taken = [anchor.match.record] if anchor and anchor.match else []
        seen, chosen, sure = set[object](), list[Listed](), 0
        for batch in batches:
            if batch is None and chosen:
                break
            for distance_m, hit in batch or ():
                if sure >= most or (len(seen) >= _MOST_EXAMINED and chosen):
                    break
                if (hit.point, hit.number) in seen:
                    continue
                seen.add((hit.point, hit.number))
                record = hit.load()
                if town and not is_in_country(record, town.area.country_code, self._scope.town_zone):
                    continue
                unconfirmed = self.unconfirmed(record)
                if unconfirmed is None or sum(one.unconfirmed <= unconfirmed for one in chosen) >= most:
                    continue
                if not any(same_place(record, other) for other in taken):
                    chosen.append(Listed(record, distance_m, unconfirmed))
                    taken.append(record)
                    sure += not unconfirmed
            if sure >= most:
                break
        return sorted(chosen, key=lambda one: one.unconfirmed)[:most]

    def _requests(self, keys: frozenset[str]) -> list[Wanted]:
        """Those known to have all that is wished for, then each thing, then any."""
        wishes = self._asked.preferred_keys
        groups = dict.fromkeys([wishes, *((wish,) for wish in wishes), ()])
        return [Wanted(categories=keys, attributes=group, only_in_box=True) for group in groups]

    def _find(self, wanted: Wanted, box: Box, most: int) -> list[Hit]:
        return [hit for source in self._scope.sources for hit in source.find(wanted, box, most)]

    def _outwards(
        self, keys: frozenset[str], origin: Zone, furthest_m: float, inside: Zone | None
    ) -> Iterator[list[tuple[float | None, Hit]] | None]:
        """Ring by ring from the origin's edge."""
        bias, (stated_m, bearing) = self._scope.bias, self._limit
        enough_m = stated_m or max(_WORTH_A_DETOUR_M, (bias and bias.radius_m) or 0)
        for ring_m in sorted({*_RINGS_M, stated_m or furthest_m}):
            for wanted in self._requests(keys):
                hits = self._find(wanted, origin.box(ring_m), _MOST_HITS)
                if inside:
                    hits = [hit for gap, hit in _gaps(inside, hits) if not gap]
                near = [
                    (gap, hit)
                    for gap, hit in _gaps(origin, hits)
                    if gap <= ring_m and (bearing is None or is_on_side(hit.point, origin.centre, bearing))
                ]
                near.sort(key=lambda entry: _remoteness(entry[0], entry[1], origin))
                yield [*near[: 2 * self._most if self._asked.attributes and not wanted.attributes else None]]
            if ring_m >= max(furthest_m, stated_m or 0):
                return
            if ring_m >= enough_m:
                yield None

    def _inside(self, keys: frozenset[str], zone: Zone) -> Iterator[list[tuple[float | None, Hit]]]:
        for wanted in self._requests(keys):
            for most in (_HITS_IN_AN_AREA, _MOST_HITS):
                hits = self._find(wanted._replace(only_in_box=False), zone.box(0), most)
                inside = [hit for gap, hit in _gaps(zone, hits) if not gap]
                yield [(None, hit) for hit in sorted(inside, key=lambda hit: -_standing(hit, zone))]
                if len(hits) < most:
                    break


def is_in_country(record: Record, country_code: str, zone: Zone | None) -> bool:
    """A circle that stands for a country must not take in its neighbours."""
    is_country = zone is not None and zone.area is not None and not zone.area.is_settlement and not zone.outline
    return not is_country or record.locality.country_code in ("", country_code)


def _is_main_station(record: Record) -> bool:
    return any(not _MAIN_STATION.isdisjoint(name.split()) for name, _ in record.names[:1])


def _gaps(zone: Zone, hits: Sequence[Hit]) -> Iterator[tuple[float, Hit]]:
    return zip(zone.gaps([hit.point for hit in hits]), hits, strict=True)


def _remoteness(gap_m: float, hit: Hit, origin: Zone) -> float:
    """A famous place is worth a longer way. Inside an outline, the middle breaks ties."""
    gap_m /= 1 + _FAME_WEIGHT * max(0, hit.prominence - _FAMOUS_FROM)
    return gap_m or origin.centre.distance_to(hit.point) / (1 + origin.radius_m)


def _standing(hit: Hit, zone: Zone) -> float:
    remoteness = zone.centre.distance_to(hit.point) / (1 + zone.radius_m)
    # Round a quarter that is mapped as a point, the edge is a guess, and the middle is safer.
    is_town = zone.area is not None and zone.area.level is not Level.DISTRICT
    weight = _CENTRAL_WEIGHT if zone.outline or is_town else _GUESSED_EDGE_WEIGHT
    return hit.prominence - weight * float(min(1.0, remoteness) ** 0.5)
