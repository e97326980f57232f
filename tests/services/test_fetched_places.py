import gc
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from tests.support.homes import install, is_mapped
from tests.support.loopback import Answer
from tests.support.overture_mirror import OvertureMirror, address, place, segment
from tests.support.serving import THATAWAY, environment, wait_until
from tests.support.toy_map import ToyMap
from thataway import Thataway, ThatawayError
from thataway.core.geo import Point
from thataway.core.settings import Settings
from thataway.places.query import Query
from thataway.regions.cells.cache import CellCache
from thataway.regions.cells.fetcher import MAX_JOBS
from thataway.regions.cells.grid import cells_around
from thataway.regions.cells.jobs import Layer

CAFE = "food_and_drink casual_eatery cafe"
LYON, SUBURB, PORTO = Point(45.7485, 4.8467), Point(45.795, 4.79), Point(41.1485, -8.611)
SFMOMA = Point(37.7861, -122.4006)
TOWN = ToyMap("a---b---c", corner=LYON)
ROWS = {
    "place": [
        place(TOWN["a"], "Café Quokka", CAFE, addresses=[{"freeform": "2 Rue des Wombats", "locality": "Lyon"}]),
        place(TOWN["c"], "Musée des Numbats", "arts_and_entertainment museum", phones=["+33 1"]),
        place(TOWN["b"], "Café Fantôme", CAFE, confidence=0.2),
        place(SUBURB, "Librairie Dugong", "shopping specialty_store books_music_and_video_store bookstore"),
        place(PORTO, "Padaria Tatu", "food_and_drink casual_eatery bakery"),
        place(Point(35.899, 14.514), "Hotel Numbat", "lodging hotel"),
        place(Point(36.045, 14.24), "Gozo Wombat Inn", "lodging hotel"),
        place(Point(39.57, 2.65), "Hostal Dugong", "lodging hotel"),
        place(SFMOMA, "SFMOMA", "arts_and_entertainment museum"),
        place(Point(37.787, -122.4), "Okapi Coffee", CAFE),
    ],
    "address": [address(TOWN["b"], "14", "RUE DES WOMBATS", postcode="69007")],
    "segment": [segment(TOWN, "abc", name="Rue des Wombats")],
}


@pytest.fixture(scope="module")
def served():
    mirror = OvertureMirror(**ROWS)
    yield mirror
    mirror.close()


@pytest.fixture
def mirror(served):
    served.server.respond = served.respond
    served.server.asked.clear()
    return served


@pytest.fixture(scope="module")
def lyon(tmp_path_factory, toy_home):
    """A data folder that the tests share, so that Lyon is fetched once."""
    return shutil.copytree(toy_home, tmp_path_factory.mktemp("lyon"), dirs_exist_ok=True)


@pytest.fixture
def empty(tmp_path, toy_home):
    return shutil.copytree(toy_home, tmp_path / "empty")


def opened(home, mirror, patience_s=300, **settings):
    thataway = Thataway(home=home, overture_url=mirror.url, **settings)
    thataway.context = thataway.context._replace(patience_s=patience_s)
    return thataway


def titles(thataway, text, **more):
    return [
        one["attribution"]["title"]
        for one in thataway.call("search_places", {"textQuery": text, **more}).get("places", [])
    ]


def points(thataway, text):
    return [Point(*one["location"].values()) for one in thataway.call("search_places", {"textQuery": text})["places"]]


def test_the_first_question_about_a_town_is_answered_and_no_query_text_leaves(lyon, mirror):
    with opened(lyon, mirror) as thataway:
        assert titles(thataway, "cafes in Lyon, France") == ["Café Quokka - Overture Maps Foundation"]
    assert all(not asked.query and "yon" not in f"{asked.path}{asked.headers}" for asked in mirror.server.asked)


def test_a_later_process_answers_and_knows_the_ids_with_the_host_gone(lyon, mirror):
    with opened(lyon, mirror) as thataway:
        (museum,) = thataway.call("search_places", {"textQuery": "Musée des Numbats, Lyon"})["places"]
    mirror.server.respond = lambda asked: Answer(status=404)
    with opened(lyon, mirror) as thataway:
        assert titles(thataway, museum["id"]) == titles(thataway, "museums in Lyon") == [museum["attribution"]["title"]]


def test_an_address_and_a_place_in_an_outer_cell_are_found(lyon, mirror):
    with opened(lyon, mirror) as thataway:
        (house,) = thataway.call("search_places", {"textQuery": "14 Rue des Wombats, Lyon"})["places"]
        assert Point(*house["location"].values()).distance_to(TOWN["b"]) < 2
        assert titles(thataway, "Librairie Dugong, Lyon") == ["Librairie Dugong - Overture Maps Foundation"]
        assert titles(thataway, "Zanzibar Taxidermy, Lyon") == []


