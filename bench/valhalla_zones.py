"""The time zones of a region, and the database from which Valhalla learns them.

Its multimodal router, a peer in `bench.transit`, cannot do without that database.
"""

import sqlite3
import struct
from collections.abc import Mapping
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import numpy as np
import shapely
import tzfpy
from shapely.geometry import MultiPolygon
from shapely.geometry.base import BaseGeometry

from thataway.core.clock import zone_table
from thataway.core.coverage import Coverage

_MARGIN_DEGREES = 0.5
"""Roads run on beyond a region's boundary."""
_SAMPLES_A_SIDE = 100
_WGS84 = 4326
_MULTIPOLYGON = 6
_SCHEMA = f"""
CREATE TABLE tz_world (pk INTEGER PRIMARY KEY, TZID TEXT, geom MULTIPOLYGON);
CREATE TABLE geometry_columns (
    f_table_name TEXT, f_geometry_column TEXT, geometry_type INTEGER, coord_dimension INTEGER, srid INTEGER,
    spatial_index_enabled INTEGER);
INSERT INTO geometry_columns VALUES ('tz_world', 'geom', {_MULTIPOLYGON}, 2, {_WGS84}, 1);
CREATE VIRTUAL TABLE idx_tz_world_geom USING rtree(pkid, xmin, xmax, ymin, ymax);
-- Only SpatiaLite, which Python's SQLite lacks, could create this table in the ordinary way.
PRAGMA writable_schema = ON;
INSERT INTO sqlite_master VALUES
    ('table', 'SpatialIndex', 'SpatialIndex', 0, 'CREATE VIRTUAL TABLE SpatialIndex USING VirtualSpatialIndex()');
PRAGMA writable_schema = OFF;
"""


def zones_around(coverage: Coverage) -> dict[str, MultiPolygon]:
    """The part of each time zone that lies in or near the region."""
    frame = coverage.shape.envelope.buffer(_MARGIN_DEGREES, join_style="mitre") & shapely.box(-180, -90, 180, 90)
    west, south, east, north = frame.bounds
    grid = np.meshgrid(np.linspace(west, east, _SAMPLES_A_SIDE), np.linspace(south, north, _SAMPLES_A_SIDE))
    # A small country can slip through the grid, but not past the region's own outline and middle.
    middles = shapely.point_on_surface(shapely.get_parts(coverage.shape))
    samples = np.vstack([np.reshape(grid, (2, -1)).T, shapely.get_coordinates([coverage.shape, *middles])])
    names = {tzfpy.get_tz(lng, lat) for lng, lat in samples.tolist()} - {""}
    zones = {name: polygons_of(_outline(name) & frame) for name in sorted(names)}
    return {name: shape for name, shape in zones.items() if not shape.is_empty}


def polygons_of(shape: BaseGeometry) -> MultiPolygon:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return MultiPolygon([part for part in parts if isinstance(part, shapely.Polygon)])


def write_zone_database(zones: Mapping[str, MultiPolygon], path: Path) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        for key, (name, shape) in enumerate(zones.items(), 1):
            (west, south, east, north), blob = shape.bounds, _spatialite_blob(shape)
            database.execute("INSERT INTO tz_world VALUES (?, ?, ?)", (key, _main_name(name), blob))
            database.execute("INSERT INTO idx_tz_world_geom VALUES (?, ?, ?, ?, ?)", (key, west, east, south, north))


def _main_name(zone: str) -> str:
    """Valhalla refuses a zone whose clocks have followed another's since 1970: Europe/Vaduz must be Europe/Zurich."""
    country = next((row[0] for row in zone_table("zone.tab") if row[2] == zone), None)
    mains = [row[2] for row in zone_table("zone1970.tab") if country in row[0].split(",")]
    if not mains or zone in mains:
        return zone
    return next((main for main in mains if _rules(main) == _rules(zone)), mains[0])


def _rules(zone: str) -> bytes:
    """The last line of a zone's file, which says how its clocks go from now on."""
    return (files("tzdata") / "zoneinfo" / zone).read_bytes().splitlines()[-1]


def _outline(zone: str) -> BaseGeometry:
    return polygons_of(shapely.make_valid(polygons_of(shapely.from_geojson(tzfpy.get_tz_polygon_geojson(zone)))))


def _spatialite_blob(shape: MultiPolygon) -> bytes:
    """Well-known binary, with a header and with a marker in place of each polygon's byte order."""
    header = struct.pack("<BBi4dBii", 0, 1, _WGS84, *shape.bounds, 0x7C, _MULTIPOLYGON, len(shape.geoms))
    return header + b"".join(b"\x69" + shapely.to_wkb(part, byte_order=1)[1:] for part in shape.geoms) + b"\xfe"
