import json
import re

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.regions.toys import CATALOGUE_COLUMNS
from tests.support.shared import shared
from thataway.core.errors import Unavailable
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire import notices
from thataway.regions.acquire.catalogue import read_catalogue
from thataway.regions.acquire.extract_choice import ExtractChooser
from thataway.regions.acquire.feed_choice import choose_feeds
from thataway.regions.acquire.geofabrik import read_index
from thataway.regions.store.commands import Command
from thataway.regions.store.manifest import named_area

AROUND_AACHEN = shapely.box(6.0, 50.7, 6.2, 50.8)
ADD = Command("add region:here --gtfs FEED")

# Model-written. Each city's main operator has a keyless feed in the stored catalogue.
MAIN_OPERATORS = {
    "Lisbon": "Metro de Lisboa", "Vienna": "Wiener Linien", "Berlin": "VBB", "Paris": "Île-de-France Mobilités",
    "Madrid": "Metro de Madrid", "Rome": "Roma Servizi", "Amsterdam": "OVapi", "Warsaw": "Warszawski Transport",
    "Prague": "Prazska", "Oslo": "Entur", "Zurich": "Switzerland", "Hamburg": "HVV", "Copenhagen": "Rejseplanen",
    "New York City": "NYC Subway", "Chicago": "Chicago Transit", "Los Angeles": "Los Angeles County Metro",
    "Toronto": "Toronto Transit", "Montreal": "transport de Montr", "Mexico City": "Sistema de Transporte Colectivo",
    "São Paulo": "SPTrans", "Buenos Aires": "SUBTE", "Santiago, Chile": "Red Metropolitana", "Bogotá": "SIMUR",
    "Sydney": "New South Wales", "Melbourne": "Public Transport Victoria", "Auckland": "Auckland Transport",
    "Singapore": "Land Transport", "Bangkok": "Office of Transport", "Delhi": "Delhi Transport",
    "Jakarta": "Transjakarta", "Hong Kong": "Hong Kong", "Tel Aviv": "Ministry of Transport",
    "Nairobi": "DigitalMatatus", "Cairo": "Cairo Metro", "Addis Ababa": "Addis Ababa Transport",
}  # fmt: skip


@pytest.fixture(scope="module")
def gazetteer():
    return Gazetteer()


@pytest.fixture(scope="module")
def choice_for(gazetteer):
    index = json.loads(shared("services/catalogues/geofabrik-index-v1.json").read_bytes())
    chooser = ExtractChooser(read_index(index), gazetteer)
    catalogue = read_catalogue(shared("services/catalogues/mobility-database-feeds_v2.csv").read_bytes())
    return lambda name: choose_feeds(catalogue, named_area(chooser.choose(name, None).sources), gazetteer, ADD)


def titles(choice):
    return [f"{entry.provider} {entry.name}" for entry, _ in choice.chosen]


def toy_choice(rows, gazetteer):
    lines = [f"{CATALOGUE_COLUMNS},redirect.id", *(row.replace("BOX", "50.7,50.8,6.0,6.2") for row in rows), ""]
    return choose_feeds(read_catalogue("\r\n".join(lines).encode("utf-8-sig")), AROUND_AACHEN, gazetteer, ADD)


@pytest.mark.parametrize(("city", "operator"), MAIN_OPERATORS.items())
def test_a_large_citys_main_operator_is_among_the_first_three(choice_for, city, operator):
    assert any(operator in title for title in titles(choice_for(city))[:3])


@pytest.mark.parametrize(
    ("city", "gap"),
    [
        ("London", notices.MainOperatorMissing),
        ("Tokyo", notices.MainOperatorMissing),
        ("Stockholm", notices.MainOperatorNeedsKey),
        ("Barcelona, Spain", notices.MainOperatorNeedsKey),
        ("Lisbon", type(None)),
        ("Amsterdam", type(None)),
    ],
)
def test_the_plan_says_when_the_main_operator_is_missing_and_how_to_add_it(choice_for, city, gap):
    found = choice_for(city).gap
    assert isinstance(found, gap)
    assert not found or "--gtfs FEED" in str(found)


