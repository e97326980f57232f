"""What a server process costs and gives: `python -m bench.serving FOLDER`. Linux only.

It times the start over stdio, routes a second with one worker and two, and quick calls beside slow ones.
"""

import os
import re
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from bench.interfaces import home_of
from bench.routes import extract_of
from bench.timing import side_by_side
from bench.workload import Workload
from tests.support.serving import Client, Piped, Served, rpc
from thataway import Thataway

STARTS = 9
ROUNDS = 5
ROUTES_IN_A_ROUND = 400
CLIENTS_OF_TWO_WORKERS = 16
SETTLE_S = 5


def start_over_stdio(home):
    ours, sdk = [], []
    for _ in range(STARTS):
        began = time.perf_counter()
        with Piped(home=home, offline=True) as server:
            server.ask(rpc("tools/list"))
            ours.append(time.perf_counter() - began)
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import mcp.server.lowlevel, os; os._exit(0)"], check=True)
        sdk.append(time.perf_counter() - began)
    ours, sdk = statistics.median(ours), statistics.median(sdk)
    print(f"stdio to tools/list {ours:.2f} s, importing the SDK {sdk:.2f} s: {ours - sdk:+.2f} s")


def routes_a_second(server, requests, clients):
    def send(share):
        with closing(Client(server.port)) as client:
            for request in share:
                client.post_call("compute_routes", request)

    began = time.perf_counter()
    with ThreadPoolExecutor(clients) as threads:
        list(threads.map(send, [requests[first::clients] for first in range(clients)]))
    return len(requests) / (time.perf_counter() - began)


def region_memory_mb(server, home):
    """Region files in the workers' memory: as each counts them, and with shared pages counted once."""
    totals = {"Rss": 0, "Pss": 0}
    for worker in Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split():
        for mapping in re.split(r"\n(?=[0-9a-f]+-)", Path(f"/proc/{worker}/smaps").read_text()):
            if os.path.realpath(home / "regions") in mapping:
                for name in totals:
                    totals[name] += int(re.search(rf"^{name}:\s+(\d+)", mapping, re.MULTILINE)[1]) / 1000
    return totals.values()


def two_workers(home, workload):
    with ExitStack() as stack:
        one, two = (stack.enter_context(Served(home=home, offline=True, workers=count)) for count in (1, 2))
        time.sleep(SETTLE_S)
        rates = []
        for _ in range(ROUNDS):
            requests = [workload.route_by_positions() for _ in range(ROUTES_IN_A_ROUND)]
            rates.append((routes_a_second(one, requests, 1), routes_a_second(two, requests, CLIENTS_OF_TWO_WORKERS)))
        single, double = map(statistics.median, zip(*rates, strict=True))
        mapped, held = region_memory_mb(two, home)
    print(f"routes a second: one worker, one thread {single:.0f}; two workers {double:.0f}: {double / single:.2f}x")
    print(f"region files in two workers: {mapped:.1f} MB mapped, {held:.1f} MB held")


def quick_beside_slow(home, workload):
    with Served(home=home, offline=True, tools="all") as server, closing(Client(server.port)) as other:
        search = {"search": lambda _: server.post_call("search_places", workload.search())}
        other.post_call("compute_route_matrix", workload.matrix())
        alone, over = side_by_side(search, range(500))["search"], threading.Event()

        def keep_busy():
            while not over.is_set():
                other.post_call("compute_route_matrix", workload.matrix())

        (busy := threading.Thread(target=keep_busy)).start()
        beside = side_by_side(search, range(500))["search"]
        over.set()
        busy.join()
    print(f"search alone: {alone}; beside 25 x 25 matrices: {beside}")


def main(folder):
    home = home_of("city", folder)
    with Thataway(home=home) as thataway:
        workload = Workload(extract_of("aachen"), "Aachen", thataway.services.registry.regions()[0].coverage)
    start_over_stdio(home)
    two_workers(home, workload)
    quick_beside_slow(home, workload)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
