"""Street routes and builds beside OSRM in process, in CPU time.

python -m bench.routes FOLDER [--pairs N] [--modes MODE ...] [--build] [EXTRACT ...]

FOLDER keeps OSRM, its graphs and our regions for the next run. Half of the pairs only warm both sides up.
"""

import argparse
import random
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import osmium

from bench.osrm import PROFILES, Osrm
from bench.timing import side_by_side
from bench.workload import at
from tests.support.homes import install
from tests.support.shared import SHARED_DATA
from thataway import Thataway
from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.core.progress import no_progress
from thataway.routes.streets.build import build_streets
from thataway.routes.trip import Mode, Trip

EXTRACTS = ("aachen", "manhattan-midtown", "newport", "sao-paulo-roads", "beijing-outskirts-roads")
NOW = "2027-01-05T14:05:00Z"
"""Daytime on a Tuesday in Europe and America, when most timed restrictions are in force."""


def extract_of(name):
    return SHARED_DATA / "osm" / f"{name}.osm.pbf"


def home_of(name, folder):
    home = folder / name
    if not (home / "regions").exists():
        install(home, name, extract_of(name))
    return home


def seeded_pairs(name, coverage, count):
    """Trips start at buildings and businesses; where an extract has few, a little off its streets."""
    chance = random.Random(7)
    doors = osmium.filter.KeyFilter("addr:housenumber", "amenity", "shop")
    points = [
        Point(node.lat, node.lon) for node in osmium.FileProcessor(extract_of(name), osmium.osm.NODE).with_filter(doors)
    ]
    if len(points) < 2 * count:
        nodes = osmium.FileProcessor(extract_of(name), osmium.osm.NODE)
        points = [Point(*(axis + chance.uniform(-3e-4, 3e-4) for axis in (node.lat, node.lon))) for node in nodes]
    chance.shuffle(points)
    points = [point for point in points[: 4 * count] if coverage.holds(point)][: 2 * count]
    return list(zip(points[::2], points[1::2], strict=False))


def report(label, timings):
    theirs = timings.pop("OSRM").median_ms
    ours = (
        f"{name} {one.median_ms:.3f} ms ({theirs / one.median_ms:.1f}x, p95 {one.p95_ms:.2f})"
        for name, one in timings.items()
    )
    print(f"  {label:16} OSRM {theirs:.3f} ms; {'; '.join(ours)}", flush=True)


def routes(thataway, streets, osrm, mode, pairs):
    """The engine snaps, searches and draws the whole line, and so does OSRM. The library call is `compute_routes`."""
    now = datetime.fromisoformat(NOW)
    trips = {pair: Trip([Place.at(point) for point in pair], Mode(mode), now) for pair in pairs}
    requests = {pair: {"origin": at(pair[0]), "destination": at(pair[1]), "travelMode": mode} for pair in pairs}

    def engine(pair):
        with suppress(NotFound):
            return [one.paths[0].line for one in streets.routes(trips[pair]).itineraries]

    def library(pair):
        with suppress(NotFound):
            return thataway.call("compute_routes", requests[pair])

    contenders = {"engine": engine, "library": library, "OSRM": lambda pair: osrm.route(pair, overview="full")}
    report(f"route {mode}", side_by_side(contenders, pairs, block=50, clock=time.thread_time, warming=len(pairs) // 2))


def builds(name, folder):
    with tempfile.TemporaryDirectory() as scratch:
        began = time.process_time()
        build_streets(extract_of(name), Path(scratch), no_progress)
        ours = time.process_time() - began
        megabytes = sum(path.stat().st_size for path in Path(scratch).rglob("*.npy")) / 1e6
    theirs = Osrm(folder, extract_of(name), rebuild=True).build_cpu_s
    print(f"  all modes built in {ours:.1f} s, {ours / theirs:.2f} of OSRM's car ({theirs:.1f} s); {megabytes:.0f} MB")


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("extracts", nargs="*", default=EXTRACTS)
    parser.add_argument("--modes", nargs="+", default=list(PROFILES))
    return parser


def regions(options):
    """For each extract its name, the library, and its region."""
    for name in options.extracts:
        with Thataway(home=home_of(name, options.folder), now=NOW, offline=True) as thataway:
            (region,) = thataway.services.registry.regions()
            region.warm_up()
            print(name)
            yield name, thataway, region


def main():
    parser = arguments(__doc__)
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--build", action="store_true", help="also time both builds")
    options = parser.parse_intermixed_args()
    for name, thataway, region in regions(options):
        if options.build:
            builds(name, options.folder)
        pairs = seeded_pairs(name, region.coverage, options.pairs)
        for mode in options.modes:
            routes(thataway, region.streets, Osrm(options.folder, extract_of(name), PROFILES[mode]), mode, pairs)


if __name__ == "__main__":
    main()