def test_a_timetable_is_taken_once_and_no_foreign_one_for_its_stretched_box(choice_for):
    paris = " ".join(titles(choice_for("Paris")))
    assert (paris.count("Île-de-France Mobilités Réseaux urbains"), "SNCF" in paris) == (1, True)
    assert not re.search("Heilbronn|Koleje|Arras", paris)
    assert [entry.id for entry, _ in choice_for("Berlin").chosen] == ["mdb-782", "mdb-1090"]
    assert " ".join(titles(choice_for("Melbourne"))).count("Public Transport Victoria") == 1
    assert "OVapi" not in " ".join(titles(choice_for("Vienna")))


def test_a_national_timetable_filed_under_a_foreign_town_is_found_with_its_live_feeds(choice_for):
    [(national, _)] = choice_for("Amsterdam").chosen
    assert national.live
    assert not any("vehicle" in url.lower() for url in national.live)


def test_every_local_feed_is_taken_or_skipped_with_its_reason(gazetteer):
    choice = toy_choice(
        [
            "good,gtfs,,A\u202e\x1b,,active,,https://example.org/a,0,,BOX",
            "twin,gtfs,,T,,active,,https://example.org/a#7/inner.zip,0,,BOX",
            "stale,gtfs,,S,,inactive,,https://example.org/s,0,,BOX",
            "keyed,gtfs,,B,,active,,https://example.org/b,1,,BOX",
            "old,gtfs,,C,,deprecated,,https://example.org/c,0,,BOX",
            "test,gtfs,,E,,development,,https://example.org/e,0,,BOX",
            "local,gtfs,,D,,active,,feed.zip,0,,BOX",
            "far,gtfs,,F,,active,,https://example.org/f,0,,40,41,6,7",
        ],
        gazetteer,
    )
    assert [entry.title for entry, _ in choice.chosen] == ["A (good)", "S (stale)"]
    assert {skipped.feed: type(skipped.reason) for skipped in choice.skipped} == {
        "T (twin)": notices.DuplicateOf,
        "B (keyed)": notices.NeedsKey,
        "C (old)": notices.Withdrawn,
        "E (test)": notices.InDevelopment,
        "D (local)": notices.NoAddress,
    }


def test_keyless_live_feeds_follow_their_timetable_through_redirects(gazetteer):
    choice = toy_choice(
        [
            "first,gtfs,,A,,deprecated,,https://example.org/1,0,,BOX,second",
            "second,gtfs,,A,,deprecated,,https://example.org/2,0,,,,,,first|third",
            "third,gtfs,,A,,active,,https://example.org/3,0,,,,,",
            "delays,gtfs_rt,tu|vp,A,,active,other|first,https://example.org/delays,0,",
            "positions,gtfs_rt,vp,A,,active,third,https://example.org/positions,0,",
            "keyed,gtfs_rt,tu,A,,active,third,https://example.org/keyed,2,",
            "local,gtfs_rt,sa,A,,active,third,alerts.pb,0,",
        ],
        gazetteer,
    )
    assert [(entry.id, entry.live) for entry, _ in choice.chosen] == [("third", ("https://example.org/delays",))]
    assert not choice.skipped


def test_the_plan_names_larger_downloads_first_and_every_skipped_feed(mirror, run):
    url, box = mirror.server.url, "50.7,50.8,6.0,6.2"
    mirror.files["/large.zip"] = bytes(100_000)
    rows = f"mdb-3,gtfs,,Zebra Metro,,active,,{url}/large.zip,0,,{box}\nmdb-4,gtfs,,Locked,,active,,{url}/k,1,,{box}\n"
    mirror.files["/feeds.csv"] += rows.encode()
    plan = run("add", "Aachen", "--dry-run").stderr
    assert re.search(r"Timetables +Zebra Metro.*\n +Toy Buses.*\n +Skipped +Locked \(mdb-4\): it needs a key", plan)


CELLS = st.sampled_from(["gtfs", "", "active", "0", "nan", "50.7", "1e999", "-200", "6", "http://[", '"', "\0"])


@given(st.lists(st.lists(CELLS, max_size=16).map(",".join), max_size=4), st.lists(CELLS, min_size=4, max_size=4))
def test_a_garbled_catalogue_gives_feeds_or_a_clear_error(gazetteer, rows, box):
    try:
        choice = toy_choice([*rows, f"a,gtfs,,A,,active,,https://example.org/a,0,,{','.join(box)}"], gazetteer)
    except Unavailable:
        return
    assert all(entry.feed.location.startswith("http") for entry, _ in choice.chosen)
