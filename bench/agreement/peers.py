"""The routes of stock Valhalla and OSRM between seeded pairs of doors. Graphs and answers are kept in a folder."""

import json
import random
import shutil
import site
import subprocess
import sys
from contextlib import suppress

import osmium
import valhalla

from tests.support.shared import SHARED_DATA

PAIRS = 1000
PROFILES = {"DRIVE": ("car", "auto"), "WALK": ("foot", "pedestrian"), "BICYCLE": ("bicycle", "bicycle")}
_DOOR_KEYS = {"addr:housenumber", "amenity", "shop"}
_OFF_THE_STREET = 2e-4


def extract_of(city):
    return SHARED_DATA / "osm" / f"{city}.osm.pbf"


def seeded_pairs(city):
    """Trips run between addresses and businesses; where an extract has few, between points beside its streets."""
    chance = random.Random(13)
    nodes = [
        ((node.lat, node.lon), any(tag.k in _DOOR_KEYS for tag in node.tags))
        for node in osmium.FileProcessor(str(extract_of(city)), osmium.osm.NODE)
    ]
    points = [point for point, is_door in nodes if is_door]
    if len(points) < PAIRS // 2:
        points = [[axis + chance.uniform(-1, 1) * _OFF_THE_STREET for axis in point] for point, _ in nodes]
    return [chance.sample(points, 2) for _ in range(PAIRS)]


def answers(folder, city):
    """The pairs, and by mode and peer a route for each: its metres, seconds and polyline of six digits, or None."""
    kept = folder / f"{city}.json"
    if not kept.exists():
        pairs, actor = seeded_pairs(city), _valhalla(folder, city)
        found = {"pairs": pairs}
        for mode, (profile, costing) in PROFILES.items():
            found[mode] = {
                "valhalla": [_valhalla_route(actor, costing, pair) for pair in pairs],
                "osrm": _osrm_routes(folder, city, profile, pairs),
            }
        kept.write_text(json.dumps(found), "utf-8")
    return json.loads(kept.read_text("utf-8"))


def _valhalla(folder, city):
    tiles = folder / "valhalla" / city
    tiles.mkdir(parents=True, exist_ok=True)
    config = valhalla.get_config(tile_extract="", tile_dir=tiles)
    if not any(tiles.iterdir()):
        settings = tiles.with_suffix(".json")
        settings.write_text(json.dumps(config), "utf-8")
        program = valhalla.PYVALHALLA_DIR / "bin" / "valhalla_build_tiles"
        subprocess.run([program, "-j", "1", "-c", settings, extract_of(city)], check=True, capture_output=True)
    return valhalla.Actor(config)


def _valhalla_route(actor, costing, pair):
    request = {"locations": [{"lat": lat, "lon": lng} for lat, lng in pair], "costing": costing}
    with suppress(valhalla.ValhallaError):
        trip = actor.route(request | {"directions_type": "none"})["trip"]
        return 1000 * trip["summary"]["length"], trip["summary"]["time"], trip["legs"][0]["shape"]


def _osrm_routes(folder, city, profile, pairs):
    packages, graph = folder / "packages", folder / "osrm" / profile / f"{city}.osrm"
    if not packages.exists():
        install = ["uv", "pip", "install", "-q", "-p", sys.executable, "--target", packages, "osrm-bindings"]
        subprocess.run(install, check=True)
    if not graph.with_suffix(".osrm.hsgr").exists():
        graph.parent.mkdir(parents=True, exist_ok=True)
        rules = packages / "osrm" / "share" / "profiles" / f"{profile}.lua"
        extract = shutil.copyfile(extract_of(city), graph.with_suffix(".osm.pbf"))
        for program, *arguments in (["osrm-extract", "-p", rules, extract], ["osrm-contract", graph]):
            command = [packages / "osrm" / "bin" / program, "-t", "1", *arguments]
            subprocess.run(command, check=True, capture_output=True)
    site.addsitedir(str(packages))
    import osrm

    engine = osrm.OSRM(str(graph))

    def route(pair):
        ends = [(lng, lat) for lat, lng in pair]
        with suppress(RuntimeError):
            best = engine.Route(osrm.RouteParameters(coordinates=ends, overview="full", geometries="polyline6"))
            return best["routes"][0]["distance"], best["routes"][0]["duration"], best["routes"][0]["geometry"]

    return list(map(route, pairs))
