"""Overture places some businesses far from their address. That must not put the address there."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from thataway.core.geo import Point
from thataway.places.sources.osm.features import Address, Feature
from thataway.places.terms import street_key

_ASTRAY_WITHIN_M = 2_000
"""Further apart, they may be in two villages that share a postcode."""
_DECIMALS_OF_A_BLOCK = 3

type _Identity = tuple[str, str, str]


def without_stray_tenants(features: Iterable[tuple[Point, Feature]]) -> Iterator[tuple[Point, Feature]]:
    """An address is where the register has it, or else at the spot that most of its tenants share."""
    kept: defaultdict[_Identity, list[Point]] = defaultdict(list)
    tenants: list[tuple[Point, Address]] = []
    for point, feature in features:
        if isinstance(feature, Address) and feature.house.postcode:
            if feature.is_tenant:
                tenants.append((point, feature))
                continue
            kept[_identity(feature)].append(point)
        yield point, feature
    sharing = Counter(_spot(*tenant) for tenant in tenants)
    for point, address in sorted(tenants, key=lambda tenant: -sharing[_spot(*tenant)]):
        others = kept[_identity(address)]
        if all(point.distance_to(other) > _ASTRAY_WITHIN_M for other in others):
            others.append(point)
            yield point, address


def _identity(address: Address) -> _Identity:
    return street_key(address.street), address.house.house_number, address.house.postcode.partition("-")[0]


def _spot(point: Point, address: Address) -> tuple[_Identity, float, float]:
    return _identity(address), round(point.lat, _DECIMALS_OF_A_BLOCK), round(point.lng, _DECIMALS_OF_A_BLOCK)
