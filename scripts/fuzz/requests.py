"""The parsers of what a caller sends."""

import base64
import binascii
import zlib
from contextlib import suppress

import orjson

from scripts.fuzz import Target
from thataway.core import polyline
from thataway.core.errors import ThatawayError
from thataway.core.ids import PlaceId
from thataway.core.text import clean
from thataway.links.google_ids import rough_position
from thataway.links.link import Link
from thataway.links.parsing import read_url
from thataway.places.coordinates import parse_point
from thataway.places.plus_codes import find_plus_code
from thataway.routes.analysis.tokens import read_token
from thataway.services.link_search import stated_pin
from thataway.tools.common.validation import read_request
from thataway.tools.registry import TOOLS


def _link(data: bytes) -> None:
    link = read_url(data.decode(errors="replace"))
    if isinstance(link, Link):
        assert clean(link.text) == link.text
        rough_position(link.google_id)
        stated_pin(link)


def _codes(data: bytes) -> None:
    """Also with a valid checksum, which a fuzzer would never find."""
    place_id = "tw" + base64.urlsafe_b64encode(data + binascii.crc_hqx(data, 0xFFFF).to_bytes(2)).decode()
    token = "rt1" + base64.urlsafe_b64encode(data + zlib.crc32(data).to_bytes(4)).decode().rstrip("=")
    text = data.decode(errors="replace")
    for parse, sealed in ((PlaceId.parse, place_id), (read_token, token), (polyline.decode, text)):
        for given in (text, sealed):
            with suppress(ThatawayError):
                parse(given)


def _position(data: bytes) -> None:
    text = data.decode(errors="replace")
    code = find_plus_code(text)
    if point := parse_point(text) or (code and code.point()):
        assert abs(point.lat) <= 90
        assert abs(point.lng) <= 180


def _arguments(data: bytes) -> None:
    with suppress(orjson.JSONDecodeError):
        sent = orjson.loads(data)
        for tool in TOOLS.values():
            try:
                read_request(tool.request, sent)
            except ThatawayError as error:
                assert clean(str(error)) == str(error)  # noqa: PT017


_MAPS = b"https://www.google.com/maps"
TARGETS = {
    "link": Target(
        _link,
        [
            _MAPS
            + b"/place/Cafe/@1.5,2.5,17z/data=!4m7!1m2!2m1!1sx!3m6!1s0x14de17:0x410262!8m2!3d35.17!4d33.36!19sChIJ",
            _MAPS + b"/dir/A/B/data=!2m2!1d2.5!2d1.5?destination_place_id=ChIJAAAAAAAAAAAAAAAAAAAAAAA",
            _MAPS + b"/embed?pb=!1m3!1d3.1!2d2.5!3d1.5!1s0x1:0x2!2zQ2FmZQ",
            _MAPS + b"/search/?api=1&query=CWC8%2BR9&center=37.4,-122.1&ftid=0x1:0x2",
            b"Cafe https://www.google.com/url?q=https://maps.google.de/?q=loc:1.5,2.5(Name)",
        ],
    ),
    "codes": Target(_codes, [b"n" + bytes(15), bytes([0, 2, 2, 26, 2, 2, 2, 26, 4, 2, 2]), b"_p~iF~ps|U_ulLnnqC"]),
    "position": Target(_position, ["48°51'30\"N 2°17'40\"E".encode(), b"lat 1.5, lng -2.5", b"849VCWC8+R9 Town"]),
    "arguments": Target(
        _arguments,
        [
            b'{"textQuery":"a","locationBias":{"circle":{"center":{"latitude":1,"longitude":2},"radiusMeters":3}}}',
            b'{"origin":"{\\"address\\":\\"a\\"}","destination":{"placeId":"b"},"arrivalTime":"2030-06-01T08:30:00Z"}',
            b'{"location":{"address":"a"},"date":{"year":2030,"month":2,"day":3},"hour":0,"capabilities":["POLLEN"]}',
            b'{"queries":[{"text":"a"}],"regionCode":"us","urls":"[\\"a\\"]"}',
        ],
    ),
}
