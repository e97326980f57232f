"""The Places API is played by a loopback server that answers in its documented shapes."""

import json
import time
from contextlib import closing

import pytest

from tests.links.google import MAPS, feature_near, pinned_url
from tests.support.homes import install
from tests.support.loopback import Answer
from tests.support.serving import Served
from tests.support.toy_map import ToyMap
from thataway.core.errors import FailedPrecondition, NotFound, Unavailable
from thataway.core.geo import Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind, Place
from thataway.core.settings import Settings
from thataway.links import pins
from thataway.services.context import Context, Services
from thataway.services.google_places import canonical_ids, known_place, locate_google_id
from thataway.tools.resolve_maps_urls import TOOL

TOWER = Point(48.85837, 2.294481)
FEATURE, GOOGLE_ID = feature_near(TOWER)
OUR_TOWER = Place(PlaceId(Origin.WAY, 5013364, Point(48.85826, 2.2945)), Kind.POINT_OF_INTEREST, "Tour Eiffel", "Paris")
BAD_KEY = {"error": {"code": 400, "status": "INVALID_ARGUMENT", "details": [{"reason": "API_KEY_INVALID"}]}}


def google_with(point):
    def respond(asked):
        location = {"location": {"latitude": point.lat, "longitude": point.lng}}
        return Answer({"places": [{"id": GOOGLE_ID}]} if asked.method == "POST" else location)

    return respond


@pytest.fixture
def keyed(loopback, open_thataway):
    def start(respond):
        google = loopback(respond)
        return google, Context(open_thataway(google_api_key="own-key", google_places_url=google.url).services)

    return start


def send(context, url):
    return TOOL.call({"urls": [url], "includeDetails": True}, context).to_wire()


def test_a_pin_outlives_a_restart(tmp_path):
    with closing(Services(Settings(home=tmp_path))) as services:
        send(Context(services), pinned_url("Tower,+Av.+Eiffel+5,+Paris", FEATURE, TOWER))
    with closing(Services(Settings(home=tmp_path))) as services:
        place = locate_google_id(GOOGLE_ID, Context(services)).place
    assert (place.point, place.name, place.address) == (TOWER, "Tower", "Av. Eiffel 5, Paris")


def test_one_caller_can_neither_see_nor_move_nor_push_out_anothers_pin(open_thataway, monkeypatch):
    monkeypatch.setattr(pins, "MAX_PINS_PER_CALLER", 3)
    services = open_thataway().services
    ann, bob = Context(services, "ann"), Context(services, "bob")
    send(ann, pinned_url("Tower", FEATURE, TOWER))
    assert known_place(GOOGLE_ID, bob) is None
    for cid in range(1, 6):
        send(bob, pinned_url("Elsewhere", feature_near(TOWER, cid)[0], (10.5, 10.5)))
    assert known_place(GOOGLE_ID, bob) is None
    assert known_place(GOOGLE_ID, ann).point == TOWER


def test_an_unseen_id_is_refused_with_the_town_it_seems_near_and_what_to_send(open_thataway):
    context = Context(open_thataway().services)
    with pytest.raises(NotFound, match=r"seems to be near Aachen.*address.*resolve_maps_urls"):
        locate_google_id(feature_near(Point(50.775, 6.084))[1], context)
    with pytest.raises(NotFound, match=r"does not know\. Send"):
        locate_google_id("GhIJQWDl0CIeQUARxks3icF8U8A", context)


def test_with_a_key_an_id_is_located_by_the_cheapest_field_and_kept_under_30_days(keyed, monkeypatch):
    google, context = keyed(google_with(TOWER))
    assert [locate_google_id(GOOGLE_ID, context).place.point for _ in range(2)] == [TOWER, TOWER]
    (asked,) = google.asked
    assert (asked.path, asked.query) == (f"/v1/places/{GOOGLE_ID}", {})
    assert (asked.headers["X-Goog-Api-Key"], asked.headers["X-Goog-FieldMask"]) == ("own-key", "location")
    later = time.time() + 30 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    locate_google_id(GOOGLE_ID, context)
    assert len(google.asked) == 2


