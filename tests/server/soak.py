"""Many clients at once on loopback, with areas fetched, the region swapped and the weather service failing midway.

Each answer is compared with what the library gave for the same request beforehand. `python -m tests.server.soak` runs
100,000 calls; the tests run a few thousand. Linux only.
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
from contextlib import closing, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from bench.workload import Workload
from tests.support.homes import install
from tests.support.loopback import Answer
from tests.support.overture_mirror import OvertureMirror, place
from tests.support.serving import THATAWAY, Client, Served, ToolError, environment, rpc, wait_until
from tests.support.shared import SHARED_DATA
from tests.support.weather_service import FORECAST_PATH, WeatherService
from thataway import Thataway, ThatawayError
from thataway.core.geo import Point

CLIENTS = 64
NOW = "2027-01-05T10:05:00Z"
TIME_LIMIT_S, FETCH_LIMIT_S = 3600, 300
MEMORY_SAMPLES = 10
# Each is fetched while the others' calls go on.
TOWNS = {"Lyon": Point(45.7485, 4.8467), "Porto": Point(41.1485, -8.611), "Graz": Point(47.0667, 15.45)}
# In each hundred requests.
MIX = {
    "search": ("search_places", 40),
    "category": ("search_places", 15),
    "route_by_names": ("compute_routes", 10),
    "route_by_positions": ("compute_routes", 10),
    "long_url": ("resolve_maps_urls", 10),
    "names": ("resolve_names", 1),
    "along_route": ("search_along_route", 1),
    "forecast": ("lookup_weather", 13),
}


class Report(NamedTuple):
    outcomes: Counter
    memory_mb: list[int]
    """The server's own memory, after each tenth of the calls."""
    editions_open: tuple[set[str], set[str]]
    """Before the swap, and at the end."""
    fetched: list[str]
    """The first cafe in each of TOWNS."""
    seconds: float


def expected_answers(settings, extract, town, hundreds):
    chance, cases = random.Random(3), []
    with Thataway(**settings) as library:
        workload = Workload(extract, town, library.services.registry.regions()[0].coverage)
        workload.forecast = lambda: {"location": {"latLng": {"latitude": chance.uniform(-60, 60), "longitude": 10}}}
        for work, (tool, share) in MIX.items():
            for request in [getattr(workload, work)() for _ in range(share * hundreds)]:
                try:
                    cases.append((tool, request, library.call(tool, request)))
                except ThatawayError as error:
                    cases.append((tool, request, str(error)))
    chance.shuffle(cases)
    return cases


def soak(folder, extract, town, calls, hundreds):
    install(folder, "town", extract)
    cafes = [place(point, f"Quokka {name}", "food_and_drink casual_eatery cafe") for name, point in TOWNS.items()]
    with WeatherService(datetime.fromisoformat(NOW)) as weather, closing(OvertureMirror(place=cafes)) as mirror:
        common = {"regions_folder": folder / "regions", "now": NOW, "offline": True, "open_meteo_url": weather.url}
        common["overture_url"] = mirror.url
        cases = expected_answers(common | {"home": folder / "library"}, extract, town, hundreds)
        with Served(**common, home=folder / "server", call_timeout=120) as server:
            return _run(server, weather, cases, calls, [extract, "--name", "town", "--home", folder])


def _outcome(client, number, case, weather):
    tool, request, expected = case
    if tool == "lookup_weather" and weather.faults and number % 2:  # A place that no cache holds.
        request, expected = {"location": {"latLng": {"latitude": number % 50, "longitude": -100}}}, None
    message = rpc("tools/call", {"name": tool, "arguments": request}) | {"id": number}
    reply = client.request("POST", "/mcp", message).json()
    text = reply["result"]["content"][0]["text"]
    answer = text if reply["result"].get("isError") else json.loads(text)
    if reply["id"] == number and answer == expected:
        return "right"
    if weather.faults and tool == "lookup_weather" and "Open-Meteo" in answer:
        return "weather refused"
    return f"wrong: {request} gave {answer}, not {expected}"


def _first_cafe(server, town):
    def cafes():
        with suppress(ToolError):  # The call says when to come back.
            return client.call("search_places", {"textQuery": f"cafes in {town}"}).get("places")

    with closing(Client(server.port)) as client:
        return wait_until(cafes, FETCH_LIMIT_S)[0]["attribution"]["title"].partition(" - ")[0]


def _run(server, weather, cases, calls, add_arguments):
    numbers, outcomes, memory, began = count(), [], [], time.monotonic()
    process = Path(f"/proc/{server.process.pid}")

    def editions():
        return set(re.findall(r"/regions/(\S+?)/(?:places|streets)/", (process / "maps").read_text()))

    def keep_calling():
        with closing(Client(server.port)) as client:
            while (number := next(numbers)) < calls and time.monotonic() - began < TIME_LIMIT_S:
                outcomes.append(_outcome(client, number, cases[number % len(cases)], weather))

    before = editions()
    with ThreadPoolExecutor(CLIENTS + 1 + len(TOWNS)) as threads:
        workers = [threads.submit(keep_calling) for _ in range(CLIENTS)]
        towns, fetches = iter(TOWNS), []
        for sample in range(1, MEMORY_SAMPLES + 1):
            due = calls * sample // MEMORY_SAMPLES
            wait_until(
                lambda due=due: len(outcomes) >= due or any(w.done() and w.exception() for w in workers), TIME_LIMIT_S
            )
            memory.append(int(re.search(r"RssAnon:\s+(\d+)", (process / "status").read_text())[1]) // 1000)
            if sample % 2 and (town := next(towns, None)):
                fetches.append(threads.submit(_first_cafe, server, town))
            if sample == MEMORY_SAMPLES // 3:
                add = [*THATAWAY, "add", *add_arguments]
                workers.append(threads.submit(subprocess.run, add, env=environment(), capture_output=True, check=True))
            if sample == MEMORY_SAMPLES // 2:
                weather.faults[FORECAST_PATH] = Answer(status=503)
        for worker in workers:
            worker.result()
    wait_until(lambda: editions() - before)  # In a short run, the build may end with the last calls.
    return Report(
        Counter(outcomes), memory, (before, editions()), [one.result() for one in fetches], time.monotonic() - began
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        total = int(sys.argv[1]) if sys.argv[1:] else 100_000
        print(soak(Path(scratch), SHARED_DATA / "osm" / "aachen.osm.pbf", "Aachen", total, hundreds=50))
