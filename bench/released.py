"""Calls that once used Valhalla, beside an earlier release in a process of its own, in CPU time.

    git worktree add EARLIER 66687aa
    python -m bench.released EARLIER/src FOLDER

FOLDER keeps both sides' regions for the next run.
"""

import json
import os
import statistics
import subprocess
import sys
from contextlib import ExitStack
from itertools import batched, cycle
from pathlib import Path

import thataway
from bench.agreement.peers import extract_of, seeded_pairs
from bench.osrm import children_cpu_s
from bench.planning import QUERIES
from tests.support.roads import waypoint
from tests.support.shared import SHARED_DATA

NOW = "2023-06-13T11:05:00Z"
"""Within Newport's timetable."""
_WORKER = """
import json, sys, time
from thataway import Thataway
from thataway.core.errors import ThatawayError
with Thataway() as library:
    library.call("search_places", {"textQuery": "50.77, 6.08"})  # It waits for a rebuild.
    library.services.warm_up()
    for line in sys.stdin:
        seconds = []
        for call in json.loads(line):
            began = time.thread_time()
            try:
                library.call(*call)
            except ThatawayError:
                continue
            seconds.append(time.thread_time() - began)
        print(json.dumps(seconds), flush=True)
"""


def environment(source, home):
    settings = {"PYTHONPATH": source, "THATAWAY_HOME": home, "THATAWAY_NOW": NOW, "THATAWAY_OFFLINE": "true"}
    # An installed package has its byte code.
    settings |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": home.parent / "bytecode"}
    return os.environ | {name: str(value) for name, value in settings.items()}


def run(env, *arguments):
    began = children_cpu_s()
    subprocess.run([sys.executable, "-m", "thataway", *arguments], env=env, check=True, capture_output=True)
    return children_cpu_s() - began


def report(title, seconds):
    """The first third only warms both sides up."""
    ours, theirs = (1000 * statistics.median(one[len(one) // 3 :]) for one in seconds)
    print(f"{title}: {ours:.1f} ms, the earlier release {theirs:.1f} ms ({theirs / ours:.2f}x)", flush=True)


def calls_in_turn(environments, calls, block):
    seconds = [[] for _ in environments]
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", _WORKER]
        workers = [stack.enter_context(subprocess.Popen(command, env=env, **pipes)) for env in environments]
        for batch in batched(calls, block):
            for worker, own in zip(workers, seconds, strict=True):
                print(json.dumps(batch), file=worker.stdin, flush=True)
                own += json.loads(worker.stdout.readline())
    return seconds


def main(earlier, folder, parts):
    def sides(city, *options):
        sources = {"ours": Path(thataway.__file__).parents[1], "earlier": earlier}
        environments = [environment(source, folder / f"{city}-{name}") for name, source in sources.items()]
        for env in environments:
            if city != "sample" and not Path(env["THATAWAY_HOME"]).exists():
                run(env, "add", extract_of(city), *options)
        return environments

    def trips(city, count):
        return [{"origin": waypoint(a), "destination": waypoint(b)} for a, b in seeded_pairs(city)[:count]]

    if "along" in parts:
        asked = zip(trips("aachen", 96), cycle(QUERIES))
        calls = [("search_along_route", {"textQuery": query, "routeEndpoints": ends}) for ends, query in asked]
        report("Search along a drive", calls_in_turn(sides("aachen"), calls, 8))
    if "transit" in parts:
        calls = [("compute_routes", ends | {"travelMode": "TRANSIT"}) for ends in trips("newport", 600)]
        report("Transit", calls_in_turn(sides("newport", "--gtfs", SHARED_DATA / "gtfs" / "newport.zip"), calls, 20))
    for mode in ("WALK", "DRIVE") if "terminal" in parts else ():
        ends = {"origin": {"address": "Kiasma, Helsinki"}, "destination": {"address": "Helsinki Cathedral"}}
        request = json.dumps(ends | {"travelMode": mode})
        turns = [[run(env, "call", "compute_routes", request) for env in sides("sample")] for _ in range(9)]
        report(f"{mode} from the terminal", zip(*turns, strict=True))


if __name__ == "__main__":
    main(*(Path(one).absolute() for one in sys.argv[1:3]), sys.argv[3:] or ["along", "transit", "terminal"])
