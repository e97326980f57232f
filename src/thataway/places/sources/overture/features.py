"""Overture's rows as index features, with their facts under OpenStreetMap's keys."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin
from thataway.core.text import clean
from thataway.places.record import House
from thataway.places.sources.osm.features import Address, Feature, Site
from thataway.places.sources.overture.landmarks import LandmarkLender
from thataway.places.sources.overture.taxonomy import tags_of

PLACE_COLUMNS = (
    *("id", "bbox", "confidence", "operating_status", "names.primary", "names.common", "taxonomy.hierarchy"),
    *("addresses", "websites", "phones", "brand.wikidata", "brand.names.primary"),
)
ADDRESS_COLUMNS = ("bbox", "street", "number", "postcode", "postal_city")
MIN_CONFIDENCE = 0.6
"""In a labelled US sample, 22% of the places below this were closed, and 7% of the rest."""

_CLOSED = pa.array(["permanently_closed", "temporarily_closed"])
_NUMBER_BYTES = 7
_DECIMALS, _DECIMALS_OF_A_VILLAGE = 6, 2
_HOUSE_NUMBER = r"(?P<number>\d{1,5}(?:[-/]\d{1,4})?[A-Za-z]?)"
_UNIT = r"(?:,.*| (?:#|(?:Ste|Suite|Unit|Apt|Fl|Bldg)\b).*)?"
_STREET_ADDRESSES = (
    re.compile(rf"{_HOUSE_NUMBER},? (?P<street>[^,#]*?[^\W\d]{{2}}[^,#]*?){_UNIT}"),
    re.compile(rf"(?P<street>[^\d,#]{{3,}}?),? (?:No\.? ?)?{_HOUSE_NUMBER}{_UNIT}"),
)

type _Located = Iterator[tuple[Point, Feature]]


def open_places(rows: pa.Table) -> pa.Table:
    """Without junk and closed places, the surest first."""
    is_closed = pc.is_in(rows["operating_status"].cast(pa.string()), _CLOSED)
    is_sure = pc.greater_equal(pc.fill_null(rows["confidence"], 1.0), MIN_CONFIDENCE)
    is_named = pc.is_valid(pc.struct_field(rows["names"], "primary"))
    return rows.filter(pc.and_(pc.and_not(is_sure, is_closed), is_named)).sort_by([("confidence", "descending")])


def place_sites(rows: pa.Table) -> _Located:
    """`rows` come from `open_places`."""
    landmarks = LandmarkLender()
    columns = (
        *(rows["id"], _field(rows, "names", "primary"), _field(rows, "names", "common")),
        *(_field(rows, "taxonomy", "hierarchy"), rows["websites"], rows["phones"], rows["addresses"]),
        *(_field(rows, "brand", "names", "primary"), _field(rows, "brand", "wikidata")),
        pc.fill_null(rows["confidence"], 1.0),
    )
    for point, gers, name, names, hierarchy, websites, phones, addresses, brand, brand_id, sure in _rows(rows, columns):
        facts = {
            "name": name,
            **{f"name:{language}": other for language, other in names or ()},
            "website": websites and websites[0],
            "phone": phones and phones[0],
            "brand": brand,
            "brand:wikidata": brand_id,
            **_address_tags(addresses),
        }
        tags = tags_of(tuple(hierarchy or ()), name) | {key: clean(value) for key, value in facts.items() if value}
        yield point, landmarks.lent_to(Site(Origin.OVERTURE.value, _number(gers), tags, Box(*point, *point), b"", sure))


def place_addresses(rows: pa.Table) -> _Located:
    """The addresses of places, which are all that there is in countries for which Overture has no address points."""
    for point, addresses in _rows(rows, [rows["addresses"]]):
        tags = _address_tags(addresses)
        if "addr:housenumber" in tags:
            parts = (tags[f"addr:{part}"] for part in ("street", "housenumber", "postcode", "city"))
            yield point, _address(point, *parts, is_tenant=True)


def address_points(rows: pa.Table) -> _Located:
    """One for each building: the flats of a block are rows of their own."""
    rows = rows.filter(pc.field("street").is_valid() & pc.field("number").is_valid())
    keys = {name: rows[name] for name in ("street", "number", "postcode")}
    # Two villages may have the same address, and no postcode to tell them apart.
    keys |= {edge: pc.round(_field(rows, "bbox", edge), _DECIMALS_OF_A_VILLAGE) for edge in ("xmin", "ymin")}
    numbered = pa.table(keys | {"row": pa.arange(0, len(rows))})
    rows = rows.take(numbered.group_by(list(keys)).aggregate([("row", "min")])["row_min"])
    for point, *parts in _rows(rows, [rows[name] for name in ADDRESS_COLUMNS[1:]]):
        yield point, _address(point, *parts, is_tenant=False)


def street_sites(segments: pa.Table) -> _Located:
    named = segments.filter((pc.field("subtype") == "road") & pc.field("names", "primary").is_valid())
    columns = (named["id"], named["class"], _field(named, "names", "primary"), _field(named, "names", "common"))
    for point, gers, road_class, name, names, wkb, box in _rows(named, (*columns, named["geometry"], named["bbox"])):
        tags = {f"name:{language}": clean(other) for language, other in names or ()}
        tags |= {"highway": road_class or "road", "name": clean(name)}
        extent = Box(box["ymin"], box["xmin"], box["ymax"], box["xmax"])
        yield point, Site(Origin.OVERTURE_STREET.value, _number(gers), tags, extent, wkb)


def _field(rows: pa.Table, column: str, *path: str) -> pa.ChunkedArray:
    return pc.struct_field(rows[column], list(path))


def _rows(rows: pa.Table, columns: Sequence[pa.ChunkedArray]) -> Iterator[tuple[Any, ...]]:
    """Each row's position and values. A point's `bbox` holds it to a metre, which spares downloading its geometry."""
    south, north, west, east = (_field(rows, "bbox", edge).to_numpy() for edge in ("ymin", "ymax", "xmin", "xmax"))
    lats, lngs = (
        ((low.astype(float) + high) / 2).round(_DECIMALS).tolist() for low, high in ((south, north), (west, east))
    )
    return zip(map(Point, lats, lngs), *(column.to_pylist() for column in columns), strict=True)


def _address_tags(addresses: Sequence[dict[str, Any]] | None) -> dict[str, str]:
    if not addresses:
        return {}
    first = addresses[0]
    tags = {"addr:postcode": first["postcode"] or "", "addr:city": first["locality"] or ""}
    line = (first["freeform"] or "").strip()
    if found := next(filter(None, (form.fullmatch(line) for form in _STREET_ADDRESSES)), None):
        return tags | {"addr:street": found["street"], "addr:housenumber": found["number"]}
    return tags | {"addr:street": line}


def _address(point: Point, *parts: str | None, is_tenant: bool) -> Address:
    street, number, postcode, town = (clean(part or "") for part in parts)
    house = House(Origin.OVERTURE.value, _number(f"{street} {number}"), *point, number, postcode, _cased(town), False)
    return Address(_cased(street), house, is_tenant)


def _cased(name: str) -> str:
    """Many address registers are written in capitals."""
    return " ".join(map(str.capitalize, name.split())) if name.isupper() else name


def _number(identity: str) -> int:
    return int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=_NUMBER_BYTES).digest())
