"""A 25 x 25 matrix beside OSRM in process, and searches along a drive, in CPU time.

python -m bench.planning FOLDER [--tables N] [--searches N] [--modes MODE ...] [EXTRACT ...]

Half of the tables only warm both sides up.
"""

import random
import time
from contextlib import suppress
from datetime import datetime
from itertools import batched, cycle, product

from bench.osrm import PROFILES, Osrm
from bench.routes import NOW, arguments, extract_of, regions, report, seeded_pairs
from bench.timing import Timing, side_by_side
from bench.workload import MATRIX_SIDE, at
from thataway.core.errors import NotFound
from thataway.core.place import Place
from thataway.routes.trip import Mode, Trip

CELLS_CHECKED = 20
QUERIES = ("cafes", "gas station", "pharmacy", "restaurants", "supermarket open now", "ATM", "bakery", "parking")


def route_seconds(thataway, mode, origin, destination):
    with suppress(NotFound):
        request = {"origin": at(origin), "destination": at(destination), "travelMode": mode}
        for route in thataway.call("compute_routes", request).get("routes", ()):
            return int(route["duration"][:-1])
    return None


def matrices(thataway, streets, osrm, mode, tables):
    """Each table is its origins and its destinations."""
    now, answers = datetime.fromisoformat(NOW), {}
    places = {table: [list(map(Place.at, side)) for side in table] for table in tables}
    trips = {table: Trip(places[table][0], Mode(mode), now) for table in tables}
    requests = {
        table: {"origins": list(map(at, table[0])), "destinations": list(map(at, table[1])), "travelMode": mode}
        for table in tables
    }

    def library(table):
        answers[table] = thataway.call("compute_route_matrix", requests[table])["rows"]

    contenders = {
        "engine": lambda table: streets.matrix(trips[table], *places[table]),
        "library": library,
        "OSRM": lambda table: osrm.table(*table),
    }
    report(
        f"matrix {mode}", side_by_side(contenders, tables, block=5, clock=time.thread_time, warming=len(tables) // 2)
    )
    cells, chance = list(product(range(MATRIX_SIDE), repeat=2)), random.Random(7)
    pairs = [
        (answers[table][row]["durationSeconds"][column], route_seconds(thataway, mode, table[0][row], table[1][column]))
        for table in tables
        for row, column in chance.sample(cells, CELLS_CHECKED)
    ]
    same = sum(one == other or (None not in (one, other) and abs(one - other) <= 1) for one, other in pairs)
    print(f"  {'':16} within 1 s of compute_routes on {same} of {len(pairs)} pairs")


def searches(thataway, pairs):
    seconds, answered = [], 0
    for (origin, destination), query in zip(pairs, cycle(QUERIES)):
        began = time.process_time()
        with suppress(NotFound):
            request = {"textQuery": query, "routeEndpoints": {"origin": at(origin), "destination": at(destination)}}
            answered += "results" in thataway.call("search_along_route", request)
            seconds.append(time.process_time() - began)
    print(f"  along a drive    {Timing.of(seconds)}; {answered} of {len(pairs)} found something")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tables", type=int, default=40)
    parser.add_argument("--searches", type=int, default=80)
    options = parser.parse_intermixed_args()
    for name, thataway, region in regions(options):
        pairs = seeded_pairs(name, region.coverage, max(MATRIX_SIDE * options.tables, options.searches))
        tables = [tuple(zip(*batch, strict=True)) for batch in batched(pairs, MATRIX_SIDE)][: options.tables]
        for mode in options.modes if tables else ():
            matrices(thataway, region.streets, Osrm(options.folder, extract_of(name), PROFILES[mode]), mode, tables)
        if options.searches:
            searches(thataway, pairs[: options.searches])


if __name__ == "__main__":
    main()
