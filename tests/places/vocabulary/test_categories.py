import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thataway.places.vocabulary.categories import classify, label, tags_that_classify
from thataway.places.vocabulary.stored import described_tags


def kind(tagging):
    return classify(dict(pair.split("=") for pair in tagging.split()))


@pytest.mark.parametrize(
    ("tagging", "main"),
    [
        ("amenity=cafe building=yes", "amenity/cafe"),
        ("amenity=restaurant cuisine=sushi", "amenity/restaurant/sushi"),
        ("amenity=bank atm=yes", "amenity/bank"),
        ("tourism=hotel amenity=restaurant", "tourism/hotel"),
        ("amenity=place_of_worship religion=muslim tourism=attraction", "amenity/place_of_worship/muslim"),
        ("amenity=place_of_worship religion=christian building=cathedral", "building/cathedral"),
        ("amenity=school", "education/school"),
        ("railway=station public_transport=station", "public_transport/station_train"),
        ("railway=station station=subway", "public_transport/station_subway"),
        ("highway=bus_stop", "public_transport/platform/bus_point"),
        ("shop=kites", "shop/kites"),
    ],
)
def test_the_main_kind_is_the_most_telling(tagging, main):
    assert kind(tagging).main == main


def test_keys_hold_parents_cuisines_and_attributes():
    keys = kind("amenity=restaurant cuisine=Italian;pizza diet:vegan=yes wheelchair=no").keys
    assert {"amenity/restaurant", "cuisine/italian", "cuisine/pizza", "has/vegan"} <= set(keys)
    assert "has/wheelchair" not in keys


def test_a_bicycle_charger_is_not_for_cars():
    assert "amenity/charging_station/car" in kind("amenity=charging_station").keys
    assert "amenity/charging_station/car" not in kind("amenity=charging_station bicycle=yes").keys


@pytest.mark.parametrize("tagging", ["highway=residential", "railway=rail", "boundary=administrative", "shop=vacant"])
def test_roads_and_empty_shops_are_no_kind_of_place(tagging):
    assert kind(tagging) is None


def test_only_public_amenities_are_worth_finding_unnamed():
    assert kind("amenity=toilets").unnamed
    assert not kind("amenity=toilets access=private").unnamed
    assert not kind("building=house").unnamed


def test_landmarks_outrank_shops_and_shops_outrank_stops():
    order = ["building=cathedral amenity=place_of_worship", "tourism=museum", "shop=bakery", "highway=bus_stop"]
    prominences = [kind(tagging).prominence for tagging in order]
    assert prominences == sorted(set(prominences), reverse=True)


@pytest.mark.parametrize(
    ("key", "language", "text"),
    [
        ("amenity/pharmacy", "de_AT", "Apotheke"),
        ("amenity/cafe", "zh-Hant", "咖啡館"),
        ("amenity/bank", "../nonsense", "Bank"),
        ("shop/model_kites", "fr", "Model kites"),
    ],
)
def test_a_label_falls_back_towards_english(key, language, text):
    assert label(key, language) == text


VALUES = st.sampled_from(["yes", "no", "station", "restaurant", "bank;cafe", "a/b", ";"]) | st.text(max_size=8)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from([*sorted(tags_that_classify()), "name", "wheelchair"]), VALUES))
def test_the_stored_tags_classify_as_the_whole_do(tags):
    found = classify(tags)
    assert classify({key: tags[key] for key in tags.keys() & described_tags()}) == found
    if found:
        assert found.main in found.keys
        assert 0 < found.prominence <= 1
