import pytest

from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.areas import CENTRE, OLD_TOWN, is_area
from thataway.places.folding import fold
from thataway.places.sources.osm.tagging import kind_of, record_of
from thataway.places.vocabulary.guidebook import Reason, appeal, reasons, varied

BEIJING, KYOTO = Point(39.9, 116.4), Point(35.0, 135.77)


def record(point=KYOTO, **tags):
    tags = {key.replace("__", ":"): value for key, value in tags.items()}
    return record_of(PlaceId.at(point), kind_of(tags, is_node=True), tags)


def weight(place, name):
    return dict(place.names).get(fold(name), 0)


@pytest.mark.parametrize(
    ("name", "latin"),
    [("경복궁", "gyeongbokgung"), ("설악산", "seoraksan"), ("ほっかいどう", "hokkaidou"), ("北海公园", "beihai 公园")],
)
def test_a_name_in_no_latin_letters_is_romanised(name, latin):
    assert weight(record(BEIJING, name=name, tourism="attraction"), latin)


def test_japanese_characters_are_not_read_as_chinese():
    assert len(record(name="清水寺", tourism="attraction").names) == 1


def test_a_chain_has_its_nicknames_and_translations_but_its_namesake_does_not():
    branch = record(name="McDonald's", amenity="fast_food")
    assert 1 == weight(branch, "McDonald's") > weight(branch, "Maccies") == weight(branch, "麦当劳") > 0
    assert not weight(record(name="McDonald's", shop="butcher"), "Maccies")


def test_an_embassy_is_named_after_its_country():
    assert weight(record(name="Ambassaden", office="diplomatic", diplomatic="embassy", country="DK"), "embassy Denmark")


def test_only_a_sight_is_found_by_its_architect():
    assert 0 < weight(record(name="Villa", tourism="museum", architect="Eileen Gray"), "Eileen Gray") <= 0.5
    assert not weight(record(name="Depot", building="yes", architect="Eileen Gray"), "Eileen Gray")


@pytest.mark.parametrize(
    ("tags", "hint"),
    [
        ({"name": "Sushi Yama", "amenity": "restaurant"}, "hint/cuisine/sushi"),
        ({"name": "Schlüsseldienst Meier", "shop": "yes"}, "hint/shop/locksmith"),
        ({"name": "Steakhaus Maria", "amenity": "restaurant"}, "hint/cuisine/steak_house"),
        ({"name": "Joe's Barbers", "shop": "hairdresser"}, "hint/shop/hairdresser/barber"),
        ({"name": "Maruya", "amenity": "restaurant", "cuisine": "regional"}, "hint/cuisine/japanese"),
        ({"name": "Stadtmuseum", "building": "yes"}, "hint/tourism/museum"),
    ],
)
def test_a_name_hints_at_what_the_tags_leave_out(tags, hint):
    assert hint in record(**tags).categories


@pytest.mark.parametrize("tags", [{"name": "Museum", "highway": "bus_stop"}, {"name": "Sushi Cuts", "shop": "beauty"}])
def test_a_name_does_not_overrule_the_tags(tags):
    assert not [key for key in record(**tags).categories if key.startswith("hint/")]


def test_fame_grows_with_the_evidence_and_is_not_a_brands():
    languages = {f"name__{code}": "Tower" for code in ("de", "fr", "es", "it", "ja", "ko", "ru", "zh")}
    fames = [
        record(name="Tower", brand="Tower", shop="music", **languages).fame,
        record(name="Tower", wikidata="Q98765432").fame,
        record(name="Tower", wikidata="Q98765432", wikipedia="en:Tower").fame,
        record(name="Tower", wikidata="Q243", wikipedia="en:Tower").fame,
        record(name="Tower", wikidata="Q243", wikipedia="en:Tower", **languages).fame,
    ]
    assert fames == sorted(set(fames))
    assert fames[0] == 0


def test_a_guidebook_lists_a_famous_bridge_but_no_plain_bridge_or_famous_office():
    famous = {"wikidata": "Q1234", "wikipedia": "en:It"}
    assert "guide/sights" in record(name="It", man_made="bridge", **famous).categories
    assert "guide/sights" not in record(name="It", man_made="bridge").categories
    assert "guide/sights" not in record(name="It", office="company", building="yes", **famous).categories


def test_children_prefer_the_zoo_to_the_cathedral():
    zoo, cathedral = record(name="Zoo", tourism="zoo"), record(name="Dom", building="cathedral", wikidata="Q1")
    assert appeal(zoo, "guide/kids") > appeal(cathedral, "guide/kids") == 0
    assert appeal(cathedral, "guide/sights") > appeal(zoo, "guide/sights")


def test_a_museum_is_for_children_by_its_name_however_famous_the_gallery():
    gallery = record(name="Kunstmuseum", tourism="museum", wikidata="Q1234", wikipedia="de:Kunstmuseum")
    assert appeal(record(name="Spielzeugmuseum", tourism="museum"), "guide/kids") > appeal(gallery, "guide/kids") > 0
    assert "hint/museum/art" in gallery.categories


def test_a_list_mixes_its_kinds():
    kinds = ["museum", "museum", "museum", "zoo"]
    places = [record(Point(35, 135 + at), name="It", tourism=kind) for at, kind in enumerate(kinds)]
    assert varied(places, [0.9, 0.8, 0.7, 0.65]) == [0, 1, 3, 2]


def test_the_reasons_are_those_recorded():
    assert reasons({"heritage": "1", "wikipedia": "de:Dom"}) == (Reason.WORLD_HERITAGE, Reason.WIKIPEDIA)
    assert reasons({"tourism": "museum"}) == ()


@pytest.mark.parametrize("tags", [{"place": "island"}, {"natural": "valley"}, {"place": "quarter"}])
def test_an_area_that_is_mapped_as_a_point_has_a_reach(tags):
    area = record(name="Somewhere", **tags)
    assert is_area(area)
    assert area.radius_m > 0


def test_a_quarter_is_known_as_the_centre_or_the_old_town_by_its_name():
    assert OLD_TOWN in record(name="Stare Miasto", place="suburb").categories
    assert CENTRE in record(name="Bonn-Zentrum", place="suburb").categories
    assert record(name="Altstadt", amenity="pub").kind is Kind.POINT_OF_INTEREST
    assert OLD_TOWN not in record(name="Altstadt", amenity="pub").categories
