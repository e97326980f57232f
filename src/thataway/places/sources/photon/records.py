"""Turns Photon's features into the records that an installed region would hold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import orjson

from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.house_numbers import number_keys
from thataway.places.record import House, Locality, Record
from thataway.places.sources.osm.tagging import is_place, kind_of, record_of
from thataway.places.sources.photon.client import LOCAL_NAMES
from thataway.places.sources.photon.features import PhotonFeature, Properties

_SAME_STREET_M = 2_500
_KINDS_OF_BOUNDARIES = {"city": Kind.TOWN, "district": Kind.DISTRICT, "locality": Kind.DISTRICT}


@dataclass(slots=True)
class Sighting:
    """One object, and all that Photon has said of it: once for each language, and for each of its main tags."""

    feature: PhotonFeature
    locality: Locality
    is_elsewhere: bool
    """Its address is in another town than the one that the query names."""
    fame: float = 0
    """What its rank in an answer adds to its prominence. Photon does not give its own measure."""
    versions: dict[str, Properties] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    categories: tuple[str, ...] = ()
    """The kinds that only its name shows it to be."""

    def add(self, properties: Properties, language: str) -> None:
        self.versions[language] = properties
        self.tags |= {key: value for key, value in properties.extra.items() if isinstance(value, str)}
        self.tags[properties.osm_key] = properties.osm_value

    @property
    def address(self) -> Properties:
        return self.versions.get(LOCAL_NAMES, self.feature.properties)

    def names(self, *, of_street: bool = False) -> dict[str, str]:
        names = {language: one.street if of_street else one.name for language, one in self.versions.items()}
        own = names.get(LOCAL_NAMES) or next(iter(names.values()))
        return {"name": own} | {f"name:{language}": name for language, name in names.items() if name and name != own}


def records_of(sightings: Sequence[Sighting]) -> list[Record]:
    """Houses are put inside their streets. A street that is known only from its houses has no number in its ID."""
    records = []
    streets: list[list[Sighting]] = []
    for sighting in sorted(sightings, key=lambda one: not _is_street(one)):
        if _is_street(sighting) or (sighting.address.housenumber and sighting.address.street):
            street = next((street for street in streets if _belongs_to(street, sighting)), None)
            if street is None:
                streets.append(street := [])
            street.append(sighting)
        if not _is_street(sighting) and (record := _place(sighting)):
            records.append(record)
    return [*records, *map(_street, streets)]


def _is_street(sighting: Sighting) -> bool:
    return sighting.address.type != "house" and _kind(sighting) is Kind.STREET


def _kind(sighting: Sighting) -> Kind:
    if sighting.tags.get("boundary") == "administrative":
        return _KINDS_OF_BOUNDARIES.get(sighting.address.type, Kind.STATE)
    return kind_of(_tags(sighting), is_node=sighting.address.osm_type == "N")


def _tags(sighting: Sighting) -> dict[str, str]:
    address = sighting.address
    tags = {"addr:street": address.street, "addr:housenumber": address.housenumber, "addr:postcode": _postcode(address)}
    return {key: value for key, value in (sighting.tags | tags | sighting.names()).items() if value}


def _postcode(address: Properties) -> str:
    """A boundary lists all those inside it."""
    return "" if ";" in address.postcode else address.postcode


def _place(sighting: Sighting) -> Record | None:
    tags = _tags(sighting)
    if tags.get("place") == "house":
        del tags["place"]
    if not is_place(tags):
        return None
    record = _record(sighting.feature.id, _kind(sighting), tags, sighting)
    record.categories = (*record.categories, *sighting.categories)
    return record


def _record(place_id: PlaceId, kind: Kind, tags: dict[str, str], sighting: Sighting) -> Record:
    record = record_of(place_id, kind, tags, sighting.feature.extent if place_id.number else None)
    record.prominence = min(1.0, record.prominence + sighting.fame)
    record.locality = sighting.locality
    return record


def _street_names(sighting: Sighting) -> dict[str, str]:
    return sighting.names(of_street=not _is_street(sighting))


def _belongs_to(street: Sequence[Sighting], sighting: Sighting) -> bool:
    first, point = street[0], sighting.feature.id.point
    return (
        not set(map(fold, _street_names(first).values())).isdisjoint(map(fold, _street_names(sighting).values()))
        and first.locality == sighting.locality
        and any(point.distance_to(other.feature.id.point) <= _SAME_STREET_M for other in street)
    )


def _street(parts: Sequence[Sighting]) -> Record:
    first = parts[0]
    names = {key: name for part in reversed(parts) for key, name in _street_names(part).items()}
    if _is_street(first):
        record = _record(first.feature.id, Kind.STREET, _tags(first) | names, first)
    else:
        record = _record(PlaceId.at(first.feature.id.point), Kind.STREET, names, first)
    rows = defaultdict(list)
    for house in _houses(parts):
        for key in number_keys(house.house_number):
            rows[key].append(tuple(house))
    record.packed_houses = orjson.dumps(rows)
    return record


def _houses(parts: Sequence[Sighting]) -> Iterator[House]:
    """One for each number: the building or the bare address, before a business that is there."""
    numbered = sorted((part for part in parts if part.address.housenumber), key=lambda part: not part.address.name)
    for part in {fold(part.address.housenumber): part for part in numbered}.values():
        (origin, number, point), address = part.feature.id, part.address
        is_interpolated = (address.osm_key, address.osm_value) == ("place", "house_number")
        town = address.city if part.is_elsewhere else ""
        yield House(origin, number, *point, address.housenumber, _postcode(address), town, is_interpolated)
