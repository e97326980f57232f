"""Public transport against pynigiri (stop to stop) and Valhalla (door to door), in CPU time.

    uv venv --python 3.11 NIGIRI && uv pip install --python NIGIRI pynigiri
    python -m bench.transit NIGIRI/bin/python

Only queries that both sides answer are timed, since giving up can be quick.
"""

import argparse
import random
import time
from contextlib import closing
from datetime import datetime, timedelta

from bench.timing import side_by_side
from bench.transit_setup import built, feed_path, peer, reach, stop_ids
from bench.transit_valhalla import multimodal
from thataway.core.clock import Clock
from thataway.core.errors import NotFound
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.place import Place
from thataway.core.settings import Settings
from thataway.routes.arrays import NONE
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.transit.choice import best_of
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.router import JourneyQuery, Router
from thataway.routes.transit.timetables import Timetables
from thataway.routes.trip import Mode, Trip

CITIES = {
    "Porto Alegre": ("porto-alegre-roads", ["porto-alegre-eptc", "porto-alegre-trensurb"], "2019-05-13T12:30-03:00"),
    "Rhein-Neckar": ("rhein-neckar-roads", ["rhein-neckar-rnv"], "2016-11-08T08:00+01:00"),
}
DOOR_DEGREES = 0.002
"""A door lies at most this far from a stop, on each axis."""


def stop_to_stop(folder, feeds, when, nigiri_python, count):
    router, pick = Router(tables := TimetableArrays.load(folder)), random.Random(1)
    ids, stops = stop_ids(tables, feeds), tables.band["stop"].tolist()
    days = [str(when.date() + timedelta(days=shift)) for shift in (-3, 4)]
    spent_by_peer = 0.0

    def ours(origin, destination, moment, arrive_by=False):
        query = JourneyQuery(reach((origin, 0)), reach((destination, 0)), moment, arrive_by)
        return (found := router.search(query)).journeys and best_of(router, found)

    with peer(nigiri_python, "nigiri", [str(feed_path(feed)) for feed in feeds], *days) as ask:

        def theirs(origin, destination, moment):
            nonlocal spent_by_peer
            began = time.process_time()
            found, seconds = ask(*([int(tables.stops[s]["feed"]), ids[s]] for s in (origin, destination)), moment)
            spent_by_peer += seconds - (time.process_time() - began)  # Talking to it is not its work.
            return found

        asked = [(*pick.sample(stops, 2), int(when.timestamp()) + 60 * pick.randrange(60)) for _ in range(count)]
        solved = [(query, journey.arrival) for query in asked if (journey := ours(*query)) and theirs(*query)]
        contenders = {
            "depart-at": lambda one: ours(*one[0]),
            "arrive-by": lambda one: ours(*one[0][:2], one[1], arrive_by=True),
            "pynigiri": lambda one: theirs(*one[0]),
        }
        timings = side_by_side(contenders, solved, clock=lambda: time.process_time() + spent_by_peer)
    report(f"stop to stop, {len(solved)} of {count} queries", timings)


def door_to_door(folder, extract, feeds, when, count):
    tables, pick = TimetableArrays.load(folder), random.Random(2)
    stops = [tables.stop_point(stop) for stop in tables.band["stop"] if tables.stop_hits[stop, 0]["edge"] != NONE]
    theirs = multimodal(extract, feeds, stops[0], when, folder)

    def door():
        return Point(*(degrees + pick.uniform(-DOOR_DEGREES, DOOR_DEGREES) for degrees in pick.choice(stops)))

    with closing(Timetables(folder, LocalStreets(folder / "streets"), Clock(), Http(Settings()))) as timetables:

        def ours(start, end, moment, arrive_by=False):
            trip = Trip([Place.at(start), Place.at(end)], Mode.TRANSIT, moment, arrive_by, with_shape=True)
            try:
                return timetables.plan(trip).routes
            except NotFound:
                return []

        asked = [(door(), door(), when + timedelta(minutes=pick.randrange(60))) for _ in range(count)]
        solved = [(query, routes[0].arrival) for query in asked if (routes := ours(*query)) and theirs(*query)]
        contenders = {
            "depart-at": lambda one: ours(*one[0]),
            "arrive-by": lambda one: ours(*one[0][:2], one[1], arrive_by=True),
            "Valhalla": lambda one: theirs(*one[0]),
        }
        timings = side_by_side(contenders, solved, clock=time.process_time)
    report(f"door to door with the shape, {len(solved)} of {count} queries", timings)


def report(title, timings):
    print(f"  {title}")
    for name, timing in timings.items():
        print(f"    {name:10} {timing}; {timing.median_ms / timings['depart-at'].median_ms:.2f} times depart-at")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("nigiri_python")
    parser.add_argument("--queries", type=int, default=300)
    options = parser.parse_args()
    for city, (extract, feeds, start) in CITIES.items():
        print(city)
        with built(extract, feeds) as folder:
            stop_to_stop(folder, feeds, datetime.fromisoformat(start), options.nigiri_python, options.queries)
            door_to_door(folder, extract, feeds, datetime.fromisoformat(start), options.queries)
    began = time.process_time()
    with built("rhein-neckar-roads", ["bydgoszcz"]) as folder:
        seconds = time.process_time() - began
        print(f"Compiling {len(TimetableArrays.load(folder).times):,} stop times and a city's streets: {seconds:.1f} s")


if __name__ == "__main__":
    main()
