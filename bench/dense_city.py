"""A dense city's worth of Overture rows, made by shrinking and tiling the Boulder samples."""

from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely

from tests.support.shared import SHARED_DATA
from thataway.core.geo import Point

CENTRE = Point(41.38879, 2.15899)
TOWN = "Barcelona"
TILE_DEGREES = 0.05
TILES_A_SIDE = 6
ROWS_PER_GROUP = {"place": 18_000, "address": 29_000, "segment": 22_000}
"""Overture's averages."""
GROUPS_PER_FILE = {"place": 256, "address": 256, "segment": 128}
COPIES_A_TILE = {"place": 6, "address": 3, "segment": 1}
"""A cell then holds about 100,000 places, 150,000 addresses and 100,000 segments."""

_SAMPLES = {"place": "places", "address": "addresses", "segment": "segments"}


def city_rows(type):
    """The row groups of one type's file. Small ones from elsewhere give the footer its real size."""
    sample = pq.read_table(SHARED_DATA / "overture" / f"overture-{_SAMPLES[type]}-boulder.parquet")
    sample = sample.drop_columns([name for name in ("categories",) if name in sample.column_names]).combine_chunks()
    tiles = sorted(product(range(TILES_A_SIDE), repeat=2), key=lambda tile: (tile[0] // 2, tile[1] // 2))
    random = np.random.default_rng(1)
    copies = [_copy(sample, type, tile, number, random) for tile in tiles for number in range(COPIES_A_TILE[type])]
    if type == "segment":
        copies.append(_links(sample, dict(zip(tiles, copies, strict=True))))
    rows, size = pa.concat_tables(copies), ROWS_PER_GROUP[type]
    groups = [rows[start : start + size] for start in range(0, len(rows), size)]
    return groups + [sample[number : number + 2] for number in range(GROUPS_PER_FILE[type] - len(groups))]


def _copy(sample, type, tile, number, random):
    shapes = shapely.from_wkb(sample["geometry"].to_numpy())
    low, high = np.percentile(shapely.get_coordinates(shapes), [0.5, 99.5], axis=0)
    corner = np.array(CENTRE[::-1]) + (np.array(tile) - TILES_A_SIDE / 2) * TILE_DEGREES
    jitter = random.uniform(-0.002, 0.002, 2) * (number > 0)
    # Segments keep their proportions, on which the fractions of their rules depend.
    scale = TILE_DEGREES / (high - low).max() if type == "segment" else TILE_DEGREES / (high - low)
    copy = _with_shapes(sample, shapely.transform(shapes, lambda points: corner + jitter + (points - low) * scale))
    suffix = f"-{tile[0]}{tile[1]}{number}"
    copy = pa.table({name: _with_ids(name, copy[name].chunk(0), suffix) for name in copy.column_names}).cast(
        copy.schema
    )
    if type == "address":
        return _replaced(copy, "street", _renamed(copy["street"].to_pylist(), random, each=False))
    names = copy["names"].chunk(0)
    fields = dict(zip(names.type.names, names.flatten(), strict=True))
    fields["primary"] = _renamed(fields["primary"].to_pylist(), random, each=type == "place")
    return _replaced(copy, "names", pa.StructArray.from_arrays(list(fields.values()), fields=list(names.type)))


def _renamed(names, random, each):
    """Made-up first words, so that the copies share no more names than a real city's places do."""
    syllables = np.array([first + second for first in "bcdfglmnprstv" for second in "aeiou"])
    words = ["".join(row).capitalize() for row in syllables[random.integers(len(syllables), size=(len(names), 3))]]
    return pa.array([name and f"{words[at if each else 0]} {name}" for at, name in enumerate(names)], pa.string())


def _with_ids(name, values, suffix):
    if pa.types.is_struct(values.type):
        fields = [_with_ids(field.name, values.field(field.name), suffix) for field in values.type]
        return pa.StructArray.from_arrays(fields, fields=list(values.type), mask=values.is_null())
    if pa.types.is_list(values.type):
        items = _with_ids(name, values.values, suffix)
        return pa.ListArray.from_arrays(values.offsets, items, type=values.type, mask=values.is_null())
    return pc.binary_join_element_wise(values, suffix, "") if name in ("id", "connector_id", "segment_id") else values


def _with_shapes(rows, shapes):
    edges = dict(zip(("xmin", "ymin", "xmax", "ymax"), shapely.bounds(shapes).T, strict=True))
    box = pa.StructArray.from_arrays([edges[name] for name in rows["bbox"].type.names], rows["bbox"].type.names)
    return _replaced(_replaced(rows, "bbox", box), "geometry", pa.array(shapely.to_wkb(shapes), pa.binary()))


def _replaced(rows, name, values):
    at = rows.schema.get_field_index(name)
    return rows.set_column(at, rows.schema.field(at), values.cast(rows.schema.field(at).type))


def _links(sample, tiles):
    """Straight roads that join several junctions of each tile to their twins in the next tiles."""
    plain = sample.append_column("row", pa.arange(0, len(sample))).filter(pc.field("class") == "secondary")
    chosen = plain["row"].to_pylist()[:: len(plain) // 8]
    rows, shapes = [], []
    for ((east, north), copy), step, row in product(tiles.items(), ((1, 0), (0, 1)), chosen):
        if other := tiles.get((east + step[0], north + step[1])):
            ends = [one[row : row + 1].to_pylist()[0] for one in (copy, other)]
            joints = [{"connector_id": end["connectors"][0]["connector_id"], "at": at} for at, end in enumerate(ends)]
            rows.append({"id": f"link-{len(rows)}", "subtype": "road", "class": "secondary", "connectors": joints})
            shapes.append(shapely.LineString([shapely.from_wkb(end["geometry"]).coords[0] for end in ends]))
    return _with_shapes(pa.Table.from_pylist(rows, sample.schema), np.array(shapes))
