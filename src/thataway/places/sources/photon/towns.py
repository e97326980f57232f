"""Whether the address that Photon gives a place is in the town that a query names."""

from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.sources.photon.features import Properties

# Addresses in a city this large name one of the towns that it is made of: Shibuya for Tokyo.
_MADE_OF_TOWNS = 5_000_000


def lies_in(town: Area, address: Properties, gazetteer: Gazetteer) -> bool | None:
    """None where there is no telling."""
    if town.level is not Level.TOWN or not address.city:
        return None
    if f" {fold(town.name)} " in f" {fold(address.city)} ":
        return True
    names = filter(None, map(fold, (address.city, address.district, address.locality)))
    return any(_is_part(match.area, town) for name in names for match in gazetteer.named(name))


def _is_part(area: Area, town: Area) -> bool:
    return town.key in (area.key, *area.lineage) or (town.population >= _MADE_OF_TOWNS and town.contains(area))
