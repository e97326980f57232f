"""Data folders with regions in them."""

from pathlib import Path

from thataway.core.clock import Clock
from thataway.core.progress import no_progress
from thataway.regions.acquire.local_files import local_feed, local_map
from thataway.regions.build.builder import build_region
from thataway.regions.build.inputs import BuildInputs
from thataway.regions.store.manifest import Feed, MapSource
from thataway.regions.store.storage import Storage


def install(home, name, extract, feeds=(), *, live=(), boundary=None):
    """Build a region into `home/regions` and give its manifest.

    `live` are the GTFS-Realtime files or URLs of the first feed. `boundary` is a shapely area to use as coverage.
    """
    storage = Storage(home / "regions")
    source = MapSource(kind="file", location=str(extract), label=Path(extract).name, boundary=boundary and boundary.wkt)
    records = [
        Feed(name=Path(feed).stem, location=str(feed), live=() if number else tuple(map(str, live)))
        for number, feed in enumerate(feeds)
    ]
    with storage.writing():
        copies = [local_feed(feed, storage.work / f"{number}.zip") for number, feed in enumerate(records)]
        return build_region(storage, name, BuildInputs([local_map(source)], copies), Clock(), no_progress)


def is_mapped(folder):
    """Whether this process has a file of the folder in its memory. Linux only."""
    return str(folder) in Path("/proc/self/maps").read_text()
