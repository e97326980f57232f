import json
from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.links.google import MAPS
from tests.support.shared import shared
from thataway.core.errors import InvalidArgument
from thataway.links.link import Link, ShortLink
from thataway.links.parsing import read_url
from thataway.links.unwrapping import MAX_URL_LENGTH

MUSEUM, MUSEUM_ID = "0x14de1751bc94bcd9:0x6e455e53737055d9", "ChIJ2byUvFEX3hQR2VVwc1NeRW4"
CAFE, CAFE_ID = "0x89c2599b5a24d7fd:0x9e354f6cf514b9fc", "ChIJ_dckWptZwokR_LkU9WxPNZ4"
PLACE = f"{MAPS}/place/The+Museum/@35.1,33.2,17z/data=!4m5!3m4!1s{MUSEUM}!8m2!3d35.17!4d33.35"
EARLIER_CAFE = f"!1m6!3m5!1s{CAFE}!2sCafe!8m2!3d40.72!4d-73.98"


def test_a_place_link_gives_its_pin_apart_from_its_view():
    assert read_url(PLACE) == Link("The Museum", MUSEUM_ID, pin=(35.17, 33.35), view=(35.1, 33.2))


@pytest.mark.parametrize(
    "pasted",
    [
        f" <{PLACE}>\r\n",
        f"{PLACE}.",
        f"Cyprus Museum\nMouseiou 1, Nicosia\n{PLACE}",
        f"Meet me at {PLACE} at eight",
        f"[The museum]({PLACE})",
        f"{PLACE}?hl=en&amp;entry=ttu#top",
        PLACE.removeprefix("https://www."),
        PLACE.replace("https://www.google.com", "HTTP://WWW.Google.co.uk"),
        PLACE.replace("/maps/", "/maps/u/1/"),
        PLACE.replace("!", "%21").replace("@", "%40").replace(",", "%2C").replace("9:0x", "9%3A0x"),
        f"https://www.google.com/url?sa=t&q={quote(PLACE)}",
        f"https://consent.google.de/m?continue={quote(PLACE)}",
        f"https://www.google.com/sorry/index?continue={quote(PLACE)}&q=abc",
        f"https://maps.app.goo.gl/?link={quote(f'https://consent.google.com/ml?continue={quote(PLACE)}')}",
    ],
)
def test_a_link_reads_the_same_however_it_was_pasted_or_wrapped(pasted):
    assert read_url(pasted) == read_url(PLACE)


def test_two_links_in_one_text_are_refused_and_not_read_as_one():
    with pytest.raises(InvalidArgument, match="several links"):
        read_url(f"https://maps.google.com/?q=1.5,2.5 {PLACE}")


@pytest.mark.parametrize(
    ("rest", "google_id", "pin"),
    [
        (f"Museum/data=!4m12{EARLIER_CAFE}!3m4!1s{MUSEUM}!8m2!3d35.17!4d33.35", MUSEUM_ID, (35.17, 33.35)),
        (f"Cafe/data=!4m12{EARLIER_CAFE}!3m4!1s{MUSEUM}!8m2!3d35.17!4d33.35", MUSEUM_ID, (35.17, 33.35)),
        (f"Museum/data=!4m9{EARLIER_CAFE}!3m1!1s{MUSEUM}", MUSEUM_ID, None),
        (f"Museum/data=!4m11{EARLIER_CAFE}!3m3!8m2!3d35.17!4d33.35", "", (35.17, 33.35)),
        (f"Museum/data=!4m12{EARLIER_CAFE}", "", None),
        (f"Cafe/data=!4m12{EARLIER_CAFE}", CAFE_ID, (40.72, -73.98)),
        (f"Cafe/data=!4m9{EARLIER_CAFE}!3m1!1s0x0:0x9e354f6cf514b9fc", CAFE_ID, (40.72, -73.98)),
        (f"Museum/data=!3m1!5s{CAFE}!4m2!3m1!1s{MUSEUM}", MUSEUM_ID, None),
        (f"Museum/data=!4m5!3m4!1s{MUSEUM}!8m2!3d135.17!4d33.35", MUSEUM_ID, None),
        (f"Museum/data=!4m6!3m5!1s{MUSEUM}!8m2!3d35.1717252!4d3", MUSEUM_ID, None),
        (f"Museum/data=!4m6!3m5!1s{MUSEUM[:-6]}", "", None),
    ],
)
def test_only_the_named_place_gives_the_id_and_the_pin(rest, google_id, pin):
    link = read_url(f"{MAPS}/place/{rest}")
    assert (link.google_id, link.pin) == (google_id, pin)