def test_a_route_by_names_and_a_search_along_it(lyon, mirror):
    ends = {"origin": {"address": "Café Quokka, Lyon"}, "destination": {"address": "Musée des Numbats"}}
    with opened(lyon, mirror) as thataway:
        assert thataway.call("compute_routes", ends)["routes"][0]["distanceMeters"] == pytest.approx(400, abs=10)
        along = thataway.call("search_along_route", {"textQuery": "cafes", "routeEndpoints": ends})
    assert [one["place"]["attribution"]["title"][:11] for one in along["results"]] == ["Café Quokka"]


def test_towns_the_weather_and_installed_regions_start_no_download(empty, mirror):
    with opened(empty, mirror) as thataway:
        assert titles(thataway, "Lyon, France")
        assert titles(thataway, "Far Street, Queenstown, New Zealand")
        with pytest.raises(ThatawayError, match=r"Name the town.*not covered"):
            titles(thataway, "Bar Xyzzy, Portugal")
    assert mirror.server.asked == []


def test_a_slow_fetch_outlives_its_call_and_concurrent_calls_share_it(empty, mirror):
    released = threading.Event()
    mirror.server.respond = lambda asked: ("range" not in asked.headers or released.wait(100)) and mirror.respond(asked)
    with opened(empty, mirror, patience_s=0.2) as hasty, opened(empty, mirror) as patient:
        with pytest.raises(ThatawayError, match=r"Porto.* is still being fetched \(.*%\).*again in about") as failure:
            titles(hasty, "bakeries in Porto, Portugal")
        assert failure.value.code.name == "UNAVAILABLE"
        released.set()
        with ThreadPoolExecutor(4) as threads:
            found = list(threads.map(lambda _: titles(patient, "bakeries in Porto, Portugal"), range(4)))
    assert found == [["Padaria Tatu - Overture Maps Foundation"]] * 4
    assert len([asked for asked in mirror.server.asked if "range" in asked.headers]) == 2  # The footer, and one group.


def test_a_batch_fetches_two_towns_and_says_what_the_rest_needs(empty, mirror):
    names = ["Café Quokka, Lyon", "Padaria Tatu, Porto, Portugal", "Vienna", "Bar Xyzzy, Madrid", "Hotel Plugh, Osaka"]
    with opened(empty, mirror) as thataway:
        answer = thataway.call("resolve_names", {"queries": [{"text": text} for text in names]})
    assert {index: "call of its own" in one["message"] for index, one in answer["failedRequests"].items()} == {
        "3": True,
        "4": True,
    }


def test_a_failing_host_is_named_beside_the_command_that_adds_the_town(empty, mirror):
    mirror.server.respond = lambda asked: Answer(status=500)
    with opened(empty, mirror) as thataway:
        for text in ("cafes in Lyon, France", "bars in Madrid"):
            with pytest.raises(ThatawayError, match=r"thataway add.*could not be fetched.*500") as failure:
                titles(thataway, text)
            assert failure.value.code.name == "NOT_FOUND"
    assert len(mirror.server.asked) == 1


def test_an_installed_region_outranks_a_cell(lyon, mirror, tmp_path):
    home = shutil.copytree(lyon, tmp_path / "both")
    mapped = ToyMap("a---b", corner=LYON).way("ab", highway="residential").tag("a", amenity="cafe", name="Le Quokka")
    install(home, "corner", mapped.write(tmp_path / "corner.osm.pbf"))
    with opened(home, mirror) as thataway:
        assert titles(thataway, "Librairie Dugong, Lyon")
        assert titles(thataway, "cafes in Lyon") == ["Le Quokka - OpenStreetMap"]


