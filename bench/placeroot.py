"""The first calls of PyPI's `placeroot` on the mirror of `bench.on_demand`: `python -m bench.placeroot FOLDER PYTHON`.

PYTHON is that of a venv with placeroot, and with DuckDB's httpfs and spatial extensions as duckdb-extension-* packages.
Run it where there is no other network, as under `unshare --net`. Its clock starts once it is imported.
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from bench.dense_city import CENTRE
from bench.on_demand import CALLS, dense_mirror
from tests.support.overture_mirror import THEMES

PATIENCE_S = 240
_CALLER = """
import json, os, sys, time
from placeroot import server
began = time.perf_counter()
answer = getattr(server, sys.argv[1])(**json.loads(sys.argv[2]))
print(f"{time.perf_counter() - began:.1f} s, {time.process_time():.1f} s of CPU: {str(answer)[:300]}", flush=True)
os._exit(0)
"""


def calls():
    start, end = (CALLS["route"][1][name]["latLng"] for name in ("origin", "destination"))
    ends = {"from_lat": start["latitude"], "from_lon": start["longitude"]}
    ends |= {"to_lat": end["latitude"], "to_lon": end["longitude"]}
    return {
        "find_places": {"lat": CENTRE.lat, "lon": CENTRE.lng, "radius_m": 3000, "category": "coffee_shop"},
        "route": ends | {"mode": "drive", "confirm": True},
    }


def environment(mirror, home, python):
    for extension in Path(python).parents[1].rglob("*.duckdb_extension"):
        link = Path(home) / "extensions" / extension.parent.name / "linux_amd64" / extension.name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(extension)
    place, address, segment = (next(mirror.url + at for at in mirror.files if f"={type}/" in at) for type in THEMES)
    settings = {"DATA_PATH": place, "DATA_PATH_ADDRESSES": address, "DATA_PATH_TRANSPORTATION": segment}
    settings |= {"OVERTURE_RELEASE": "2026-09-23.1", "DUCKDB_EXTENSION_DIR": f"{home}/extensions"}
    settings |= {"UPSTREAM_BASE": f"{mirror.url}/release", "CACHE_DIR": f"{home}/cache", "RECREATION_LAYER": "0"}
    return {"PATH": os.defpath, "HOME": home} | {f"PLACEROOT_{name}": value for name, value in settings.items()}


def main(folder, python):
    with closing(dense_mirror(Path(folder))) as mirror:
        for tool, arguments in calls().items():
            with tempfile.TemporaryDirectory() as home:
                sent, command = mirror.sent_bytes, [python, "-c", _CALLER, tool, json.dumps(arguments)]
                try:
                    subprocess.run(command, env=environment(mirror, home, python), timeout=PATIENCE_S, check=True)
                except subprocess.TimeoutExpired:
                    print(f"no answer in {PATIENCE_S} s")
                print(f"  {tool}: {(mirror.sent_bytes - sent) / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
