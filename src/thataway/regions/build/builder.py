"""Builds an edition of a region beside the live one, and swaps it in. The caller is the storage's writer."""

import os
import shutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import shapely

from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.imports import import_lock
from thataway.core.progress import Progress
from thataway.places.index.build import build_index
from thataway.regions.build import extract
from thataway.regions.build.base_map import build_base_map
from thataway.regions.build.osm_files import OsmFile, examine
from thataway.regions.build.outline import as_text, outline
from thataway.regions.store.formats import FORMATS
from thataway.regions.store.manifest import (
    BASE_MAP,
    EXTRACT,
    FEEDS,
    PLACES,
    STREETS,
    TIMETABLES,
    Checksum,
    Feed,
    Manifest,
    MapSource,
)
from thataway.regions.store.storage import Storage
from thataway.routes.streets.build import build_streets
from thataway.routes.transit.feeds import FeedReport, FeedSource


class MapData(NamedTuple):
    """A file at hand, and the sources that it stands for: one, or all those of a region that it was kept in."""

    path: Path
    sources: tuple[MapSource, ...]
    coverage: str | None = None
    """Set for the extract of a built region, which is clean already."""


class FeedData(NamedTuple):
    feed: Feed
    path: Path | None
    """A zip file; None if the feed could not be had."""


class Materials(NamedTuple):
    maps: Sequence[MapData]
    feeds: Sequence[FeedData] = ()
    follows_catalogue: bool = False
    unchanged_from: Path | None = None
    """A sound edition with the same map, whose place index and street graph need not be built again."""

    @classmethod
    def kept_in(cls, edition: Path, manifest: Manifest) -> "Materials":
        feeds = [FeedData(feed, edition / feed.kept_as if feed.kept_as else None) for feed in manifest.feeds]
        return cls([MapData(edition / EXTRACT, manifest.sources, manifest.coverage)], feeds, manifest.follows_catalogue)


def build_region(storage: Storage, name: str, materials: Materials, clock: Clock, progress: Progress) -> Manifest:
    edition = storage.new_edition(name)
    (edition / EXTRACT).parent.mkdir()
    sources, coverage_text = _assemble(materials.maps, edition / EXTRACT, storage.work, progress)
    coverage = Coverage(shapely.from_wkt(coverage_text))
    feeds = [_keep(data, number, edition) for number, data in enumerate(materials.feeds, 1)]

    jobs: list[Callable[[Progress], Any]] = [partial(_build_timetables, feeds, edition, coverage, clock)]
    if materials.unchanged_from:
        for part in (PLACES, STREETS, BASE_MAP):
            shutil.copytree(materials.unchanged_from / part, edition / part, copy_function=share_file)
    else:
        jobs += [partial(_build_places, edition, coverage), partial(_build_streets, edition, coverage, storage.work)]
    reported_feeds = _side_by_side(jobs, progress)[0]

    manifest = Manifest(
        part_formats=FORMATS,
        release=version("thataway"),
        built_at=clock.now(),
        coverage=coverage_text,
        sources=sources,
        feeds=reported_feeds,
        follows_catalogue=materials.follows_catalogue,
        files=seal(edition),
    )
    manifest.write(edition)
    storage.publish(edition)
    return manifest


