"""The parsers of addresses, opening hours, names and everyday wording."""

from datetime import UTC, datetime

from scripts.fuzz import Target
from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.places.addresses import address_parts
from thataway.places.folding import fold
from thataway.places.name_words import index_terms
from thataway.places.sources.osm.tagging import kind_of, record_of
from thataway.places.vocabulary.centres import find_centres
from thataway.places.vocabulary.hours import opening_at
from thataway.places.vocabulary.meanings import NOW
from thataway.places.vocabulary.needs import find_needs
from thataway.places.vocabulary.wording import read_wording

_AACHEN, _BEIJING = Point(50.776, 6.084), Point(39.9, 116.4)
_ALL_SAINTS = datetime(2027, 11, 1, 11, tzinfo=UTC)


def _query(data: bytes) -> None:
    text = data.decode(errors="replace")
    assert all(0 <= part.start < part.end <= len(text) for part in address_parts(text))
    wording = read_wording(fold(text).split())
    for start, end, *_ in (*wording.phrases, *find_needs(wording.words), *find_centres(wording.words)):
        assert 0 <= start < end <= len(wording.words)


def _hours(data: bytes) -> None:
    opening_at(NOW, data.decode(errors="replace"), _AACHEN, "DE", _ALL_SAINTS)


def _tags(data: bytes) -> None:
    lines = data.decode(errors="replace").splitlines()
    tags = {key: value for key, _, value in (line.partition("=") for line in lines)}
    record = record_of(PlaceId.at(_BEIJING), kind_of(tags, is_node=False), tags)
    assert 0 <= record.fame <= 1
    assert 0 <= record.prominence <= 1
    for name, _ in record.names:
        index_terms(name)


TARGETS = {
    "query": Target(
        _query,
        [
            "Flat 7, 3/58 Mill St, д. 2, корп. 3, 3º B, NP20 1AB 4丁目9番4号".encode(),
            b"cafes not vegan within 1.5 km of old town open on sunday from 9 to 11 am, get a key cut",
            "渋谷で自転車の修理 Fahrradreparatur nach 22 Uhr".encode(),
        ],
    ),
    "hours": Target(_hours, [b'Mo-Sa 07:00-22:00; Su,PH off; PH 18:00+ || "ask"', b"2027 Dec 24 sunrise-02:00"]),
    "tags": Target(
        _tags,
        [
            "name=경복궁 (きょう) 北海公园\nwikidata=Q12\nbuilding=yes\nheight=130\narchitect=X".encode(),
            b"name=A;B\namenity=embassy\ncountry=DK\nboundary=administrative\nadmin_level=9\ncuisine=a,b",
        ],
    ),
}
