"""Valhalla's multimodal router, built from the same extract and feeds."""

import csv
import json
import subprocess
import zipfile
from datetime import UTC, datetime, timedelta

import shapely
import valhalla

from bench.transit_setup import extract_path, feed_path, rows_of
from bench.valhalla_zones import write_zone_database, zones_around
from tests.support.valhalla_server import stock_config
from thataway.core.coverage import Coverage
from thataway.routes.transit.feeds import FeedSource
from thataway.routes.transit.gtfs.cells import Texts
from thataway.routes.transit.gtfs.sources import read_source
from thataway.routes.transit.layout import key_of

_DATE_COLUMNS = ("start_date", "end_date", "date")


def multimodal(extract, feeds, near, when, folder):
    """A function from two points and a local time to whether a route was found.

    Valhalla takes only the days ahead of the machine's clock, so the calendars are moved there by whole weeks.
    """
    shift = timedelta(weeks=(datetime.now(UTC) - when).days // 7 + 2)
    for feed in feeds:
        _unpack(feed, folder / "feeds" / feed, shift)
    config = stock_config()
    names = {"tile_dir": "tiles", "transit_dir": "transit", "transit_feeds_dir": "feeds", "timezone": "zones.sqlite"}
    config["mjolnir"] |= {key: str(folder / name) for key, name in names.items()}
    (folder / "valhalla.json").write_text(json.dumps(config))
    write_zone_database(zones_around(Coverage(shapely.Point(near.lng, near.lat).buffer(1))), folder / "zones.sqlite")
    for program, *inputs in (["ingest_transit"], ["convert_transit"], ["build_tiles", extract_path(extract)]):
        command = [valhalla.PYVALHALLA_DIR / "bin" / f"valhalla_{program}", "-c", folder / "valhalla.json", *inputs]
        subprocess.run(command, check=True, capture_output=True)
    actor = valhalla.Actor(config)

    def route(start, end, time):
        request = {
            "locations": [{"lat": point.lat, "lon": point.lng} for point in (start, end)],
            "costing": "multimodal",
            "directions_type": "none",
            "date_time": {"type": 1, "value": f"{time + shift:%Y-%m-%dT%H:%M}"},
        }
        try:
            return bool(actor.route(json.dumps(request)))
        except RuntimeError:
            return False

    return route


def _unpack(feed, folder, shift):
    with zipfile.ZipFile(feed_path(feed)) as bundle:
        bundle.extractall(folder)
    for file in folder.glob("calendar*.txt"):
        rows = rows_of(feed, file.name)
        for row in rows:
            row |= {
                name: f"{datetime.fromisoformat(row[name]) + shift:%Y%m%d}" for name in _DATE_COLUMNS if name in row
            }
        _write(file, rows)
    rows = rows_of(feed, "stop_times.txt")
    if not all(row["arrival_time"] for row in rows):
        _write(folder / "stop_times.txt", _with_all_times(feed, rows))


def _with_all_times(feed, rows):
    """Valhalla does not fill in blank times, so it gets ours."""
    schedule = (
        read_source(FeedSource(feed, feed_path(feed)), shapely.box(-180, -90, 180, 90), Texts()).feeds[0].schedule
    )
    trips = schedule.trips["key"].repeat(schedule.trips["calls"]).tolist()
    calls = dict(zip(zip(trips, schedule.calls["sequence"].tolist(), strict=True), schedule.calls, strict=True))
    for row in rows:
        call = calls[key_of(row["trip_id"]), int(row["stop_sequence"])]
        for side in ("arrival", "departure"):
            row[f"{side}_time"] = f"{call[side] // 3600:02}:{call[side] // 60 % 60:02}:{call[side] % 60:02}"
    return rows


def _write(file, rows):
    with file.open("w", encoding="utf-8", newline="") as text:
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
