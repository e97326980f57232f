"""How the words of a query meet those of a name, and which of them say where."""

import pytest

from tests.support.toy_map import ToyMap
from thataway.core.geo import Point
from thataway.places.query import Bias, Query
from thataway.places.search.notices import OldTownGuessed, Unmatched
from thataway.places.search.words.annotation import Annotation

TOKYO, BOULDER = Point(35.6895, 139.6917), Point(40.015, -105.2705)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Green Mount Cemetery gate", "Greenmount Cemetery"),
        ("Quokkafoods", "Quokka Foods Market"),
        ("Zorbel Chess Club", "Zorbel Schaak Club"),
        ("musée d'Orvane", "Orvane Museum"),
    ],
)
def test_a_word_may_be_cut_elided_or_translated_otherwise(finder_of, typed, name):
    town = ToyMap("a b c").tag("a", tourism="museum", name=name)
    town.tag("b", tourism="museum", name="Zorbel Yacht Club").tag("c", amenity="cafe", name="Green Room")
    assert finder_of(town).names(f"{typed}, Aachen")[0] == name


def test_one_rare_word_is_not_crowded_out_by_common_ones(finder_of):
    town = ToyMap("a b c d e f g h i j k l m").tag("m", building="tower", name="Zorbel Building", wikidata="Q11274")
    for mark in "abcdefghijkl":
        town.tag(mark, shop="art", name=f"Art Deco Aachen {mark}")
    assert "Zorbel Building" in finder_of(town).explain(Query("art deco Zorbel Aachen"))


def test_a_name_that_is_wording_in_another_language_is_still_a_name(finder_of):
    town = ToyMap("a b").tag("a", amenity="car_rental", name="Hertz", wikidata="Q1")
    assert finder_of(town.tag("b", amenity="car_rental", name="Avis")).names("Avis car hire Aachen")[0] == "Avis"


def test_initials_are_a_name_though_each_is_a_small_word(finder_of):
    assert finder_of(ToyMap("a").tag("a", amenity="cafe", name="Rampe")).names("V&A") == ["Victoria and Albert Museum"]


@pytest.mark.parametrize(
    ("text", "asked"), [("东京必去景点", "必去"), ("亚琛大教堂", "大教堂"), ("東京でラーメンを食べたい", "ラーメン")]
)
def test_a_phrase_in_an_unspaced_query_leaves_the_town_alone(text, asked):
    marks = Annotation(text)
    assert asked in marks.text.quote(marks.kind_words)
    assert not marks.kind_words & 0b11


def test_the_ending_of_a_japanese_verb_is_no_country(finder_of):
    town = ToyMap("a", corner=TOKYO).tag("a", amenity="restaurant", cuisine="ramen", name="Quokka")
    assert finder_of(town).names("東京でラーメンを食べたい") == ["Quokka"]


def test_a_town_does_not_take_the_first_word_of_a_kind(finder_of):
    town = ToyMap("a", corner=BOULDER).tag("a", amenity="townhall", name="Municipal Building")
    assert finder_of(town).names("Boulder city hall") == ["Municipal Building"]


def test_a_town_before_the_word_for_a_street_is_that_street(finder_of):
    assert not finder_of(ToyMap("a").tag("a", shop="toys")).searcher.read(Query("toys on Pearl Street")).where


def test_the_number_of_a_suite_is_no_house_number():
    assert [number.keys for number in Annotation("35 Pearl St Suite 323").numbers] == [("35",)]
    assert [number.keys for number in Annotation("Flat 157, Hulhumale").numbers] == [("157",)]


def test_a_house_on_the_street_itself_goes_before_one_on_a_street_that_is_also_called_so(finder_of):
    town = ToyMap("a-b    c-d\ne      f").way("ab", highway="primary", name="Parkallee", alt_name="Zorbelweg")
    town.way("cd", highway="residential", name="Zorbelweg")
    town.tag("e", addr__street="Parkallee", addr__housenumber="28").tag(
        "f", addr__street="Zorbelweg", addr__housenumber="28"
    )
    assert finder_of(town).first("Zorbelweg 28, Aachen").point == town["f"]


def test_a_station_is_not_the_place_that_it_is_named_after(finder_of):
    town = ToyMap("ab", cell_m=10).tag("a", amenity="university", name="Zorbel University")
    finder = finder_of(town.tag("b", railway="station", station="subway", name="Zorbel University"))
    assert finder.first("Zorbel University metro station, Aachen").point == town["b"]
    assert finder.first("universities in Aachen").point == town["a"]


def test_a_misspelt_chain_gives_its_nearest_branch(finder_of):
    marks = "abcdefghijklmnopqrstuvwx"
    town = ToyMap(" ".join(marks))
    for mark in marks:
        town.tag(mark, amenity="pharmacy", name="Duane Reade", **({} if mark == "x" else {"phone": "1"}))
    assert finder_of(town).first("Duane Read", bias=Bias(town["x"])).point == town["x"]


def test_a_word_of_a_title_that_was_not_matched_is_always_named(finder_of):
    answer = finder_of(ToyMap("a").tag("a", tourism="museum", name="Zorbel Quokka Hall")).ask(
        "Zorbel Quokka Hall Annex, Aachen"
    )
    assert answer.notices == (Unmatched("Annex", "Zorbel Quokka Hall"),)


def test_a_square_goes_before_the_taxi_rank_that_bears_its_name(finder_of):
    town = ToyMap("a-b\nc").way(
        "ab", highway="pedestrian", name="Zorbelplatz", wikidata="Q1000", wikipedia="de:Zorbelplatz"
    )
    assert finder_of(town.tag("c", amenity="taxi", name="Zorbelplatz")).first("Zorbelplatz, Aachen").point != town["c"]


