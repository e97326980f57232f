"""The Wikidata items of one area, and what they add to its records."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.places.folding import fold, spellings
from thataway.places.record import Record
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.terms import keys_of

SAME_PLACE_M = 150

_LABEL_WEIGHT, _ALIAS_WEIGHT = 0.9, 0.8
# About as many as the Louvre has.
_SITELINKS_OF_FULL_FAME = 150
_SHARE_OF_FAME = 0.5


class Item(NamedTuple):
    id: str
    """Such as Q243."""
    lat: float
    lng: float
    sitelinks: int
    """The number of Wikimedia pages about it, mostly Wikipedia articles."""
    labels: Mapping[str, str]
    """By language."""
    aliases: Sequence[str]
    description: str
    cid: str
    """Its number in Google Maps, in decimal. Mostly empty."""

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lng)

    @property
    def name(self) -> str:
        return self.labels.get("en") or next(iter(self.labels.values()), "")

    @property
    def keys(self) -> set[str]:
        names = (*self.labels.values(), *self.aliases)
        return {key for name in names for spelling in spellings(name) for key in keys_of(spelling)}


class AreaItems:
    def __init__(self, items: Iterable[Item]) -> None:
        self._by_id = {item.id: item for item in items}

    @cached_property
    def by_key(self) -> Mapping[str, Sequence[Item]]:
        found = defaultdict(list)
        for item in self._by_id.values():
            for key in item.keys:
                found[key].append(item)
        return dict(found)

    def item_of(self, record: Record) -> Item | None:
        """The item that a record links to. Without a link, one of the same name at the same spot."""
        if "wikidata" in record.tags:
            return self._by_id.get(record.tags["wikidata"])
        if record.kind is not Kind.POINT_OF_INTEREST or is_stop(record.tags):
            return None
        namesakes = self.by_key.get(fold(record.tags.get("name", "")).replace(" ", ""), ())
        reach_m = SAME_PLACE_M + record.radius_m
        return next((item for item in namesakes if item.point.distance_to(record.point) <= reach_m), None)

    def enriched(self, record: Record) -> Record:
        """The map's own facts and names stay as they are."""
        item = self.item_of(record) if self._by_id else None
        if item is None:
            return record
        tags = {f"name:{language}": label for language, label in item.labels.items()} | {"wikidata": item.id}
        tags |= {"description": item.description} if item.description else {}
        names = {form: _ALIAS_WEIGHT for alias in item.aliases for form in spellings(alias)}
        names |= {form: _LABEL_WEIGHT for label in item.labels.values() for form in spellings(label)}
        known = {name for name, _ in record.names}
        fame = max(record.fame, min(1.0, math.log1p(item.sitelinks) / math.log1p(_SITELINKS_OF_FULL_FAME)))
        return replace(
            record,
            tags=tags | dict(record.tags),
            names=[*record.names, *((name, weight) for name, weight in names.items() if name not in known)],
            fame=fame,
            prominence=record.prominence + (1 - record.prominence) * (fame - record.fame) * _SHARE_OF_FAME,
        )
