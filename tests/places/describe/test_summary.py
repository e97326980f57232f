import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind, Place
from thataway.places.describe.facts import details_of
from thataway.places.describe.phrasebook import languages, phrases_in
from thataway.places.describe.summary import SummaryEntry, summarise
from thataway.places.folding import fold
from thataway.places.vocabulary.meanings import Asked, Attribute, Wish
from thataway.places.vocabulary.stored import FACT_TAGS
from thataway.places.vocabulary.wording import gathered, read_wording

MONDAY_EVENING = datetime(2027, 1, 11, 19, tzinfo=UTC)
SHOP_HOURS = {"opening_hours": "Mo-Sa 09:00-18:00"}


def place(tags=(), name="Luigi", address="Markt 1, Aachen", country="DE"):
    tags = {"amenity": "restaurant", "addr:street": "Markt", "addr:housenumber": "1", **dict(tags)}
    return Place(PlaceId.at(Point(50.776, 6.084)), Kind.POINT_OF_INTEREST, name, address, country, tags)


def summary(*entries, query="", **options):
    entries = [entry if isinstance(entry, SummaryEntry) else SummaryEntry(entry) for entry in entries]
    return summarise(entries, gathered(read_wording(fold(query).split()).phrases), now=MONDAY_EVENING, **options)


def test_each_place_has_a_paragraph_that_cites_it():
    toilets = Place(place().id, Kind.POINT_OF_INTEREST, "", "Aachen", "DE", {"amenity": "toilets"})
    assert summary(SummaryEntry(place({"cuisine": "italian"}), 123), SummaryEntry(toilets, 1460), anchor="Dom") == (
        "**Luigi** [0] is an Italian restaurant at Markt 1, Aachen, 120 m from Dom.\n\n"
        "**Public Toilet** [1] is an unnamed public toilet in Aachen, 1.5 km from Dom."
    )


@pytest.mark.parametrize(
    ("country", "metres", "language", "text"),
    [
        ("US", 100, "", "330 ft"),
        ("GB", 100, "en-GB", "110 yd"),
        ("US", 2414, "", "1.5 mi"),
        ("US", 2414, "de", "2,4 km"),
    ],
)
def test_distances_are_in_the_readers_units(country, metres, language, text):
    assert text in summary(SummaryEntry(place(country=country), metres), language=language)


@pytest.mark.parametrize(
    ("query", "tags", "ending"),
    [
        ("", {"phone": "+49 1"}, "Markt 1, Aachen."),
        ("phone number", {"contact:phone": "+49 1;+49 2"}, "Phone: +49 1, +49 2."),
        ("phone number", {}, "Phone: not recorded."),
        ("website", {"website": "luigi.example/a_b"}, "Website: <http://luigi.example/a_b>."),
        ("website", {"website": "javascript:alert(1)"}, "Website: not recorded."),
        ("opening hours", SHOP_HOURS, "Closed now. Opening hours: Mo-Sa 09:00-18:00."),
        ("opening hours", {}, "Opening hours: not recorded."),
        ("open now", {}, "Its opening hours are not recorded, so it may or may not be open."),
        ("open now", {"opening_hours": "ask"}, "so it may or may not be open. Opening hours: ask."),
        ("vegan wifi", {"diet:vegan": "no"}, "Vegan food: no. Wi-Fi: not recorded."),
        ("wheelchair", {"wheelchair": "limited"}, "Wheelchair access: limited."),
        ("best rated", {}, "\n\n" + phrases_in("en")["wish ratings"]),
    ],
)
def test_what_was_asked_is_answered_or_said_not_to_be_recorded(query, tags, ending):
    assert summary(place(tags), query=query).endswith(ending)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("open today", "Open on Monday 2027-01-11 (09:00–18:00). Closed now."),
        ("open on Sunday", "Closed on Sunday 2027-01-17."),
        ("open tomorrow at 10am", "Open on Tuesday 2027-01-12 10:00 (09:00–18:00)."),
        ("open tonight at 1", "Closed on Tuesday 2027-01-12 01:00."),
        ("open late", "Closed on Monday 2027-01-11 21:30–04:00."),
        ("open 24 hours", "Not open all the time on Monday"),
    ],
)
def test_the_time_asked_about_is_named(query, text):
    assert text in summary(place(SHOP_HOURS), query=query)


