"""A toy region for the planning tools, and ways to ask about it."""

from tests.support.homes import install
from tests.support.toy_map import ToyMap
from tests.support.valhalla_server import valhalla_api
from thataway.core.geo import Point

NOW = "2027-01-05T10:05:00Z"

# A high street (a-e), a river road beside it that only the ends join, a one-way loop, and a road that nothing joins.
VALLEY = ToyMap(
    """
    f---------g---------h-------i
    |         1                 |
    a---2-----b----c-------d--3-e
                   |       |
                   j---4---k

                        m--5--n
    p





    q                           9
    """,
    cell_m=100,
)
VALLEY.points["1"] = VALLEY["1"]._replace(lat=(VALLEY["1"].lat + VALLEY["g"].lat) / 2)
for marks in ("a2bcd3e", "afghie", "m5n"):
    VALLEY.way(marks, highway="secondary", name=f"Road {marks}")
VALLEY.way("dk4jc", highway="secondary", oneway="yes", name="Loop")
VALLEY.way("pq", highway="footway")
for mark, name in zip("12345", ("Far Bank", "Wayside", "Last Stop", "Loop Cafe", "Island Cafe"), strict=True):
    VALLEY.tag(mark, amenity="cafe", name=name)
VALLEY.tag("4", amenity="cafe", name="Loop Cafe", diet__vegan="yes")
VALLEY.tag("g", shop="supermarket", name="Lidl", brand="Lidl")
VALLEY.tag("9", amenity="shelter", name="Hut")

# A road that is cut at the 180th meridian, as OpenStreetMap has them, with a cafe on each side.
DATE_LINE = ToyMap("abcdef").way("abc", highway="secondary").way("def", highway="secondary")
DATE_LINE.points |= {
    mark: Point(-16.8, lng) for mark, lng in zip("abcdef", (179.99, 179.995, 180, -180, -179.995, -179.99), strict=True)
}
DATE_LINE.tag("b", amenity="cafe", name="Today").tag("e", amenity="cafe", name="Yesterday")


def toy_home(built_once, name, toy):
    return built_once(name, lambda folder: install(folder, name, toy.write(folder / "map.osm.pbf")))


def remote_only(built_once, open_thataway, server):
    """An instance whose one region lies far away, so that the server has to answer."""
    elsewhere = ToyMap("a-b", corner=Point(10, 10)).way("ab", highway="primary")
    return open_thataway(toy_home(built_once, "elsewhere", elsewhere), valhalla_url=server.url, now=NOW)


def at(point):
    return {"latLng": {"latitude": point.lat, "longitude": point.lng}}


def seconds(text):
    return int(text.removesuffix("s"))


def names(answer):
    return [result["place"]["attribution"]["title"].rpartition(" - ")[0] for result in answer.get("results", [])]


def route(thataway, *locations, **options):
    origin, *stops, destination = locations
    request = {"origin": origin, "intermediateWaypoints": stops, "destination": destination, **options}
    return thataway.call("compute_routes", request).get("routes", [])


def valhalla_server(loopback, built_once, tmp_path):
    """A real Valhalla with its stock settings, on loopback, on the map of the valley."""
    return loopback(valhalla_api(toy_home(built_once, "valley", VALLEY), tmp_path))
