"""What the public transport benchmarks share: real feeds, built; and peers in their own environments."""

import csv
import io
import json
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import shapely

from tests.support.networks import streets_of
from tests.support.shared import SHARED_DATA
from thataway.core.coverage import Coverage
from thataway.core.progress import no_progress
from thataway.routes.transit.build import build_timetables
from thataway.routes.transit.feeds import FeedSource
from thataway.routes.transit.layout import key_of
from thataway.routes.transit.search_state import ACCESS_WALK

WORLD = Coverage(shapely.box(-180, -90, 180, 90))


def extract_path(name):
    return SHARED_DATA / "osm" / f"{name}.osm.pbf"


def feed_path(name):
    return SHARED_DATA / "gtfs" / f"{name}.zip"


@contextmanager
def built(extract, feeds):
    with tempfile.TemporaryDirectory() as folder:
        sources = [FeedSource(feed, feed_path(feed)) for feed in feeds]
        (Path(folder) / "streets").mkdir()
        streets = streets_of(extract_path(extract), Path(folder) / "streets")
        build_timetables(sources, lambda: streets, WORLD, Path(folder), no_progress)
        yield Path(folder)


def rows_of(feed, file):
    with zipfile.ZipFile(feed_path(feed)) as bundle:
        return list(csv.DictReader(io.StringIO(bundle.read(file).decode("utf-8-sig")), skipinitialspace=True))


def stop_ids(tables, feeds):
    """The GTFS ID of each row of the stops."""
    ids = {key_of(row["stop_id"].strip()): row["stop_id"] for feed in feeds for row in rows_of(feed, "stops.txt")}
    return [ids[key] for key in tables.stops["key"].tolist()]


def reach(*walks):
    """Each walk is a stop and its seconds."""
    return np.array([(stop, seconds, 0) for stop, seconds in walks], ACCESS_WALK)


@contextmanager
def peer(python, engine, *setup):
    """Gives a function that asks the peer, and returns its answer and the CPU seconds that it took."""
    command = [python, "-I", Path(__file__).with_name("transit_peer.py"), engine]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):

        def ask(*query):
            print(json.dumps(query), file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                log.seek(0)
                raise SystemExit(f"{engine} stopped: {log.read()[-2000:]}")
            return json.loads(line)

        print(json.dumps(setup), file=process.stdin, flush=True)
        yield ask
