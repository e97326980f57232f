"""What the lack of signals and gates does to trip times: `python -m bench.unsignalled [EXTRACT...]`.

Each extract is built as it is, without its tagged nodes, and with signals guessed as for Overture's streets.
"""

import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from tests.support.shared import SHARED_DATA
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.core.progress import no_progress
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.build import build_network
from thataway.routes.streets.ways.osm import read_ways
from thataway.routes.streets.ways.signals import with_guessed_signals
from thataway.routes.streets.ways.table import DEGREE
from thataway.routes.trip import Mode, Trip

EXTRACTS = ("aachen", "manhattan-roads", "newport", "porto-roads", "san-francisco-roads", "sao-paulo-roads")
MODES = (Mode.DRIVE, Mode.WALK)
PLACES = 25


def durations(table, places):
    with tempfile.TemporaryDirectory() as folder:
        build_network(table, Path(folder), no_progress, modes=MODES)
        streets, now = LocalStreets(Path(folder), MODES), datetime(2030, 6, 3, 12, tzinfo=UTC)
        return np.array([streets.matrix(Trip(places, mode, now), places, places).durations_s for mode in MODES])


def main(names):
    for name in names or EXTRACTS:
        with tempfile.TemporaryDirectory() as scratch:
            table = read_ways(SHARED_DATA / "osm" / f"{name}.osm.pbf", Path(scratch))
        nodes = np.random.default_rng(1).choice(table.nodes, PLACES)
        places = [Place.at(Point(node["lat"] / DEGREE, node["lng"] / DEGREE)) for node in nodes]
        whole, bare = durations(table, places), replace(table, tagged_nodes=table.tagged_nodes[:0])
        for label, variant in (("bare", bare), ("guessed", with_guessed_signals(bare))):
            with np.errstate(invalid="ignore", divide="ignore"):
                ratios = np.nanmedian((durations(variant, places) / whole).reshape(len(MODES), -1), axis=1)
            print(name, label, *(f"{mode} {ratio:.2f}" for mode, ratio in zip(MODES, ratios, strict=True)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