@pytest.mark.parametrize(
    ("rest", "text", "google_id", "pin"),
    [
        ("?q=48,2", "", "", (48, 2)),
        ("?q=loc:48.5,+2.5", "", "", (48.5, 2.5)),
        ("?q=48.5,2.5+(My+Shop)", "My Shop", "", (48.5, 2.5)),
        ("?q=My+Shop@48.5,2.5", "My Shop", "", (48.5, 2.5)),
        ("?q=Route+66,+12,+13", "Route 66, 12, 13", "", None),
        ("?q=Museum&query_place_id=broken", "Museum", "", None),
        ("?daddr=Markt+1,+Aachen&saddr=Current+Location", "Markt 1, Aachen", "", None),
        ("/place/AC%2FDC+Lane", "AC/DC Lane", "", None),
        ("/place/@home+Hotel/@1.5,2.5,17z", "@home Hotel", "", None),
        (f"/place/data=!4m2!3m1!1s{MUSEUM}", "", MUSEUM_ID, None),
        (f"/dir//''/data=!4m7!4m6!1m1!4e2!1m2!1m1!1s{MUSEUM}!3e0", "", MUSEUM_ID, None),
        (f"/dir//Museum/data=!4m8!4m7!1m0!1m5!1m1!1s{MUSEUM}!2m2!1d33.35!2d35.17", "Museum", MUSEUM_ID, (35.17, 33.35)),
        (f"/dir/?api=1&destination=Museum&destination_place_id={MUSEUM_ID}", "Museum", MUSEUM_ID, None),
        (f"/@?api=1&map_action=shortlist&place_ids={MUSEUM_ID}", "", MUSEUM_ID, None),
        (f"/embed/v1/place?key=k&q=place_id:{MUSEUM_ID}", "", MUSEUM_ID, None),
        (f"/embed?pb=!3m3!1m2!1s{MUSEUM}!2sWow*21+Museum!5e0!3m2!1sen!2sus", "Wow! Museum", MUSEUM_ID, None),
        (f"/embed?pb=!3m3!1m2!1s{MUSEUM}!2zQ2Fmw6k!5e0", "Café", MUSEUM_ID, None),
    ],
)
def test_rarer_forms_give_what_they_carry(rest, text, google_id, pin):
    assert read_url(MAPS + rest)[:3] == (text, google_id, pin)


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        (f"{MAPS}?saddr=A&daddr=B", "several stops"),
        (f"{MAPS}?daddr=A+to:B", "several stops"),
        (f"{MAPS}/dir/?api=1&destination=A&waypoints=B", "several stops"),
        (f"{MAPS}/dir/''/''/data=!4m8!4m7!1m2!1m1!1s{CAFE}!1m2!1m1!1s{MUSEUM}!3e0", "several stops"),
        (f"{MAPS}/embed?pb=!4m11!3e0!4m3!3m2!1d40.7!2d-73.9!4m5!1s{CAFE}!2sCafe", "several stops"),
        (f"{MAPS}/embed?pb=!1m3!1d1111.0!2d10.2!3d56.1!5e0", "part of the map"),
        (f"{MAPS}/@35.1,33.2,3a,75y/data=!4m5!3m4!1s{MUSEUM}!8m2!3d35.17!4d33.35", "part of the map"),
        (f"{MAPS}/place/@35.1,33.2,17z", "part of the map"),
        ("https://maps.google.com/?ll=35.1,33.2&z=9", "part of the map"),
        (MAPS, "part of the map"),
        (f"{MAPS}/placelists/list/abc", "a list"),
        (f"{MAPS}/@?api=1&map_action=shortlist&place_ids={MUSEUM_ID},{CAFE_ID}", "a list"),
        (f"{MAPS}?cid=123", "CID"),
        (f"{MAPS}/place//data=!4m2!3m1!1s0x0:0x6e455e53737055d9", "CID"),
        (f"{MAPS}?q=place_id:ChIJ2by", "damaged"),
        (f"{MAPS}/contrib/123/reviews", "not one to a place"),
        ("https://www.google.com/search?q=pizza", "not one to a place"),
        ("https://www.google.com.example/maps?q=1,2", "not a Google Maps link"),
        ("https://maps.app.goo.gl@shop.example/abc", "not a Google Maps link"),
        ("https://maps.app.goo.gl:8443/abc", "not a Google Maps link"),
        ("https://maps.app.goo.gl/a/../b", "not a Google Maps link"),
        ("https://goo.gl/abc", "not a Google Maps link"),
        ("https://www.google.com/url?q=https://shop.example/", "not a Google Maps link"),
        ("ftp://maps.app.goo.gl/abc", "not a Google Maps link"),
        ("https://[", "not a Google Maps link"),
        ("Eiffel Tower", "resolve_names"),
        ("", "not a Google Maps link"),
        ("google.com/url?q=" * 9 + PLACE, "wrapped"),
        pytest.param(PLACE + "x" * MAX_URL_LENGTH, "longer than", id="too long"),
    ],
)
def test_what_is_not_one_place_is_refused_with_the_reason(url, reason):
    with pytest.raises(InvalidArgument, match=reason):
        read_url(url)


