"""The commands that add, list, update, remove and export regions. Each loads the engines only when it runs."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click
import orjson

from thataway.cli.options import with_settings
from thataway.core.clock import Clock
from thataway.core.errors import ThatawayError
from thataway.core.imports import import_lock
from thataway.core.settings import Settings

if TYPE_CHECKING:
    from thataway.regions.acquire.downloader import Downloader

ASK_ABOVE_BYTES = 10**9

_force = click.option(
    "--force", is_flag=True, help="Take a map or timetable even if it is poorer than the installed one."
)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--name", help="The region's name. A region of this name is replaced.")
@click.option("--radius", type=float, metavar="KM", help="How far around a town to cover. By default 15 to 50 km.")
@click.option("--gtfs", multiple=True, metavar="FEED", help="A timetable: zip, folder or URL. Repeatable.")
@click.option("--gtfs-rt", multiple=True, metavar="[FEED=]SOURCE", help="A feed's GTFS-Realtime URL or file.")
@click.option("--no-transit", is_flag=True, help="Do not look for timetables in the Mobility Database.")
@click.option("--no-overture", is_flag=True, help="Do not add Overture's places to those of the map.")
@click.option("--dry-run", is_flag=True, help="Show the plan and stop.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before a download of more than 1 GB.")
@_force
@with_settings
def add(
    settings: Settings,
    sources: Sequence[str],
    name: str | None,
    radius: float | None,
    gtfs: Sequence[str],
    gtfs_rt: Sequence[str],
    no_transit: bool,
    no_overture: bool,
    dry_run: bool,
    yes: bool,
    force: bool,
) -> None:
    """Build one region from place names, files or URLs.

    A SOURCE is a town, state or country; an .osm.pbf or .osm file or URL; an archive from `export`;
    or region:NAME for an installed region.
    """
    with import_lock():
        from thataway.cli import regions_view as view
        from thataway.core.disk import free_bytes
        from thataway.regions.acquire.plan import AddRequest, plan_add
        from thataway.regions.changes.add import add, replaced_region
        from thataway.regions.derived import drop_conversion

    request = AddRequest(sources, name, gtfs, gtfs_rt, radius, not no_transit, force, not no_overture)
    with _downloader(settings, migrate=not dry_run) as downloader:
        plan, storage = plan_add(request, downloader), downloader.storage
        replaced_region(plan, storage)  # A name that is taken is refused before the plan is shown.
        view.show_plan(plan, free_bytes(storage.root), replaces=plan.name in storage.editions())
        if dry_run:
            return
        if plan.estimate.download_bytes > ASK_ABOVE_BYTES and sys.stdin.isatty() and not yes:
            click.confirm("Go on?", default=True, abort=True, err=True)
        with view.progress_bars() as progress:
            report = add(plan, downloader, Clock(settings.now), progress)
    drop_conversion(settings, plan.name)
    view.show_change(plan.name, report)
    if not (settings.offline or settings.contact or settings.wikidata_url):
        view.suggest_contact()
    sys.exit(1 if report.failures else 0)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_settings
def regions(settings: Settings, as_json: bool) -> None:
    """List the installed regions: coverage, data age, timetable dates and size."""
    with import_lock():
        from thataway.cli import regions_view as view
        from thataway.regions.listing import list_regions

    clock = Clock(settings.now)
    with _downloader(settings) as downloader:
        listed = list_regions(settings, clock)
    if as_json:
        click.echo(orjson.dumps({"regions": listed}, option=orjson.OPT_INDENT_2))
    else:
        view.show_regions(listed, clock.now().date(), downloader.storage.folder_options)


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@_force
@with_settings
def update(settings: Settings, names: Sequence[str], force: bool) -> None:
    """Rebuild the regions, or those named, whose map or timetables have changed or that are damaged."""
    with import_lock():
        from thataway.cli import regions_view as view
        from thataway.regions.changes.report import ChangeReport
        from thataway.regions.changes.update import update
        from thataway.regions.derived import drop_conversion

    has_failed = False
    with _downloader(settings) as downloader:
        # Oldest first, so that overlapping regions keep their order.
        wanted = names or list(reversed(downloader.storage.editions()))
        if not wanted:
            click.echo("No region is installed.")
        for name in wanted:
            try:
                with view.progress_bars() as progress:
                    report = update(name, downloader, Clock(settings.now), progress, force=force)
            except ThatawayError as error:
                report = ChangeReport()
                report.note(error.notice, is_failure=bool(names) or name in downloader.storage.editions())
            if report.built:
                drop_conversion(settings, name.lower())
            view.show_change(name, report)
            has_failed |= bool(report.failures)
    sys.exit(1 if has_failed else 0)


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@with_settings
def remove(settings: Settings, names: Sequence[str]) -> None:
    """Delete regions, and the downloads that no other region uses."""
    with import_lock():
        from thataway.regions.changes.remove import remove
        from thataway.regions.derived import drop_conversion

    with _downloader(settings) as downloader:
        for name in dict.fromkeys([downloader.storage.edition(name).parent.name for name in names]):
            remove(name, downloader)
            drop_conversion(settings, name)
            click.echo(f"Removed {name}.")


@click.command()
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--force", is_flag=True, help="Overwrite FILE even if it is not an archive of this region.")
@with_settings
def export(settings: Settings, name: str, file: Path | None, force: bool) -> None:
    """Write a built region to one file, which `add` installs on another machine."""
    with import_lock():
        from thataway.cli import regions_view as view
        from thataway.regions.acquire.estimates import size_in_words
        from thataway.regions.store import archive

    with _downloader(settings) as downloader, view.progress_bars() as progress:
        edition = downloader.storage.edition(name)
        target = file if file and not file.is_dir() else (file or Path()) / (edition.parent.name + archive.SUFFIX)
        archive.export(downloader.storage, edition, target, progress, force=force)
    click.echo(f"Wrote {target} ({size_in_words(target.stat().st_size)}).")


@contextmanager
def _downloader(settings: Settings, *, migrate: bool = True) -> Iterator[Downloader]:
    with import_lock():
        from thataway.core.http import Http
        from thataway.regions.acquire.downloader import Downloader
        from thataway.regions.store.migration import move_origins

    with closing(Http(settings)) as http:
        downloader = Downloader(settings, http)
        if migrate:
            move_origins(downloader.storage)
        yield downloader


COMMANDS = [add, regions, update, remove, export]
