"""The geometry of OpenStreetMap ways, which the edge of an extract may have cut."""

from itertools import groupby
from typing import Any

import osmium
import shapely


class WayLines:
    """Gives ways as well-known binary. One instance serves one thread."""

    def __init__(self) -> None:
        self._factory = osmium.geom.WKBFactory()

    def of(self, way: Any) -> list[bytes]:
        """A line for each stretch whose nodes the extract holds. A lone node gives a line of no length."""
        try:
            return [bytes.fromhex(self._factory.create_linestring(way))]
        except (osmium.InvalidLocationError, RuntimeError):
            stretches = groupby(way.nodes, lambda node: node.location.valid())
            held = [[(node.lon, node.lat) for node in nodes] for is_held, nodes in stretches if is_held]
            return [shapely.LineString(corners * 2 if len(corners) == 1 else corners).wkb for corners in held]
