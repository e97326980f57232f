"""A 25 x 25 matrix against pyvalhalla with its stock settings, on the same graph; and searches along a route.

python -m bench.planning [--regions FOLDER] [--tables N] [--searches N] [EXTRACT ...]

The matrix uses several cores, so its time is by the wall clock and needs a quiet machine. CPU time is given beside it.
"""

import argparse
import random
import tempfile
import time
from contextlib import suppress
from itertools import batched, cycle, product
from pathlib import Path

import valhalla

from bench.routes import NOW, home_of, seeded_pairs
from bench.timing import Timing, side_by_side
from thataway import Thataway
from thataway.core.errors import NotFound
from thataway.routes.streets.options import COSTINGS

TUNED_ON, NOT_TUNED_ON = ("aachen", "newport", "ankara-north", "baltimore"), ("porto-alegre-roads",)
SIDE = 25
CELLS_CHECKED = 50
SAME_TIME = 0.01
QUERIES = ("cafes", "gas station", "pharmacy", "restaurants", "supermarket open now", "ATM", "bakery", "parking")


def location(point):
    return {"latLng": {"latitude": point.lat, "longitude": point.lng}}


def route(thataway, mode, origin, destination):
    request = {"origin": location(origin), "destination": location(destination), "travelMode": mode}
    with suppress(NotFound):
        return thataway.call("compute_routes", request).get("routes", [None])[0]
    return None


def agrees(seconds, found):
    if seconds is None or found is None:
        return seconds is found
    return abs(seconds - int(found["duration"][:-1])) <= 1 + SAME_TIME * seconds


def matrices(thataway, stock, mode, tables):
    """Ours is the whole tool call. The stock side is given no time, as it is by default."""
    ours, theirs, cpu_s = {}, {}, {"ours": 0, "theirs": 0}

    def with_thataway(pairs):
        origins, destinations = ([location(point) for point in side] for side in zip(*pairs, strict=True))
        began = time.process_time()
        answer = thataway.call(
            "compute_route_matrix", {"origins": origins, "destinations": destinations, "travelMode": mode}
        )
        cpu_s["ours"] += time.process_time() - began
        ours[pairs] = [row["durationSeconds"] for row in answer["rows"]]

    def with_stock(pairs):
        sources, targets = ([{"lat": lat, "lon": lng} for lat, lng in side] for side in zip(*pairs, strict=True))
        began = time.process_time()
        answer = stock.matrix({"sources": sources, "targets": targets, "costing": COSTINGS[mode], "verbose": False})
        cpu_s["theirs"] += time.process_time() - began
        theirs[pairs] = answer["sources_to_targets"]["durations"]

    with_thataway(tables[0]), with_stock(tables[0])
    cpu_s.update(ours=0, theirs=0)
    timings = side_by_side({"thataway": with_thataway, "stock": with_stock}, tables[1:], block=1)
    cells = list(product(range(SIDE), repeat=2))
    checked = [(pairs, *cell) for pairs in tables for cell in random.Random(7).sample(cells, CELLS_CHECKED)]
    routes = [route(thataway, mode, pairs[row][0], pairs[column][1]) for pairs, row, column in checked]
    shares = [
        sum(
            agrees(side[pairs][row][column], found) for (pairs, row, column), found in zip(checked, routes, strict=True)
        )
        / len(checked)
        for side in (ours, theirs)
    ]
    our_ms, stock_ms = timings["thataway"].median_ms, timings["stock"].median_ms
    print(
        f"  matrix {mode:8} {our_ms:5.0f} ms against {stock_ms:5.0f} ms: {stock_ms / our_ms:.2f}x"
        f" ({cpu_s['theirs'] / cpu_s['ours']:.2f}x in CPU time)."
        f" Agrees with compute_routes on {shares[0]:.1%} of {len(checked)} pairs; stock on {shares[1]:.1%}."
    )


def searches(thataway, mode, pairs):
    wall_s, cpu_s, answered = [], [], 0
    for (origin, destination), query in zip(pairs, cycle(QUERIES)):
        ends = {"origin": location(origin), "destination": location(destination)}
        began = time.perf_counter(), time.process_time()
        with suppress(NotFound):
            request = {"textQuery": query, "routeEndpoints": ends, "travelMode": mode}
            answered += "results" in thataway.call("search_along_route", request)
            wall_s.append(time.perf_counter() - began[0])
            cpu_s.append(time.process_time() - began[1])
    print(f"  along  {mode:8} {Timing.of(wall_s)}; CPU {Timing.of(cpu_s)}. {answered} of {len(pairs)} found something.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extracts", nargs="*", default=[*TUNED_ON, *NOT_TUNED_ON])
    parser.add_argument("--tables", type=int, default=7)
    parser.add_argument("--searches", type=int, default=80)
    parser.add_argument("--modes", nargs="+", default=list(COSTINGS))
    parser.add_argument("--regions", type=Path, help="keep the built regions here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.extracts:
            with Thataway(home=home_of(name, options.regions or Path(scratch)), now=NOW, offline=True) as thataway:
                thataway.services.warm_up()
                (region,) = thataway.services.registry.regions()
                stock = valhalla.Actor(valhalla.get_config(tile_extract=region.streets.archive, tile_dir=""))
                pairs = seeded_pairs(name, region.coverage, max(SIDE * (options.tables + 1), options.searches))
                print(f"{name}{' (tuned on)' if name in TUNED_ON else ''}")
                for mode in options.modes if options.tables else ():
                    matrices(thataway, stock, mode, list(batched(pairs, SIDE))[: options.tables + 1])
                for mode in options.modes if options.searches else ():
                    searches(thataway, mode, pairs[: options.searches])


if __name__ == "__main__":
    main()
