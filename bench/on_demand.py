"""The first and later calls in a dense city that is fetched on demand: `python -m bench.on_demand FOLDER`.

The mirror answers after 80 ms, at 100 Mbit/s in all. FOLDER keeps its files.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pyarrow.parquet as pq

from bench.dense_city import CENTRE, TOWN, city_rows
from bench.timing import side_by_side
from tests.support.overture_mirror import THEMES, OvertureMirror
from tests.support.serving import Served, ToolError, wait_until

LATER_CALLS = 200


def dense_mirror(folder):
    files = {type: folder / f"{type}.parquet" for type in THEMES}
    folder.mkdir(parents=True, exist_ok=True)
    for type, path in files.items():
        if not path.exists():
            groups = city_rows(type)
            with pq.ParquetWriter(path, groups[0].schema, compression="zstd") as writer:
                for group in groups:
                    writer.write_table(group)
    return OvertureMirror(latency_s=0.08, bytes_per_s=100e6 / 8, **files)


def near_centre(north, east):
    return {"latLng": {"latitude": CENTRE.lat + north, "longitude": CENTRE.lng + east}}


CALLS = {
    "search": ("search_places", {"textQuery": f"coffee shops in {TOWN}"}),
    "route": ("compute_routes", {"origin": near_centre(-0.02, -0.03), "destination": near_centre(0.02, 0.02)}),
}


def until_answered(server, call):
    """Calls again when it is told to, as an agent would."""
    try:
        return server.call(*call)
    except ToolError as error:
        if "still being fetched" not in str(error):
            raise
    return until_answered(server, call)


def main(folder):
    with closing(dense_mirror(folder)) as mirror:
        for name, call in CALLS.items():
            with tempfile.TemporaryDirectory() as home, Served(home=home, overture_url=mirror.url) as server:
                began, sent = time.perf_counter(), mirror.sent_bytes
                answer = until_answered(server, call)
                assert answer.get("places") or answer.get("routes"), answer
                print(f"first {name}: {time.perf_counter() - began:.1f} s, {(mirror.sent_bytes - sent) / 1e6:.0f} MB")
                wait_until(lambda call=call: "only a part" not in str(server.call(*call)).lower(), 600)
                print(f"  all indexed after {time.perf_counter() - began:.0f} s")
                later = side_by_side({name: lambda call: server.call(*call)}, [call] * LATER_CALLS)
                print(f"  later: {later[name]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