def test_the_end_of_an_english_word_is_no_kind_of_place():
    assert not any("leisure/marina" in kind.weights for kind in Annotation("passport in Aachen").kinds)


def test_a_postcode_far_from_the_bias_is_not_that_of_an_installed_town(finder_of):
    town = ToyMap("a b c")
    for mark in "abc":
        town.tag(mark, addr__street="Zorbelweg", addr__housenumber=str(ord(mark)), addr__postcode="80302")
    finder = finder_of(town)
    assert finder.first("80302", bias=Bias(town["a"])).country_code == "DE"
    assert finder.first("80302", bias=Bias(BOULDER)).country_code == "US"


def test_a_word_next_to_a_match_need_only_resemble_the_names(finder_of):
    town = ToyMap("a b").tag("a", amenity="pharmacy", name="Zorbel Reade").tag("b", shop="toys", name="Zorbel Corner")
    answer = finder_of(town).ask("Zorbel Reed, Aachen")
    assert (answer.places[0].name, len(answer.notices)) == ("Zorbel Reade", 1)


@pytest.mark.parametrize(
    ("corner", "typed"),
    [(Point(53.9, 27.5667), "достопримечательности Минска"), (Point(39.92, 32.854), "Ankara'daki müzeler")],
)
def test_an_inflected_town_says_where(finder_of, corner, typed):
    town = ToyMap("a", corner=corner).tag("a", tourism="museum", name="Zorbel", wikidata="Q1")
    assert finder_of(town).names(typed) == ["Zorbel"]


def test_the_word_for_a_flat_asks_for_no_kind_of_place():
    assert not Annotation("15 High Street, Office 2, Newport").kinds


def test_an_old_town_that_the_map_lacks_is_said_to_be_a_guess(finder_of):
    town = ToyMap("a b").tag("a", amenity="cafe", name="Rampe")
    assert OldTownGuessed("Aachen") in finder_of(town).ask("cafes in Aachen old town").notices
    assert not finder_of(town.tag("b", place="quarter", name="Altstadt")).ask("cafes in Aachen old town").notices


def test_a_japanese_address_mapped_as_one_text_is_found(finder_of):
    town = ToyMap("a b", corner=TOKYO).tag("a", building="yes", addr__full="東京都港区六本木4丁目9-4")
    finder = finder_of(town.tag("b", building="yes", addr__full="東京都港区六本木４－９－７"))
    assert finder.first("東京都港区六本木4-9-4").point == town["a"]
    assert finder.first("港区六本木4丁目9番7号").point == town["b"]


def test_a_university_goes_before_the_station_that_bears_its_name(finder_of):
    town = ToyMap("a b", cell_m=100).tag("a", amenity="university", name="University of Aachen")
    finder = finder_of(town.tag("b", railway="station", station="subway", name="University of Aachen", wikidata="Q1"))
    assert finder.first("University of Aachen").point == town["a"]


def test_two_things_to_buy_are_two_needs():
    marks = Annotation("buy sunscreen and gravel")
    assert sorted(marks.text.quote(kind.mask) for kind in marks.kinds) == ["buy, gravel", "sunscreen"]


def test_near_takes_only_the_phrase_before_it_in_a_spaced_chinese_query():
    marks = Annotation("博尔德 星巴克 科罗拉多大学附近")
    assert [marks.text.quote(mask) for mask, _ in marks.placings] == ["科罗拉多大学"]


def test_an_anchor_that_is_named_only_in_part_is_named_in_a_notice(finder_of):
    town = ToyMap("a b").tag("a", amenity="school", name="Zorbel Quokka Numbat Primary School")
    answer = finder_of(town.tag("b", amenity="cafe", name="Rampe")).ask("cafes near Zorbel, Aachen")
    assert "Zorbel Quokka Numbat Primary School" in str(answer.notices[0])


def test_a_word_that_ends_in_us_is_no_plural():
    assert [bool(Annotation(text).plurals) for text in ("Rathaus", "Krankenhaus", "bookshops")] == [False, False, True]


def test_the_car_park_of_a_shop_is_not_listed_as_a_branch(finder_of):
    town = (
        ToyMap("a b c", cell_m=400)
        .tag("a", shop="supermarket", name="Zorbel")
        .tag("b", amenity="parking", name="Zorbel")
    )
    places = finder_of(town.tag("c", shop="supermarket", name="Zorbel")).ask("Zorbel in Aachen").places
    assert {place.point for place in places} == {town["a"], town["c"]}


@pytest.mark.parametrize("name", ["ユニクロ", "ニトリ", "デニーズ", "ヒカリエ"])
def test_a_syllable_of_a_name_in_katakana_is_no_particle(name):
    marks = Annotation(f"{name} 渋谷")
    assert marks.core == marks.text.all


def test_an_island_with_a_shops_tags_is_not_that_shop(finder_of):
    town = ToyMap("a b").tag("a", place="island", amenity="pharmacy", name="Quokka")
    assert finder_of(town.tag("b", amenity="pharmacy", name="Numbat")).names("pharmacies in Aachen") == ["Numbat"]


def test_a_music_venue_goes_before_a_hall_for_hire(finder_of):
    town = ToyMap("a b").tag("a", amenity="events_venue", name="Quokka", wikidata="Q1")
    assert finder_of(town.tag("b", amenity="music_venue", name="Numbat")).names("music venues in Aachen")[0] == "Numbat"
