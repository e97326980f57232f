"""The parsers of manifests, archives, catalogues and map files."""

import io
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import orjson
import shapely

from scripts.fuzz import Target
from thataway.core.progress import no_progress
from thataway.core.text import clean
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire.catalogue import read_catalogue
from thataway.regions.acquire.feed_choice import choose_feeds
from thataway.regions.acquire.geofabrik import read_index
from thataway.regions.build.assembly import assemble
from thataway.regions.build.inputs import MapData
from thataway.regions.listing import area_km2
from thataway.regions.store import archive
from thataway.regions.store.commands import Command
from thataway.regions.store.manifest import MapSource

_MANIFEST = b"""{"release": "0.1.0", "built_at": "2027-01-02T00:00:00Z", "coverage": "POLYGON ((0 0, 1 0, 1 1, 0 0))",
"sources": [{"kind": "url", "location": "http://a/b.pbf", "label": "b", "boundary": "POLYGON ((0 0, 1 0, 1 1, 0 0))"}],
"feeds": [{"name": "b", "location": "http://a/b", "live": ["c"], "error": "b", "kept_as": "source/extract.osm.pbf"}],
"files": {"source/extract.osm.pbf": {"size": 0, "crc32": 0}}}"""
_CATALOGUE = b"""id,data_type,entity_type,provider,status,static_reference,urls.direct_download,redirect.id,\
location.country_code,location.municipality,location.bounding_box.minimum_latitude,\
location.bounding_box.maximum_latitude,location.bounding_box.minimum_longitude,location.bounding_box.maximum_longitude
a,gtfs,,A,deprecated,,http://a/a,b,DE,Aachen,50,51,6,7
b,gtfs,,Germany aggregate,active,,http://a/b#c,,DE,,40,60,0,20
c,gtfs_rt,tu,A,active,a,http://a/c
"""
_INDEX = b"""{"features": [{"properties": {"name": "A (b)", "urls": {"pbf": "http://a/b/b-latest.osm.pbf"}},
"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}}]}"""
_MAP = b"""<osm version="0.6"><bounds minlat="50" minlon="6" maxlat="50.1" maxlon="6.1"/>
<node id="-1" lat="50" lon="6"/><node id="2" lat="50" lon="6.01"/><node id="3" action="delete" lat="5" lon="6"/>
<way id="1"><nd ref="-1"/><nd ref="2"/><tag k="highway" v="path"/></way><remark>runtime remark: a</remark></osm>"""


def _zipped(manifest: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as written:
        written.writestr("a/manifest.json", manifest)
        written.writestr("a/source/extract.osm.pbf", b"")
    return packed.getvalue()


def _archive(data: bytes) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "a.zip").write_bytes(data)
        manifest = archive.unpack(path, Path(folder) / "out", no_progress)
    assert manifest == manifest.public()
    assert all(clean(feed.name) == feed.name for feed in manifest.feeds)
    area_km2(manifest)


def _catalogue(data: bytes) -> None:
    choice = choose_feeds(read_catalogue(data), shapely.box(6, 50.7, 6.2, 50.8), _gazetteer(), Command("add"))
    assert all(entry.feed.catalogue_id == entry.id for entry, _ in choice.chosen)


def _index(data: bytes) -> None:
    try:
        index = orjson.loads(data)
    except orjson.JSONDecodeError:
        return
    assert all(clean(extract.name) == extract.name for extract in read_index(index))


def _map(data: bytes) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "map").write_bytes(data)
        source = MapSource(kind="file", location=str(path), label="map")
        assert assemble([MapData(path, (source,))], Path(folder), no_progress).shape.area


_gazetteer = cache(Gazetteer)

TARGETS = {
    "manifest": Target(lambda data: _archive(_zipped(data)), [_MANIFEST]),
    "archive": Target(_archive, [_zipped(_MANIFEST)]),
    "catalogue": Target(_catalogue, [_CATALOGUE]),
    "index": Target(_index, [_INDEX]),
    "map": Target(_map, [_MAP]),
}
