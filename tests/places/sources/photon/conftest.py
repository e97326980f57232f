import pytest

from tests.support.homes import install
from tests.support.photon_service import PhotonService, documents_in
from tests.support.toy_map import ToyMap
from thataway.core.geo import Point
from thataway.places.query import Bias, Query


def _paris():
    town = ToyMap(
        """
        a---1---2---3---b
        |  T  c    s    |
        |  t    d       |   L  S  r  m  R
        p  g  h  e  w  x|
        y---------------z          G
        """,
        corner=Point(48.8566, 2.3400),
    )
    town.way("a123b", highway="residential", name="Rue Haute", addr__postcode=75001)
    town.way("apy", highway="residential", name="Rue Basse").way("yzb", highway="residential", name="Quai Neuf")
    for mark, number in {"1": 10, "2": 12, "3": "14-18"}.items():
        town.tag(mark, addr__street="Rue Haute", addr__housenumber=number, addr__postcode=75001)
    town.tag(
        "T", tourism="attraction", name="Tour Eiffel", name__en="Eiffel Tower", alt_name="Dame de Fer", wikipedia="x"
    )
    town.tag("t", highway="bus_stop", name="Tour Eiffel")
    town.tag("L", tourism="museum", name="Musée du Louvre", name__en="Louvre Museum", name__de="Louvre", wikipedia="x")
    town.tag("m", tourism="museum", name="Musée de la Poupée")
    town.tag("c", amenity="cafe", name="Café Proche", opening_hours="24/7", phone="+33 1 23 45 67 89")
    town.tag("d", amenity="cafe", name="Café Lointain", addr__street="Rue Basse", addr__housenumber=3)
    town.tag("s", amenity="cafe", name="Starbucks").tag("S", amenity="cafe", name="Starbucks")
    town.tag("g", amenity="restaurant", name="Sushi Gourmand", cuisine="sushi")
    town.tag("h", amenity="restaurant", name="Chez Marcel", cuisine="french")
    town.tag("r", tourism="hotel", name="Meurice").tag("R", amenity="restaurant", name="東京タワー食堂")
    town.tag("e", shop="books", name="Librairie Voisine", addr__city="Vincennes")
    town.tag("w", amenity="toilets").tag("x", shop="bakery", name="Maison Landemaine")
    return town.tag("G", railway="station", name="Gare du Nord")


def _others():
    lyon = ToyMap("a L b s", corner=Point(45.7640, 4.8357)).tag("s", amenity="cafe", name="Starbucks")
    lyon.tag("L", amenity="restaurant", name="Louvre Museum").tag("a", amenity="restaurant", name="Chez Paulette")
    springfield = ToyMap("a", corner=Point(39.8017, -89.6437)).tag("a", amenity="restaurant", name="Moe's Tavern")
    york = ToyMap("a b-c C\n\nP", corner=Point(40.7465, -74.0014)).way("bc", highway="primary", name="Mill Road")
    york.tag("a", amenity="cafe", name="Grumpy").tag("P", leisure="park", name="Central Park")
    york.tag("C", place="neighbourhood", name="Chelsea")
    return {("Lyon", "FR"): lyon, ("Springfield", "US"): springfield, ("New York", "US"): york}


@pytest.fixture(scope="session")
def paris():
    return _paris()


@pytest.fixture(scope="session")
def world(paris, tmp_path_factory):
    folder = tmp_path_factory.mktemp("photon")
    return [
        document
        for turn, (where, town) in enumerate({("Paris", "FR"): paris, **_others()}.items())
        for document in documents_in(town.write(folder / f"{turn}.osm.pbf"), *where, first_number=1 + 1000 * turn)
    ]


@pytest.fixture(scope="session")
def aachen_home(built_once):
    """A data folder whose one region is a few streets of Aachen."""

    def build(home):
        town = ToyMap("a---b---c\n| k   d |\ne---f---g", cell_m=100)
        town.way("abcgfea", highway="residential", name="Ringweg").way("bf", highway="residential", name="Querweg")
        town.tag("k", amenity="cafe", name="Kaffeehaus Karl").tag("d", tourism="museum", name="Printenmuseum")
        install(home, "aachen", town.write(home / "town.osm.pbf"))

    return built_once("photon-aachen", build)


@pytest.fixture
def photon(world):
    with PhotonService(world) as service:
        yield service


@pytest.fixture(scope="session")
def paris_home(paris, built_once):
    """For a Valhalla server to route on."""
    return built_once("photon-paris", lambda home: install(home, "paris", paris.write(home / "town.osm.pbf")))


@pytest.fixture
def thataway(open_thataway, aachen_home, photon):
    return open_thataway(aachen_home, photon_url=photon.url)


@pytest.fixture
def search(thataway):
    def ask(text, near=None, language="", limit=5):
        return thataway.services.finder.search(Query(text, near and Bias(near), language, limit=limit))

    return ask


@pytest.fixture
def resolve(thataway):
    return lambda text, near=None: thataway.services.finder.resolve(Query(text, near and Bias(near)))
