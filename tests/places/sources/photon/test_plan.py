"""Names, addresses and kinds, through our own reading and ranking."""

import pytest

from tests.support.photon_service import PhotonService
from thataway.core.errors import InvalidArgument, NotFound
from thataway.core.geo import Point
from thataway.core.place import Kind
from thataway.places.sources.photon.notices import SoughtByName

MANHATTAN = Point(40.7465, -74.0)


def names(answer):
    return [place.name for place in answer.places]


@pytest.mark.parametrize(
    ("text", "mark", "requests"),
    [
        ("Eiffel Tower, Paris", "T", 1),
        ("Eiffel Tower, France", "T", 1),
        ("gare du nord paris", "G", 1),
        ("where is Café Proche in Paris?", "c", 1),
        ("東京タワー食堂, Paris", "R", 1),
        ("12 Rue Haute, Paris", "2", 1),
        ("Rue Haute 12, 75001 Paris, France", "2", 1),
        ("3 Rue Basse, Paris", "d", 1),
        ("Café Lointain, 3 Rue Basse, Paris", "d", 1),
        ("Tour Eiffel, Paris", "T", 2),
        ("Meurice Hotel, Paris", "r", 2),
    ],
)
def test_a_name_or_an_address_is_found_for_certain_in_one_or_two_requests(text, mark, requests, resolve, paris, photon):
    found = resolve(text)
    assert (found.place.point, found.certain, found.notices) == (paris[mark], True, ())
    assert len(photon.asked) == requests


@pytest.mark.parametrize(
    ("text", "expected", "requests"),
    [
        ("cafes near Eiffel Tower, Paris", ["Café Proche", "Café Lointain"], 2),
        ("cafes near the Eiffel Tower", ["Café Proche", "Café Lointain"], 2),
        ("cafes near 48.8552, 2.3455", ["Café Lointain", "Café Proche"], 1),
        ("hotels near the station in Paris", ["Meurice"], 2),
        ("museums in Paris", ["Musée du Louvre", "Musée de la Poupée"], 1),
        ("cafes in Chelsea, New York", ["Grumpy"], 2),
        ("Grumpy NYC", ["Grumpy"], 2),
        ("Mill Rd, New York", ["Mill Road"], 1),
    ],
)
def test_a_search_takes_one_or_two_requests(text, expected, requests, search, photon):
    assert names(search(text, limit=2)) == expected
    assert len(photon.asked) == requests


@pytest.mark.parametrize("text", ["Starbucks near Louvre Museum, Paris", "starbucks near the louvre museum paris"])
def test_the_branch_nearest_to_a_landmark_comes_first(text, search, paris, photon):
    answer = search(text)
    assert [place.point for place in answer.places] == [paris["S"], paris["s"]]
    assert (answer.anchor, len(photon.asked)) == ("Louvre Museum", 2)


@pytest.mark.parametrize("text", ["Starbucks", "cafes"])
def test_a_bias_says_where(text, search, paris):
    assert search(text, near=paris["L"]).places[0].point == paris["S"]


def test_a_bias_outweighs_a_far_village_of_the_same_name(search):
    assert search("Central Park", near=MANHATTAN).places[0].point.distance_to(MANHATTAN) < 500


def test_a_typo_is_corrected_and_owned_up_to(resolve, paris):
    found = resolve("Eifel Tower, Paris")
    assert (found.place.point, found.certain) == (paris["T"], False)
    assert "closest spelling is Eiffel Tower" in str(found.notices[0])


def test_a_missing_house_gives_its_street_as_approximate(resolve):
    found = resolve("99 Rue Haute, Paris")
    assert (found.place.kind, found.place.name, found.certain) == (Kind.STREET, "Rue Haute", False)


def test_an_address_that_does_not_fit_the_name_makes_it_uncertain(resolve, paris):
    found = resolve("Starbucks, 10 Rue Haute, Paris")
    assert (found.place.point, found.certain) == (paris["s"], False)


def test_a_look_alike_is_not_the_answer_though_photon_offers_it(search):
    answer = search("Musée de la Chasse, Paris")
    assert answer.places == []
    assert 'Its closest is "Musée de la Poupée, Paris"' in str(answer.notices[0])


def test_a_namesake_in_another_city_is_not_the_answer(resolve):
    with pytest.raises(NotFound, match="no match for that in Paris"):
        resolve("Chez Paulette, Paris")


def test_a_namesake_in_the_next_town_is_uncertain(resolve):
    found = resolve("Librairie Voisine, Paris")
    assert (found.certain, tuple(map(str, found.notices))) == (
        False,
        ("By its address, Librairie Voisine is in Vincennes, not in Paris.",),
    )


def test_a_namesake_far_from_the_bias_is_uncertain(resolve, paris):
    found = resolve("Chez Paulette", near=paris["T"])
    assert not found.certain
    assert sum("may be only a namesake" in str(notice) for notice in found.notices) == 1


def test_a_town_with_namesakes_makes_its_place_uncertain(resolve):
    found = resolve("Moe's Tavern, Springfield")
    assert not found.certain
    assert "The town was taken to be Springfield, Illinois" in str(found.notices[0])
    assert resolve("Moe's Tavern, Springfield, IL").certain


def test_a_name_without_a_town_is_never_certain_and_the_famous_one_leads(resolve, paris):
    found = resolve("Louvre Museum")
    assert (found.place.point, found.certain) == (paris["L"], False)


def test_a_chain_or_a_kind_is_not_one_place(resolve):
    for text in ("Starbucks", "cafes in Paris"):
        with pytest.raises(InvalidArgument, match="not one place"):
            resolve(text)


def test_a_cuisine_is_sought_by_name_and_the_answer_says_so(search):
    answer = search("sushi restaurants in Paris")
    assert names(answer) == ["Sushi Gourmand"]
    assert SoughtByName("sushi") in answer.notices


def test_a_miss_of_nameless_amenities_blames_photon_and_not_the_map(search):
    answer = search("toilets near Eiffel Tower, Paris")
    assert answer.places == []
    assert "leaves out places that have no name" in str(answer.notices[0])


@pytest.mark.parametrize(
    "request_",
    [
        {"textQuery": "Café Proche phone number, Paris"},
        {"textQuery": "cafes open now in Paris"},
        {"textQuery": "Café Proche, Paris", "includeExtendedDetails": True},
    ],
)
def test_facts_that_photon_lacks_are_unknown_rather_than_unrecorded(request_, thataway):
    answer = thataway.call("search_places", request_)
    assert answer["places"]
    assert any("is unknown, and may well be in the map" in str(notice) for notice in answer["notices"])


def test_extra_tags_of_a_server_that_has_them_are_used(world, open_thataway, aachen_home):
    with PhotonService(world, extra_tags=["phone"]) as photon:
        thataway = open_thataway(aachen_home, photon_url=photon.url)
        answer = thataway.call("search_places", {"textQuery": "Café Proche phone number, Paris"})
    assert "+33 1 23 45 67 89" in answer["summary"]
    assert "notices" not in answer


@pytest.mark.parametrize(
    ("language", "name"), [("de-AT", "Louvre"), ("en", "Louvre Museum"), ("fr", "Musée du Louvre")]
)
def test_names_come_in_the_language_asked_for(language, name, search):
    assert names(search("museums in Paris", language=language))[0] == name
    assert names(search("Musée du Louvre, Paris", language=language)) == [name]
