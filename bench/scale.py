"""How building and serving grow with the map: `python -m bench.scale TOWN.osm.pbf CASES.jsonl FOLDER [1 10 100]`.

CASES are searches in the town, each a line of {"query": …, "accept": [[lat, lng, metres], …]}. FOLDER keeps the tiled
extracts, built regions and build figures; delete a `home-xN` in it to build that size again. Linux only.
"""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from bench.tiling import write_tiled
from bench.timing import side_by_side
from tests.support.serving import THATAWAY, Served
from thataway import Thataway
from thataway.core.errors import ThatawayError
from thataway.core.geo import Point

SAMPLE_EVERY_S = 0.2
CASES_USED = 300


def tree_memory(pid):
    """Bytes resident in a process and its descendants: all of them, and those that no file backs."""
    resident = private = 0
    with suppress(OSError, KeyError):  # It may end at any moment.
        fields = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
        resident, private = int(fields["VmRSS"]) * 1024, int(fields["RssAnon"]) * 1024
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                more = tree_memory(child)
                resident, private = resident + more[0], private + more[1]
    return resident, private


def folder_bytes(folder):
    total = 0
    for parent, _, names in folder.walk():
        for name in names:
            with suppress(OSError):
                total += (parent / name).stat().st_blocks * 512
    return total


def build(extract, home):
    figures = {"extract_mb": extract.stat().st_size / 1e6, "resident_mb": 0, "private_mb": 0, "peak_disk_mb": 0}
    began, before = time.perf_counter(), os.times()
    with subprocess.Popen(
        [*THATAWAY, "add", extract, "--name", "tiled", "--home", home, "--offline"], stdout=sys.stderr
    ) as builder:
        while builder.poll() is None:
            sizes = (*tree_memory(builder.pid), folder_bytes(home))
            for name, size in zip(("resident_mb", "private_mb", "peak_disk_mb"), sizes, strict=True):
                figures[name] = max(figures[name], size / 1e6)
            time.sleep(SAMPLE_EVERY_S)
    if builder.returncode:
        sys.exit(f"The build of {extract.name} failed.")
    after = os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return figures | {"build_s": time.perf_counter() - began, "cpu_s": cpu_s, "disk_mb": folder_bytes(home) / 1e6}


def built(town, count, folder):
    extract, home = folder / f"{town.name.partition('.')[0]}-x{count}.osm.pbf", folder / f"home-x{count}"
    if not extract.exists():
        write_tiled(town, count, extract.with_name("unfinished.osm.pbf")).rename(extract)
    record = home / "build-figures.json"
    if not record.exists():
        record.write_text(json.dumps(build(extract, home)))
    return home, json.loads(record.read_text())


def seconds_to_ready(home):
    began = time.perf_counter()
    with Served(home=home, offline=True):
        return time.perf_counter() - began


def is_right(thataway, case):
    try:
        places = thataway.call("search_places", {"textQuery": case["query"]}).get("places", [])
    except ThatawayError:
        return False
    found = [Point(place["location"]["latitude"], place["location"]["longitude"]) for place in places[:1]]
    return any(point.distance_to(Point(lat, lng)) <= metres for point in found for lat, lng, metres in case["accept"])


def main(town, cases_file, folder, counts):
    folder.mkdir(parents=True, exist_ok=True)
    cases = [json.loads(line) for line in cases_file.read_text("utf-8").splitlines()]
    cases = cases[:: max(1, len(cases) // CASES_USED)]
    rows, searchers = {}, {}
    with ExitStack() as stack:
        for count in counts:
            home, rows[count] = built(town, count, folder)
            rows[count]["ready_s"] = min(seconds_to_ready(home) for _ in range(3))
            searchers[count] = partial(is_right, stack.enter_context(Thataway(home=home, offline=True)))
            # This also warms each searcher up, on other queries than are timed.
            rows[count]["right_percent"] = 100 * sum(map(searchers[count], cases[::2])) / len(cases[::2])
        timings = side_by_side(searchers, cases[1::2])
    for count, row in rows.items():
        row["search_ms"] = timings[count].median_ms
        row["search_vs_first"] = timings[count].median_ms / timings[counts[0]].median_ms
    print(f"{'':16}" + "".join(f"{f'x{count}':>10}" for count in counts))
    for name in rows[counts[0]]:
        print(f"{name:16}" + "".join(f"{rows[count][name]:10.2f}" for count in counts))


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:4]), [int(n) for n in sys.argv[4:]] or [1, 10, 100])
