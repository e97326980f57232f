"""Fits the weights of the time model, writes them into the package, and reports how good they are.

    python -m scripts.fit_times DATA

DATA holds `trips/` (measured trips, and OpenStreetMapSpeeds' table) and `osm/` (their extracts). Each city's errors
are reported first under weights that were fitted on the other cities alone.
"""

import json
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np

from scripts.times import rural, town
from scripts.times.trips import report, route_trips, streets_of
from thataway.routes.streets.times.weights import fitted_weights
from thataway.routes.trip import Mode

CITIES = ("manhattan", "porto")
RURAL_EXTRACTS = ("liechtenstein-2021", "rhein-neckar-roads", "imperial-county", "newport")
HEADER = """# Written by scripts/fit_times.py.
# town: lists are for motorways, trunk roads, main roads and streets.
# hours: the share of the daytime delay at the start of each hour.
# rural_kmh: from motorway to unclassified. Fitted to OpenStreetMapSpeeds (MIT).
"""


def drives(data, city):
    return route_trips(data, f"{city}-roads", f"drive-{city}", Mode.DRIVE)


def write(weights):
    tables = (
        f"\n[{table}]\n"
        + "".join(f"{key} = {json.dumps(np.round(value, 2).tolist())}\n" for key, value in rows.items())
        for table, rows in weights.items()
    )
    Path(str(files("thataway.routes.streets.times") / "weights.toml")).write_text(HEADER + "".join(tables), "utf-8")


def main(data):
    in_use = fitted_weights()
    in_use.update(town.prior_weights(), rural_kmh=rural.fit(data))
    routed = {city: drives(data, city) for city in CITIES}
    for city in CITIES:
        report(f"{city}, under the priors", routed[city])
    for city in CITIES:
        in_use.update(town.fit([trips for other, trips in routed.items() if other != city]))
        report(f"{city}, fitted without it", drives(data, city))
    in_use.update(town.fit(routed.values()))
    write(in_use)
    for city in CITIES:
        report(f"{city}, fitted with it", drives(data, city))
    print("Rural km/h, ours/measured")
    for extract in RURAL_EXTRACTS:
        rural.report(data, extract, streets_of(data, extract).graph)
    rides = route_trips(data, "helsinki-centre", "bike-helsinki", Mode.BICYCLE)
    report("Hire bikes in Helsinki, which are slower than other cyclists and are not fitted", rides)
    print(f"  our median pace: {np.median([3.6 * path.distance_m / path.duration_s for path in rides.paths]):.1f} km/h")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
