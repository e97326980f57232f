"""Measured trips, routed by the real engine under given weights."""

import csv
import random
import tempfile
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from thataway.core.clock import zone_at
from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.regions.build.town_sizes import towns_around
from thataway.routes.streets.build import build_streets
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.layout import RoadClass
from thataway.routes.trip import Trip

MOST_TRIPS = 6000
LIKE_THE_ROUTE = (0.75, 1.33)
"""A trip whose recorded length is not within these shares of the route's took another way, and is left out."""


class Routed(NamedTuple):
    graph: object
    paths: list
    starts: list
    seconds: np.ndarray

    @property
    def ratios(self):
        return np.array([path.duration_s for path in self.paths]) / self.seconds


def streets_of(data, extract):
    """In memory: the files are mapped, and then unlinked."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        build_streets(data / "osm" / f"{extract}.osm.pbf", Path(folder), lambda *_: None, towns=towns_around)
        return LocalStreets(Path(folder))


def route_trips(data, extract, name, mode, most=MOST_TRIPS):
    streets = streets_of(data, extract)
    with (data / "trips" / f"{name}.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["metres"]]
    kept = []
    for row in random.Random(1).sample(rows, min(len(rows), most or len(rows))):
        ends = [Point(float(row[f"{end}_lat"]), float(row[f"{end}_lng"])) for end in ("from", "to")]
        start = datetime.fromisoformat(row["start_local"]).replace(tzinfo=zone_at(ends[0]))
        try:
            found = streets.routes(Trip(list(map(Place.at, ends)), mode, start, is_time_given=True)).itineraries
        except NotFound:
            continue
        path = found[0].paths[0] if found else None
        if path and LIKE_THE_ROUTE[0] * path.distance_m < float(row["metres"]) < LIKE_THE_ROUTE[1] * path.distance_m:
            kept.append((path, start, float(row["seconds"])))
    paths, starts, seconds = zip(*kept, strict=True)
    return Routed(streets.graph, list(paths), list(starts), np.array(seconds))


def report(title, routed):
    hours, days = (np.array(column) for column in zip(*((at.hour, at.weekday()) for at in routed.starts), strict=True))
    metres = np.array([path.distance_m for path in routed.paths])
    fast_m = [p.metres[routed.graph.ways_of(p.arcs)["road_class"] <= RoadClass.TRUNK].sum() for p in routed.paths]
    groups = {
        "all": metres > 0,
        "weekdays 8 to 19 h": (days < 5) & (hours >= 8) & (hours < 19),
        "before 6 h": hours < 6,
        "under 1.5 km": metres < 1500,
        "over 5 km": metres > 5000,
        "over 6 km, mostly on motorways and trunk roads": (metres > 6000) & (fast_m > metres / 2),
    }
    print(title)
    for name, chosen in groups.items():
        if len(ratios := routed.ratios[chosen]):
            error, bias = np.median(np.abs(ratios - 1)), np.median(ratios)
            print(f"  {name}: {len(ratios)} trips, median error {error:.1%}, our time over the real one {bias:.2f}")
