"""Makes cases from the installed maps: rewordings of their names, and look-alikes that must find nothing."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.index.reader import PlaceIndex
from thataway.places.record import Record
from thataway.places.search.searcher import Searcher
from thataway.places.source import WHOLE_NAME, Wanted
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.terms import keys_of, terms_of
from thataway.places.vocabulary.categories import label, main_kind

type Circle = tuple[float, float, float]

PLACES_PER_EXTRACT = 10
MOST_RECORDS, PROMINENT = 4_000, 150
MARGIN_M = 60
BUS_STOP = "public_transport/platform/bus_point"
COMMON_KINDS = (
    *("amenity/pharmacy", "amenity/cafe", "amenity/restaurant", "tourism/hotel", "amenity/bank", "shop/bakery"),
    *("amenity/cinema", "leisure/park", "amenity/library", "amenity/bar", "shop/supermarket", "amenity/hospital"),
)
TOPICS = ("history", "events tonight", "reviews", "photos", "dress code", "opening hours", "tickets")
WORDING = ("Tuesday", "Friday", "Sunday")
LANDMARKS, WALK_M = 25, 700
NEARBY_KINDS = {
    "restaurant": "amenity/restaurant",
    "cafe": "amenity/cafe",
    "hotel": "tourism/hotel",
    "bar": "amenity/bar",
    "bank": "amenity/bank",
    "supermarket": "shop/supermarket",
}
SURROUNDINGS = (
    "{name} {town} {kind}s",
    "{name} {town} {kind}s nearby",
    "{name}, {town} nearby {kind}s",
    "{town} {name} area {kind}s",
    "{kind}s in the {name} area, {town}",
    "near {name}, {town}: {kind}s",
    "I'm at {name} in {town}, find a {kind}",
    "we are near {name} in {town} and need a {kind}",
)


class Made(NamedTuple):
    extract: str
    kind: str
    text: str
    accept: Sequence[Circle]


def synthetic_cases(searcher: Searcher, chance: random.Random) -> Iterator[Made]:
    indexes = searcher.sources.installed()
    named = {index.region_name: _named(index, Kind.POINT_OF_INTEREST) for index in indexes}
    for index in indexes:
        own, streets = named[index.region_name], _named(index, Kind.STREET)
        foreign = [
            record for name, records in named.items() if name != index.region_name for record in records[:PROMINENT]
        ]
        yield from _stops(index, searcher, chance)
        yield from _surroundings(index, own[:LANDMARKS], searcher, chance)
        for _ in range(PLACES_PER_EXTRACT):
            place, other = chance.choice(own[:PROMINENT] if chance.random() < 1 / 3 else own), chance.choice(own)
            town = searcher.gazetteer.by_id(place.locality.geonames_id)
            if town is None:
                continue
            where = chance.choice([", {}", ", {}", " {}", " in {}"]).format(town.name)
            made = [
                *_look_alikes(index, place, other, chance.sample(foreign, 2), chance),
                *_rewordings(index, place, chance),
                *_addresses(place, _name(chance.choice(foreign)), streets, chance),
            ]
            yield from (Made(index.region_name, kind, text + where, accept) for kind, text, accept in made)


def _stops(index: PlaceIndex, searcher: Searcher, chance: random.Random) -> Iterator[Made]:
    """Names that only stops have."""
    hits = [hit for hit in index.find(Wanted(categories=[BUS_STOP]), None, MOST_RECORDS) if hit.name_length]
    for stop in (hit.load() for hit in chance.sample(hits, min(len(hits), PLACES_PER_EXTRACT))):
        town = searcher.gazetteer.by_id(stop.locality.geonames_id)
        keys = keys_of(stop.names[0][0])
        namesakes = [hit.load() for hit in index.find(Wanted(keys=keys), None, MOST_RECORDS)]
        if town and "name" in stop.tags and all(is_stop(one.tags) for one in namesakes):
            yield Made(index.region_name, "transport", f"{_name(stop)}, {town.name}", [*map(_circle, namesakes)])


def _surroundings(
    index: PlaceIndex, landmarks: Sequence[Record], searcher: Searcher, chance: random.Random
) -> Iterator[Made]:
    """Kinds of place round a landmark, where no "near" stands between the two."""
    for landmark in landmarks:
        town, (kind, key) = (
            searcher.gazetteer.by_id(landmark.locality.geonames_id),
            chance.choice([*NEARBY_KINDS.items()]),
        )
        hits = index.find(Wanted(categories=[key]), None, MOST_RECORDS)
        near = [(*hit.point, 1) for hit in hits if hit.point.distance_to(landmark.point) <= WALK_M + landmark.radius_m]
        if town and near and key not in landmark.categories:
            text = chance.choice(SURROUNDINGS).format(name=_name(landmark), town=town.name, kind=kind)
            yield Made(index.region_name, "area", text, near)


def _named(index: PlaceIndex, kind: Kind) -> list[Record]:
    records = (hit.load() for hit in index.find(Wanted(kinds=[kind]), None, MOST_RECORDS) if hit.name_length)
    return [record for record in records if "name" in record.tags and not is_stop(record.tags)]


def _name(record: Record) -> str:
    return record.tags.get("name:en") or record.tags["name"]


def _circle(record: Record) -> Circle:
    return (*record.point, record.radius_m + MARGIN_M)


def _look_alikes(
    index: PlaceIndex, place: Record, other: Record, foreign: Sequence[Record], chance: random.Random
) -> Iterator[tuple[str, str, Sequence[Circle]]]:
    """Names from other towns, and names of this one with a word changed, or with another kind of place added."""
    words, kind = _name(place).split(), chance.choice(COMMON_KINDS)
    names = [_name(record) for record in foreign if "brand" not in record.tags and " " in _name(record)]
    if len(words) == 2 and (new := _name(other).split()[-1]).istitle():
        names.append(f"{words[0]} {new}")
    if len(words) == 1 and place.categories and kind not in place.categories:
        names += [f"{words[0]} {label(kind).title()}", f"{words[0]} {chance.choice(WORDING)}"][
            : 1 + (chance.random() < 1 / 2)
        ]
    for name in names:
        is_mapped = any(index.frequency(WHOLE_NAME + key) for key in keys_of(fold(name)))
        if not (is_mapped or index.find(Wanted(terms=terms_of(fold(name))), None, 1)):
            yield "absent", name, []


def _rewordings(index: PlaceIndex, place: Record, chance: random.Random) -> Iterator[tuple[str, str, Sequence[Circle]]]:
    name = _name(place)
    accept = [_circle(hit.load()) for hit in index.find(Wanted(keys=keys_of(fold(name))), None, MOST_RECORDS)]
    yield "question", f"{name} {chance.choice(TOPICS)}", accept
    if (main := main_kind(place.tags)) and (kind := label(main)) and "/" not in kind and fold(kind) not in fold(name):
        yield "imperfect", f"{name} {kind.lower()}", accept
    longest = max(name.split(), key=len)
    if longest != name and len(index.find(Wanted(terms=terms_of(fold(longest))), None, 2)) == 1:
        yield "imperfect", longest, accept
    key = chance.choice(COMMON_KINDS)
    if hits := index.find(Wanted(categories=[key]), None, MOST_RECORDS):
        yield (
            "area",
            label(key).lower().split("/")[0].strip() + chance.choice(["", "s"]),
            [(*hit.point, 1) for hit in hits],
        )


def _addresses(
    place: Record, foreign_name: str, streets: Sequence[Record], chance: random.Random
) -> Iterator[tuple[str, str, Sequence[Circle]]]:
    """A place at its address; a name that is not mapped at an address that is; and a number that a street lacks."""
    street, number = (place.tags.get(f"addr:{part}") for part in ("street", "housenumber"))
    if street and number:
        address = chance.choice([f"{street} {number}", f"{number} {street}"])
        yield "address", f"{_name(place)}{chance.choice([',', ''])} {address}", [_circle(place)]
        yield "address", f"{foreign_name}, {address}", [_circle(place)]
    if near := [one for one in streets if one.locality == place.locality]:
        name = chance.choice(near).tags["name"]
        accept = [(*one.point, 2 * one.radius_m + MARGIN_M) for one in streets if one.tags["name"] == name]
        yield "address", chance.choice([f"{name} {chance.randrange(300, 999)}", name]), accept
