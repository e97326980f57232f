from urllib.parse import parse_qsl, urlsplit

import pytest

from thataway.core.geo import Point
from thataway.links.china import from_google
from thataway.links.google_urls import LinkedPlace, directions_url, link_to_all, place_url
from thataway.links.parsing import read_url


def parameters(url):
    return dict(parse_qsl(urlsplit(url).query))


def points(count):
    return [LinkedPlace(point=Point(number, 0.5)) for number in range(count)]


@pytest.mark.parametrize("write", [place_url, directions_url])
@pytest.mark.parametrize("point", [Point(-33.856784, 151.215297), Point(39.9154, 116.3909), Point(0, 0)])
def test_a_link_that_we_write_reads_back_as_its_position(write, point):
    assert from_google(read_url(write(point)).pin).distance_to(point) < 0.2


def test_googles_ids_make_a_shortlist_without_repeats():
    marks = [LinkedPlace("ChIJa", Point(1, 2)), LinkedPlace("ChIJb"), LinkedPlace("ChIJa")]
    assert link_to_all(marks) == (
        "https://www.google.com/maps/@?api=1&map_action=shortlist&place_ids=ChIJa,ChIJb",
        True,
    )


def test_one_place_of_ours_makes_a_search_link_and_none_makes_none():
    assert link_to_all(points(1) * 2).url == place_url(Point(0, 0.5))
    assert link_to_all([]).url == ""


@pytest.mark.parametrize(("count", "opens_all"), [(2, True), (11, True), (12, False), (20, False)])
def test_several_places_make_a_route_that_holds_them_in_order(count, opens_all):
    collection = link_to_all(points(count))
    sent = parameters(collection.url)
    stops = [sent["origin"], *filter(None, sent.get("waypoints", "").split("|")), sent["destination"]]
    assert stops == [str(mark.point) for mark in points(count)]
    assert collection.opens_all is opens_all


def test_a_name_stays_one_stop_whatever_it_holds():
    first, last = points(2)
    url = link_to_all([first, LinkedPlace("ChIJa", text="Bar | Grill &origin=x"), last]).url
    assert (parameters(url)["waypoints"], parameters(url)["origin"]) == ("Bar   Grill &origin=x", str(first.point))


def test_places_known_only_by_id_go_to_the_ends_and_a_third_is_owned_up_to():
    two = link_to_all([*points(1), LinkedPlace("ChIJa"), LinkedPlace("ChIJb")])
    assert (parameters(two.url)["origin_place_id"], parameters(two.url)["destination_place_id"]) == ("ChIJa", "ChIJb")
    assert two.opens_all
    assert not link_to_all([*points(1), LinkedPlace("ChIJa"), LinkedPlace("ChIJb"), LinkedPlace("ChIJc")]).opens_all
