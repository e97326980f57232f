"""Our street routes beside those of Valhalla and OSRM, and against an independent reading of the tags.

    python -m bench.agreement FOLDER [--cities CITY ...] [--modes MODE ...] [--examples N]

FOLDER keeps the peers' graphs and answers. A route is an outlier if it is over 20% and 100 m longer than both
peers', or shorter than both. Each outlier is given the first cause that fits it.
"""

import argparse
import statistics
import tempfile
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from bench.agreement.peers import PROFILES, answers, extract_of
from bench.agreement.tags import Rules
from thataway.core import polyline
from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.regions.build.town_sizes import towns_around
from thataway.routes.streets.approaches import REACH_M
from thataway.routes.streets.build import build_streets
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.layout import PRIVATE, Access, Form, RoadClass
from thataway.routes.trip import Mode, Trip

CITIES = ("aachen", "baltimore", "manhattan-midtown", "newport", "sao-paulo-roads")
NOW = datetime(2027, 1, 5, 14, tzinfo=UTC)
SUNDAY_DAWN = datetime(2027, 1, 10, 8, tzinfo=UTC)
MARGIN, LEAST_M = 0.2, 100


def our_path(streets, mode, ends, time=NOW):
    try:
        found = streets.routes(Trip([Place.at(Point(*end)) for end in ends], Mode(mode), time)).itineraries
    except NotFound:
        return None
    return found[0].paths[0] if found else None


def differs(metres, others):
    if metres > (1 + MARGIN) * max(others) and metres > max(others) + LEAST_M:
        return "longer"
    return "shorter" if metres < (1 - MARGIN) * min(others) and metres < min(others) - LEAST_M else None


def cause_of(way, streets, rules, mode, ends, path, theirs):
    lines = [polyline.decode(route[2], 6) for route in theirs]
    other_day = our_path(streets, mode, ends, SUNDAY_DAWN)
    if other_day and not differs(other_day.distance_m, [route[0] for route in theirs]):
        return "obeys a rule for that hour"
    for line, route in zip(lines, theirs, strict=True):
        again = our_path(streets, mode, (line[0], line[-1]))
        if again and not differs(again.distance_m, [route[0]]):
            return "starts or ends on another road"
    if way == "longer":
        faults = [{kind for kind, _ in rules.broken(line, mode)} for line in lines]
        return f"a peer breaks a rule: {min(faults[0] | faults[1])}" if any(faults) else "other"
    ways, access = path.graph.ways_of(path.arcs), path.graph.access(Mode(mode), path.arcs)
    uses = {
        "crosses a square or platform": ways["form"] & Form.AREA > 0,
        "takes a ferry": ways["road_class"] == RoadClass.FERRY,
        "pushes the bicycle": access == Access.DISMOUNT,
        "turns round": np.append(False, path.arcs[1:] == path.arcs[:-1] ^ 1),
        "follows a trunk road": (ways["road_class"] == RoadClass.TRUNK) & (mode != "DRIVE"),
    }
    return next((cause for cause, arcs in uses.items() if arcs.any()), "other")


def _is_off_the_map(ends, route):
    line = polyline.decode(route[2], 6)
    return max(line[0].distance_to(Point(*ends[0])), line[-1].distance_to(Point(*ends[1]))) > REACH_M


def compare(city, mode, streets, rules, peers, examples):
    cases, broken, ratios, paces = defaultdict(list), Counter(), [], []
    for ends, *theirs in zip(peers["pairs"], *peers[mode].values(), strict=True):
        path = our_path(streets, mode, ends)
        if not path and all(theirs) and _is_off_the_map(ends, theirs[0]):
            cases["we refuse an end that is over 1 km from a road"].append((ends, 0, 0, 0))
        elif not path or not all(theirs):
            if bool(path) != bool(theirs[0]) == bool(theirs[1]):
                cases["only we find a route" if path else "only we find none"].append((ends, 0, 0, 0))
        elif way := differs(path.distance_m, [route[0] for route in theirs]):
            lengths = (round(metres) for metres in (path.distance_m, theirs[0][0], theirs[1][0]))
            cases[f"{way}: {cause_of(way, streets, rules, mode, ends, path, theirs)}"].append((ends, *lengths))
        if path and path.distance_m:
            # A private way is allowed to reach an end inside, which the answer says.
            broken.update(
                {
                    one
                    for one in rules.broken(path.line.tolist(), mode)
                    if one[0] != "private" or not path.flags & PRIVATE
                }
            )
            ratios += [path.distance_m / max(statistics.mean(route[0] for route in theirs), 1)] if all(theirs) else []
            paces.append(3.6 * path.distance_m / path.duration_s)
    print(
        f"{city}, {mode}: {sum(map(len, cases.values()))} outliers in {len(peers['pairs'])}; length over the peers'"
        f" {statistics.median(ratios):.3f}; median pace {statistics.median(paces):.1f} km/h;"
        f" {len(broken)} restrictions broken {broken.most_common(examples) or ''}",
        flush=True,
    )
    for cause, found in sorted(cases.items(), key=lambda item: -len(item[1])):
        print(f"  {len(found):4} {cause}", *found[:examples], sep="\n         ")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cities", nargs="+", default=CITIES)
    parser.add_argument("--modes", nargs="+", default=list(PROFILES))
    parser.add_argument("--examples", type=int, default=0, help="ends, then our metres, Valhalla's and OSRM's")
    options = parser.parse_args()
    for city in options.cities:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            build_streets(extract_of(city), Path(folder), lambda *_: None, towns=towns_around)
            streets, rules, peers = LocalStreets(Path(folder)), Rules(extract_of(city)), answers(options.folder, city)
            for mode in options.modes:
                compare(city, mode, streets, rules, peers, options.examples)


if __name__ == "__main__":
    main()
