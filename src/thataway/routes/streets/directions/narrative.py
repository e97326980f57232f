"""Tells a path as steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from thataway.core.geo import Point
from thataway.routes.streets.directions.junctions import Stretch, stretches_of
from thataway.routes.streets.directions.manoeuvres import Action, Guide, Manoeuvre
from thataway.routes.streets.directions.names import Namer, RoadName
from thataway.routes.streets.directions.phrases import Phrases, Signage
from thataway.routes.streets.lines import MeasuredLine, bearing_between, swing
from thataway.routes.streets.network.layout import Form, RoadClass
from thataway.routes.trip import Mode, Step

if TYPE_CHECKING:
    from thataway.routes.streets.local.path import Path

_BESIDE_THE_ROAD_M = 5
"""The side of a destination nearer to the road than this is not known."""
_PATHS = (RoadClass.CYCLEWAY, RoadClass.PATH, RoadClass.FOOTWAY)


def steps(path: Path, language: str, destination: Point | None = None) -> list[Step]:
    """The last step is the arrival, which names the side that a `destination` lies on."""
    phrases = Phrases(language)
    if not path.distance_m:
        return [Step(phrases.arrival(None), path.mode, 0, 0)]
    namer, line = Namer(path.graph, language, with_numbers=path.mode is Mode.DRIVE), MeasuredLine(path.line)
    stretches = stretches_of(path, namer)
    guide = Guide(stretches, line, path.mode, namer)
    manoeuvres, told, road = guide.manoeuvres(), [], RoadName()
    for one, until in zip(manoeuvres, guide.ends(manoeuvres), strict=True):
        before, road, onto = road, guide.name_after(one, until), stretches[one.last]
        seen = Signage(
            _written(road, onto),
            road.continues(before) and road.continues(stretches[one.first - 1].name or before),
            onto.road_class in _PATHS
            and not onto.form & Form.AREA
            and (bool(before) or stretches[one.first - 1].road_class not in _PATHS),
            _sign(one, stretches[one.last : until], namer) if path.mode is Mode.DRIVE else "",
            _exit_number(path, onto) if one.action is Action.EXIT else "",
        )
        part = slice(one.first, until)
        mode = Mode.WALK if one.action is Action.DISMOUNT else path.mode
        told.append(
            Step(phrases.instruction(one, seen), mode, float(path.metres[part].sum()), float(path.seconds[part].sum()))
        )
    return [*told, Step(phrases.arrival(_side(line, destination)), path.mode, 0, 0)]


def _written(road: RoadName, onto: Stretch) -> str:
    """Motorways are known by their numbers, and other roads by their names."""
    parts = [part for part in (road.name, "/".join(road.numbers)) if part]
    if onto.road_class == RoadClass.MOTORWAY:
        parts.reverse()
    return "{} ({})".format(*parts) if len(set(parts)) == 2 else "".join(parts[:1])


def _sign(manoeuvre: Manoeuvre, ahead: Sequence[Stretch], namer: Namer) -> str:
    if manoeuvre.action in (Action.HEAD, Action.MERGE):
        return ""
    links = [one for one in ahead[1:3] if one.is_link and ahead[0].is_link]
    return next(filter(None, (namer.sign(one.arc) for one in (*ahead[:1], *links))), "")


def _exit_number(path: Path, ramp: Stretch) -> str:
    graph = path.graph
    number = graph.tags(int(graph.edges["way"][ramp.arc >> 1])).get("junction:ref")
    return (number or graph.junction_tags(int(graph.tails(ramp.arc))).get("ref", "")).replace(";", "/")[:20]


def _side(line: MeasuredLine, destination: Point | None) -> float | None:
    end = line.at(line.length_m)
    if not destination or destination.distance_to(Point(*end)) < _BESIDE_THE_ROAD_M:
        return None
    angle = float(swing(line.bearing(line.length_m - 10, line.length_m), bearing_between(end, destination)))
    return angle if 30 < abs(angle) < 150 else None
