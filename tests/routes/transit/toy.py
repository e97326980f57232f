"""A toy town, and small feeds that serve it."""

import csv
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

import shapely
from google.transit.gtfs_realtime_pb2 import FeedMessage

from tests.support.toy_map import ToyMap
from thataway.core.place import Place
from thataway.routes.transit.feeds import FeedSource
from thataway.routes.transit.gtfs.cells import Texts
from thataway.routes.transit.gtfs.sources import read_source
from thataway.routes.trip import Mode, Trip

BERLIN = ZoneInfo("Europe/Berlin")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CELL_M = 200

# One street, whose stops are too far apart to walk between. E and F face each other across a river with one far
# bridge; steps lead from h to B, and a long ramp too. X and Y lie beyond the map.
TOWN = (
    ToyMap(
        """
        o-A-----------------------------------------B-b---------------------------------------C-----------------------------------------D-d-----E-------------m
                                                    h-r                                                                                 G-------F-------------n

        .
        .
        .
        .
        .
        .
        .
        Z                                           XY
        """,  # noqa: E501
        cell_m=CELL_M,
    )
    .way("oABbCDdEmnFG", highway="residential")
    .way("hB", highway="steps")
    .way("hrb", highway="footway")
)


def at(text, day="2027-03-02", zone=BERLIN):
    """A local time; the default day is a Tuesday."""
    return datetime.fromisoformat(f"{day}T{text}").replace(tzinfo=zone)


def trip(start, end, time, **options):
    places = [Place.at(TOWN[mark], mark) for mark in (start, end)]
    return Trip(places, Mode.TRANSIT, at(time) if isinstance(time, str) else time, **{"with_steps": True} | options)


def rides(route):
    return [step.ride for step in route.legs[0].steps if step.ride]


def told(route):
    """Such as "1 A 08:00 B 08:10", for each ride."""
    return [f"{r.line} {r.board.name} {r.board.time:%H:%M} {r.alight.name} {r.alight.time:%H:%M}" for r in rides(route)]


class ToyFeed:
    """`ToyFeed().trip("1", "A 8:00, B 8:10")` runs every day of 2027. Stops lie at the town's marks."""

    def __init__(self, agency="Toy Lines", zone="Europe/Berlin", first="20270101", last="20271231"):
        self.files = {name: [] for name in ("stops", "routes", "trips", "stop_times")}
        self.add("agency", agency_name=agency, agency_url="https://toy.example", agency_timezone=zone)
        self.add("calendar", service_id="daily", **dict.fromkeys(WEEKDAYS, 1), start_date=first, end_date=last)

    def add(self, file, **row):
        self.files.setdefault(file, []).append(row)
        return self

    def stop(self, name, point=None, **more):
        lat, lng = point or TOWN[name[0]]
        return self.add("stops", **{"stop_id": name, "stop_name": name, "stop_lat": lat, "stop_lon": lng} | more)

    def trip(self, name, calls, *, line=None, **more):
        """A call is a stop, its time or `arrival/departure` or `-`, and any `column=value`."""
        line = line or name
        if all(route["route_id"] != line for route in self.files["routes"]):
            self.add("routes", route_id=line, route_short_name=line, route_type=3)
        for sequence, call in enumerate(calls.split(","), 1):
            stop, time, *extras = call.split()
            if all(row["stop_id"] != stop for row in self.files["stops"]):
                self.stop(stop)
            times = ["" if part == "-" else part + ":00" * (part.count(":") == 1) for part in time.split("/")]
            row = {"trip_id": name, "arrival_time": times[0], "departure_time": times[-1], "stop_id": stop}
            self.add("stop_times", **row, stop_sequence=sequence, **dict(extra.split("=") for extra in extras))
        return self.add("trips", **{"trip_id": name, "route_id": line, "service_id": "daily"} | more)

    def rule(self, start, end, kind, seconds="", **more):
        row = {"from_stop_id": start, "to_stop_id": end, "transfer_type": kind, "min_transfer_time": seconds}
        return self.add("transfers", **row, **more)

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, rows in self.files.items():
            with (folder / f"{name}.txt").open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(
                    file, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n"
                )
                writer.writeheader()
                writer.writerows(rows)
        return folder


def bulletin(issued, *entities):
    """GTFS-Realtime bytes. Each entity is a dict such as {"trip_update": {...}}."""
    header = {"gtfs_realtime_version": "2.0", "timestamp": int(issued.timestamp())}
    return FeedMessage(header=header, entity=[{"id": str(n)} | e for n, e in enumerate(entities)]).SerializeToString()


def update(name, *stops, **described):
    return {"trip_update": {"trip": {"trip_id": name} | described, "stop_time_update": stops}}


def zipped(folder, path, prefix=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as bundle:
        for file in folder.iterdir():
            bundle.write(file, prefix + file.name)
            bundle.writestr(f"__MACOSX/{prefix}._{file.name}", b"\0\5")
    return path


def read(path, member="", area=None):
    """A source as it is read, before it is compiled."""
    return read_source(FeedSource("feed", path, member), area or shapely.box(-180, -90, 180, 90), Texts())