def test_an_approximate_match_and_a_missing_street_address_are_admitted():
    vague = Place(place().id, Kind.POINT_OF_INTEREST, "Dom", "52062 Aachen", "DE", {})
    text = summary(SummaryEntry(vague, approximate=True), query="address")
    assert "approximate match" in text
    assert "street address is not recorded" in text


def test_a_name_in_another_script_comes_with_its_english_name():
    assert summary(place({"name:en": "Lawson"}, "ローソン")).startswith("**ローソン** [0] (Lawson) is a restaurant")


def test_a_place_found_by_a_lesser_kind_shows_that_kind():
    entries = [SummaryEntry(place({"amenity": "bank", "atm": "yes"})), SummaryEntry(place({"amenity": "atm"}))]
    text = summarise(entries, Asked(frozenset({"amenity/atm"})), now=MONDAY_EVENING)
    assert "[0] is a bank (ATM) at" in text
    assert "[1] is an ATM at" in text


def test_words_that_could_not_be_checked_are_admitted():
    text = summarise([SummaryEntry(place())], Asked(ignored="power outlets"), now=MONDAY_EVENING)
    assert text.split("\n\n")[1].startswith("“power outlets” could not be checked")


def test_extended_details_hold_the_rest_of_what_is_recorded():
    full = place({**SHOP_HOURS, "phone": "+49 1", "takeaway": "no", "wikipedia": "de:Haus Löwenstein"})
    assert summary(full, extended=True).endswith(
        "Phone: +49 1. Wikipedia: <https://de.wikipedia.org/wiki/Haus_L%C3%B6wenstein>. Takeaway: no."
    )
    details = details_of(full, MONDAY_EVENING, "de")
    assert (details.phone, details.open_now, details.attributes) == ("+49 1", False, {"takeaway": False})
    assert details_of(place(), MONDAY_EVENING).open_now is None


def test_the_summary_is_in_the_language_asked_for_or_else_english():
    pharmacy = place({"amenity": "pharmacy"})
    assert summary(pharmacy, query="phone", language="de_CH") == (
        "**Luigi** [0] – Apotheke, Markt 1, Aachen. Telefon: nicht erfasst."
    )
    assert summary(pharmacy, language="xx") == summary(pharmacy)


@pytest.mark.parametrize("language", sorted(languages()))
def test_every_language_has_every_phrase_with_the_same_blanks(language):
    english, phrases = phrases_in("en"), phrases_in(language)
    needed = {*english, *FACT_TAGS, *(f"has {a}" for a in Attribute), *(f"wish {wish}" for wish in Wish)}
    for name in (needed | {f"kind {kind}" for kind in Kind}) - {"proper words"}:
        assert set(re.findall(r"{\d}", phrases[name])) == set(re.findall(r"{\d}", english[name]))
    assert len(phrases["weekdays"].split(", ")) == 7


MARKUP = [
    "[1]",
    "\n\n",
    "**",
    "<b>",
    "](http://x.example)",
    "`",
    "\\",
    "&lt;",
    "{0}",
    "\u2028",
    "_",
    "# ",
    "http://a.example/",
]
TEXTS = st.lists(st.sampled_from(MARKUP) | st.text(max_size=3), max_size=5).map("".join)


@settings(derandomize=True, deadline=None)
@given(TEXTS, TEXTS, st.sampled_from(sorted(languages())))
def test_map_text_stays_text(name, text, language):
    tags = dict.fromkeys([*(tags[0] for tags in FACT_TAGS.values()), "cuisine", "amenity", "name:en"], text)
    written = summary(SummaryEntry(place(tags, name, text), 50), anchor=text, extended=True, language=language)
    assert len(written.splitlines()) == 1
    assert re.findall(r"\[.*?]", written) == ["[0]"]
    tokens = MarkdownIt().parse(written)[1].children
    assert [token.type for token in tokens if token.type.startswith("strong")] == ["strong_open", "strong_close"]
    assert {token.type for token in tokens} <= {"text", "strong_open", "strong_close", "link_open", "link_close"}
    assert all(token.attrs["href"].startswith("http") for token in tokens if token.type == "link_open")


def test_a_list_of_the_best_gives_the_recorded_reasons():
    cathedral = place({"heritage": "1", "wikipedia": "de:Dom"})
    assert "Why it is notable: World Heritage Site, has a Wikipedia article." in summary(cathedral, query="famous")
    assert "notable" not in summary(cathedral) + summary(place(), query="famous")
