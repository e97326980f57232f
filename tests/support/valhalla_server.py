"""Valhalla with its stock settings: an oracle, and a server on loopback."""

import copy
import json
import subprocess
import threading

import valhalla

from tests.support.loopback import Answer

_STOCK = copy.deepcopy(valhalla.get_config(tile_extract="", tile_dir=""))


def stock_config():
    """Silent, and without the paths of a standard installation."""
    config = copy.deepcopy(_STOCK)
    for key in ("traffic_extract", "admin", "landmarks", "timezone", "transit_dir", "transit_feeds_dir"):
        del config["mjolnir"][key]
    return config | {"additional_data": {}}


def valhalla_actor(extract, folder):
    """Builds tiles in a folder, unless they are there. They have no time zones, so timed rules are ignored."""
    config, path = stock_config(), folder / "valhalla.json"
    config["mjolnir"]["tile_dir"] = str(folder / "tiles")
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(config))
        program = valhalla.PYVALHALLA_DIR / "bin" / "valhalla_build_tiles"
        subprocess.run([program, "--config", path, extract], check=True, capture_output=True)
    return valhalla.Actor(path)


def valhalla_api(home, scratch):
    """A `respond` for the `loopback` fixture, that serves the map of the one region in a data folder."""
    actor, lock = valhalla_actor(next((home / "regions").rglob("*.osm.pbf")), scratch / "valhalla"), threading.Lock()

    def respond(asked):
        action = asked.path.strip("/").replace("sources_to_targets", "matrix")
        try:
            with lock:
                return Answer(getattr(actor, action)(asked.body.decode()).encode())
        except valhalla.ValhallaError as error:
            return Answer({"error_code": error.code, "error": error.message}, error.http_code)

    return respond
