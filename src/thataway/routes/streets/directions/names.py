"""What a traveller would call the road of an arc: its name, its number and the signs that lead to it."""

from typing import NamedTuple

import numpy as np

from thataway.core.geo import Point
from thataway.core.languages import base_language
from thataway.routes.streets.lines import MeasuredLine, swing
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import Form, RoadClass

_PAVEMENT_REACH_M = 30
_SIDE_PATH_REACH_M = 16
"""How far from the middle of a street a path counts as its pavement: a mapped pavement or area, and any other."""
_PARALLEL_DEGREES = 25
_SIDE_PATHS = (RoadClass.PEDESTRIAN, RoadClass.CYCLEWAY, RoadClass.PATH, RoadClass.FOOTWAY)
_LEVEL = Form.TUNNEL | Form.INDOOR
_MOST_PLACES_ON_A_SIGN = 3
_LONGEST_NAME = 100


class RoadName(NamedTuple):
    name: str = ""
    numbers: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.name or self.numbers)

    def continues(self, other: "RoadName") -> bool:
        return bool(self.name and self.name == other.name) or not set(self.numbers).isdisjoint(other.numbers)


class Namer:
    def __init__(self, graph: Graph, language: str, *, with_numbers: bool) -> None:
        """Without numbers, a road's number is given only if it has no name."""
        self._graph, self._with_numbers = graph, with_numbers
        self._keys = (f"name:{language}", f"name:{base_language(language)}", "name")
        self._known: dict[int, RoadName] = {}

    def own(self, way: int) -> RoadName:
        if way not in self._known:
            tags = self._graph.tags(way)
            name = next((tags[key] for key in self._keys if tags.get(key)), "")[:_LONGEST_NAME]
            is_road = self._graph.ways["road_class"][way] <= RoadClass.RESIDENTIAL
            numbers = _listed(tags.get("ref", "")) if is_road and (self._with_numbers or not name) else ()
            self._known[way] = RoadName(name, numbers)
        return self._known[way]

    def followed(self, arc: int, way: int) -> RoadName:
        """Its own name or, for a pavement or a cycle track, that of the street beside it."""
        own, record = self.own(way), self._graph.ways[way]
        if own or record["road_class"] not in _SIDE_PATHS or record["form"] & (Form.CROSSING | _LEVEL):
            return own
        return self._beside(
            arc, _PAVEMENT_REACH_M if record["form"] & (Form.SIDEWALK | Form.AREA) else _SIDE_PATH_REACH_M
        )

    def sign(self, arc: int) -> str:
        """The road numbers and places on the sign at the start of an arc."""
        tags = self._graph.tags(int(self._graph.edges["way"][arc >> 1]))
        direction = ":backward" if arc & 1 else ":forward"
        suffixes = (direction,) if arc & 1 and tags.get("oneway") != "-1" else (direction, "")
        numbers, places, streets = (
            next((_listed(tags[key + suffix]) for suffix in suffixes if key + suffix in tags), ())
            for key in ("destination:ref", "destination", "destination:street")
        )
        return ": ".join(filter(None, ("/".join(numbers), ", ".join(places or streets))))

    def _beside(self, arc: int, reach_m: float) -> RoadName:
        graph, line = self._graph, MeasuredLine(self._graph.line(arc))
        bearing = _bearing_at(line, 0.5)
        hits = graph.near(Point(*line.at(line.length_m / 2)), reach_m)
        ways = graph.edges["way"][hits["edge"]]
        classes = graph.ways["road_class"][ways]
        is_street = (classes > RoadClass.MOTORWAY) & (classes <= RoadClass.PEDESTRIAN)
        for row in np.flatnonzero(is_street & (graph.ways["form"][ways] & _LEVEL == 0)).tolist():
            if name := self.own(int(ways[row])):
                street = MeasuredLine(graph.line(2 * int(hits["edge"][row])))
                if abs(swing(2 * bearing, 2 * _bearing_at(street, hits["share"][row]))) < 2 * _PARALLEL_DEGREES:
                    return name
        return RoadName()


def _bearing_at(line: MeasuredLine, share: float) -> float:
    return float(line.bearing(share * line.length_m - 10, share * line.length_m + 10))


def _listed(text: str) -> tuple[str, ...]:
    parts = dict.fromkeys(part.strip()[:_LONGEST_NAME] for part in text.split(";"))
    return tuple(filter(None, parts))[:_MOST_PLACES_ON_A_SIGN]
