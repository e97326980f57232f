"""Turns OpenStreetMap's tags into a record: whether an object is a place, of what kind, and how prominent."""

import math
from functools import lru_cache

from thataway.core.geo import Box
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.core.text import clean
from thataway.places.areas import area_keys
from thataway.places.house_numbers import numeric_part
from thataway.places.language import load_table
from thataway.places.record import Record, Tags
from thataway.places.shapes import radius_of
from thataway.places.sources.osm.naming import derived_names, name_weight, remarks, surest_first, written_names
from thataway.places.vocabulary.categories import PRIMARY_KEYS, classify
from thataway.places.vocabulary.fame import fame_of
from thataway.places.vocabulary.guidebook import guides_listing
from thataway.places.vocabulary.hints import hints
from thataway.places.vocabulary.stored import described_tags

SKYSCRAPER = "is/skyscraper"

_TALL_FROM = {"height": 120, "building:levels": 30}
_KEYS_CACHED = 10_000
_LANDMARK_PROMINENCE = 0.42
_PLAIN_PROMINENCE = {Kind.STREET: 0.18, Kind.POINT_OF_INTEREST: 0.08}
_AREA_PROMINENCE = 0.3
# The rest of the scale is left for size and detail.
_SHARE_OF_KIND, _SHARE_OF_FAME = 0.6, 0.42
_BONUS_PER_TENFOLD_SIZE = 0.04
_SMALL_M = 10
_BONUS_PER_TAG = 0.001
_TAGS_COUNTED = 20
_STOP_CEILING = 0.1
_LOWEST_TOWN_LEVEL = 8
_LOWEST_STATE_LEVEL = 6
_SIGHTS = frozenset({"tourism", "historic"})


class _TagSet:
    """Keys, and `key=value` pairs."""

    def __init__(self, listed: str) -> None:
        self._keys = frozenset(entry for entry in listed.split() if "=" not in entry)
        self._pairs = frozenset(tuple(entry.split("=")) for entry in listed.split() if "=" in entry)
        self._keys_of_pairs = frozenset(key for key, _ in self._pairs)

    def meets(self, tags: Tags) -> bool:
        has_pair = not (self._keys_of_pairs.isdisjoint(tags) or self._pairs.isdisjoint(tags.items()))
        return has_pair or not self._keys.isdisjoint(tags)


_TABLE = load_table("tags")
AMENITY_KEYS: tuple[str, ...] = tuple(_TABLE["amenity_keys"].split())
RELATION_TYPES: tuple[str, ...] = tuple(_TABLE["relation_types"].split())
_AMENITIES = _TagSet(_TABLE["amenity_keys"])
_NOT_PLACES, _CLOSED, _STOPS = (_TagSet(_TABLE[key]) for key in ("not_places", "closed", "stops"))
_FORMER = _TagSet(" ".join(f"{prefix}:{key}" for prefix in _TABLE["closed_prefixes"].split() for key in AMENITY_KEYS))
_FIXTURES = frozenset(_TABLE["fixtures"].split())
_KEPT = frozenset(_TABLE["kept"].split())
_SETTLEMENTS = {value: Kind(kind) for kind, values in _TABLE["settlements"].items() for value in values.split()}
_PROMINENCE: dict[str, float] = _TABLE["prominence"]
_REACH_M: dict[str, float] = _TABLE["reach"]
_RANKED_KEYS = frozenset(entry.partition("=")[0] for entry in _PROMINENCE)


def is_place(tags: Tags) -> bool:
    if _CLOSED.meets(tags) and _SIGHTS.isdisjoint(tags):
        return False
    if "name" in tags or "name:en" in tags or "addr:housename" in tags or "brand" in tags:
        return _AMENITIES.meets(tags) or not (_NOT_PLACES.meets(tags) or _FORMER.meets(tags))
    if tags.get("aeroway") == "terminal":
        return True  # It is the way into its airport.
    found = classify(tags) if len(tags.keys() & PRIMARY_KEYS) > ("building" in tags) else None
    return found is not None and found.unnamed


def is_stop(tags: Tags) -> bool:
    """A pole, a platform or a sign, which is usually named after something nearby."""
    return _STOPS.meets(tags) and tags.get("railway") != "station" and tags.get("amenity") != "bus_station"


