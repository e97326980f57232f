import pytest

from thataway.core.geo import METRES_PER_DEGREE, Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind
from thataway.places.index.conflation import distinct, unmapped
from thataway.places.sources.osm.tagging import record_of

CAFE, RESTAURANT, HOTEL = {"amenity": "cafe"}, {"amenity": "restaurant"}, {"tourism": "hotel"}
DENTIST, CHAIN = {"amenity": "dentist"}, {"amenity": "cafe", "brand": "Starbucks"}
MUSEUM = {"tourism": "museum", "wikipedia": "en:Orsay", "wikidata": "Q1"}


@pytest.mark.parametrize(
    ("mapped", "mapped_tags", "listed", "listed_tags", "gap_m", "is_one"),
    [
        ("Café Zimt", CAFE, "CAFE ZIMT", RESTAURANT, 200, True),
        ("Café Zimt", CAFE, "Café Zimt", CAFE, 600, False),
        ("Café Zimt", CAFE, "Zimt", {}, 30, True),
        ("Luigi's", RESTAURANT, "Luigis Pizzeria Aachen", RESTAURANT, 30, True),
        ("Kostas Taverna", RESTAURANT, "Costas Taverna", RESTAURANT, 30, True),
        ("すし銀", RESTAURANT, "すし銀", RESTAURANT, 30, True),
        ("Starbucks", CHAIN, "Starbucks Coffee", CHAIN, 40, True),
        ("Starbucks", CHAIN, "Starbucks", CHAIN, 250, False),
        ("Hotel Adler", HOTEL, "Restaurant Adler", RESTAURANT, 10, False),
        ("Café Zimt", CAFE, "Café Ingwer", CAFE, 10, False),
        ("Dimond", {"shop": "mall"}, "Dimond Smiles", DENTIST, 10, False),
        (
            "Praxis Lind",
            DENTIST | {"phone": "+49 241 555 0101"},
            "Dr. Okafor",
            DENTIST | {"phone": "02415550101"},
            20,
            True,
        ),
        ("Zimt", {"highway": "bus_stop"}, "Zimt", CAFE, 20, False),
        ("Musée d'Orsay", MUSEUM, "Musee d'Orsay", {"tourism": "attraction"}, 2000, True),
        ("Musée d'Orsay", MUSEUM, "Musee d'Orsay", RESTAURANT, 2000, False),
    ],
)
def test_a_place_that_the_map_has_is_not_listed_again(mapped, mapped_tags, listed, listed_tags, gap_m, is_one):
    def record(origin, name, tags, north_m):
        place_id = PlaceId(origin, 1, Point(50.7749 + north_m / METRES_PER_DEGREE, 6.08))
        return record_of(place_id, Kind.POINT_OF_INTEREST, tags | {"name": name})

    ours, theirs = record(Origin("n"), mapped, mapped_tags, 0), record(Origin.OVERTURE, listed, listed_tags, gap_m)
    assert list(unmapped([theirs], [ours])) == ([] if is_one else [theirs])


HOUSE, PHONE = {"addr:street": "Markt", "addr:housenumber": "7"}, {"phone": "+49 241 555 0101"}


@pytest.mark.parametrize(
    ("first", "second", "shared", "gap_m", "is_one"),
    [
        ("Teestube Quokka", "Aachen Teestube Quokka", HOUSE, 40, True),
        ("Wombat's", "Wombats", PHONE, 100, True),
        ("Wombat's", "Wombats", PHONE, 400, False),
        ("Wombat's", "Wombats", {}, 40, False),
        ("Café Zimt", "Café Ingwer", HOUSE | PHONE, 0, False),
        ("Kantine Nordflügel 1", "Kantine Nordflügel 2", HOUSE, 30, False),
        ("Café", "Café Ingwer", HOUSE, 10, False),
    ],
)
def test_a_place_that_overture_lists_twice_is_kept_once(first, second, shared, gap_m, is_one):
    records = [
        record_of(
            PlaceId(Origin.OVERTURE, number, Point(50.77 + north_m / METRES_PER_DEGREE, 6.08)),
            Kind.POINT_OF_INTEREST,
            CAFE | shared | {"name": name},
        )
        for number, (name, north_m) in enumerate([(first, 0), (second, gap_m)], 1)
    ]
    assert list(distinct(records)) == (records[:1] if is_one else records)
