"""Every tool through every interface, beside an empty call and the peers: `python -m bench.interfaces FOLDER`.

FOLDER keeps the regions and the peers for later runs. The 100x region is timed if `bench.scale` has left it there.
"""

import argparse
import json
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import valhalla

import bench.empty_tool  # noqa: F401 - it registers the empty tool
from bench.nominatim import Nominatim
from bench.osrm import Osrm
from bench.routes import extract_of
from bench.timing import Timing, side_by_side
from bench.workload import Workload
from tests.support.homes import install
from tests.support.serving import Piped, Served, environment, rpc
from tests.support.shared import SHARED_DATA
from tests.support.valhalla_server import valhalla_actor
from tests.support.weather_service import WeatherService
from thataway import Thataway, ThatawayError
from thataway.tools.registry import TOOLS

COMMAND = (sys.executable, "-m", "bench.empty_tool")
NOW = "2023-06-14T09:00:00Z"
WARM_UP_CALLS = 3
CLI_CALLS = 2


class Size(NamedTuple):
    extract: str
    town: str
    feeds: tuple[str, ...] = ()
    share_of_calls: float = 1


SIZES = {
    "small": Size("monaco-2026", "Monaco", share_of_calls=0.3),
    "city": Size("aachen", "Aachen"),
    "transit": Size("newport", "Newport", ("newport.zip",)),
    "100x": Size("aachen", "Aachen"),
}
# The work, the tool that does it, and how many calls are timed.
WORK = {
    "search": ("search_places", 300),
    "category": ("search_places", 200),
    "asked": ("search_places", 47),
    "names": ("resolve_names", 30),
    "weather": ("lookup_weather", 300),
    "long_url": ("resolve_maps_urls", 300),
    "route_by_names": ("compute_routes", 150),
    "route_by_positions": ("compute_routes", 150),
    "along_route": ("search_along_route", 20),
    "reachable_area": ("compute_reachable_area", 20),
    "matrix": ("compute_route_matrix", 5),
}
TRANSIT_WORK = {"transit": ("compute_routes", 150), "departures": ("next_departures", 150)}


def peers_of(nominatim, stock, osrm):
    """For each kind of work, what a user would assemble instead. Each peer is called in process."""

    def point(location):
        return tuple(location["latLng"].values())

    def spots(points):
        return [{"lat": lat, "lon": lng} for lat, lng in points]

    def ends(request):
        return point(request["origin"]), point(request["destination"])

    def sides(request):
        return [list(map(point, request[side])) for side in ("origins", "destinations")]

    def drive(points):
        with suppress(valhalla.ValhallaError):
            return all(points) and stock.route({"locations": spots(points), "costing": "auto"})

    def table(origins, destinations):
        return stock.matrix({"sources": spots(origins), "targets": spots(destinations), "costing": "auto"})

    return {
        "search": {"Nominatim": lambda request: nominatim.search(request["textQuery"])},
        "names": {"Nominatim": lambda request: [nominatim.search(query["text"], 1) for query in request["queries"]]},
        "route_by_names": {
            "Nominatim+Valhalla": lambda request: drive(
                [nominatim.search(end["address"], 1) for end in request.values()]
            )
        },
        "route_by_positions": {"Valhalla": lambda r: drive(ends(r)), "OSRM": lambda r: osrm.route(ends(r))},
        "matrix": {"Valhalla": lambda r: table(*sides(r)), "OSRM": lambda r: osrm.table(*sides(r))},
    }


def home_of(name, folder):
    size, home = SIZES[name], folder / ("scale/home-x100" if name == "100x" else f"home-{name}")
    if name != "100x" and not (home / "regions").exists():
        install(home, name, extract_of(size.extract), [SHARED_DATA / "gtfs" / feed for feed in size.feeds])
    return home


def time_command(tool, requests, settings):
    seconds = []
    for request in requests:
        began = time.perf_counter()
        subprocess.run([*COMMAND, "call", tool, json.dumps(request)], env=environment(**settings), capture_output=True)
        seconds.append(time.perf_counter() - began)
    return Timing.of(seconds)


def measure(name, folder, weather, nominatim):
    size, extract = SIZES[name], extract_of(SIZES[name].extract)
    settings = {"home": home_of(name, folder), "now": NOW, "offline": True, "open_meteo_url": weather.url}
    with ExitStack() as stack:
        library = stack.enter_context(Thataway(**settings))
        http = stack.enter_context(Served(command=COMMAND, tools="all", **settings))
        stdio = stack.enter_context(Piped(command=COMMAND, tools="all", **settings))
        [region] = library.services.registry.regions()
        workload, peers, answered = Workload(extract, size.town, region.coverage), {}, []
        if name in ("small", "city"):
            nominatim.import_if_missing(extract)
            stock = valhalla_actor(extract, folder / "valhalla" / name)
            peers = peers_of(nominatim, stock, Osrm(folder, extract))

        def in_process(tool, request):
            with suppress(ThatawayError):
                answered.append(bool(library.call(tool, request).keys() - {"notices"}))

        print(f"\n{name}: median ms of each, and how MCP over HTTP compares")
        for work, (tool, count) in (TRANSIT_WORK if size.feeds else WORK).items():
            contenders = {
                "library": partial(in_process, tool),
                "REST": partial(http.request, "POST", f"/v1:{TOOLS[tool].rest_method}"),
                "HTTP": partial(http.post_call, tool),
                "stdio": lambda request, tool=tool: stdio.ask(rpc("tools/call", {"name": tool, "arguments": request})),
                "empty": lambda request: http.post_call("empty", {}),
                **peers.get(work, {}),
            }
            make = getattr(workload, work)
            # REST shares its server with MCP, and so its caches: it gets requests of its own.
            requests = [(make(), make()) for _ in range(WARM_UP_CALLS + max(2, round(count * size.share_of_calls)))]
            paired = {who: lambda pair, who=who, ask=ask: ask(pair[who == "REST"]) for who, ask in contenders.items()}
            side_by_side(paired, requests[:WARM_UP_CALLS])
            answered.clear()
            timings = side_by_side(paired, requests[WARM_UP_CALLS:])
            timings["CLI"] = time_command(tool, [request for request, _ in requests[:CLI_CALLS]], settings)
            report(work, timings, peers.get(work, {}), sum(answered) / len(requests[WARM_UP_CALLS:]))


def report(work, timings, peers, answered):
    call = timings["HTTP"].median_ms
    ratios = [f"{call / timings['empty'].median_ms:.2f} empty calls"]
    ratios += [f"{timings[peer].median_ms / call:.2f}x {peer}" for peer in peers]
    figures = "  ".join(f"{who} {timing.median_ms:.2f}" for who, timing in timings.items())
    print(f"  {work:19}{figures}  |  {'; '.join(ratios)}; {answered:.0%} answered", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    options = parser.parse_args()
    folder = options.folder.absolute()
    with WeatherService(datetime.fromisoformat(NOW)) as weather, Nominatim(folder / "nominatim") as nominatim:
        for name in options.sizes:
            if home_of(name, folder).exists():
                measure(name, folder, weather, nominatim)


if __name__ == "__main__":
    main()
