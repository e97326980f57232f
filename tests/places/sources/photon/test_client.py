"""Photon's real answers, its refusals and its failures."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.loopback import Answer
from tests.support.photon_service import PhotonService
from tests.support.shared import shared
from thataway.core.errors import ThatawayError, Unavailable
from thataway.core.geo import Point
from thataway.core.ids import Origin
from thataway.core.place import Kind
from thataway.places.record import Locality
from thataway.places.source import Wanted
from thataway.places.sources.in_memory import InMemorySource
from thataway.places.sources.photon.features import PhotonFeature, Properties
from thataway.places.sources.photon.records import Sighting, records_of


@pytest.fixture
def replay(photon):
    def serve(name):
        photon.respond = lambda _: Answer(shared(f"services/photon/{name}.json").read_bytes())

    shared("services/photon")
    return serve


@pytest.mark.parametrize(
    ("recording", "text", "kind", "label", "identity"),
    [
        (
            "house-number",
            "10 avenue Gambetta, Paris",
            Kind.ADDRESS,
            "10 Avenue Gambetta, 75020 Paris",
            "node/1988097192",
        ),
        (
            "sherlock-holmes-museum",
            "221B Baker Street, London",
            Kind.ADDRESS,
            "221b Baker Street, London NW1 6XE",
            "node/3916613190",
        ),
        (
            "paris",
            "Observatoire de Paris, Paris",
            Kind.POINT_OF_INTEREST,
            "Observatoire de Paris, Avenue de l'Observatoire, 75014 Paris",
            "way/79611305",
        ),
        ("street", "H St NW, Washington, DC", Kind.STREET, "H Street Northwest, Washington 20006", "way/1049842804"),
    ],
)
def test_a_recorded_answer_gives_the_place_with_its_address_and_credit(
    recording, text, kind, label, identity, replay, resolve
):
    replay(recording)
    found = resolve(text)
    assert (found.place.kind, found.place.label, found.certain) == (kind, label, True)
    assert found.place.credit.url == f"https://www.openstreetmap.org/{identity}"


def test_recorded_pharmacies_come_nearest_first_from_a_reverse_search(replay, search, photon):
    replay("pharmacies-berlin")
    answer = search("pharmacy", near=Point(52.5122, 13.3900))
    assert [place.name for place in answer.places] == [
        "Apotheke Q205",
        "Dorotheenstadt Apotheke",
        "Aschenbachs Apotheke",
    ]
    (asked,) = photon.asked
    assert (asked.path, asked.lists["osm_tag"]) == ("/reverse", ["amenity:pharmacy", "healthcare:pharmacy"])


def test_recorded_galleries_do_not_pass_for_museums(replay, search):
    replay("museums-paris")
    assert [place.tags["tourism"] for place in search("museums in Paris", limit=10).places] == ["museum"] * 5


@pytest.mark.parametrize("recording", ["empty", "paris", "museums-paris", "street"])
def test_a_recorded_answer_about_something_else_is_no_match(recording, replay, search):
    replay(recording)
    answer = search("Musée Grévin, Paris")
    assert answer.places == []
    assert "no match" in str(answer.notices[0])


@pytest.mark.parametrize("text", ["Eiffel Tower, Paris", "museums in Paris", "cafes near 48.85, 2.34", "Eiffel Tower"])
@pytest.mark.parametrize(
    "answer",
    [
        Answer(b"", 500),
        Answer(b"", 429),
        Answer(b"banned", 403),
        Answer(b"Not found", 404),
        Answer({"message": "Unknown query parameter 'osm_tag'."}, 400),
        Answer(b"<html>"),
        Answer({"hits": []}),
        Answer({"features": [{"geometry": {"coordinates": [2, 91]}, "properties": {}}]}),
    ],
)
def test_a_failing_photon_is_an_error_and_never_an_empty_answer(answer, text, search, photon):
    photon.respond = lambda _: answer
    with pytest.raises(Unavailable, match="Your Photon server"):
        search(text)


def test_a_failure_of_the_second_request_is_an_error_too(search, photon):
    working = photon.respond
    photon.respond = lambda asked: Answer(b"", 503) if asked.path == "/reverse" else working(asked)
    with pytest.raises(Unavailable, match="503"):
        search("cafes near Eiffel Tower, Paris")


def test_a_refused_language_is_not_asked_for_again(search, photon):
    assert search("Café Proche, Paris", language="ja").places[0].name == "Café Proche"
    assert search("Café Lointain, Paris", language="ja").places[0].name == "Café Lointain"
    assert [asked.query["lang"] for asked in photon.asked] == ["ja", "default", "default"]


def test_a_server_before_version_1_lists_kinds_by_reverse_search(world, open_thataway, aachen_home):
    with PhotonService(world, legacy=True) as photon:
        thataway = open_thataway(aachen_home, photon_url=photon.url)
        for text, name in (("museums in Paris", "Musée du Louvre"), ("hotels in Paris", "Meurice")):
            assert name in thataway.call("search_places", {"textQuery": text})["summary"]
    assert [asked.path for asked in photon.asked] == ["/api", "/reverse", "/reverse"]


def test_a_repeated_query_is_answered_from_the_cache(search, photon):
    assert search("Eiffel Tower, Paris") == search("Eiffel Tower, Paris")
    assert len(photon.asked) == 1


def test_text_stays_text_in_the_request(search, photon):
    search("Bob&limit=1#x, Paris")
    assert (photon.asked[0].lists["limit"], photon.asked[0].query["q"]) == (["40"], "Bob&limit=1#x")


@pytest.mark.parametrize("name", ["南京西路12巷 5號", "ニューオータニ", "DAISO大創生活百貨", "Müller-Thöny AG"])
def test_a_name_is_sent_as_it_was_typed(name, search, photon):
    search(f"where is {name}, Paris?")
    assert photon.asked[0].query["q"] == name


def test_a_town_at_the_180th_meridian_is_not_searched_inside_out(search, photon):
    search("Bula Store, Fiji")
    west, _, east, _ = map(float, photon.asked[0].query.get("bbox", "177,0,180,0").split(","))
    assert 170 < west < east


def test_what_is_no_object_of_openstreetmap_gets_the_id_of_its_position():
    feature = PhotonFeature(geometry={"coordinates": [2, 48]}, properties={"osm_key": "place", "osm_value": "postcode"})
    assert (feature.id.origin, feature.id.point) == (Origin.POSITION, Point(48, 2))


WORDS = st.sampled_from(
    ["", "highway", "place", "house", "city", "boundary", "administrative", "name", "N", "W", "1-3"]
)
PROPERTIES = st.fixed_dictionaries(
    {},
    optional={
        **{name: WORDS | st.text(max_size=8) for name, one in Properties.model_fields.items() if one.default == ""},
        "osm_id": st.integers(),
        "extent": st.tuples(*[st.floats(-90, 90)] * 4),
        "extra": st.dictionaries(WORDS, WORDS | st.integers() | st.none()),
    },
)


@given(st.lists(PROPERTIES, max_size=5))
def test_any_features_give_records_with_ids_that_can_be_written(answers):
    sightings = []
    for properties in answers:
        feature = PhotonFeature.model_validate_json(
            json.dumps({"geometry": {"coordinates": [2, 48]}, "properties": properties})
        )
        sightings.append(Sighting(feature, Locality(), is_elsewhere=False))
        sightings[-1].add(feature.properties, "en")
    for record in (
        hit.load() for hit in InMemorySource(records_of(sightings)).find(Wanted(kinds=list(Kind)), None, 20)
    ):
        assert all(str(one.id).startswith("tw") for one in (record, *record.houses()))


def test_hidden_characters_in_an_address_reach_no_answer(photon, resolve):
    address = {"housenumber": "7\u202e", "street": "Rue Haute", "postcode": "75001\x1b", "city": "Pa\u200bris"}
    properties = {"osm_type": "N", "osm_id": 1, "type": "house", "countrycode": "FR", **address}
    feature = {"geometry": {"coordinates": [2.34, 48.8566]}, "properties": properties}
    photon.respond = lambda _: Answer({"features": [feature]})
    assert resolve("7 Rue Haute, Paris").place.label == "7 Rue Haute, 75001 Paris"


PIECES = [
    "cafes",
    "near",
    "in",
    "the",
    "Rue Haute",
    "12",
    ",",
    "Eiffel Tower",
    "Starbucks",
    "open now",
    "75001",
    "&",
    "東京",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), min_size=1, max_size=6), st.sampled_from(["", ", Paris"])
)
def test_no_text_takes_more_than_a_few_requests(search, photon, pieces, town):
    photon.asked.clear()
    try:
        search(" ".join(pieces) + town)
    except ThatawayError as error:
        assert not isinstance(error, Unavailable)  # noqa: PT017 - most texts raise nothing
    assert len(photon.asked) <= 4
