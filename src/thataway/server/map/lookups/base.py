"""One tile of the base map, which is drawn where there are no other tiles: SVG paths by layer, and labels."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from string import ascii_uppercase
from typing import Any, Self

import numpy as np
import shapely
from pydantic import Field, model_validator

from thataway.core.cancellation import checkpoint
from thataway.core.errors import ThatawayError
from thataway.core.geo import Point
from thataway.core.mercator import TILE_PX, MapTile, position_of, project
from thataway.core.place import Kind
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import shared_gazetteer
from thataway.places.index.reader import PlaceIndex
from thataway.places.search.presenting import name_of
from thataway.places.source import Wanted
from thataway.regions.build.base_map import LayerShapes
from thataway.regions.build.base_map_features import AREAS, MapLayer
from thataway.services.context import Context
from thataway.tools.common.wire import Input

EXTENT = 4096
"""The width of a tile, in the units of its paths and labels."""
MAX_ZOOM = 18

_PX = EXTENT / TILE_PX
_MARGIN, _TOLERANCE = _PX, _PX / 3
_STREET_NAMES_FROM_ZOOM, _TOWNS_ZOOMS, _DISTRICTS_ZOOMS, _SITES_FROM_ZOOM = 13, range(6, 14), range(12, 16), 14
_STRAIGHT_WITHIN, _SHORTEST_LABELLED = 4 * _PX, 20 * _PX
_LABELS_A_STREET, _PLACES_A_TILE, _HITS = 2, 14, 200

type Label = dict[str, Any]


class TileRequest(Input):
    zoom: int = Field(ge=0, le=MAX_ZOOM)
    column: int = Field(ge=0)
    row: int = Field(ge=0)

    @model_validator(mode="after")
    def _lies_on_the_earth(self) -> Self:
        if max(self.column, self.row) >= 2**self.zoom:
            raise ValueError("that zoom has no such tile")
        return self


def answer(request: TileRequest, context: Context) -> dict[str, Any]:
    tile = MapTile(request.zoom, request.column, request.row)
    south, west, north, east = tile.box
    paths, indexes = defaultdict[str, str](str), []
    streets: list[Label] = []
    for region in context.services.registry.regions():
        if not region.coverage.shape.intersects(shapely.box(west, south, east, north)):
            continue
        with suppress(ThatawayError):  # Coverage tells of a damaged region, and the others are still drawn.
            indexes.append(region.places)
            paths["land"] += _area_path(_cut(shapely.transform([region.coverage.shape], project), tile), False)
            for layer in region.base_map.layers_in(tile):
                checkpoint()
                cut = _cut(layer.shapes, tile)
                is_area = layer.layer in AREAS
                paths[layer.layer.name.lower()] += _area_path(cut, layer.are_holes) if is_area else _path(cut)
                if not is_area and layer.layer < MapLayer.TRAM and tile.zoom >= _STREET_NAMES_FROM_ZOOM:
                    streets[:0] = _line_labels(layer, cut)
    return {
        "paths": paths,
        "labels": [*_country_labels(tile), *_town_labels(tile), *streets, *_place_labels(tile, indexes)],
    }


def _cut(shapes: Any, tile: MapTile) -> Any:
    """In the tile's own units."""
    shapes = shapely.transform(shapes, lambda points: (points - tile.bounds[:2]) * (EXTENT / tile.size))
    is_crossed = (shapely.get_dimensions(shapes) > 1) & ~shapely.is_valid(shapes)
    shapes[is_crossed] = shapely.buffer(shapes[is_crossed], 0)
    return shapely.clip_by_rect(shapes, -_MARGIN, -_MARGIN, EXTENT + _MARGIN, EXTENT + _MARGIN)


def _area_path(areas: Any, are_holes: Any) -> str:
    """Holes wind against their outlines, so that overlapping areas can be filled as one path."""
    areas = shapely.orient_polygons(areas)
    return _path(shapely.get_rings(shapely.get_parts(np.where(are_holes, shapely.reverse(areas), areas))))


