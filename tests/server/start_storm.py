"""Starts Thataway again and again, and calls every tool at once the moment that each start can be reached.

Each answer must be the one that a settled library gives. `python -m tests.server.start_storm [STARTS]` makes 200
starts, two at a time, of each front end in turn. The tests make one of each.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.serving import Client, ToolError, environment, hello, rpc, wait_until
from tests.support.shared import SHARED_DATA
from tests.support.weather_service import WeatherService
from thataway import Thataway

NOW = "2023-06-14T10:05:00Z"
TIME_LIMIT_S = 600
STARTS_AT_ONCE = 2
LONGEST_STAGGER_S = 0.2
WATCHED = (sys.executable, "-m", "tests.server.watched")
ROOT = Path(__file__).parents[2]

_CENTRE, _HOSPITAL, _SUBURB = (
    {"latLng": {"latitude": lat, "longitude": lng}}
    for lat, lng in [(51.588, -2.997), (51.5795, -2.994), (51.5745, -3.012)]
)
_TRIP = {"origin": _CENTRE, "destination": _SUBURB}
CALLS = [
    ("search_places", {"textQuery": "cafes in Newport, Wales open now", "includeExtendedDetails": True}),
    ("search_places", {"textQuery": "Newport Cathedral, Wales"}),
    ("lookup_weather", {"location": {"address": "Cardiff, UK"}}),
    ("compute_routes", _TRIP | {"includeDirections": True}),
    ("compute_routes", _TRIP | {"travelMode": "TRANSIT"}),
    ("resolve_names", {"queries": [{"text": "Royal Gwent Hospital, Newport"}]}),
    ("resolve_maps_urls", {"urls": ["https://maps.google.com/?q=51.588,-2.997"]}),
    ("search_along_route", {"routeEndpoints": _TRIP, "textQuery": "supermarket"}),
    ("compute_route_matrix", {"origins": [_CENTRE, _HOSPITAL], "destinations": [_SUBURB], "travelMode": "BICYCLE"}),
    ("compute_reachable_area", {"origin": _CENTRE, "travelMode": "WALK", "minutes": 10}),
    ("next_departures", {"location": _CENTRE}),
]


def all_at_once(call, seed):
    """The answer to each of CALLS. Odd seeds spread the calls a little, to meet the start at other points."""
    chance = random.Random(seed)

    def answer(delay_s, tool_and_arguments):
        time.sleep(delay_s)
        return call(*tool_and_arguments)

    delays = [chance.uniform(0, LONGEST_STAGGER_S) * (seed % 2) for _ in CALLS]
    with ThreadPoolExecutor(len(CALLS)) as threads:
        return list(threads.map(answer, delays, CALLS))


@contextmanager
def _running(arguments, settings, log):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [*WATCHED, *arguments], env=environment(**settings), cwd=ROOT, stderr=errors, **pipes
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


def over_http(settings, log, seed, workers=1):
    def call(tool, arguments):
        with closing(Client(port, TIME_LIMIT_S)) as client:
            try:
                return client.call(tool, arguments)
            except ToolError as error:
                return str(error)

    with _running(["serve", "--port", "0", "--workers", str(workers)], settings, log):
        port = int(wait_until(lambda: re.search(r":(\d+)/mcp", log.read_text("utf-8")), TIME_LIMIT_S)[1])
        return all_at_once(call, seed)


def with_workers(settings, log, seed):
    return over_http(settings, log, seed, workers=2)


def over_stdio(settings, log, seed):
    def send(message):
        process.stdin.write(json.dumps(message).encode() + b"\n")
        process.stdin.flush()

    with _running(["serve", "--stdio"], settings, log) as process:
        send(rpc("initialize", hello("2025-06-18")))
        process.stdout.readline()
        time.sleep(random.Random(seed).uniform(0, 1) * (seed % 2))  # The warm-up begins within this time.
        for number, (tool, arguments) in enumerate(CALLS):
            send(rpc("tools/call", {"name": tool, "arguments": arguments}) | {"id": number})
        replies = sorted((json.loads(process.stdout.readline()) for _ in CALLS), key=lambda reply: reply["id"])
    return [reply["result"].get("structuredContent") or reply["result"]["content"][0]["text"] for reply in replies]


def in_library(settings, log, seed):
    with _running(["library", str(seed)], settings, log) as process:
        return json.loads(process.stdout.readline() or "[]")


FRONT_ENDS = (over_http, over_stdio, in_library, with_workers)


@contextmanager
def storm(home, scratch):
    """Gives `start(front_end, seed)`, which lists what went wrong in one start on the regions of `home`."""
    with WeatherService(NOW) as weather:
        common = {"regions_folder": home / "regions", "now": NOW, "offline": True, "open_meteo_url": weather.url}
        with Thataway(**common, home=scratch / "settled") as settled:
            expected = [settled.call(tool, arguments) for tool, arguments in CALLS]

        def start(front_end, seed):
            own = Path(tempfile.mkdtemp(dir=scratch))
            answers = front_end(common | {"home": own, "tools": "all", "call_timeout": TIME_LIMIT_S}, own / "log", seed)
            log = (own / "log").read_text("utf-8")
            if len(answers) != len(CALLS):
                return [log]
            outcomes = zip(CALLS, answers, expected, strict=True)
            wrong = [f"{tool}: {answer}" for (tool, _), answer, right in outcomes if answer != right]
            return wrong + sorted(
                set(re.findall(r'^Imported without the lock.*|^Traceback.*|^.*"level":"error".*', log, re.M))
            )

        yield start


def main(starts, home=None):
    with tempfile.TemporaryDirectory() as name:
        scratch, tally = Path(name), Counter()
        if not home:
            # Not at the top: the library's starts import this module, and must find no engine loaded.
            from tests.support.homes import install

            install(scratch, "newport", SHARED_DATA / "osm/newport.osm.pbf", [SHARED_DATA / "gtfs/newport.zip"])
        with storm(home or scratch, scratch) as start, ThreadPoolExecutor(STARTS_AT_ONCE) as threads:
            turns = [(FRONT_ENDS[number % len(FRONT_ENDS)], number // len(FRONT_ENDS)) for number in range(starts)]
            for (front_end, _), faults in zip(turns, threads.map(lambda turn: start(*turn), turns), strict=True):
                tally[f"{front_end.__name__} {'FAILED' if faults else 'ok'}"] += 1
                print(tally.total(), dict(tally), *faults, flush=True)
    return any("FAILED" in outcome for outcome in tally)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200, *map(Path, sys.argv[2:])))
