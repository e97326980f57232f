"""The street engine of a toy map or an extract, without a region around it."""

from datetime import UTC, datetime

from thataway.core.place import Place
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.streets.network.build import build_network
from thataway.routes.streets.ways.osm import read_ways
from thataway.routes.trip import Mode, Trip

TUESDAY = datetime(2027, 1, 5, 11, tzinfo=UTC)


def streets_of(extract, folder, heights=None):
    build_network(read_ways(extract, folder), folder, lambda *_: None, heights)
    return LocalStreets(folder)


def toy_streets(toy, folder, heights=None):
    return streets_of(toy.write(folder / "toy.osm.pbf"), folder, heights)


def path_between(streets, start, end, mode=Mode.DRIVE, time=TUESDAY, **fields):
    found = streets.routes(Trip([Place.at(start), Place.at(end)], mode, time, **fields))
    return found.itineraries[0].paths[0] if found.itineraries else None
