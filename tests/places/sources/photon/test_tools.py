"""All the tools outside any region: Photon for the places, and a remote Valhalla for the streets."""

import string

import pytest
import shapely

from tests.support.photon_service import PhotonService, documents_in
from tests.support.search_cases import Score, first_point, read_cases
from tests.support.serving import Served
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from tests.support.valhalla_server import valhalla_api
from thataway.core.ids import PlaceId
from thataway.places.query import Query


@pytest.fixture
def valhalla(loopback, paris_home, tmp_path):
    return loopback(valhalla_api(paris_home, tmp_path))


@pytest.fixture
def abroad(open_thataway, aachen_home, photon, valhalla):
    return open_thataway(aachen_home, photon_url=photon.url, valhalla_url=valhalla.url)


@pytest.mark.parametrize(
    "stops",
    [["Eiffel Tower, Paris", "Louvre Museum"], ["Eiffel Tower", "Louvre Museum"], ["Eiffel Tower", "Meurice, Paris"]],
)
def test_waypoints_give_each_other_context_at_one_request_each(stops, thataway, photon, paris):
    found = thataway.services.finder.resolve_together(stops, bias=None, language="")
    assert [one.place.point for one in found] == [paris["T"], paris["r" if "Meurice" in stops[1] else "L"]]
    assert len(photon.asked) == 2


def test_an_id_keeps_its_name_without_a_request_and_its_position_anywhere(thataway, photon, open_thataway, aachen_home):
    (result,) = thataway.call("resolve_names", {"queries": [{"text": "Eiffel Tower, Paris"}]})["results"]
    place_id = PlaceId.parse(result["entity"]["place"])
    assert result["confidence"] == "HIGH"
    assert thataway.services.finder.lookup(place_id).label == "Eiffel Tower, Paris"
    assert len(photon.asked) == 1
    assert open_thataway(aachen_home).services.finder.lookup(place_id).point == place_id.point


def test_a_maps_link_without_a_pin_is_located(thataway, paris):
    url = "https://www.google.com/maps/search/?api=1&query=Eiffel+Tower,+Paris"
    (entity,) = thataway.call("resolve_maps_urls", {"urls": [url]})["entities"]
    assert PlaceId.parse(entity["place"]).point.distance_to(paris["T"]) < 1


@pytest.mark.parametrize(("text", "name"), [("bakery", "Maison Landemaine"), ("Chez Marcel", "Chez Marcel")])
def test_places_along_a_route_are_found(text, name, abroad, paris, photon):
    ends = {
        end: {"latLng": {"latitude": paris[mark].lat, "longitude": paris[mark].lng}}
        for end, mark in (("origin", "y"), ("destination", "z"))
    }
    answer = abroad.call("search_along_route", {"textQuery": text, "routeEndpoints": ends, "travelMode": "WALK"})
    assert name in answer["summary"]
    assert len(photon.asked) == 2


def test_places_within_reach_are_found(abroad, photon):
    request = {"origin": {"address": "12 Rue Haute, Paris"}, "minutes": 10, "travelMode": "WALK", "textQuery": "cafes"}
    assert "Café Proche" in abroad.call("compute_reachable_area", request)["summary"]
    assert len(photon.asked) == 2


def test_a_whole_trip_outside_any_region_through_the_real_server(aachen_home, photon, valhalla, paris, tmp_path):
    servers = {"photon_url": photon.url, "valhalla_url": valhalla.url}
    with Served(home=tmp_path / "home", regions_folder=aachen_home / "regions", **servers) as server:
        assert photon.asked == []
        (bakery,) = server.call("search_places", {"textQuery": "bakeries near Eiffel Tower, Paris"})["places"]
        trip = {"origin": {"address": "10 Rue Haute, Paris"}, "destination": {"placeId": bakery["id"]}}
        answer = server.call("compute_routes", trip | {"travelMode": "WALK"})
        assert "Eiffel" not in server.log
    (route,) = answer["routes"]
    round_the_block_m = paris["1"].distance_to(paris["b"]) + paris["b"].distance_to(paris["x"])
    assert route["distanceMeters"] == pytest.approx(round_the_block_m, rel=0.05)
    assert (len(photon.asked), bool(valhalla.asked)) == (3, True)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("extract", "town", "country"), [("monaco-2026", "Monaco", "MC"), ("newport", "Newport", "GB")]
)
def test_real_cases_are_mostly_right_and_hardly_ever_wrong(extract, town, country, open_thataway, aachen_home):
    cases = read_cases(shared(f"cases/search-{extract}.jsonl"))
    with PhotonService(documents_in(shared(f"osm/{extract}.osm.pbf"), town, country)) as photon:
        thataway = open_thataway(aachen_home, photon_url=photon.url)
        score = Score(cases, lambda query: first_point(thataway, query))
    print(f"{extract}: {score}; {len(photon.asked) / len(cases):.2f} requests a query")
    assert score.share("right") >= 0.9, score.misses
    assert score.share("wrong") <= 0.02, score.misses
    assert len(photon.asked) <= 1.5 * len(cases)


def test_a_full_page_inside_a_shape_is_called_a_sample(open_thataway, aachen_home, paris, tmp_path):
    town = ToyMap(string.ascii_letters, corner=paris["a"], cell_m=30)
    for mark in string.ascii_letters:
        town.tag(mark, amenity="cafe", name=f"Café {ord(mark)}")
    shape = shapely.Point(town["z"].lng, town["z"].lat).buffer(0.011)
    with PhotonService(documents_in(town.write(tmp_path / "cafes.osm.pbf"), "Paris", "FR")) as photon:
        finder = open_thataway(aachen_home, photon_url=photon.url).services.finder
        answer = finder.search_within(Query("cafes", limit=50), shape)
    assert len(answer.places) == 40
    assert "only some of those" in str(answer.notices[0])