def test_with_a_key_a_link_without_a_pin_is_located_and_googles_position_is_not_kept_as_a_pin(keyed):
    _, context = keyed(google_with(TOWER))
    (entity,) = send(context, f"{MAPS}?q=Tower&ftid={FEATURE}")["entities"]
    assert (entity["name"], entity["location"]) == ("Tower", {"latitude": TOWER.lat, "longitude": TOWER.lng})
    assert context.services.links.pins.recall(context.caller, GOOGLE_ID) is None


@pytest.mark.parametrize(
    ("answer", "kind", "cause"),
    [
        (Answer({"error": {"code": 404}}, 404), NotFound, "retired"),
        (Answer({"error": {"code": 400}}, 400), NotFound, "does not know"),
        (Answer(BAD_KEY, 400), FailedPrecondition, "THATAWAY_GOOGLE_API_KEY"),
        (Answer({"error": {"code": 403}}, 403), FailedPrecondition, "THATAWAY_GOOGLE_API_KEY"),
        (Answer({"error": {"code": 429}}, 429), Unavailable, "429"),
        (Answer(status=302, headers={"Location": "/elsewhere"}), Unavailable, "302"),
        (Answer({}), NotFound, "no position"),
        (Answer([]), NotFound, "no position"),
        (Answer({"location": {"latitude": 95, "longitude": None}}), Unavailable, "not on the Earth"),
        (Answer(b"<html>"), Unavailable, "not JSON"),
    ],
)
def test_each_failure_of_google_names_its_cause(keyed, answer, kind, cause):
    google, context = keyed(lambda asked: answer)
    with pytest.raises(kind, match=cause):
        locate_google_id(GOOGLE_ID, context)
    assert len(google.asked) == 1


def test_with_a_key_our_place_gets_googles_id_and_that_id_then_works_without_asking(keyed):
    google, context = keyed(google_with(TOWER))
    assert canonical_ids([OUR_TOWER], context) == canonical_ids([OUR_TOWER], context) == [GOOGLE_ID]
    assert locate_google_id(GOOGLE_ID, context).place.point == TOWER
    search, _ = google.asked
    assert (search.path, search.headers["X-Goog-FieldMask"]) == ("/v1/places:searchText", "places.id")
    assert json.loads(search.body)["textQuery"] == "Tour Eiffel, Paris"


@pytest.mark.parametrize(
    "respond",
    [google_with(Point(33.64, -95.52)), lambda asked: Answer({}), lambda asked: Answer(status=500)],
    ids=["a namesake", "no match", "a failure"],
)
def test_our_own_id_stands_where_google_has_no_sure_match(keyed, respond):
    assert canonical_ids([OUR_TOWER], keyed(respond)[1]) == [str(OUR_TOWER.id)]


def test_google_is_not_used_without_a_key_or_offline(open_thataway):
    for settings in ({"offline": False}, {"google_api_key": "own-key", "offline": True}):
        assert open_thataway(**settings).services.links.places_api is None


@pytest.mark.thorough
def test_a_clients_key_is_never_passed_on(loopback, tmp_path):
    google = loopback(google_with(TOWER))
    install(tmp_path, "town", ToyMap("a--b").way("ab", highway="residential").write(tmp_path / "town.osm.pbf"))
    with Served(home=tmp_path, google_api_key="own-key", google_places_url=google.url) as server:
        headers = {"X-Goog-Api-Key": "client-key", "Authorization": "Bearer client-key"}
        server.post_call("resolve_maps_urls", {"urls": [f"{MAPS}?ftid={FEATURE}"]}, headers, "/mcp?key=client-key")
    (asked,) = google.asked
    assert "client-key" not in f"{asked.headers}{asked.query}{asked.body}"
