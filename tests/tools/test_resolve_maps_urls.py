import json
from collections import Counter
from contextlib import closing
from urllib.parse import quote_plus

import pytest

from tests.links.google import MAPS, ToLoopback, feature_near, pinned_url
from tests.support.homes import install
from tests.support.loopback import Answer
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.ids import PlaceId
from thataway.core.settings import Settings
from thataway.services.context import Context, Services
from thataway.services.google_places import locate_google_id
from thataway.tools.resolve_maps_urls import TOOL

TOWN = (
    ToyMap(
        """
        a-------------------------b
          p  h   k             l m
        c-------------------------d
        """
    )
    .way("abdca", highway="residential", name="Langgasse")
    .tag("p", amenity="cafe", name="Café Zork", addr__street="Langgasse", addr__housenumber=3, addr__city="Aachen")
    .tag("h", addr__street="Langgasse", addr__housenumber=7, addr__city="Aachen")
    .tag("m", addr__street="Langgasse", addr__housenumber=41, addr__city="Aachen")
    .tag("k", shop="supermarket", name="Frobozz", brand="Frobozz")
    .tag("l", shop="supermarket", name="Frobozz", brand="Frobozz")
)
SYDNEY = Point(-33.87, 151.21)


@pytest.fixture(scope="module")
def home(built_once):
    return built_once("links-town", lambda folder: install(folder, "town", TOWN.write(folder / "town.osm.pbf")))


@pytest.fixture
def context(open_thataway, home):
    return Context(open_thataway(home).services)


def resolve(context, *urls, details=True):
    return TOOL.call({"urls": urls, "includeDetails": details}, context).to_wire()


def position(entity):
    return Point(entity["location"]["latitude"], entity["location"]["longitude"])


def phone_link(text, cell=TOWN["a"]):
    feature, place_id = feature_near(cell)
    return f"https://maps.google.com?q={quote_plus(text)}&ftid={feature}&entry=gps", place_id


def test_a_plain_request_gets_only_googles_keys_in_line_with_its_urls(context):
    feature, place_id = feature_near(SYDNEY)
    answer = resolve(context, f"{MAPS}/@1.5,2.5,9z", pinned_url("Opera", feature, SYDNEY), details=False)
    assert answer.pop("failedRequests")["0"]["code"] == 3
    assert answer == {
        "entities": [{}, {"place": f"places/{place_id}"}],
        "saveToMapsUrl": f"{MAPS}/@?api=1&map_action=shortlist&place_ids={place_id}",
    }


@pytest.mark.parametrize("arguments", [{}, {"urls": []}, {"urls": [MAPS] * 21}, {"urls": [5]}])
def test_only_a_malformed_request_fails_as_a_whole(context, arguments):
    with pytest.raises(InvalidArgument, match="urls"):
        TOOL.call(arguments, context)


@pytest.mark.parametrize(
    ("text", "name", "address"),
    [
        ("Acme,+Inc.,+1+Main+St,+Sydney", "Acme, Inc.", "1 Main St, Sydney"),
        ("Opera", "Opera", None),
        ("33.87°S,+151.21°E", str(SYDNEY), None),
    ],
)
def test_details_come_from_the_links_own_text(context, text, name, address):
    (entity,) = resolve(context, pinned_url(text, "0x0:0x0", SYDNEY))["entities"]
    assert (entity["name"], entity.get("address"), PlaceId.parse(entity["place"]).point) == (name, address, SYDNEY)


def test_a_pin_in_mainland_china_is_remembered_at_its_true_position(context):
    shown, true = Point(39.9133455, 116.3840473), Point(39.911954, 116.377817)
    feature, place_id = feature_near(shown)
    resolve(context, pinned_url("Gate", feature, shown))
    assert locate_google_id(place_id, context).place.point.distance_to(true) < 1


@pytest.mark.parametrize(
    ("text", "cell", "mark"),
    [
        ("Café Zork, Langgasse 3, 52062 Aachen, Deutschland", TOWN["a"], "p"),
        ("Café Zork, Langgasse 3, Aachen", SYDNEY, "p"),
        ("Café Zork", TOWN["a"], "p"),
        ("Quendor Books, Langgasse 7, Aachen", TOWN["a"], "h"),
        ("Café Zork, Langgasse 41, Aachen", TOWN["a"], "m"),
    ],
    ids=["name and address", "a misleading cell", "name and cell", "only the building is mapped", "it has moved"],
)
def test_a_phone_link_is_located_by_our_search_and_remembered(context, text, cell, mark):
    url, place_id = phone_link(text, cell)
    answer = resolve(context, url)
    assert answer["entities"][0]["place"] == f"places/{place_id}"
    assert "notices" not in answer
    assert locate_google_id(place_id, context).place.point.distance_to(TOWN[mark]) < 1


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("Quendor Books, Aachen", TOWN["a"]),
        ("Quendor Books, Langgasse 99, Aachen", TOWN["a"]),
        ("Quendor Books, Langgasse, Aachen", TOWN["a"]),
        ("Café Zork, Langgasse 99, Aachen", TOWN["a"]),
        ("Café Zork, 1 George St, Sydney, Australia", SYDNEY),
        ("Café Zork", SYDNEY),
        ("Café Zork", Point(50.87, 6.09)),
        ("Frobozz", Point(50.79, 6.09)),
        ("Bangkok", TOWN["a"]),
        ("", TOWN["a"]),
    ],
)
def test_a_doubtful_match_is_not_remembered_but_the_id_is_still_given(context, text, cell):
    url, place_id = phone_link(text, cell)
    answer = resolve(context, url)
    assert answer["entities"][0]["place"] == f"places/{place_id}"
    assert "location" not in answer["entities"][0]
    assert "not its position" in answer["notices"][0]
    with pytest.raises(NotFound):
        locate_google_id(place_id, context)


