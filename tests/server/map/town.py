"""A toy town in Aachen with a hill, a lake, a railway, two bus lines, a chain, and a café whose name is markup."""

import gzip
import subprocess
from contextlib import closing

import numpy as np

from tests.routes.transit.toy import ToyFeed, at, bulletin, update
from tests.support.loopback import Answer, Loopback
from tests.support.serving import THATAWAY, environment
from tests.support.toy_map import ToyMap
from thataway.core.geo import METRES_PER_DEGREE

NOW = at("07:50")
"""A Tuesday."""
MARKUP = '<img src=x onerror="document.title=1"> **Café** & Co'
TOWN = ToyMap(
    """
    a-A--------s---------b-B---------------------C-c
    |p                   |                        m|
    |    1-2      5-6    |                         |
    |    4-3      8-7    |t                        |
    |                    |                         |
    d----q-----h---------e------------u------------f
    r==============================================w
    """,
    cell_m=100,
)
TOWN.way("aAsbBCc", highway="primary", name="North Road").way("dqheuf", highway="secondary", name="South Road")
TOWN.way("be", highway="residential", name="Cross Street").way("ad", highway="residential", name="West Lane")
TOWN.way("cf", highway="residential", name="East Lane").way("rw", railway="rail")
TOWN.way("12341", natural="water").way("56785", leisure="park", name="Green Park")
TOWN.tag("m", tourism="museum", name="Town Museum").tag("q", amenity="cafe", name=MARKUP, website="javascript:alert(1)")
TOWN.tag("e", amenity="restaurant", name="Tokyo")
TOWN.tag("h", addr__housenumber="12", addr__street="South Road")
TOWN.tag(
    "p",
    amenity="cafe",
    name="Plain Beans",
    opening_hours="Mo-Fr 07:00-18:00; Sa 09:00-13:00",
    phone="+49 241 1234",
    website="https://beans.example/menu?day=1",
    wheelchair="yes",
    addr__street="West Lane",
    addr__housenumber="3",
)
for mark in "stu":
    TOWN.tag(mark, shop="supermarket", name="Tesco", brand="Tesco", opening_hours="Mo-Sa 09:00-20:00")


def add_town(folder):
    """Builds it into `folder/home`. The first bus runs two minutes late."""
    feed = ToyFeed().stop("A", TOWN["A"], stop_name="West Gate").stop("C", TOWN["C"], stop_name="Museum Gate")
    feed.stop("B", TOWN["B"], stop_name="Market", platform_code="4")
    for number, minute in enumerate((0, 20)):
        feed.trip(f"1-{number}", f"A 8:{minute:02}, B 8:{minute + 4:02}", line="1", trip_headsign="Market")
        feed.trip(f"2-{number}", f"B 8:{minute + 10}, C 8:{minute + 14}", line="2", trip_headsign="Museum")
    (folder / "live.pb").write_bytes(bulletin(NOW, update("1-0", {"stop_sequence": 1, "departure": {"delay": 120}})))
    # It rises by 2% to the north.
    slope = np.broadcast_to(np.linspace(0.02 * METRES_PER_DEGREE, 0, 1201)[:, None], (1201, 1201))
    with closing(Loopback(lambda asked: Answer(gzip.compress(slope.astype(">i2").tobytes(), 1)))) as heights:
        sources = [
            TOWN.write(folder / "town.osm.pbf"),
            "--gtfs",
            feed.write(folder / "buses"),
            "--gtfs-rt",
            folder / "live.pb",
        ]
        settings = environment(home=folder / "home", now=NOW.isoformat(), elevation="true", elevation_url=heights.url)
        subprocess.run([*THATAWAY, "add", *sources, "--name", "toytown", "--yes"], env=settings, check=True)
    return folder / "home"