@pytest.mark.thorough
def test_a_dense_city_answers_from_a_preview_and_the_command_line_waits_for_the_rest(empty):
    shops = [
        place(Point(LYON.lat + n % 150 / 9000, LYON.lng + n // 150 / 9000), f"Shop {n}", "shopping")
        for n in range(15_000)
    ]
    mirror = OvertureMirror(place=[*shops, place(Point(LYON.lat + 0.03, LYON.lng + 0.02), "Café Quokka", CAFE)])
    command = [*THATAWAY, "search", "Café Quokka, Lyon"]
    first, second = (
        subprocess.run(
            command, env=environment(home=empty, overture_url=mirror.url), capture_output=True, text=True, check=True
        )
        for _ in range(2)
    )
    mirror.close()
    assert ["Café Quokka" in run.stdout for run in (first, second)] == [True, True]
    assert ["Only a part" in run.stdout for run in (first, second)] == [True, False]


@pytest.mark.thorough
def test_many_names_in_a_dense_city_are_all_answered_while_it_is_indexed(empty):
    shops = [
        place(Point(LYON.lat + n % 150 / 9000, LYON.lng + n // 150 / 9000), f"Shop {n}", "shopping")
        for n in range(13_000)
    ]
    mirror = OvertureMirror(place=shops)
    cache = CellCache(Settings.load(home=empty))
    with ExitStack() as stalled, opened(empty, mirror) as thataway:
        for cell in cells_around(LYON, 2_000):
            stalled.enter_context(cache.lock(Layer.PLACES.entry(cell)))
        found = [titles(thataway, f"{'shops ' * count}in Lyon") for count in range(1, MAX_JOBS + 3)]
    mirror.close()
    assert all(found)


def test_a_landmark_says_which_area_to_fetch_and_gives_way_to_the_exact_place(empty, mirror):
    with opened(empty, mirror) as thataway:
        assert titles(thataway, "SF MoMA") == [
            "San Francisco Museum of Modern Art - Thataway's model-written landmarks"
        ]
        assert mirror.server.asked == []
        assert titles(thataway, "coffee shops near SF MoMA") == ["Okapi Coffee - Overture Maps Foundation"]
        assert titles(thataway, "SF MoMA") == ["SFMOMA - Overture Maps Foundation"]


def test_the_end_of_a_route_at_a_rough_landmark_is_fetched(empty, mirror):
    with opened(empty, mirror) as thataway, thataway.context.applied():
        finder = thataway.services.finder
        assert finder.exact(finder.resolve(Query("SF MoMA"))).place.point.distance_to(SFMOMA) < 1


@pytest.mark.parametrize(
    ("text", "country", "name"),
    [
        ("things to do in Bali", "Indonesia", "Tanah Lot"),
        ("museums in Japan", "Japan", "Tokyo National Museum"),
        ("what to see in Tenerife", "Spain", "Teide"),
    ],
)
def test_the_sights_of_a_wide_area_are_its_landmarks_and_cost_no_download(empty, mirror, text, country, name):
    with opened(empty, mirror) as thataway:
        answer = thataway.call("search_places", {"textQuery": text})
    assert name in answer["summary"]
    assert answer["summary"].count(country) >= len(answer["places"]) >= 3
    assert ("best known" in answer["notices"][0], mirror.server.asked) == (True, [])


def test_other_places_of_a_wide_area_are_those_of_its_main_town_whatever_was_fetched_before(empty, mirror):
    with opened(empty, mirror) as thataway:
        assert titles(thataway, "hotels in Victoria, Malta") == ["Gozo Wombat Inn - Overture Maps Foundation"]
        for area, town, hotel in [("Malta", "Valletta", "Hotel Numbat"), ("Mallorca", "Palma", "Hostal Dugong")]:
            answer = thataway.call("search_places", {"textQuery": f"hotels in {area}"})
            assert answer["places"][0]["attribution"]["title"].startswith(hotel)
            assert f"in and around {town}" in answer["notices"][0]
        assert titles(thataway, "Gozo Wombat Inn, Malta") == ["Gozo Wombat Inn - Overture Maps Foundation"]
        [miss] = thataway.call("search_places", {"textQuery": "pharmacies in Malta"})["notices"]
    assert "records no such place at Valletta" in miss


def test_the_first_calls_about_elsewhere_do_not_wait_for_the_sample(lyon, mirror, tmp_path, sample_settings):
    with opened(lyon, mirror) as thataway:
        titles(thataway, "cafes in Lyon, France")
    shutil.copytree(lyon / "cells", tmp_path / "cells")
    ends = {"origin": {"address": "Café Quokka, Lyon"}, "destination": {"address": "Musée des Numbats"}}
    with opened(tmp_path, mirror) as thataway:
        assert titles(thataway, "cafes in Lyon") == ["Café Quokka - Overture Maps Foundation"]
        assert thataway.call("compute_routes", ends)["routes"]
    assert not (tmp_path / "sample").exists()
    shutil.copytree(sample_settings["home"] / "sample", tmp_path / "sample")
    for text in ("Kiasma", "cafes in Helsinki", "Ateneum, Finland"):
        with opened(tmp_path, mirror) as thataway:
            assert titles(thataway, text)[0].endswith("OpenStreetMap")


def test_a_street_that_is_named_like_a_far_town_fetches_nothing_there(empty):
    shop = place(Point(40.018, -105.281), "Quokka Books", "shopping", addresses=[{"freeform": "1107 Pearl St"}])
    with closing(OvertureMirror(place=[shop])) as mirror, opened(empty, mirror) as thataway:
        found = titles(thataway, "Quokka Books, Boulder")
        assert titles(thataway, "Boulder Quokka Books on Pearl") == found == ["Quokka Books - Overture Maps Foundation"]
        assert not thataway.services.finder.searcher.sources.installed_near(Point(32.27, -90.13), 0)


def test_the_surer_of_two_listed_places_comes_first(empty):
    rows = [place(TOWN["a"], "Douteux", CAFE, confidence=0.62), place(TOWN["b"], "Certain", CAFE, confidence=0.99)]
    with closing(OvertureMirror(place=rows)) as mirror, opened(empty, mirror) as thataway:
        assert [title.split()[0] for title in titles(thataway, "cafes in Lyon")] == ["Certain", "Douteux"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_closing_lets_go_of_the_fetched_indexes(lyon, mirror):
    with opened(lyon, mirror) as thataway:
        assert titles(thataway, "cafes in Lyon, France")
        assert is_mapped(lyon / "cells")
    gc.collect()  # Of the tests that shared this folder.
    wait_until(lambda: not is_mapped(lyon / "cells"), 10)


def test_the_sights_of_a_fetched_town_start_with_its_landmarks(empty):
    museum, louvre = "arts_and_entertainment museum", Point(48.8611, 2.3358)
    rows = [
        place(Point(48.854, 2.349), "Musée des Numbats", museum, confidence=0.99),
        place(Point(48.855, 2.345), "Louvre", "lodging hotel", confidence=0.98),
        place(louvre, "Musée du Louvre", museum, confidence=0.9),
    ]
    with closing(OvertureMirror(place=rows)) as mirror, opened(empty, mirror) as thataway:
        for text in ("top attractions in Paris, France", "museums in Paris, France"):
            assert points(thataway, text)[0].distance_to(louvre) < 5
        assert titles(thataway, "卢浮宫", languageCode="zh")[0].startswith("卢浮宫 - Overture")


@pytest.mark.parametrize("astray", [Point(LYON.lat - 0.004, LYON.lng), Point(LYON.lat + 0.0125, LYON.lng)])
def test_a_business_placed_far_from_its_address_does_not_move_the_address(empty, astray):
    def tenant(point, name, number):
        return place(
            point, name, "shopping", addresses=[{"freeform": f"{number} Rue des Wombats", "postcode": "69007"}]
        )

    tenants = [tenant(astray, f"Perdu {number}", number) for number in (14, 20)]
    tenants += [tenant(TOWN["c"], name, 20) for name in ("Numbat", "Okapi")]
    with closing(OvertureMirror(**ROWS | {"place": tenants})) as mirror, opened(empty, mirror) as thataway:
        for number, mark in ((14, "b"), (20, "c")):
            (found,) = points(thataway, f"{number} Rue des Wombats, Lyon")
            assert found.distance_to(TOWN[mark]) < 5


def test_a_name_alone_does_not_make_a_stray_copy_the_kind_that_it_names(empty):
    rows = [
        place(SUBURB, "Wombat Street Mall", "cultural_and_historic historic_site", confidence=0.6),
        place(
            TOWN["a"], "Wombat Street Mall", "community_and_government public_plaza", confidence=0.99, websites=["a"]
        ),
    ]
    with closing(OvertureMirror(place=rows)) as mirror, opened(empty, mirror) as thataway:
        assert points(thataway, "Wombat Street Mall, Lyon")[0].distance_to(TOWN["a"]) < 5


def test_a_machine_that_sells_bitcoin_is_no_cash_machine(empty):
    rows = [
        place(TOWN["a"], "Quokka Bitcoin ATM", "services_and_business atm", confidence=0.99),
        place(TOWN["c"], "Okapi Bank ATM", "services_and_business atm", confidence=0.7),
    ]
    with closing(OvertureMirror(place=rows)) as mirror, opened(empty, mirror) as thataway:
        assert [title.split()[0] for title in titles(thataway, "ATMs in Lyon")] == ["Okapi"]
        assert titles(thataway, "Quokka Bitcoin ATM, Lyon")[0].startswith("Quokka")


def test_the_state_after_a_town_is_not_searched_in_its_stead(empty):
    rows = [
        place(Point(40.0166, -105.2793), "Holland & Wombat", "services_and_business"),
        place(Point(40.0169, -105.2791), "Okapi Diner", "food_and_drink restaurant"),
    ]
    with closing(OvertureMirror(place=rows)) as mirror, opened(empty, mirror) as thataway:
        assert titles(thataway, "restaurants in Boulder Colorado")
        assert not titles(thataway, "restaurants in Nederland Colorado")