@pytest.mark.parametrize(
    "pasted", ["http://maps.app.goo.gl/Ab1?g_st=ic", "maps.app.goo.gl/Ab1/", "MAPS.app.goo.gl/Ab1)."]
)
def test_a_short_link_becomes_https_without_its_tracking(pasted):
    assert read_url(pasted) == ShortLink("https://maps.app.goo.gl/Ab1")


PIECES = [
    *("/place/", "/dir/", "/search/", "/embed?pb=", "/@", "/data=", "?q=", "&ll=", "&ftid=", "&daddr=", "place_id:"),
    *("!4m9", "!1m3", "!1s", "!2s", "!2z", "!2m2", "!1d", "!2d", "!3d", "!4d", "!19s", MUSEUM, MUSEUM_ID),
    *("1.5", "-179.9", "999", "1e-7", "nan", "٣", ",", "(", ")", "%", "%00", "%ff", "+", "/", "|", "\n"),
]
pieces = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


def assert_sound(url):
    with suppress(InvalidArgument):
        link = read_url(url)
        if isinstance(link, Link):
            assert link.text or link.google_id or link.pin
            assert all(abs(point.lat) <= 90 and abs(point.lng) <= 180 for point in (link.pin, link.view) if point)


@settings(max_examples=400)
@given(st.text() | pieces.map(MAPS.__add__))
def test_any_text_gives_a_sound_link_or_a_refusal(url):
    assert_sound(url)


@pytest.mark.parametrize("opening", ["/place/x/data=", "?q=", "/embed?pb=", "/dir/"])
def test_the_longest_repetitive_links_are_read(opening):
    for piece in PIECES:
        assert_sound((MAPS + opening + piece * MAX_URL_LENGTH)[:MAX_URL_LENGTH])


def test_a_real_link_cut_short_never_gives_another_place_id():
    rows = map(json.loads, shared("cases/maps-urls.jsonl").read_text("utf-8").splitlines())
    for row in (row for row in rows if row["form"] == "place" and "derived_place_id" in row["expect"]):
        for end in (index for index, character in enumerate(row["url"]) if character == "!"):
            with suppress(InvalidArgument):
                assert read_url(row["url"][:end]).google_id in ("", row["expect"]["derived_place_id"])
