import csv
import gzip

import pyarrow.parquet as pq
import pytest

from tests.support.overture_mirror import address, place, table_of
from tests.support.shared import shared
from thataway.core.geo import Point
from thataway.places.sources.overture import taxonomy
from thataway.places.sources.overture.features import MIN_CONFIDENCE, address_points, open_places, place_sites
from thataway.places.vocabulary.categories import classify

HERE = Point(40.0, -105.0)


def tags_of(*rows):
    return [site.tags for _, site in place_sites(open_places(table_of("place", list(rows))))]


def test_a_place_has_its_kind_cuisines_and_facts_under_osm_keys():
    row = place(
        HERE, "Pho \x1b\u202eOne", "food_and_drink restaurant asian_restaurant vietnamese_restaurant", phones=["+1"]
    )
    assert tags_of(row) == [{"amenity": "restaurant", "cuisine": "vietnamese;asian", "name": "Pho One", "phone": "+1"}]


def test_junk_closed_and_nameless_places_are_dropped():
    rows = [
        place(HERE, "Junk", "shopping", confidence=0.3),
        place(HERE, "Gone", "shopping", operating_status="permanently_closed"),
        place(HERE, None, "shopping"),
        place(HERE, "Kept", "shopping", operating_status=None),
    ]
    assert [tags["name"] for tags in tags_of(*rows)] == ["Kept"]


@pytest.mark.parametrize(
    ("line", "street", "number"),
    [
        ("2525 Arapahoe Ave Ste E4", "Arapahoe Ave", "2525"),
        ("1020 18th St", "18th St", "1020"),
        ("12, rue de Rivoli", "rue de Rivoli", "12"),
        ("Hauptstraße 5a", "Hauptstraße", "5a"),
        ("Rua Augusta, 24, 2º", "Rua Augusta", "24"),
        ("13th St. & College Ave.", "13th St. & College Ave.", None),
    ],
)
def test_an_address_line_is_split_into_street_and_number(line, street, number):
    (tags,) = tags_of(place(HERE, "Shop", "shopping", addresses=[{"freeform": line}]))
    assert (tags["addr:street"], tags.get("addr:housenumber")) == (street, number)


def test_the_flats_of_a_building_are_one_address_and_capitals_are_lowered():
    rows = [address(HERE, "7", "W 13TH AVE", unit=unit) for unit in "AB"] + [address(HERE, None, "X ST")]
    assert [(one.street, one.house.house_number) for _, one in address_points(table_of("address", rows))] == [
        ("W 13th Ave", "7")
    ]


def test_the_threshold_parts_the_often_closed_places_from_the_rest():
    rows = pq.read_table(shared("overture/overture-places-us-open-closed-2025.parquet")).to_pylist()
    sides = ([row["open"] for row in rows if (row["confidence"] >= MIN_CONFIDENCE) is kept] for kept in (False, True))
    assert [round(100 - 100 * sum(side) / len(side)) for side in sides] == [22, 7]


def test_every_listed_category_exists_and_is_a_kind_of_place():
    with gzip.open(shared("overture/overture-taxonomy-2026-03.csv.gz"), "rt", encoding="utf-8") as file:
        known = {name for row in csv.DictReader(file) for name in row["New Primary Hierarchy"].split(" > ")}
    table = taxonomy._table()
    assert table.keys() <= known
    assert [name for name, tags in table.items() if not classify(tags)] == []


def test_the_same_address_in_two_villages_is_two_addresses():
    rows = [address(point, "1", "Main St") for point in (HERE, Point(HERE.lat + 0.05, HERE.lng))]
    assert len(list(address_points(table_of("address", rows)))) == 2
