"""The files of a place index.

`terms/` is a tantivy index that stores nothing: it turns words, tags and cells into record numbers. `rows.bin` has
one fixed-size row a record, with enough to choose among hits. A row points into `records.bin`, where the record
lies as a JSON card, then its shape, then its houses. `summary.json` holds the format and the towns.
"""

import struct

import numpy as np
import orjson
import tantivy
from numpy.typing import NDArray

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind
from thataway.places.record import Locality, Record

FORMAT = 5
TERMS, ROWS, RECORDS, SUMMARY = "terms", "rows.bin", "records.bin", "summary.json"

# Latitude, longitude, radius, prominence, fame, terms in the main name; then the offset and the lengths of the parts.
ROW = struct.Struct("<ddfffBQIII")
NUMBER_BITS = 32
_PROMINENCE_STEPS = 1000

TERM_FIELD, KEY_FIELD, TAG_FIELD, CELL_FIELD, RANK_FIELD = "term", "key", "tag", "cell", "rank"
LIFT_FIELD = "lift"
# A scored search multiplies by log2(2 + lift), so the most prominent place gains about a third.
_GREATEST_LIFT = 0.5


def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in (TERM_FIELD, KEY_FIELD, TAG_FIELD, CELL_FIELD):
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
    builder.add_unsigned_field(RANK_FIELD, fast=True)
    builder.add_float_field(LIFT_FIELD, fast=True)
    return builder.build()


def rank_of(record: Record, number: int) -> int:
    """Hits are ordered by this, so the most prominent come first and each brings its record's number."""
    return round(record.prominence * _PROMINENCE_STEPS) << NUMBER_BITS | number


def lift_of(record: Record) -> float:
    return round(_GREATEST_LIFT * record.prominence, 2)


def identity_tag(place_id: PlaceId) -> str:
    return f"@{place_id.origin}{place_id.number}"


def kind_tag(kind: Kind) -> str:
    return f"@{kind}"


def pack_card(record: Record) -> bytes:
    origin, number, _ = record.id
    card = (origin, number, record.kind, record.tags, record.names, record.categories)
    return orjson.dumps((*card, record.extent, record.locality, record.entrances), default=tuple)


def points_of(rows: memoryview) -> NDArray[np.float64]:
    """The latitude and longitude of every record, without a copy."""
    return np.frombuffer(rows, np.uint8).reshape(-1, ROW.size)[:, :16].view("<f8")


def unpack_record(rows: memoryview, records: memoryview, number: int) -> Record:
    lat, lng, radius_m, prominence, fame, _, start, card_size, shape_size, houses_size = ROW.unpack_from(
        rows, number * ROW.size
    )
    shape_start = start + card_size
    houses_start = shape_start + shape_size
    card = orjson.loads(records[start:shape_start])
    origin, osm_number, kind, tags, names, categories, extent, locality, entrances = card
    return Record(
        PlaceId(Origin(origin), osm_number, Point(lat, lng)),
        Kind(kind),
        tags,
        names,
        categories,
        prominence,
        radius_m,
        extent and Box(*extent),
        Locality(*locality),
        tuple([Point(*entrance) for entrance in entrances]),
        records[shape_start:houses_start],
        records[houses_start : houses_start + houses_size],
        fame,
    )
