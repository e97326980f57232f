"""Street routes against pyvalhalla with its stock settings, on the same graph; and a route by names over MCP.

python -m bench.routes [--regions FOLDER] [--pairs N] [--positions-only] [EXTRACT ...]
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from contextlib import suppress
from itertools import permutations
from pathlib import Path

import osmium
import valhalla

from bench.timing import Timing, side_by_side
from tests.support.homes import install
from tests.support.serving import Served, ToolError
from tests.support.shared import SHARED_DATA
from thataway import Thataway
from thataway.core.clock import zone_at
from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.routes.streets.options import COSTINGS
from thataway.routes.trip import Mode, Trip

TUNED_ON = ("aachen", "manhattan-midtown", "sao-paulo-roads", "ankara-north", "porto-alegre-roads", "heidelberg-roads")
NOT_TUNED_ON = ("newport", "baltimore")
NOW = "2027-01-05T10:05:00Z"
SAME_TIME = 0.01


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
    nodes = [(Point(node.lat, node.lon), bool({"addr:housenumber", "amenity", "shop"} & {tag.k for tag in node.tags}))
             for node in osmium.FileProcessor(str(extract_of(name)), osmium.osm.NODE)]  # fmt: skip
    points = [point for point, is_door in nodes if is_door]
    if len(points) < 2 * count:
        points = [Point(*(axis + chance.uniform(-3e-4, 3e-4) for axis in point)) for point, _ in nodes]
    chance.shuffle(points)
    points = [point for point in points[: 4 * count] if coverage.holds(point)][: 2 * count]
    return list(zip(points[::2], points[1::2], strict=False))


def compare(thataway, stock, mode, pairs):
    """Both sides go from two positions to a parsed answer. The stock side is given no time, as it is by default."""
    planner, now = thataway.services.planner, thataway.services.clock.now()
    ours, theirs = {}, {}

    def with_thataway(pair):
        with suppress(NotFound):
            for route in planner.plan(Trip([Place.at(point) for point in pair], mode, now)).routes:
                ours[pair] = route.legs[0]

    def with_stock(pair, **more):
        request = {"locations": [{"lat": point.lat, "lon": point.lng} for point in pair], "costing": COSTINGS[mode]}
        with suppress(valhalla.ValhallaError):
            theirs[pair] = stock.route(request | more)["trip"]["summary"]["time"]

    def differs(pair):
        if pair not in ours or pair not in theirs:
            return (pair in ours) != (pair in theirs)
        return abs(ours[pair].duration_s - theirs[pair]) > SAME_TIME * theirs[pair]

    timings = side_by_side({"thataway": with_thataway, "stock": with_stock}, pairs, clock=time.thread_time)
    differing = list(filter(differs, pairs))
    # Without a time Valhalla ignores restrictions that Thataway obeys, so those pairs are asked again with one.
    for pair in differing:
        with_stock(pair, date_time={"type": 3, "value": f"{now.astimezone(zone_at(pair[0])):%Y-%m-%dT%H:%M}"})
    speeds = [3.6 * leg.distance_m / leg.duration_s for leg in ours.values() if leg.duration_s]
    print(
        f"  {mode:8} {timings['thataway'].median_ms:6.2f} ms against {timings['stock'].median_ms:6.2f} ms:"
        f" {timings['stock'].median_ms / timings['thataway'].median_ms:.2f}x."
        f" Same time on {1 - len(differing) / len(pairs):.1%} of pairs,"
        f" {1 - sum(map(differs, differing)) / len(pairs):.1%} once both know the hour."
        f" Median {statistics.median(speeds):.0f} km/h."
    )


def by_positions(name, folder, count):
    with Thataway(home=home_of(name, folder), now=NOW, offline=True) as thataway:
        (region,) = thataway.services.registry.regions()
        stock = valhalla.Actor(valhalla.get_config(tile_extract=region.streets.archive, tile_dir=""))
        pairs = seeded_pairs(name, region.coverage, count)
        print(f"{name}{' (tuned on)' if name in TUNED_ON else ''}, {len(pairs)} pairs, CPU time")
        for mode in (Mode.DRIVE, Mode.WALK, Mode.BICYCLE):
            compare(thataway, stock, mode, pairs)


def by_names(folder, count):
    lines = (SHARED_DATA / "cases" / "search-aachen.jsonl").read_text("utf-8").splitlines()
    names = [case["query"] for case in map(json.loads, lines) if case["kind"] == "name"]
    pairs = random.Random(7).sample(list(permutations(names, 2)), count)
    seconds = []
    with Served(home=home_of("aachen", folder), now=NOW, offline=True) as server:
        for origin, destination in pairs:
            began = time.perf_counter()
            with suppress(ToolError):
                server.call("compute_routes", {"origin": {"address": origin}, "destination": {"address": destination}})
                seconds.append(time.perf_counter() - began)
    print(f"aachen, a drive by names over MCP: {Timing.of(seconds)} ({len(seconds)} of {count} answered)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extracts", nargs="*", default=[*TUNED_ON, *NOT_TUNED_ON])
    parser.add_argument("--pairs", type=int, default=300)
    parser.add_argument("--regions", type=Path, help="keep the built regions here, for the next run")
    parser.add_argument("--positions-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.regions or Path(scratch)
        for name in options.extracts:
            by_positions(name, folder, options.pairs)
        if not options.positions_only:
            by_names(folder, options.pairs)


if __name__ == "__main__":
    main()
