import json

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.regions.toys import EXTRACT_PATH, manifest_of
from tests.support.loopback import Answer
from tests.support.shared import shared
from thataway.core.errors import InvalidArgument, NotFound
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire.extract_choice import ExtractChooser
from thataway.regions.acquire.geofabrik import read_index
from thataway.regions.store.manifest import named_area

AROUND_AACHEN = shapely.box(6.0, 50.7, 6.2, 50.8)


@pytest.fixture(scope="module")
def gazetteer():
    return Gazetteer()


@pytest.fixture(scope="module")
def chooser(gazetteer):
    index = json.loads(shared("services/catalogues/geofabrik-index-v1.json").read_bytes())
    return ExtractChooser(read_index(index), gazetteer)


@pytest.mark.parametrize(
    ("name", "path", "is_clipped"),
    [
        ("Paris", "europe/france/ile-de-france", True),
        ("Paris, TX", "north-america/us/texas", True),
        ("New York", "north-america/us/new-york", True),
        ("us/new-york", "north-america/us/new-york", False),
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
    assert "--radius" in str(near.note)
    assert [source.location.rpartition("/")[2] for source in far.sources] == ["koeln-regbez", "limburg", "belgium"]
    assert [named_area(far.sources).contains(town) for town in (maastricht, cologne)] == [True, False]


def test_a_radius_over_the_sea_does_not_fetch_a_continent(chooser):
    assert [source.location for source in chooser.choose("Lisbon", 80).sources] == ["europe/portugal"]


def test_a_name_typed_without_quotes_stays_one_place_and_two_countries_stay_two(chooser):
    assert chooser.regroup(["San", "Francisco"]) == ["San Francisco"]
    assert chooser.regroup(["Luxembourg", "Belgium"]) == ["Luxembourg", "Belgium"]


def test_paths_name_extracts_where_each_has_a_folder_of_its_own(gazetteer):
    index = json.loads(shared("services/catalogues/geofabrik-index-v1.json").read_bytes())
    for feature in index["features"]:
        facts = feature["properties"]
        stem = facts["urls"]["pbf"].removesuffix("-latest.osm.pbf")
        facts["urls"]["pbf"] = f"{stem}/{stem.rpartition('/')[2]}-latest.osm.pbf"
    chooser = ExtractChooser(read_index(index), gazetteer)
    for name, path in {"us/new-york": "north-america/us/new-york", "europe/portugal": "europe/portugal"}.items():
        assert [(source.location, source.clipped) for source in chooser.choose(name, None).sources] == [(path, False)]


@pytest.mark.parametrize("has_own_checksum", [True, False])
def test_a_download_that_redirects_is_checked_against_the_file_that_it_ends_at(mirror, run, has_own_checksum):
    dated = "/mirror/koeln-270101.osm.pbf"
    mirror.files[dated] = mirror.files[EXTRACT_PATH]
    if has_own_checksum:
        mirror.files[f"{dated}.md5"] = mirror.files[f"{EXTRACT_PATH}.md5"]
        mirror.files[f"{EXTRACT_PATH}.md5"] = b"0" * 32
    moved = Answer(status=302, headers={"Location": dated})
    mirror.server.respond = lambda asked: moved if asked.path == EXTRACT_PATH else mirror.respond(asked)
    run("add", "Aachen", "--no-transit")
    assert "up to date" in run("update").stdout
    assert len(mirror.downloads_of(dated)) == 1


def test_an_update_finds_an_extract_that_has_moved_on_the_server(mirror, run, home):
    run("add", "Aachen", "--no-transit")
    before, moved = manifest_of(home, "aachen"), "/europe/deutschland/koeln/koeln-latest.osm.pbf"
    mirror.publish(cafe="Café Ingwer")
    mirror.files["/index-v1.json"] = mirror.files["/index-v1.json"].replace(EXTRACT_PATH.encode(), moved.encode())
    mirror.files |= {moved + end: mirror.files.pop(EXTRACT_PATH + end) for end in ("", ".md5")}
    run("update")
    assert manifest_of(home, "aachen").sources[0].version != before.sources[0].version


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
