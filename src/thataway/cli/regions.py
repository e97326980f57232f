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
from thataway.core.errors import InvalidArgument, ThatawayError
from thataway.core.imports import import_lock
from thataway.core.settings import Settings

if TYPE_CHECKING:
    from thataway.regions.acquire.downloader import Downloader

ASK_ABOVE_BYTES = 10**9
MAX_RADIUS_KM = 500


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--name", help="The region's name. A region of this name is replaced.")
@click.option("--radius", type=float, metavar="KM", help="How far around a town to cover. By default 15 to 50 km.")
@click.option("--gtfs", multiple=True, metavar="FEED", help="A timetable: zip, folder or URL. Repeatable.")
@click.option("--gtfs-rt", multiple=True, metavar="[FEED=]SOURCE", help="A feed's GTFS-Realtime URL or file.")
@click.option("--no-transit", is_flag=True, help="Do not look for timetables in the Mobility Database.")
@click.option("--dry-run", is_flag=True, help="Show the plan and stop.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before a download of more than 1 GB.")
@with_settings
def add(
    settings: Settings,
    sources: Sequence[str],
    name: str | None,
    radius: float | None,
    gtfs: Sequence[str],
    gtfs_rt: Sequence[str],
    no_transit: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Build one region from place names, files or URLs.

    A SOURCE is a town, state or country; an .osm.pbf or .osm file or URL; an archive from `export`;
    or region:NAME for an installed region.
    """
    with import_lock():
        from thataway.cli import regions_view as view
        from thataway.regions import changes
        from thataway.regions.acquire.estimates import free_bytes
        from thataway.regions.acquire.proposal import AddRequest, propose

    if radius is not None and not 1 <= radius <= MAX_RADIUS_KM:
        raise InvalidArgument(f"--radius is in kilometres, from 1 to {MAX_RADIUS_KM}.")
    with _downloader(settings) as downloader:
        proposal = propose(AddRequest(sources, name, gtfs, gtfs_rt, radius, not no_transit), downloader)
        view.show_proposal(
            proposal, free_bytes(downloader.storage.root), proposal.name in downloader.storage.editions()
        )
        if dry_run:
            return
        if proposal.estimate.download_bytes > ASK_ABOVE_BYTES and sys.stdin.isatty() and not yes:
            click.confirm("Go on?", default=True, abort=True, err=True)
        with view.progress_bars() as progress:
            manifest = changes.add(proposal, downloader, Clock(settings.now), progress)
    _drop_conversion(settings, proposal.name)
    view.show_built(proposal.name, manifest)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_settings
def regions(settings: Settings, as_json: bool) -> None:
    """List the installed regions: coverage, data age, timetable dates and size."""
    with import_lock():
        from thataway.cli import regions_view as view
        from thataway.regions.listing import list_regions

    listed = list_regions(settings, Clock(settings.now))
    if as_json:
        click.echo(orjson.dumps({"regions": listed}, option=orjson.OPT_INDENT_2))
    else:
        view.show_regions(listed, Clock(settings.now).now().date())


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@with_settings
def update(settings: Settings, names: Sequence[str]) -> None:
    """Rebuild the regions, or those named, whose map or timetables have changed or that are damaged."""
    with import_lock():
        from thataway.cli import regions_view as view
        from thataway.regions import changes

    has_failed = False
    with _downloader(settings) as downloader:
        # Oldest first, so that overlapping regions keep their order.
        names = names or list(reversed(downloader.storage.editions()))
        if not names:
            click.echo("No region is installed.")
        for name in names:
            try:
                with view.progress_bars() as progress:
                    rebuilt, failures = changes.update(name, downloader, Clock(settings.now), progress)
            except ThatawayError as error:
                rebuilt, failures = None, [str(error)]
            if rebuilt:
                _drop_conversion(settings, name)
            view.show_update(name, rebuilt, failures)
            has_failed |= bool(failures) and not rebuilt
    if has_failed:
        sys.exit(1)


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@with_settings
def remove(settings: Settings, names: Sequence[str]) -> None:
    """Delete regions, and the downloads that no other region uses."""
    with import_lock():
        from thataway.regions import changes

    with _downloader(settings) as downloader:
        for name in dict.fromkeys([downloader.storage.edition(name).parent.name for name in names]):
            changes.remove(name, downloader)
            _drop_conversion(settings, name)
            click.echo(f"Removed {name}.")


@click.command()
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@with_settings
def export(settings: Settings, name: str, file: Path | None) -> None:
    """Write a built region to one file, which `add` installs on another machine."""
    with import_lock():
        from thataway.cli import regions_view as view
        from thataway.regions.acquire.estimates import size_in_words
        from thataway.regions.store import archive
        from thataway.regions.store.storage import Storage

    edition = Storage.of(settings).edition(name)
    target = file if file and not file.is_dir() else (file or Path()) / (edition.parent.name + archive.SUFFIX)
    with view.progress_bars() as progress:
        archive.export(edition, target, progress)
    click.echo(f"Wrote {target} ({size_in_words(target.stat().st_size)}).")


@contextmanager
def _downloader(settings: Settings) -> Iterator[Downloader]:
    with import_lock():
        from thataway.core.http import Http
        from thataway.regions.acquire.downloader import Downloader

    with closing(Http(settings)) as http:
        yield Downloader(settings, http)


def _drop_conversion(settings: Settings, name: str) -> None:
    with import_lock():
        from thataway.regions.derived import drop_conversion

    drop_conversion(settings.home, name)


COMMANDS = [add, regions, update, remove, export]
