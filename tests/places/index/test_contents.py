import pytest
import shapely

from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from tests.support.toy_places import index_of
from thataway.core.coverage import Coverage
from thataway.core.place import Kind
from thataway.core.progress import no_progress
from thataway.core.text import clean
from thataway.places.house_numbers import find_house
from thataway.places.index.build import build_index
from thataway.places.index.reader import PlaceIndex
from thataway.places.source import Wanted


def records(index, *kinds, **wanted):
    return [hit.load() for hit in index.find(Wanted(kinds=kinds or list(Kind), **wanted), None, 100)]


def test_three_restaurants_at_one_position_stay_three(tmp_path):
    town = ToyMap("abc", cell_m=0)
    for mark, name in zip("abc", ("Aroma", "Bella", "Curcuma"), strict=True):
        town.tag(mark, amenity="restaurant", name=name)
    hits = index_of(town, tmp_path).find(Wanted(categories=["amenity/restaurant"]), None, 10)
    assert (len({hit.point for hit in hits}), len({hit.number for hit in hits})) == (1, 3)


def test_an_island_that_is_mapped_as_a_point_gets_its_coast(tmp_path):
    town = ToyMap("a----b\n| i  |\nd----c   x", cell_m=100).tag("i", place="islet", name="Holm")
    town.way("adc", natural="coastline").way("cba", natural="coastline")
    (island,) = records(index_of(town, tmp_path), categories=["is/area"])
    assert [island.shape().intersects(shapely.Point(*town[mark][::-1])) for mark in "ix"] == [True, False]


def test_a_staircase_is_found_by_its_letter(tmp_path):
    town = ToyMap("a-b")
    for mark in "ab":
        town.tag(mark, addr__street="Pihlajatie", addr__housenumber=4, addr__unit=mark.upper())
    (street,) = records(index_of(town, tmp_path), Kind.STREET)
    assert [(match.house.id.point, match.exact) for match in find_house(street, ["4 b"])] == [(town["b"], True)]


def test_houses_that_are_numbered_by_quarter_take_its_translations(tmp_path):
    town = ToyMap("q h").tag("q", place="quarter", name="隼町", name__en="Hayabusacho")
    town.tag("h", addr__quarter="隼町", addr__block_number=4, addr__housenumber=2)
    (street,) = records(index_of(town, tmp_path), Kind.STREET, terms=["hayabusacho"])
    assert find_house(street, ["4 2"])


@pytest.mark.parametrize(("old", "mark"), [(False, "a"), (True, "x")])
def test_an_unmapped_centre_is_where_the_town_is_busiest_and_its_old_town_where_it_is_oldest(tmp_path, old, mark):
    town = ToyMap("abc" + " " * 20 + "t" + " " * 20 + "d xy")
    for shop in "abcd":
        town.tag(shop, shop="books", name=shop)
    town.tag("x", historic="castle", name="Burg").tag("y", historic="city_gate", name="Tor")
    assert index_of(town, tmp_path).centre(town["t"], 2000, old).point.distance_to(town[mark]) < 150


def test_a_mapped_old_town_is_taken(tmp_path):
    town = ToyMap("q    t    x").tag("q", place="quarter", name="Altstadt").tag("x", historic="castle", name="Burg")
    assert index_of(town, tmp_path).centre(town["t"], 2000, True).tags["name"] == "Altstadt"


def texts_in(index):
    for record in records(index):
        yield from (*record.tags, *record.tags.values(), *record.categories, record.locality.town)
        yield from (text for house in record.houses() for text in (house.house_number, house.postcode, house.town))


def test_hidden_characters_are_removed_from_every_tag(tmp_path):
    tags = dict.fromkeys(
        ("name", "cuisine", "addr__street", "addr__city", "addr__postcode"), "Ca\u202efe\x1b\U000e0041"
    )
    town = ToyMap("a").tag("a", amenity="cafe", addr__housenumber="1\u200b", **tags)
    texts = list(texts_in(index_of(town, tmp_path)))
    assert {"Cafe", "1", "cuisine/cafe"} <= set(texts)
    assert texts == list(map(clean, texts))


def test_hostile_names_enter_the_index_clean(tmp_path):
    world = Coverage(shapely.box(-180, -90, 180, 90))
    build_index(shared("faults/hostile-names.osm.pbf"), world, tmp_path, no_progress)
    texts = list(texts_in(PlaceIndex(tmp_path, world, "hostile")))
    assert texts
    assert texts == list(map(clean, texts))
