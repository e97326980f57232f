"""Tells whether a new map is much poorer than the installed one."""

from datetime import timedelta
from pathlib import Path

import osmium

from thataway.core.notices import Notice
from thataway.regions.build.inputs import MapData
from thataway.regions.build.osm_files import OsmFile
from thataway.regions.changes import notices

MIN_AREA_KEPT = 0.75
MIN_OBJECTS_KEPT = 0.6
"""From one week to the next, a real map keeps well over 99% of both."""
_INSIGNIFICANT_LOSS = 2
_MAX_STEP_BACK = timedelta(days=30)
"""A file with no date of its own is dated by its newest edit, which a deletion can move back."""
_PLACE_KEYS = ("amenity", "shop", "tourism", "leisure", "office", "craft", "historic", "place")


def map_flaw(old: MapData, new: MapData) -> Notice | None:
    """Both are assembled extracts."""
    before, after = old.shape, new.shape
    if (share := before.intersection(after).area / before.area) < MIN_AREA_KEPT:
        return notices.MapMoved(share)
    old_date, new_date = (max((s.data_date for s in data.sources if s.data_date), default=None) for data in (old, new))
    if old_date and new_date and new_date < old_date - _MAX_STEP_BACK:
        return notices.MapIsOlder(new_date, old_date)
    for things, keys in (("streets", ("highway",)), ("places", _PLACE_KEYS), ("addresses", ("addr:housenumber",))):
        old_count, new_count = _count(old.path, keys), _count(new.path, keys)
        if new_count < min(MIN_OBJECTS_KEPT * old_count, old_count - _INSIGNIFICANT_LOSS):
            return notices.MapShrank(things, new_count, old_count)
    return None


def _count(extract: Path, keys: tuple[str, ...]) -> int:
    return sum(1 for _ in OsmFile(extract, extract.name).objects().with_filter(osmium.filter.KeyFilter(*keys)))
