"""Chooses what the base map shows of an extract."""

from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import osmium
from osmium.filter import IdFilter, InvertFilter, KeyFilter, TagFilter
from osmium.osm import RELATION
from shapely.geometry.base import BaseGeometry

from thataway.core.osm_columns import nodes_and_ways
from thataway.core.text import clean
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


class _Layers:
    """The layer of each tag. The tags of an earlier key go first."""

    def __init__(self, layers: dict[MapLayer, tuple[int, dict[str, str]]]) -> None:
        self._by_tag = {
            (key, value): layer
            for layer, (_, tags) in layers.items()
            for key, values in tags.items()
            for value in values.split()
        }
        self._keys = list(dict.fromkeys(key for key, _ in self._by_tag))

    def filter(self, *more: tuple[str, str]) -> Any:
        """Testing the keys first spares most ways the long list of tags."""
        keys = KeyFilter(*self._keys, *(key for key, _ in more))
        return InvertFilter(InvertFilter(keys, TagFilter(*self._by_tag, *more)))

    def of(self, tags: Any) -> MapLayer | None:
        for key in self._keys:
            if (layer := self._by_tag.get((key, tags.get(key)))) is not None:
                return layer
        return None


class _Areas:
    """Collects the areas that osmium assembles, from the ways that pass through `assembler`."""

    def __init__(self, extract: Path) -> None:
        has_buildings = extract.stat().st_size <= BUILDINGS_UP_TO_BYTES
        self._layers = _Layers({one: rule for one, rule in _AREAS.items() if has_buildings or one != MapLayer.BUILDING})
        self._factory, self._manager, members = osmium.geom.WKBFactory(), osmium.area.AreaManager(), set[int]()
        wanted = self._layers.filter()
        relation: Any
        for relation in osmium.FileProcessor(extract, RELATION).with_filter(wanted).with_filter(self._manager):
            members.update(member.ref for member in relation.members if member.type == "w")
        self.way_filters = wanted, IdFilter(members)
        self.assembler = self._manager.second_pass_handler(wanted, self)
        self.found: list[MapFeature] = []

    def area(self, area: Any) -> None:
        if (layer := self._layers.of(area.tags)) is not None:
            with suppress(RuntimeError):  # Its rings do not close.
                self.found.append(MapFeature(layer, "", bytes.fromhex(self._factory.create_multipolygon(area))))


def map_features(extract: Path, coverage: BaseGeometry, scratch: Path) -> Iterator[MapFeature]:
    areas, layers, coasts = _Areas(extract), _Layers(_LINES), []
    wanted = layers.filter(_COAST)
    for batch in nodes_and_ways(extract, scratch, [], [wanted, *areas.way_filters], areas.assembler, wanted):
        lines = batch.lines()
        for line, tags in zip(lines.wkb(), map(dict, batch.tags(lines.rows)), strict=True):
            if (layer := layers.of(tags)) is None:
                coasts.append(line)
            elif _is_shown(layer, tags):
                name = clean(tags.get("name") or (tags.get("ref", "") if layer >= MapLayer.SECONDARY else ""))
                yield MapFeature(layer, name, line)
        yield from areas.found
        areas.found.clear()
    yield from areas.found
    yield from (MapFeature(MapLayer.WATER, "", piece.wkb) for piece in sea_within(coverage, coasts))


def _is_shown(layer: MapLayer, tags: Any) -> bool:
    if layer in _UNDERGROUND_IS_HIDDEN and tags.get("tunnel", "no") != "no":
        return False
    return layer not in _CLUTTER_KEYS or _CLUTTER_KEYS[layer] not in tags
