"""The street graph that all modes share: its junctions, edges, geometry and tags."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from thataway.core.geo import Point
from thataway.routes.arrays import Array
from thataway.routes.streets.network.layout import DEGREE, MODES, map_arrays, save_arrays
from thataway.routes.streets.network.spatial import edges_near
from thataway.routes.trip import Mode


@dataclass(frozen=True, eq=False)
class Graph:
    """Methods that take `arcs` take one arc, or an array of them."""

    points: Array
    point_traits: Array
    heights: Array
    """Metres at each point, or NaN. Empty if the region has no elevation at all."""
    towns: Array
    """Those around the graph. Their sizes tell how heavy its traffic is."""
    edges: Array
    junctions: Array
    ways: Array
    first_arcs: Array
    leaving: Array
    """The arcs in the order of their tails. Those of a junction begin at its `first_arcs`."""
    boxes: Array
    text_starts: Array
    text_bytes: Array
    shore: Array
    """Segments of coastline, in the order of their first latitudes."""

    @classmethod
    def open(cls, folder: Path) -> "Graph":
        return cls(**map_arrays(folder, (field.name for field in fields(cls))))

    def save(self, folder: Path) -> None:
        save_arrays(folder, vars(self))

    def tags(self, way: int) -> dict[str, str]:
        return self._text(self.ways["tags"][way]) | self._text(self.ways["label"][way])

    def junction_tags(self, junction: int) -> dict[str, str]:
        return self._text(self.junctions["tags"][junction])

    def arcs_from(self, junction: int) -> Array:
        return self.leaving[self.first_arcs[junction] : self.first_arcs[junction + 1]]

    def tails(self, arcs: Any) -> Array:
        tails: Array = np.where(arcs & 1, self.edges["end"][arcs >> 1], self.edges["start"][arcs >> 1])
        return tails

    def heads(self, arcs: Any) -> Array:
        return self.tails(arcs ^ 1)

    def ways_of(self, arcs: Any) -> Array:
        ways: Array = self.ways[self.edges["way"][arcs >> 1]]
        return ways

    def access(self, mode: Mode, arcs: Any) -> Array:
        """At the best of times."""
        access: Array = self.ways["access"][self.edges["way"][arcs >> 1], MODES.index(mode), arcs & 1]
        return access

    def bearings(self, arcs: Any) -> Array:
        """Degrees clockwise from north, on leaving the tail."""
        first = np.where(arcs & 1, self.edges["last"][arcs >> 1], self.edges["first"][arcs >> 1])
        here, there = self.points[first], self.points[first + 1 - 2 * (arcs & 1)]
        east = ((there["lng"] / DEGREE - here["lng"] / DEGREE + 180) % 360 - 180) * np.cos(
            np.radians(here["lat"] / DEGREE)
        )
        bearings: Array = np.degrees(np.arctan2(east, (there["lat"] - here["lat"]) / DEGREE)) % 360
        return bearings

    def line(self, arc: int) -> Array:
        """Rows of latitude and longitude, in degrees."""
        edge = self.edges[arc >> 1]
        line: Array = self.points[edge["first"] : edge["last"] + 1].view(np.int32).reshape(-1, 2) / DEGREE
        return line[::-1] if arc & 1 else line

    def near(self, point: Point, radius_m: float) -> Array:
        """The `edge`, `share` and `gap_m` of every edge within a radius, nearest first."""
        return edges_near(self.points, self.edges, self.boxes, point, radius_m)

    def _text(self, row: int) -> dict[str, str]:
        text: dict[str, str] = orjson.loads(self.text_bytes[self.text_starts[row] : self.text_starts[row + 1]].data)
        return text
