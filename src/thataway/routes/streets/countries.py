"""The borders from which Valhalla builds its admin database: which side to drive on, and who may use which road.

Most extracts cut their country's boundary, and Valhalla then drives on the left. Time zones never cross a border,
so the borders are drawn from them instead.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

import osmium
import shapely
from osmium.osm import mutable
from shapely.geometry import MultiPolygon

from thataway.core.clock import zone_table
from thataway.routes.streets.zones import polygons_of

# Valhalla picks a country's rules by its English name, and has those of Great Britain under this one.
_VALHALLA_NAMES = {"GB": "England", "KP": "North Korea", "KR": "South Korea"}
_DRIVE_ON_THE_LEFT = """
    AG AI AU BB BD BM BN BS BT BW CC CK CX CY DM FJ FK GB GD GG GS GY HK ID IE IM IN JE JM JP KE KI KN KY LC LK LS MO MS
    MT MU MV MW MY MZ NA NF NP NR NU NZ PG PK PN SB SC SG SH SR SZ TC TH TK TL TO TT TV TZ UG VC VG VI WS ZA ZM ZW
"""


def write_borders(zones: Mapping[str, MultiPolygon], path: Path) -> None:
    """Write an OpenStreetMap file that holds a boundary relation for each country."""
    names = {row[0]: row[1] for row in zone_table("iso3166.tab")} | _VALHALLA_NAMES
    nodes: list[mutable.Node] = []
    ways: list[mutable.Way] = []
    relations = []
    for number, (code, shape) in enumerate(_countries(zones).items(), 1):
        members = []
        for ring, role in _rings(shape):
            ids = range(len(nodes) + 1, len(nodes) + len(ring))
            nodes += [mutable.Node(id=node, location=(lng, lat)) for node, (lng, lat) in zip(ids, ring, strict=False)]
            ways.append(mutable.Way(id=len(ways) + 1, nodes=[*ids, ids[0]]))
            members.append(("w", len(ways), role))
        tags = {"type": "boundary", "boundary": "administrative", "admin_level": "2", "ISO3166-1": code}
        tags |= {"name": code, "name:en": names[code]}
        relations.append(mutable.Relation(id=number, members=members, tags=tags))
    with osmium.SimpleWriter(str(path)) as writer:
        for element in (*nodes, *ways, *relations):
            writer.add(element)


def set_driving_sides(admins: Path) -> None:
    """Valhalla's own list goes by names that it may not be given."""
    with closing(sqlite3.connect(admins)) as database, database:
        database.execute("UPDATE admins SET drive_on_right = instr(?, iso_code) = 0", (_DRIVE_ON_THE_LEFT,))


def _rings(shape: MultiPolygon) -> Iterator[tuple[list[tuple[float, ...]], str]]:
    for polygon in shape.geoms:
        yield list(polygon.exterior.coords), "outer"
        yield from ((list(hole.coords), "inner") for hole in polygon.interiors)


def _countries(zones: Mapping[str, MultiPolygon]) -> dict[str, MultiPolygon]:
    parts = defaultdict(list)
    for code, _, zone, *_ in zone_table("zone.tab"):
        if zone in zones:
            parts[code].append(zones[zone])
    return {code: polygons_of(shapely.union_all(shapes)) for code, shapes in parts.items()}
