"""Assembles a region's map sources into the one extract that the builders read, and works out its coverage."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.progress import Progress
from thataway.regions.build import extract
from thataway.regions.build.inputs import MapData
from thataway.regions.build.osm_files import OsmFile, examine, require_nodes_of_ways
from thataway.regions.build.outline import as_text, outline
from thataway.regions.store.manifest import MapSource

_SHARE_OF_EXAMINING = 0.4


def assemble(maps: Sequence[MapData], work: Path, progress: Progress) -> MapData:
    """The result never changes, so it may be hard-linked."""
    if len(maps) == 1 and maps[0].coverage:
        return maps[0]
    folder = Path(tempfile.mkdtemp(dir=work))
    files, sources, areas = list[OsmFile](), list[MapSource](), list[BaseGeometry]()
    for position, data in enumerate(maps):
        file = OsmFile(data.path, data.sources[0].label)
        if data.coverage:
            sources += data.sources
            area = data.shape
        else:
            file, source, area = _prepare(file, data.sources[0], position, folder / str(position), progress)
            sources.append(source)
        files.append(file)
        areas.append(area)
    path = folder / "extract.osm.pbf"
    if len(files) > 1:
        progress("Joining the sources", 0)
        extract.merge(files, path)
        progress("Joining the sources", 1)
    elif sources[0].kind == "file" and files[0].path == maps[0].path:
        shutil.copyfile(files[0].path, path)  # The user may change their file later.
    else:
        path = files[0].path
    return MapData(path, tuple(sources), as_text(shapely.union_all(areas)))


def _prepare(
    file: OsmFile, source: MapSource, position: int, scratch: Path, progress: Progress
) -> tuple[OsmFile, MapSource, BaseGeometry]:
    """The normalised and clipped file, the source with the date of its data, and the area that it covers."""
    stage = f"Reading {source.label}"
    scratch.mkdir()
    progress(stage, 0)
    state = examine(file, scratch)
    progress(stage, _SHARE_OF_EXAMINING)
    file = extract.normalise(file, state, position, scratch)
    if source.kind != "geofabrik":
        require_nodes_of_ways(file, state, scratch)
    area = shapely.from_wkt(source.boundary) if source.boundary else outline(file, state.stated_box, scratch)
    if source.clipped:
        file = extract.clip(file, area, scratch)
    progress(stage, 1)
    return file, source.model_copy(update={"data_date": state.data_date or source.data_date}), area