def is_fixture(record: Record) -> bool:
    """A car park, a machine or a junction, which often bears the name of what it serves."""
    return not _FIXTURES.isdisjoint(record.categories) or ("highway" in record.tags and record.kind is not Kind.STREET)


def main_tag(tags: Tags) -> tuple[str, str] | None:
    return next(((key, tags[key]) for key in AMENITY_KEYS if key in tags), None)


def kind_of(tags: Tags, *, is_node: bool) -> Kind:
    if settlement := _SETTLEMENTS.get(tags.get("place", "")):
        return settlement
    if tags.get("boundary") == "administrative" and (level := tags.get("admin_level", "")).isdecimal():
        if int(level) <= _LOWEST_STATE_LEVEL:
            return Kind.STATE
        return Kind.TOWN if int(level) <= _LOWEST_TOWN_LEVEL else Kind.DISTRICT
    is_street = "highway" in tags and "name" in tags and not (is_node or is_stop(tags) or _AMENITIES.meets(tags))
    return Kind.STREET if is_street else Kind.POINT_OF_INTEREST


def record_of(place_id: PlaceId, kind: Kind, tags: Tags, extent: Box | None = None, least_fame: float = 0) -> Record:
    """The record of an object with OpenStreetMap's tags, from any source. Its text is cleaned here."""
    kept = {key: text for key, value in tags.items() if _is_kept(key) and (text := clean(value))}
    is_site, at_stop = kind is Kind.POINT_OF_INTEREST, is_stop(kept)
    found = classify(kept) if is_site else None
    radius_m = radius_of(extent) if extent else _REACH_M.get(kept.get("place") or kept.get("natural", ""), 0)
    names = written_names(kept, is_stop=at_stop)
    keys, fame = [*found.keys] if found else [], max(fame_of(kept), least_fame) if names and not at_stop else 0
    standing = found.prominence * _SHARE_OF_KIND if found else _standing(kept, kind)
    prominence = min(_prominence(standing, fame, radius_m, len(kept)), _STOP_CEILING if at_stop else 1)
    if names:
        keys += [SKYSCRAPER] if is_site and "building" in kept and _is_tall(tags) else ()
        written = [name for name, _ in surest_first(names)]
        if "name" in kept:
            keys += area_keys(kind, keys, radius_m, written)
        if "name" in kept and is_site and not at_stop:
            keys += hints(written[0], tuple(keys), place_id.point)
            keys += guides_listing(keys, fame)
        is_landmark = is_site and prominence >= _LANDMARK_PROMINENCE
        described = remarks(tags) if is_site and not at_stop and (fame or not _SIGHTS.isdisjoint(kept)) else {}
        names |= described | derived_names(kept, written, place_id.point, is_landmark=is_landmark) | names
    return Record(place_id, kind, kept, surest_first(names), keys, prominence, radius_m, extent, fame=fame)


def _is_tall(tags: Tags) -> bool:
    return any((numeric_part(tags.get(key, "")) or 0) >= least for key, least in _TALL_FROM.items())


@lru_cache(_KEYS_CACHED)
def _is_kept(key: str) -> bool:
    return key in _KEPT or key in described_tags() or name_weight(key) > 0 or (key[:5] == "addr:" and key == clean(key))


def _standing(tags: Tags, kind: Kind) -> float:
    """The prominence of what is no kind of place in the vocabulary, before its fame and size count."""
    listed = (_PROMINENCE.get(f"{key}={tags[key]}", 0) for key in tags.keys() & _RANKED_KEYS)
    return max(listed, default=0) or _PLAIN_PROMINENCE.get(kind, _AREA_PROMINENCE)


def _prominence(standing: float, fame: float, radius_m: float, tag_count: int) -> float:
    size = math.log10(radius_m / _SMALL_M) if radius_m > _SMALL_M else 0
    detail = min(tag_count, _TAGS_COUNTED)
    return round(standing + _SHARE_OF_FAME * fame + _BONUS_PER_TENFOLD_SIZE * size + _BONUS_PER_TAG * detail, 3)