def _path(lines: Any) -> str:
    lines = shapely.simplify(shapely.get_parts(lines), _TOLERANCE, preserve_topology=False)
    points, owners = shapely.get_coordinates(lines, return_index=True)
    starts = np.where(np.diff(owners, prepend=-1), "M", " ").tolist()
    return "".join([f"{start}{x} {y}" for start, (x, y) in zip(starts, points.round().astype(int).tolist())])  # noqa: B905


def _line_labels(layer: LayerShapes, cut: Any) -> Iterator[Label]:
    """Each name along the longest straight stretches of its line."""
    by_name = defaultdict(list)
    parts, owners = shapely.get_parts(cut, return_index=True)
    for part, owner in zip(parts, owners.tolist(), strict=True):
        by_name[layer.names[owner]].append(part)
    by_name.pop("", None)
    for name, own in by_name.items():
        merged = shapely.simplify(shapely.line_merge(shapely.multilinestrings(own)), _STRAIGHT_WITHIN)
        points, lines = shapely.get_coordinates(shapely.get_parts(merged), return_index=True)
        steps = np.diff(points, axis=0)
        lengths = np.hypot(*steps.T) * (np.diff(lines) == 0)
        for at in np.argsort(-lengths)[:_LABELS_A_STREET]:
            if lengths[at] >= _SHORTEST_LABELLED:
                (x, y), (across, down) = points[at] + steps[at] / 2, steps[at]
                angle = (math.atan2(down, across) + math.pi / 2) % math.pi - math.pi / 2
                kind = "water" if layer.layer <= MapLayer.STREAM else "street"
                yield _label(name, kind, x, y) | {"angle": round(angle, 3), "room": round(lengths[at])}


def _country_labels(tile: MapTile) -> Iterator[Label]:
    for country in _countries() if tile.zoom < _TOWNS_ZOOMS.start else ():
        if tile.box.holds(country.point):
            yield _label(country.name, "country", *_position(country.point, tile)) | {"rank": country.population}


@cache
def _countries() -> list[Area]:
    codes = map("".join, product(ascii_uppercase, repeat=2))
    return list(filter(None, map(shared_gazetteer().country, codes)))


def _town_labels(tile: MapTile) -> Iterator[Label]:
    areas = shared_gazetteer().towns_in(tile.box) if tile.zoom in _TOWNS_ZOOMS else []
    towns = sorted((area for area in areas if area.level is Level.TOWN), key=lambda town: -town.population)
    for town in towns[:_PLACES_A_TILE]:
        yield _label(town.name, "town", *_position(town.point, tile)) | {"rank": town.prominence}


def _place_labels(tile: MapTile, indexes: Sequence[PlaceIndex]) -> Iterator[Label]:
    kinds = {Kind.DISTRICT: tile.zoom in _DISTRICTS_ZOOMS, Kind.POINT_OF_INTEREST: tile.zoom >= _SITES_FROM_ZOOM}
    for kind in filter(kinds.get, kinds):
        wanted = Wanted(kinds=[kind], only_in_box=True)
        hits = [hit for index in indexes for hit in index.find(wanted, tile.box, _HITS) if hit.name_length]
        for record in (hit.load() for hit in hits[:_PLACES_A_TILE]):
            style = "district" if kind is Kind.DISTRICT else "site"
            if name := name_of(record, ""):
                yield _label(name, style, *_position(record.point, tile)) | {"id": str(record.id)}


def _position(point: Point, tile: MapTile) -> list[float]:
    position: list[float] = ((position_of(point) - tile.bounds[:2]) * EXTENT / tile.size).tolist()
    return position


def _label(text: str, kind: str, x: float, y: float) -> Label:
    return {"text": text, "kind": kind, "x": round(x), "y": round(y)}
