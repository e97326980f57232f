"""Chooses what the base map shows of an extract."""

from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import osmium
from osmium.filter import EntityFilter, TagFilter
from osmium.osm import AREA, WAY
from shapely.geometry.base import BaseGeometry

from thataway.core.osm_io import location_index
from thataway.core.text import clean
from thataway.core.ways import WayLines
from thataway.regions.build.osm_files import OsmFile
from thataway.regions.build.sea import sea_within


class MapLayer(IntEnum):
    BUILT = 0
    WOOD = 1
    PARK = 2
    WATER = 3
    BUILDING = 4
    RIVER = 5
    STREAM = 6
    PATH = 7
    SERVICE = 8
    STREET = 9
    TERTIARY = 10
    SECONDARY = 11
    PRIMARY = 12
    MOTORWAY = 13
    TRAM = 14
    RAIL = 15


class MapFeature(NamedTuple):
    layer: MapLayer
    name: str
    wkb: bytes


_AREAS = {
    MapLayer.BUILT: (8, {"landuse": "residential commercial retail industrial", "aeroway": "aerodrome"}),
    MapLayer.WOOD: (7, {"landuse": "forest", "natural": "wood"}),
    MapLayer.PARK: (
        8,
        {
            "leisure": "park garden golf_course pitch playground common",
            "landuse": "grass recreation_ground village_green cemetery allotments",
        },
    ),
    MapLayer.WATER: (0, {"natural": "water", "waterway": "riverbank dock", "landuse": "reservoir"}),
    MapLayer.BUILDING: (
        15,
        {
            "building": "yes house detached semidetached_house terrace residential apartments commercial retail office"
            " industrial warehouse public civic school university hospital hotel church cathedral train_station",
            "man_made": "pier breakwater",
        },
    ),
}
_LINES = {
    MapLayer.RIVER: (8, {"waterway": "river canal"}),
    MapLayer.STREAM: (13, {"waterway": "stream"}),
    MapLayer.PATH: (14, {"highway": "footway path cycleway steps track bridleway"}),
    MapLayer.SERVICE: (14, {"highway": "service"}),
    MapLayer.STREET: (12, {"highway": "unclassified residential living_street pedestrian"}),
    MapLayer.TERTIARY: (10, {"highway": "tertiary tertiary_link"}),
    MapLayer.SECONDARY: (9, {"highway": "secondary secondary_link"}),
    MapLayer.PRIMARY: (7, {"highway": "primary primary_link trunk trunk_link"}),
    MapLayer.MOTORWAY: (4, {"highway": "motorway motorway_link"}),
    MapLayer.TRAM: (13, {"railway": "tram funicular monorail"}),
    MapLayer.RAIL: (9, {"railway": "rail light_rail subway narrow_gauge"}),
}
AREAS = frozenset(_AREAS)
FIRST_ZOOM = {layer: zoom for layer, (zoom, _) in (_AREAS | _LINES).items()}

BUILDINGS_UP_TO_BYTES = 50 * 2**20
"""Of the extract: a city's. A country's buildings would take longer to draw than all the rest."""

_COAST = ("natural", "coastline")
_UNDERGROUND_IS_HIDDEN = frozenset(
    {MapLayer.RIVER, MapLayer.STREAM, MapLayer.PATH, MapLayer.SERVICE, MapLayer.TRAM, MapLayer.RAIL}
)
# Pavements, crossings, driveways, parking aisles and sidings are a third of all lines, and only clutter.
_CLUTTER_KEYS = {MapLayer.PATH: "footway", MapLayer.SERVICE: "service", MapLayer.RAIL: "service"}

type _LayerOfTag = dict[tuple[str, str], MapLayer]


def map_features(extract: Path, coverage: BaseGeometry, scratch: Path) -> Iterator[MapFeature]:
    area_tags, line_tags = _by_tag(_AREAS), _by_tag(_LINES)
    if extract.stat().st_size > BUILDINGS_UP_TO_BYTES:
        area_tags = {tag: layer for tag, layer in area_tags.items() if layer is not MapLayer.BUILDING}
    area_keys, line_keys = (list(dict.fromkeys(key for key, _ in tags)) for tags in (area_tags, line_tags))
    wanted_areas, wanted_ways = TagFilter(*area_tags), TagFilter(*line_tags, _COAST)
    wanted_areas.enable_for(AREA)
    wanted_ways.enable_for(WAY)
    objects = OsmFile(extract, extract.name).objects().with_locations(location_index(extract, scratch))
    objects.with_areas(TagFilter(*area_tags)).with_filter(EntityFilter(WAY | AREA))
    lines, areas, coasts = WayLines(), osmium.geom.WKBFactory(), []
    item: Any
    for item in objects.with_filter(wanted_areas).with_filter(wanted_ways):
        tags = item.tags
        if item.is_area():
            if (layer := _layer_of(tags, area_keys, area_tags)) is not None:
                with suppress(RuntimeError):  # Its rings do not close.
                    yield MapFeature(layer, "", bytes.fromhex(areas.create_multipolygon(item)))
        elif (layer := _layer_of(tags, line_keys, line_tags)) is None:
            coasts += lines.of(item)
        elif _is_shown(layer, tags):
            name = clean(tags.get("name") or (tags.get("ref", "") if layer >= MapLayer.SECONDARY else ""))
            yield from (MapFeature(layer, name, line) for line in lines.of(item))
    yield from (MapFeature(MapLayer.WATER, "", piece.wkb) for piece in sea_within(coverage, coasts))


def _by_tag(layers: dict[MapLayer, tuple[int, dict[str, str]]]) -> _LayerOfTag:
    return {
        (key, value): layer
        for layer, (_, tags) in layers.items()
        for key, values in tags.items()
        for value in values.split()
    }


def _layer_of(tags: Any, keys: list[str], layers: _LayerOfTag) -> MapLayer | None:
    for key in keys:
        if (layer := layers.get((key, tags.get(key)))) is not None:
            return layer
    return None


def _is_shown(layer: MapLayer, tags: Any) -> bool:
    if layer in _UNDERGROUND_IS_HIDDEN and tags.get("tunnel", "no") != "no":
        return False
    return layer not in _CLUTTER_KEYS or _CLUTTER_KEYS[layer] not in tags
