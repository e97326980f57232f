"""Peak memory of adding Newport with a generated national feed, of which 2% is local.

python -m bench.transit_clipping [MILLIONS_OF_STOP_TIMES]
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from bench.transit_setup import extract_path

STOPS_A_ROUTE, TRIPS_A_ROUTE, POINTS_A_SHAPE = 25, 100, 250
LOCAL_EVERY = 50
NEWPORT, ELSEWHERE = (51.56, 51.60), (52.0, 58.0)
"""The latitudes between which routes run eastwards."""
STEP_DEGREES = 0.002
HEADERS = {
    "routes": "route_id,route_short_name,route_type",
    "stops": "stop_id,stop_name,stop_lat,stop_lon",
    "trips": "route_id,service_id,trip_id,shape_id",
    "stop_times": "trip_id,arrival_time,departure_time,stop_id,stop_sequence",
    "shapes": "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence",
    "calendar_dates": "service_id,date,exception_type",
}


def templates():
    """Each table's rows for one route: @ stands for its number and ~ for its latitude."""
    trips, stops = range(TRIPS_A_ROUTE), range(STOPS_A_ROUTE)
    times = {minute: f"{minute // 60:02}:{minute % 60:02}:00" for minute in range(1800)}
    step = STEP_DEGREES * STOPS_A_ROUTE / POINTS_A_SHAPE
    return {
        "routes": "r@,@,3\n",
        "stops": "".join(f"s@-{n},Stop {n} of line @,~,{-3.04 + n * STEP_DEGREES:.5f}\n" for n in stops),
        "trips": "".join(f"r@,c@,t@-{n},p@\n" for n in trips),
        "stop_times": "".join(
            f"t@-{trip},{(time := times[300 + 10 * trip + n])},{time},s@-{n},{n}\n" for trip in trips for n in stops
        ),
        "shapes": "".join(f"p@,~,{-3.04 + n * step:.5f},{n}\n" for n in range(POINTS_A_SHAPE)),
        "calendar_dates": "".join(f"c@,2027{month:02}{day:02},1\n" for month in range(1, 5) for day in range(1, 26)),
    }


def write_feed(path, routes):
    pick = random.Random(0)
    lats = [pick.uniform(*(ELSEWHERE if route % LOCAL_EVERY else NEWPORT)) for route in range(routes)]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("agency.txt", "agency_name,agency_timezone\nNational,Europe/London\n")
        for name, template in templates().items():
            with bundle.open(f"{name}.txt", "w", force_zip64=True) as file:
                file.write(f"{HEADERS[name]}\n".encode())
                for route, lat in enumerate(lats):
                    file.write(template.replace("@", str(route)).replace("~", f"{lat:.5f}").encode())


def main(millions="50"):
    with tempfile.TemporaryDirectory() as folder:
        feed = Path(folder) / "national.zip"
        write_feed(feed, int(float(millions) * 1e6) // STOPS_A_ROUTE // TRIPS_A_ROUTE)
        command = [sys.executable, "-m", "thataway", "add", extract_path("newport"), "--gtfs", feed]
        subprocess.run(command, env=os.environ | {"THATAWAY_HOME": folder, "THATAWAY_OFFLINE": "1"}, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{millions} million stop times: {used.ru_maxrss / 1024:.0f} MiB, {used.ru_utime + used.ru_stime:.0f} s of CPU"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