def share_file(source: str | Path, target: str | Path) -> None:
    """Give a file that never changes a second name, without a second copy where the disk allows."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def _assemble(
    maps: Sequence[MapData], target: Path, work: Path, progress: Progress
) -> tuple[tuple[MapSource, ...], str]:
    """Write the one clean extract. Gives the sources with their dates, and the area that they cover."""
    files, sources, areas = [], list[MapSource](), []
    for position, data in enumerate(maps):
        source = data.sources[0]
        file = OsmFile(data.path, source.label)
        if data.coverage:
            sources += data.sources
            areas.append(shapely.from_wkt(data.coverage))
            files.append(file)
            continue
        stage, scratch = f"Reading {source.label}", _made(work / f"map-{position}")
        progress(stage, 0)
        state = examine(file)
        progress(stage, 0.4)
        file = extract.tidy(file, state, position, scratch)
        area = shapely.from_wkt(source.boundary) if source.boundary else outline(file, state.stated_box, scratch)
        files.append(extract.clip(file, area, scratch) if source.clipped else file)
        sources.append(source.model_copy(update={"data_date": state.data_date or source.data_date}))
        areas.append(area)
        progress(stage, 1)
    if len(files) > 1:
        progress("Joining the sources", 0)
        extract.merge(files, target)
        progress("Joining the sources", 1)
    elif files[0].path == maps[0].path and sources[0].kind == "file" and not maps[0].coverage:
        shutil.copyfile(files[0].path, target)  # The user may change their file later.
    else:
        share_file(files[0].path, target)
    return tuple(sources), as_text(shapely.union_all(areas))


def _keep(data: FeedData, number: int, edition: Path) -> Feed:
    if not data.path:
        return data.feed
    kept_as = f"{FEEDS}/{number}.zip"
    _made(edition / FEEDS)
    share_file(data.path, edition / kept_as)
    return data.feed.model_copy(update={"kept_as": kept_as})


def _build_places(edition: Path, coverage: Coverage, progress: Progress) -> None:
    build_index(edition / EXTRACT, coverage, _made(edition / PLACES), progress)


def _build_streets(edition: Path, coverage: Coverage, work: Path, progress: Progress) -> None:
    build_streets(edition / EXTRACT, _made(edition / STREETS), progress)
    build_base_map(edition / EXTRACT, _made(edition / BASE_MAP), work, progress)


def _build_timetables(
    feeds: Sequence[Feed], edition: Path, coverage: Coverage, clock: Clock, progress: Progress
) -> tuple[Feed, ...]:
    """The feeds, each with what its compilation reported."""
    sources = [FeedSource(f.name, edition / f.kept_as) for f in feeds if f.kept_as]
    if not sources:
        return tuple(feeds)
    with import_lock():
        from thataway.routes.transit.build import build_timetables

    folder, today = _made(edition / TIMETABLES), clock.now().date()
    reports = iter(build_timetables(sources, edition / EXTRACT, coverage, folder, progress, today=today))
    return tuple(_reported(feed, next(reports)) if feed.kept_as else feed for feed in feeds)


def _reported(feed: Feed, report: FeedReport) -> Feed:
    found = {name: getattr(report, name) for name in ("agencies", "first_day", "last_day")}
    said = {"warnings": tuple(map(str, report.warnings)), "error": report.error and str(report.error)}
    return feed.model_copy(update=found | said)


def _side_by_side(jobs: Sequence[Callable[[Progress], Any]], progress: Progress) -> list[Any]:
    """The builders spend much of their time in native code and other processes, so threads overlap them well."""
    given_up = threading.Event()

    def run(job: Callable[[Progress], Any]) -> Any:
        stages = set()

        def report(stage: str, done: float) -> None:
            if given_up.is_set():
                raise CancelledError
            stages.add(stage)
            progress(stage, done)

        result = job(report)
        for stage in stages:
            progress(stage, 1)
        return result

    with ThreadPoolExecutor(len(jobs), "build") as pool:
        futures = [pool.submit(run, job) for job in jobs]
        try:
            for finished in wait(futures, return_when=FIRST_EXCEPTION).done:
                finished.result()
        finally:
            given_up.set()
    return [future.result() for future in futures]


def seal(edition: Path) -> dict[str, Checksum]:
    """List the files, and have them on disk before the pointer is, in case the power fails."""
    files = sorted(path for path in edition.rglob("*") if path.is_file())
    for path in files:
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    return {path.relative_to(edition).as_posix(): Checksum.of(path) for path in files}


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder
