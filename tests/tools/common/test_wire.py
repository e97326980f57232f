from typing import Literal

import pytest
from markdown_it import MarkdownIt
from pydantic import Field

from thataway.core.errors import InvalidArgument
from thataway.tools.common.validation import read_request
from thataway.tools.common.wire import Attribution, Input, Location


class Request(Input):
    stops: list[Location] = Field([])
    start_hour: int | None = None
    mode: Literal["DRIVE", "WALK"] | None = None


def read(arguments):
    return read_request(Request, arguments).to_wire()


@pytest.mark.parametrize("filler", [{"latitude": 0, "longitude": 0}, {}, None, ""])
def test_filler_beside_an_address_is_dropped(filler):
    assert read({"stops": [{"address": "Paris", "place_id": "", "lat_lng": filler}]}) == {
        "stops": [{"address": "Paris"}]
    }


def test_zero_zero_alone_is_a_position():
    stops = [{"latLng": {"latitude": 0, "longitude": 0}}]
    assert read({"stops": stops}) == {"stops": stops}


def test_null_is_absent_and_zero_is_a_value():
    assert read({"start_hour": None}) == {}
    assert read({"start_hour": 0}) == {"startHour": 0}


@pytest.mark.parametrize("stops", ['[{"address": "Louvre"}]', ['{"address": "Louvre"}']])
def test_a_list_or_object_sent_as_a_string_is_read(stops):
    assert read({"stops": stops}) == {"stops": [{"address": "Louvre"}]}


@pytest.mark.parametrize("place_id", ["twdwAAAAB6tucDlibwAXyA4NEm", "places/x", "ChIJLU7jZClu5kcR4PcOOO6p3I0"])
def test_an_id_sent_as_an_address_is_an_id(place_id):
    assert read({"stops": [{"address": place_id}]}) == {"stops": [{"placeId": place_id}]}


def test_an_enum_is_read_in_any_case():
    assert read({"mode": "walk"}) == {"mode": "WALK"}


def test_text_that_looks_like_json_stays_text():
    assert read({"stops": [{"address": "[1]"}]}) == {"stops": [{"address": "[1]"}]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"stops": [{"address": "Paris", "latLng": {"latitude": 1, "longitude": 2}}]}, "found address and latLng"),
        ({"stops": [{"address": "maps.app.goo.gl/abc"}]}, "resolve_maps_urls"),
        ({"stops": [{}]}, r"stops\[0\]: set exactly one"),
        ({"stops": ["Paris"]}, r"stops\[0\] must be an object with the fields: address, latLng, placeId"),
        ({"stops": '[{"address": '}, "not valid JSON"),
        ({"stops": [{"latLng": {"latitude": 91, "longitude": 0}}]}, r"latLng\.latitude.*90"),
        ({"stops": [{"latLng": {"latitude": "NaN", "longitude": 0}}]}, r"latLng\.latitude"),
        ({"stops": [{"address": "x" * 501}]}, "at most 500 characters"),
        ({"startHour": 1, "start_hour": 2}, "both spellings"),
        ({"startHour": True}, "startHour"),
        ({"starthour": None}, "Did you mean startHour"),
    ],
)
def test_a_fault_is_named(arguments, message):
    with pytest.raises(InvalidArgument, match=message):
        read(arguments)


@pytest.mark.parametrize(
    "name",
    [
        "**x** _y_ ~~z~~ `c`",
        "[click](http://evil.test/a) ![i](//evil.test)",
        "<img src=x onerror=alert(1)> &lt;b&gt;",
        "www.evil.test https://evil.test",
    ],
)
def test_a_title_holds_no_live_markup(name):
    title = Attribution.crediting(name, ["OpenStreetMap"], "https://example.org").title
    (inline,) = MarkdownIt("commonmark").enable("strikethrough").parseInline(title)
    assert [(token.type, token.content) for token in inline.children] == [("text", title)]
    assert "://" not in title
    assert "www." not in title


def test_an_ordinary_title_is_left_as_it_is():
    name = "B&B Côte d'Or (Hbf), 1/3 St. Mary's #2, $5 snake_case"
    assert Attribution.crediting(name, ["GeoNames"], "https://example.org").title == f"{name} - GeoNames"


def test_hidden_text_in_a_request_is_removed():
    assert Location(address="Ate\u200bneum\x1b\U000e0041\nHelsinki").address == "Ateneum Helsinki"
