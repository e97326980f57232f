"""Builds an edition of a region beside the live one, and publishes it. The caller holds the storage's write lock."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from importlib.metadata import version
from pathlib import Path

from thataway.core.allocator import rare_collections, release_free_memory
from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.progress import Progress
from thataway.regions.build.assembly import assemble
from thataway.regions.build.base_map import build_base_map
from thataway.regions.build.inputs import BuildInputs, BuiltEdition, FeedData, MapData
from thataway.regions.build.place_index import build_place_index
from thataway.regions.build.terrain import heights_from
from thataway.regions.build.timetables import compile_feeds
from thataway.regions.build.town_sizes import towns_around
from thataway.regions.store.editions import checksum_files, finish_edition
from thataway.regions.store.files import share_file
from thataway.regions.store.formats import FORMATS
from thataway.regions.store.manifest import (
    BASE_MAP,
    EXTRACT,
    FEEDS,
    LISTED_PLACES,
    PLACES,
    STREETS,
    TERRAIN,
    TIMETABLES,
    Feed,
    Manifest,
)
from thataway.regions.store.storage import Storage
from thataway.routes.streets.build import build_streets
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.transit.compiler.transfers import LINKING_STAGE

_RELEASE_EVERY_S = 1


def build_region(
    storage: Storage, name: str, inputs: BuildInputs, clock: Clock, progress: Progress, *, replacing: Path | None = None
) -> Manifest:
    """With `replacing`, the live edition when the command began, a region that was removed since is not published."""
    map_data = assemble(inputs.maps, storage.work, progress)
    assert map_data.coverage
    coverage, edition = Coverage(map_data.shape), storage.new_edition(name)
    for kept_as, path in {
        EXTRACT: map_data.path,
        TERRAIN: map_data.terrain,
        LISTED_PLACES: map_data.listed_places,
    }.items():
        if path:
            share_file(path, edition / kept_as)
    feeds = _store_feeds(inputs.feeds, edition)
    reused = _reuse_parts(inputs.base, map_data, feeds, edition)

    streets_built, room = threading.Event(), storage.scratch_path()

    def places(report: Progress) -> None:
        if PLACES not in reused:
            build_place_index(storage, edition, coverage.shape, room, report)

    def streets(report: Progress) -> None:
        # The base map goes first, so that the streets need most memory only after the places do.
        if BASE_MAP not in reused:
            build_base_map(edition / EXTRACT, coverage.shape, _made(edition / BASE_MAP), storage.work, report)
        if STREETS not in reused:
            heights = heights_from(map_data.terrain) if map_data.terrain else None
            build_streets(edition / EXTRACT, _made(edition / STREETS), report, heights, towns_around)
        streets_built.set()
        room.touch()

    def timetables(report: Progress) -> None:
        def open_streets() -> LocalStreets:
            while not streets_built.wait(0.1):
                report(LINKING_STAGE, 0)  # This raises if the streets have failed.
            return LocalStreets(edition / STREETS)

        nonlocal feeds
        if TIMETABLES not in reused:
            feeds = compile_feeds(feeds, edition, open_streets, coverage, clock.now().date(), report)

    _run_in_parallel([places, streets, timetables], progress)
    manifest = Manifest(
        part_formats=FORMATS,
        release=version("thataway"),
        built_at=inputs.base.manifest.built_at if inputs.base and reused == FORMATS.keys() else clock.now(),
        coverage=map_data.coverage,
        sources=map_data.sources,
        feeds=feeds,
        follows_catalogue=inputs.follows_catalogue,
        merges_overture=inputs.merges_overture,
        files=checksum_files(edition),
    )
    finish_edition(edition, manifest)
    storage.publish(edition, replacing=replacing)
    return manifest


def _store_feeds(feeds: Sequence[FeedData], edition: Path) -> tuple[Feed, ...]:
    """Feeds that lie in one zip file share one copy of it."""
    names: dict[object, str] = {}
    stored = []
    for feed, path in feeds:
        key = path and (feed.version or path)
        if path and key not in names:
            names[key] = f"{FEEDS}/{len(names) + 1}.zip"
            share_file(path, edition / names[key])
        stored.append(feed.model_copy(update={"kept_as": names.get(key)}))
    return tuple(stored)


def _reuse_parts(base: BuiltEdition | None, map_data: MapData, feeds: Sequence[Feed], edition: Path) -> set[str]:
    """Links the parts that would come out the same into the new edition."""
    if not base or base.map.path != map_data.path:
        return set()
    manifest = base.manifest
    current = {part for part, number in FORMATS.items() if manifest.part_formats.get(part) == number}
    reused = {part for part in current if manifest.is_intact(base.folder, manifest.files_in(part))}
    if base.map.terrain != map_data.terrain:
        reused.discard(STREETS)
    if base.map.listed_places != map_data.listed_places:
        reused.discard(PLACES)
    if STREETS not in reused or _as_compiled(feeds) != _as_compiled(manifest.feeds):
        reused.discard(TIMETABLES)
    for name in (name for part in reused for name in manifest.files_in(part)):
        share_file(base.folder / name, edition / name)
    return reused


def _as_compiled(feeds: Sequence[Feed]) -> list[object]:
    return [(feed.name, feed.content, feed.last_day, feed.error) for feed in feeds if feed.kept_as]


def _run_in_parallel(jobs: Sequence[Callable[[Progress], None]], progress: Progress) -> None:
    """Each in a thread. One failure stops the others."""
    given_up = threading.Event()

    def run(job: Callable[[Progress], None]) -> None:
        stages = set()

        def report(stage: str, done: float) -> None:
            if given_up.is_set():
                raise CancelledError
            stages.add(stage)
            progress(stage, done)

        job(report)
        for stage in stages:
            progress(stage, 1)

    with rare_collections(), ThreadPoolExecutor(len(jobs), "build") as pool:
        running = {pool.submit(run, job) for job in jobs}
        try:
            while running:
                finished, running = wait(running, _RELEASE_EVERY_S, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                release_free_memory()  # What one thread has freed is of no use to another.
        finally:
            given_up.set()


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder
