"""Compares our search with cafein's on real feeds, by departure and by arrival, and sorts the differences by cause.

    uv venv CAFEIN && uv pip install --python CAFEIN cafein
    python -m bench.transit_oracle CAFEIN/bin/python

What is compared is the best time for every number of rides. Both get cafein's rules for changing: no time at one stop,
walks between stops that are closed under chaining, and no staying aboard. It exits with 1 if a difference has no cause.
"""

import argparse
import heapq
import random
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from bench.transit_setup import built, feed_path, peer, reach, stop_ids
from thataway.routes.arrays import frozen
from thataway.routes.transit.compiler.transfers import PAIR, both_ways
from thataway.routes.transit.days import HORIZON_S
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.router import JourneyQuery, Router

FEEDS = {
    "heidelberg-vrn": ("heidelberg-roads", "2022-09-20"),
    "nyc-subway-1-2": ("manhattan-midtown", "2025-01-07"),
    "rhein-neckar-rnv": ("rhein-neckar-roads", "2016-11-08"),
}
MAX_WALK_M = 150
SAME, UNEXPLAINED = "the same", "UNEXPLAINED"


def closed_walks(tables):
    """From stop -> to stop -> seconds."""
    direct = defaultdict(list)
    owners = np.repeat(np.arange(len(tables.stops)), np.diff(tables.transfer_out_starts))
    for start, (end, seconds, _, metres) in zip(owners.tolist(), tables.transfers_out.tolist(), strict=True):
        if metres <= MAX_WALK_M:
            direct[start].append((end, seconds))
    closed = {}
    for start in tables.band["stop"].tolist():
        closed[start], queue = {}, [(0, start)]
        while queue:
            seconds, stop = heapq.heappop(queue)
            if stop not in closed[start]:
                closed[start][stop] = seconds
                for end, more in direct[stop]:
                    heapq.heappush(queue, (seconds + more, end))
    return closed


def router_with(tables, walks):
    pairs = np.array([(start, end, s, s, 0) for start, ends in walks.items() for end, s in ends.items()], PAIR)
    names = ("transfer_out_starts", "transfers_out", "transfer_in_starts", "transfers_in")
    transfers = dict(zip(names, map(frozen, both_ways(pairs, len(tables.stops))), strict=True))
    unlinked = dict.fromkeys(("next_run_starts", "previous_run_starts"), frozen(np.zeros_like(tables.next_run_starts)))
    return Router(replace(tables, **transfers, **unlinked))


def on_days_only(router, first, last):
    """The same router, blind to all other days of service."""
    blind, operating = Router(router.tables), router.calendar.operating
    blind.calendar.operating = lambda day: operating(day) & (first <= day <= last)
    return blind


def frontier(router, query, midnight):
    journeys = router.search(query, HORIZON_S).journeys
    return [(j.rides, (j.departure if query.arrive_by else j.arrival) - midnight) for j in journeys]


def compare(feed, cafein_python, count):
    extract, day = FEEDS[feed]
    with built(extract, [feed]) as folder:
        tables, pick = TimetableArrays.load(folder), random.Random(1)
        ids, walks = stop_ids(tables, [feed]), closed_walks(tables)
        midnight = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(tables.feeds[0].zone))
        zero, router = int(midnight.timestamp()), router_with(tables, walks)
        blind = on_days_only(router, midnight.toordinal() - 1, midnight.toordinal())
        listed = [(ids[a], ids[b], seconds, 0.0) for a, ends in walks.items() for b, seconds in ends.items() if a != b]
        with peer(cafein_python, "cafein", [str(feed_path(feed))], listed) as ask:
            for arrive_by in (False, True):
                verdicts, solved = Counter(), 0
                for _ in range(count):
                    (origin, destination), seconds = pick.sample(list(walks), 2), pick.randrange(86_400)
                    local = f"{midnight + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S}"
                    answer, _ = ask(ids[origin], ids[destination], local, arrive_by)
                    theirs = sorted((j["rides"], j["departure_s" if arrive_by else "arrival_s"]) for j in answer)
                    # cafein may end with a walk between stops, but not begin with one.
                    last_walks = [(stop, ends[destination]) for stop, ends in walks.items() if destination in ends]
                    query = JourneyQuery(reach((origin, 0)), reach(*last_walks), zero + seconds, arrive_by)
                    verdict = judge(theirs, frontier(router, query, zero), frontier(blind, query, zero))
                    if verdict == UNEXPLAINED:
                        print("   ", ids[origin], ids[destination], local, theirs, frontier(blind, query, zero))
                    verdicts[verdict] += 1
                    solved += bool(theirs)
                print(f"{feed}, by {'arrival' if arrive_by else 'departure'} (cafein finds a journey for {solved:,}):")
                for verdict, times in verdicts.most_common():
                    print(f"  {times:5,} {verdict}")
                yield verdicts[UNEXPLAINED]


def judge(theirs, ours, ours_on_two_days):
    if theirs == ours:
        return SAME
    if theirs == ours_on_two_days:
        return "the same once we too use only that day's service and the day before's"
    if theirs == [(rides, time) for rides, time in ours_on_two_days if time >= 0]:
        return "the same once we too refuse to set out before that day's midnight"
    return UNEXPLAINED


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cafein_python")
    parser.add_argument("--queries", type=int, default=1000)
    options = parser.parse_args()
    unexplained = sum(sum(compare(feed, options.cafein_python, options.queries)) for feed in FEEDS)
    raise SystemExit(bool(unexplained))


if __name__ == "__main__":
    main()
