"""A loopback mirror of Overture, laid out and served as its documentation and the `overturemaps` package expect."""

import io
import re
import threading
import time
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely

from tests.support.loopback import Answer, Loopback

THEMES = {"place": "places", "address": "addresses", "segment": "transportation"}
BUCKET = "overturemaps-us-west-2"

_TEXT, _NUMBER = pa.string(), pa.float64()
_TEXTS = pa.list_(_TEXT)
_BOX = pa.struct(dict.fromkeys(("xmin", "xmax", "ymin", "ymax"), _NUMBER))
_NAMES = pa.struct({"primary": _TEXT, "common": pa.map_(_TEXT, _TEXT)})
_WHEN = pa.struct({"during": _TEXT, "heading": _TEXT, "using": _TEXTS, "recognized": _TEXTS, "mode": _TEXTS})


def _rules(**fields):
    return pa.list_(pa.struct({**fields, "between": pa.list_(_NUMBER)}))


SCHEMAS = {
    "place": {
        "confidence": _NUMBER,
        "operating_status": _TEXT,
        "names": _NAMES,
        "taxonomy": pa.struct({"primary": _TEXT, "hierarchy": _TEXTS}),
        "addresses": pa.list_(pa.struct(dict.fromkeys(("freeform", "locality", "postcode"), _TEXT))),
        "websites": _TEXTS,
        "phones": _TEXTS,
        "brand": pa.struct({"wikidata": _TEXT, "names": _NAMES}),
    },
    "address": dict.fromkeys(("street", "number", "unit", "postcode", "postal_city"), _TEXT),
    "segment": {
        "subtype": _TEXT,
        "class": _TEXT,
        "names": _NAMES,
        "connectors": pa.list_(pa.struct({"connector_id": _TEXT, "at": _NUMBER})),
        "routes": _rules(ref=_TEXT),
        "subclass_rules": _rules(value=_TEXT),
        "road_flags": _rules(values=_TEXTS),
        "road_surface": _rules(value=_TEXT),
        "access_restrictions": _rules(access_type=_TEXT, when=_WHEN),
        "speed_limits": _rules(max_speed=pa.struct({"value": pa.int32(), "unit": _TEXT}), when=_WHEN),
        "prohibited_transitions": _rules(
            sequence=pa.list_(pa.struct({"connector_id": _TEXT, "segment_id": _TEXT})), final_heading=_TEXT, when=_WHEN
        ),
    },
}


def table_of(type, rows):
    return pa.Table.from_pylist(rows, pa.schema({"id": _TEXT, "geometry": pa.binary(), "bbox": _BOX, **SCHEMAS[type]}))


def _row(shape, **fields):
    box = dict(zip(("xmin", "ymin", "xmax", "ymax"), shape.bounds, strict=True))
    return {"id": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{shape}{fields}")), "geometry": shape.wkb, "bbox": box, **fields}


def place(point, name, category, **fields):
    """`category` is its hierarchy, such as "food_and_drink restaurant thai_restaurant"."""
    taxonomy = {"primary": category.split()[-1], "hierarchy": category.split()}
    usual = {"confidence": 0.9, "operating_status": "open", "names": {"primary": name}, "taxonomy": taxonomy}
    return _row(shapely.Point(point.lng, point.lat), **usual | fields)


def address(point, number, street, **fields):
    return _row(shapely.Point(point.lng, point.lat), number=number, street=street, **fields)


def segment(town, marks, road_class="residential", name=None, **fields):
    """A segment through the marks of a ToyMap, with a connector at each. Its ID is its marks."""
    points = [town[mark] for mark in marks]
    along = [0]
    for start, end in zip(points, points[1:], strict=False):  # noqa: RUF007
        along.append(along[-1] + start.distance_to(end))
    connectors = [{"connector_id": mark, "at": metres / along[-1]} for mark, metres in zip(marks, along, strict=True)]
    usual = {"id": marks, "subtype": "road", "class": road_class, "connectors": connectors, "names": {"primary": name}}
    return _row(shapely.LineString([(point.lng, point.lat) for point in points]), **usual | fields)


class OvertureMirror:
    """Each type is given as rows, a table or a Parquet file. `bytes_per_s` is shared by all answers."""

    def __init__(self, release="2026-09-23.1", rows_per_group=1000, latency_s=0, bytes_per_s=None, **rows):
        self.latency_s, self._bytes_per_s, self._rows_per_group = latency_s, bytes_per_s, rows_per_group
        self._line = threading.Lock()
        self.sent_bytes = 0
        self.publish(release, **rows)
        self.server = Loopback(self.respond)
        self.url = self.server.url

    def publish(self, release, **rows):
        """Replaces the release, as Overture deletes an old one."""
        files, listed = {}, []
        for type, theme in THEMES.items():
            path = f"release/{release}/theme={theme}/type={type}/part-00000-c000.zstd.parquet"
            files[f"/{path}"] = self._file(type, rows.get(type, []))
            table = pq.read_table(pa.BufferReader(files[f"/{path}"]), columns=["bbox"])
            edges = {"xmin": pc.min, "ymin": pc.min, "xmax": pc.max, "ymax": pc.max}
            box = {edge: pick(pc.struct_field(table["bbox"], edge)).as_py() or 0.0 for edge, pick in edges.items()}
            aws = {"href": f"https://{BUCKET}.s3.us-west-2.amazonaws.com/{path}"}
            aws["alternate"] = {"s3": {"href": f"s3://{BUCKET}/{path}"}}
            listed.append({"type": "Feature", "collection": type, "bbox": box, "assets": {"aws": aws}})
        files[f"/{release}/collections.parquet"] = _parquet(pa.Table.from_pylist(listed))
        files["/catalog.json"] = b'{"type": "Catalog", "latest": "%b"}' % release.encode()
        self.files = files

    def _file(self, type, rows):
        if isinstance(rows, Path):
            return rows.read_bytes()
        table = table_of(type, rows) if isinstance(rows, list) else rows
        return _parquet(table, row_group_size=self._rows_per_group, compression="zstd")

    def respond(self, asked):
        time.sleep(self.latency_s)
        body, status, headers = self.files.get(asked.path), 200, {}
        if body is None:
            return Answer(b"<Error><Code>NoSuchKey</Code></Error>", 404)
        if asked.method == "HEAD":
            return Answer(body, headers={"Accept-Ranges": "bytes"})
        if span := re.fullmatch(r"bytes=(\d*)-(\d*)", asked.headers.get("range", "")):
            start = int(span[1]) if span[1] else max(0, len(body) - int(span[2]))
            end = min(len(body), int(span[2]) + 1) if span[1] and span[2] else len(body)
            body, status, headers = body[start:end], 206, {"Content-Range": f"bytes {start}-{end - 1}/{len(body)}"}
        with self._line:
            self.sent_bytes += len(body)
            time.sleep(len(body) / self._bytes_per_s if self._bytes_per_s else 0)
        return Answer(body, status, headers)

    def close(self):
        self.server.close()


def _parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()
