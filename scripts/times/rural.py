"""The speeds of rural roads in each country, from OpenStreetMapSpeeds."""

import gzip
import json
from collections import Counter

import numpy as np

from thataway.routes.streets.network.layout import Access, Form, RoadClass
from thataway.routes.streets.times import arc_times, driving
from thataway.routes.trip import Mode

_CLASSES = RoadClass.UNCLASSIFIED + 1
_OWN_SHARE = (0.35, 0.8)
"""How far a country's own figure is trusted against the world's: with no measured provinces, and with ten."""


def measured_speeds(data):
    rows = json.loads(gzip.decompress((data / "trips" / "default_speeds.json.gz").read_bytes()))
    provinces = Counter(
        row["iso3166-1"] for row in rows if "iso3166-2" in row and row["rural"]["way"][RoadClass.PRIMARY]
    )
    countries = (row for row in rows if "iso3166-2" not in row)
    return {
        row.get("iso3166-1", "world"): np.array(row["rural"]["way"][:_CLASSES], float) for row in countries
    }, provinces


def fit(data):
    """Each country is drawn towards the world, and no class is faster than the one above it."""
    measured, provinces = measured_speeds(data)
    world, table = measured["world"], {}
    for country, speeds in sorted(measured.items()):
        if np.isfinite(speeds).sum() >= _CLASSES // 2:
            offsets = np.log(speeds / world)
            offsets = np.where(np.isnan(offsets), np.nanmedian(offsets), offsets)
            fitted = world * np.exp(np.interp(provinces[country], [0, 10], _OWN_SHARE) * offsets)
            table[country] = np.rint(np.sort(fitted)[::-1]).astype(int).tolist()
    return table


def report(data, extract, graph):
    """The mean daytime speed of each class of road outside towns, beside the measured one."""
    arcs, times, numbers = driving.describe_arcs(graph), arc_times(graph, Mode.DRIVE), np.arange(2 * len(graph.edges))
    ways = graph.ways_of(numbers)
    is_rural = (arcs.urban < 0.25) & (graph.access(Mode.DRIVE, numbers) == Access.YES) & (ways["form"] & Form.LINK == 0)
    country, figures = Counter(ways["country"].tolist()).most_common(1)[0][0].decode(), []
    for road_class, measured in enumerate(measured_speeds(data)[0][country]):
        chosen = is_rural & (arcs.road_class == road_class)
        if arcs.metres[chosen].sum() > 10_000:
            kmh = 3.6 * arcs.metres[chosen].sum() / (times.seconds + times.delay)[chosen].sum()
            figures.append(f"{RoadClass(road_class).name.lower()} {kmh:.0f}/{measured:.0f}")
    print(f"  {extract} ({country}): {', '.join(figures)}")
