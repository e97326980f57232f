"""How much work a server still does after its clients have left: `python -m bench.abandoned HOME`. Linux only.

Twenty heavy calls of one kind are sent to a server on the newest region in the data folder HOME. Once it is busy with
them, every client disconnects. The server's CPU time is then read until it stands still.
"""

import os
import random
import sys
import time
from pathlib import Path

from tests.support.serving import Served, post, wait_until
from thataway import Thataway
from thataway.core.geo import Point

CALLS = 20
BUSY_CPU_S = 0.1
STILL_S = 1.0


def cpu_s(server):
    user, system = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def heavy_calls(coverage):
    chance, (west, south, east, north) = random.Random(1), coverage.shape.bounds

    def anywhere():
        while not coverage.holds(point := Point(chance.uniform(south, north), chance.uniform(west, east))):
            pass
        return {"latLng": {"latitude": point.lat, "longitude": point.lng}}

    def many():
        return [anywhere() for _ in range(25)]

    return {
        "computeRouteMatrix": lambda: {"origins": many(), "destinations": many(), "travelMode": "BICYCLE"},
        "computeReachableArea": lambda: {"origin": anywhere(), "minutes": 60},
        "resolveNames": lambda: {
            "queries": [{"text": f"Alte Mühle {chance.random():.3f} am Markt"} for _ in range(20)]
        },
    }


def abandon(server, method, request):
    """Prints how many calls were cancelled, and the time and CPU time that the server went on for."""
    cancelled, before = server.log.count("CANCELLED"), cpu_s(server)
    clients = [post(server.port, f"/v1:{method}", request()) for _ in range(CALLS)]
    wait_until(lambda: cpu_s(server) > before + BUSY_CPU_S)
    for client in clients:
        client.close()
    left_at = busy_at = time.monotonic()
    at_leaving = used = cpu_s(server)
    while time.monotonic() < busy_at + STILL_S:
        time.sleep(0.02)
        if (now := cpu_s(server)) > used + 0.011:
            used, busy_at = now, time.monotonic()
    cancelled = server.log.count("CANCELLED") - cancelled
    print(f"{method}: {cancelled} cancelled; busy for {busy_at - left_at:.2f} s more, {used - at_leaving:.2f} s of CPU")


def main(home):
    with Thataway(home=home, offline=True) as library:
        calls = heavy_calls(library.services.registry.regions()[0].coverage)
    with Served(home=home, offline=True, tools="all") as server:
        for method, request in calls.items():
            before = cpu_s(server)
            status = server.request("POST", f"/v1:{method}", request()).status
            print(f"{method}: one whole call gives {status} for {cpu_s(server) - before:.2f} s of CPU")
            abandon(server, method, request)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