def test_a_link_to_a_town_itself_is_located(context):
    lyon = Point(45.76, 4.84)
    assert position(resolve(context, phone_link("Lyon, France", lyon)[0])["entities"][0]).distance_to(lyon) < 3_000


def test_our_search_never_moves_a_pin_that_a_link_gave(context):
    url, place_id = phone_link("Café Zork, Langgasse 3, Aachen")
    answer = resolve(context, pinned_url("Café+Zork", feature_near(TOWN["a"])[0], TOWN["c"]), url)
    assert position(answer["entities"][1]) == locate_google_id(place_id, context).place.point == TOWN["c"]


def test_a_name_beside_a_view_gives_our_record_and_never_the_view(context):
    answer = resolve(context, f"{MAPS}/place/Café+Zork/@{TOWN['d']},17z", f"{MAPS}/place/Quendor/@{TOWN['d']},17z")
    assert position(answer["entities"][0]).distance_to(TOWN["p"]) < 1
    assert answer["entities"][0]["attribution"]["title"] == "Café Zork - OpenStreetMap"
    assert answer["failedRequests"]["1"]["code"] == 5


def test_a_namesake_far_from_the_view_is_not_the_place(context):
    assert resolve(context, f"{MAPS}/place/Café+Zork/@{SYDNEY},17z")["failedRequests"]["0"]["code"] == 5


def test_a_miss_outside_the_regions_names_the_town_of_the_view_and_not_one_in_the_name(context):
    message = resolve(context, f"{MAPS}/place/The+Viking+Museum/@56.1567,10.2102,17z")["failedRequests"]["0"]["message"]
    assert "Denmark" in message
    assert "Canada" not in message


def test_a_name_with_nothing_to_say_where_comes_with_a_notice(context):
    notice, *_ = resolve(context, "https://www.google.com/search?kgmid=/g/1&q=Café+Zork")["notices"]
    assert "only a name" in notice


@pytest.mark.parametrize(
    "rest", ["?q=restaurant", f"/search/cafes/@{TOWN['a']},15z", f"/search/Frobozz/@{TOWN['a']},15z"]
)
def test_a_general_search_is_not_a_place(context, rest):
    assert resolve(context, MAPS + rest)["failedRequests"]["0"]["code"] == 3


def what_became_of(row, answer):
    """Checks the answer against what the row's URL is known to carry."""
    expect, (entity,) = row["expect"], answer["entities"]
    google_id = expect.get("place_id") or expect.get("derived_place_id")
    stated = expect.get("pin") or expect.get("coordinates")
    if not entity:
        failure = answer["failedRequests"]["0"]
        assert not google_id
        assert not stated
        assert failure["code"] == (3 if row["target"] in ("not_a_single_place", "id_only") else 5)
        return f"failed: {row['target']}"
    assert row["target"] not in ("not_a_single_place", "needs_redirect")
    assert not google_id or entity["place"] == f"places/{google_id}"
    if "location" not in entity:
        assert answer["notices"]
        assert not stated
        return "ID without a position"
    if stated:
        gap_m = position(entity).distance_to(Point(*stated))
        assert 400 < gap_m < 700 if "GCJ-02" in row.get("note", "") else gap_m < 0.1
    elif "viewport" in expect:
        assert position(entity).distance_to(Point(*expect["viewport"])) < 100
    else:
        assert entity["name"] == expect["text"]  # A packaged landmark.
    return "located"


def test_every_real_url_gives_its_place_or_a_reasoned_failure(loopback, tmp_path, home):
    rows = [json.loads(line) for line in shared("cases/maps-urls.jsonl").read_text("utf-8").splitlines()]
    by_url = {row["url"]: row for row in rows}
    recorded = {row["url"].split("?g_st")[0]: row["redirects_to"] for row in rows if "redirects_to" in row}

    def respond(asked):
        location = recorded.get(asked.headers["X-Meant"])
        return Answer(status=302, headers={"Location": location}) if location else Answer(status=404)

    def followed(row):
        return followed(by_url[row["redirects_to"]]) if "redirects_to" in row else row

    settings = Settings(home=tmp_path, regions_folder=home / "regions", offline=False)
    with closing(Services(settings, Http(settings, ToLoopback(loopback(respond))))) as services:
        # A caller each, so that no row is helped by another's pin.
        outcomes = [what_became_of(followed(row), resolve(Context(services, row["url"]), row["url"])) for row in rows]
    assert Counter(outcomes) == {
        "located": 58,
        "ID without a position": 12,
        "failed: place": 9,  # Only a name, of something in a town that no region here covers.
        "failed: not_a_single_place": 7,
        "failed: needs_redirect": 6,  # Their redirects were never recorded.
        "failed: id_only": 2,
    }
