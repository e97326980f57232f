import json

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.regions.toys import CATALOGUE_COLUMNS
from tests.support.shared import shared
from thataway.core.errors import InvalidArgument, NotFound, Unavailable
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire.extract_choice import ExtractChooser
from thataway.regions.acquire.feed_catalogue import find_feeds
from thataway.regions.acquire.geofabrik import read_index
from thataway.regions.acquire.proposal import named_area

AROUND_AACHEN = shapely.box(6.0, 50.7, 6.2, 50.8)


@pytest.fixture(scope="module")
def gazetteer():
    return Gazetteer()


@pytest.fixture(scope="module")
def chooser(gazetteer):
    index = json.loads(shared("services/catalogues/geofabrik-index-v1.json").read_bytes())
    return ExtractChooser(read_index(index), gazetteer)


@pytest.fixture
def feeds_of(chooser, gazetteer):
    catalogue = shared("services/catalogues/mobility-database-feeds_v2.csv").read_bytes()
    return lambda name: find_feeds(catalogue, named_area(chooser.choose(name, None).sources), gazetteer)


@pytest.mark.parametrize(
    ("name", "path", "is_clipped"),
    [
        ("Paris", "europe/france/ile-de-france", True),
        ("Paris, TX", "north-america/us/texas", True),
        ("New York", "north-america/us/new-york", True),
        ("東京", "asia/japan/kanto", True),
        ("Portugal", "europe/portugal", False),
        ("czechia", "europe/czech-republic", False),
        ("Bavaria", "europe/germany/bayern", False),
        ("Tuscany", "europe/italy/centro", False),
        ("Georgia, USA", "north-america/us/georgia", False),
        ("europe/georgia", "europe/georgia", False),
        ("Asia", "asia", False),
    ],
)
def test_a_name_gives_the_smallest_extract_that_covers_it(chooser, name, path, is_clipped):
    assert [(source.location, source.clipped) for source in chooser.choose(name, None).sources] == [(path, is_clipped)]


@pytest.mark.parametrize("name", ["Georgia", "Springfield", "Washington", "Valencia", "San Marino", "Cambridge"])
def test_an_ambiguous_name_lists_choices_that_each_work(chooser, name):
    with pytest.raises(InvalidArgument, match="several places") as refusal:
        chooser.choose(name, None)
    choices = [line.removeprefix("  thataway add ").strip('"') for line in str(refusal.value).splitlines()[1:]]
    assert len({chooser.choose(choice, None).sources for choice in choices}) == len(choices) > 1


def test_a_misspelt_name_is_not_downloaded_on_a_guess(chooser):
    with pytest.raises(NotFound, match='Did you mean "Paris'):
        chooser.choose("Pariss", None)


def test_a_radius_reaches_across_borders_and_the_default_says_that_it_does_not(chooser):
    near, far = chooser.choose("Aachen", None), chooser.choose("Aachen", 40)
    maastricht, cologne = shapely.Point(5.69, 50.85), shapely.Point(6.96, 50.94)
    assert "--radius" in near.note
    assert [source.location.rpartition("/")[2] for source in far.sources] == ["koeln-regbez", "limburg", "belgium"]
    assert [named_area(far.sources).contains(town) for town in (maastricht, cologne)] == [True, False]


def test_a_radius_over_the_sea_does_not_fetch_a_continent(chooser):
    assert [source.location for source in chooser.choose("Lisbon", 80).sources] == ["europe/portugal"]


def test_a_name_typed_without_quotes_stays_one_place_and_two_countries_stay_two(chooser):
    assert chooser.regroup(["San", "Francisco"]) == ["San Francisco"]
    assert chooser.regroup(["Luxembourg", "Belgium"]) == ["Luxembourg", "Belgium"]


def test_a_city_gets_its_own_timetable_once_and_no_foreign_one_with_a_stretched_box(feeds_of):
    names = [feed.name for feed in feeds_of("Paris")]
    assert sum(name.startswith("Île-de-France Mobilités") for name in names) == 1
    assert any(name.startswith("SNCF") for name in names)
    assert not [name for name in names if "Heilbronn" in name or "Koleje" in name or "Arras" in name]


def test_a_national_timetable_filed_under_a_foreign_town_is_found_with_its_live_feeds(feeds_of):
    [national] = [feed for feed in feeds_of("Amsterdam") if "OVapi" in feed.name]
    assert national.live
    assert not any("vehicle" in url.lower() for url in national.live)


def test_only_active_keyless_web_addresses_are_taken_from_the_catalogue(gazetteer):
    rows = [
        "good,gtfs,,A,,active,,https://example.org/a,0,",
        "keyed,gtfs,,B,,active,,https://example.org/b,1,",
        "old,gtfs,,C,,deprecated,,https://example.org/c,0,",
        "local,gtfs,,D,,active,,feed.zip,0,",
        "delays,gtfs_rt,tu|vp,A,,active,other|good,https://example.org/delays,0,",
        "keyed-delays,gtfs_rt,tu,A,,active,good,https://example.org/keyed,2,",
        "local-alerts,gtfs_rt,sa,A,,active,good,alerts.pb,0,",
    ]
    catalogue = "\r\n".join([CATALOGUE_COLUMNS, *(f"{row},50.7,50.8,6.0,6.2" for row in rows), ""]).encode("utf-8-sig")
    [feed] = find_feeds(catalogue, AROUND_AACHEN, gazetteer)
    assert (feed.location, feed.live) == ("https://example.org/a", ("https://example.org/delays",))


CELLS = st.sampled_from(["gtfs", "", "active", "0", "nan", "50.7", "1e999", "-200", "6", "http://[", '"', "\0"])


@given(st.lists(st.lists(CELLS, max_size=16).map(",".join), max_size=4), st.lists(CELLS, min_size=4, max_size=4))
def test_a_garbled_catalogue_gives_feeds_or_a_clear_error(gazetteer, rows, box):
    rows.append(f"a,gtfs,,A,,active,,https://example.org/a,0,,{','.join(box)}")
    try:
        feeds = find_feeds("\n".join([CATALOGUE_COLUMNS, *rows]).encode(), AROUND_AACHEN, gazetteer)
    except Unavailable:
        return
    assert all(feed.location.startswith("http") for feed in feeds)


KEYS = st.sampled_from(["features", "properties", "geometry", "urls", "pbf", "name", "type", "coordinates"])
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["Polygon", ""]), lambda s: st.lists(s) | st.dictionaries(KEYS, s)
)


@given(JSON)
def test_a_garbled_entry_of_the_index_is_passed_over(garbage):
    facts = {"name": "Good", "urls": {"pbf": "https://example.org/good-latest.osm.pbf"}}
    good = {"properties": facts, "geometry": AROUND_AACHEN.__geo_interface__}
    features = [garbage, good | {"geometry": garbage}, good | {"properties": garbage}, good]
    assert [extract.path for extract in read_index({"features": features})] == ["good"]
