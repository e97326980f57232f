"""Toy towns, a toy timetable, and a server that offers them as Geofabrik and the Mobility Database do."""

import hashlib
import io
import json
import os
import re
import zipfile

import shapely

from tests.support.loopback import Answer
from tests.support.toy_map import AACHEN, ToyMap
from thataway.core.geo import Point
from thataway.regions.store.editions import read_manifest, with_origins
from thataway.regions.store.storage import Storage

CORNERS = {"aachen": AACHEN, "bonn": Point(50.7344, 7.0955), "newport": Point(51.588, -2.998)}
EXTRACT_PATH = "/europe/germany/koeln-latest.osm.pbf"
CATALOGUE_COLUMNS = (
    "id,data_type,entity_type,provider,name,status,static_reference,urls.direct_download,urls.authentication_type,"
    "urls.latest,location.bounding_box.minimum_latitude,location.bounding_box.maximum_latitude,"
    "location.bounding_box.minimum_longitude,location.bounding_box.maximum_longitude"
)


def toy_town(name="aachen", cafe="Café Zimt"):
    town = ToyMap("a-------b-------c\n\n        d z", CORNERS[name])
    town.way("abc", highway="residential", name="Lange Straße").way("bd", highway="residential", name="Gasse")
    return town.tag("d", amenity="cafe", name=cafe)


def grid_town(name="aachen", cafe="Café Zimt", streets=8):
    """The toy town's area with up to eight streets, of which the first three span it."""
    town = ToyMap("a-------b-------c\n\ne-------d-------f", CORNERS[name])
    for nodes in ["abc", "edf", "bd", "ae", "cf", "ad", "dc", "eb"][:streets]:
        town.way(nodes, highway="residential", name=f"Straße {nodes}")
    return town.tag("d", amenity="cafe", name=cafe)


def toy_tables(last_day="20301231", first_day="20200101", trips=1):
    """A bus from West to East at 08:00, and one in each following hour."""
    town, hours = toy_town(), range(8, 8 + trips)
    ids = ["t" if hour == 8 else f"t{hour}" for hour in hours]
    return {
        "agency.txt": "agency_name,agency_url,agency_timezone\nToy Buses,https://example.org,Europe/Berlin\n",
        "stops.txt": f"stop_id,stop_name,stop_lat,stop_lon\na,West,{town['a']}\nc,East,{town['c']}\n",
        "routes.txt": "route_id,route_short_name,route_type\nr,1,3\n",
        "trips.txt": "route_id,service_id,trip_id\n" + "".join(f"r,s,{trip}\n" for trip in ids),
        "stop_times.txt": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
        + "".join(
            f"{trip},{hour:02}:00:00,{hour:02}:00:00,a,1\n{trip},{hour:02}:02:00,{hour:02}:02:00,c,2\n"
            for trip, hour in zip(ids, hours, strict=True)
        ),
        "calendar.txt": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n"
        f"s,1,1,1,1,1,1,1,{first_day},{last_day}\n",
    }


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def edition_of(home, name):
    return Storage(home / "regions").edition(name)


def manifest_of(home, name):
    edition = edition_of(home, name)
    return with_origins(edition, read_manifest(edition))


def edit_manifest(home, name, **changes):
    path = edition_of(home, name) / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def as_folder(tables, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        (folder / name).write_text(text)
    return folder


def largest_file(home, name, part):
    manifest = manifest_of(home, name)
    return edition_of(home, name) / max(manifest.files_in(part), key=lambda file: manifest.files[file].size)


def spoil(path):
    """Changes a byte, and keeps the size and the modification time."""
    before, content = path.stat(), path.read_bytes()
    with path.open("r+b") as file:
        file.seek(len(content) // 2)
        file.write(bytes([content[len(content) // 2] ^ 0xFF]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def exposed_bytes(folder):
    """The names and contents of all that other users can read."""
    files = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_mode & 0o077]
    return b"".join(str(path.relative_to(folder)).encode() + path.read_bytes() for path in files)


def archive_bytes(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def departures_at_west(thataway):
    west = toy_town()["a"]
    request = {"location": {"latLng": {"latitude": west.lat, "longitude": west.lng}}}
    return thataway.call("next_departures", request)["departures"]


def litter_in(home):
    """Whatever the regions folder holds besides live editions, their pointers, whole downloads and the locks."""
    storage = Storage(home / "regions")
    wanted = {storage.root / ".lock", storage.root / ".swap-lock"}
    for edition in storage.editions().values():
        wanted |= {
            edition.parent / "current",
            *(edition / f"{name}.json" for name in ("manifest", "origins", "verified")),
        }
        wanted |= {edition / name for name in read_manifest(edition).files}
    wanted |= set(storage.downloads.glob("*/whole*"))
    holders = {folder for path in wanted for folder in path.parents}
    return [path for path in storage.root.rglob("*") if path not in wanted and (path.is_file() or path not in holders)]


class FileServer:
    """Serves `files` with tags and ranges. The next download ends after `cut_after` bytes, if that is set."""

    def __init__(self, loopback):
        self.files = {}
        self.cut_after = None
        self.server = loopback(self.respond)

    def respond(self, asked):
        if asked.path not in self.files:
            return Answer(status=404)
        body = self.files[asked.path]
        status, headers = 200, {"ETag": f'"{hashlib.sha1(body).hexdigest()}"'}
        if asked.headers["If-None-Match"] == headers["ETag"]:
            return Answer(status=304)
        if asked.headers["Range"] and asked.headers["If-Range"] in (None, headers["ETag"]):
            start = int(re.search(r"\d+", asked.headers["Range"])[0])
            if start >= len(body):
                return Answer(status=416)
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        if self.cut_after and asked.method == "GET" and asked.path.endswith(".pbf"):
            headers["Content-Length"], body, self.cut_after = len(body), body[: self.cut_after], None
        return Answer(body, status, headers)

    def downloads_of(self, path):
        return [asked for asked in self.server.asked if (asked.method, asked.path) == ("GET", path)]


class GeofabrikMirror(FileServer):
    """One extract, with toy Aachen and a shop in Bonn, and one timetable with live data."""

    def __init__(self, loopback, folder):
        super().__init__(loopback)
        self._folder = folder
        facts = {"name": "Regierungsbezirk Köln", "urls": {"pbf": f"https://download.geofabrik.de{EXTRACT_PATH}"}}
        feature = {"properties": facts, "geometry": shapely.box(5.8, 50.3, 7.8, 51.3).__geo_interface__}
        url = self.server.url
        self.files = {
            "/index-v1.json": json.dumps({"features": [feature]}).encode(),
            "/buses.zip": zipped(toy_tables()),
            "/feeds.csv": (
                f"{CATALOGUE_COLUMNS}\n"
                f"mdb-1,gtfs,,Toy Buses,,active,,{url}/moved.zip,0,{url}/buses.zip,50.7,50.8,6.0,6.2\n"
                f"mdb-2,gtfs_rt,tu,Toy Buses,,active,mdb-1,{url}/delays.pb,0,,,,,\n"
            ).encode(),
        }
        self.publish()

    def publish(self, cafe="Café Zimt"):
        district = toy_town(cafe=cafe).tag("z", shop="books", name="Far Books")
        district.points["z"] = CORNERS["bonn"]
        content = district.write(self._folder / "published.osm.pbf").read_bytes()
        self.files[EXTRACT_PATH] = content
        self.files[f"{EXTRACT_PATH}.md5"] = f"{hashlib.md5(content).hexdigest()}  koeln-latest.osm.pbf\n".encode()
