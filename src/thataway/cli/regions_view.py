"""Prints the output of the region commands. Plans and progress go to stderr, results to stdout."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

import click
import rich.progress
from rich.console import Console

from thataway.cli.notices import WikidataNeedsContact
from thataway.core.notices import Audience, Notice, sentences
from thataway.core.progress import Progress
from thataway.core.text import clean
from thataway.regions.acquire.estimates import duration_in_words, size_in_words
from thataway.regions.acquire.plan import AddPlan
from thataway.regions.changes.report import ChangeReport
from thataway.regions.listing import FeedSummary, RegionSummary, area_km2, summary_of_feed
from thataway.regions.notices import NothingInstalled
from thataway.regions.store.commands import Command
from thataway.regions.store.manifest import Manifest

_AGENCIES_NAMED = 3
_LOGGED_STEPS = 4
"""Where there is no terminal, a stage prints a line at each quarter."""


@contextmanager
def progress_bars() -> Iterator[Progress]:
    console, lock = Console(stderr=True), threading.Lock()
    bars = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        console=console,
        disable=not console.is_terminal,
    )
    tasks: dict[str, rich.progress.TaskID] = {}
    steps: dict[str, int] = {}

    def show(stage: str, done: float) -> None:
        with lock:
            if stage not in tasks:
                tasks[stage] = bars.add_task(clean(stage), total=1)
            bars.update(tasks[stage], completed=done)
            if not console.is_terminal and steps.get(stage, -1) < int(done * _LOGGED_STEPS):
                steps[stage] = int(done * _LOGGED_STEPS)
                _say(f"{stage}: {done:.0%}", err=True)

    with bars:
        yield show


def show_plan(plan: AddPlan, free_bytes: int, *, replaces: bool) -> None:
    cost = plan.estimate
    feeds = [*(feed for region in plan.regions for feed in region.manifest.kept_feeds), *plan.feeds]
    disk = f"about {size_in_words(cost.kept_bytes)}, and {size_in_words(cost.peak_bytes)} while building"
    rows = {
        "Map": [source.label for source in plan.all_sources],
        "Timetables": [feed.name + (", with live data" if feed.live else "") for feed in feeds],
        "Skipped": _words(plan.skipped_feeds),
        "Download": [size_in_words(cost.download_bytes)] if cost.download_bytes else [],
        "Disk": [f"{disk}; {size_in_words(free_bytes)} is free"],
        "Time": [duration_in_words(cost.seconds)],
        "Note": _words(plan.notes),
    }
    _show(f"{'Replacing' if replaces else 'Adding'} the region {plan.name}", rows, err=True)


def show_change(name: str, report: ChangeReport) -> None:
    if report.built:
        _show_built(name, report.built)
    elif not report.failures:
        _say(f"{name} is {'unchanged' if report.warnings else 'up to date'}.")
    for level, notices in (("Warning", report.warnings), ("Error", report.failures)):
        for sentence in _words(notices):
            _say(f"{level}: {name}: {sentence}", err=True)


def suggest_contact() -> None:
    _say(WikidataNeedsContact().words(Audience.PERSON), err=True)


def show_regions(regions: Sequence[RegionSummary], today: date, folder_options: str) -> None:
    if not regions:
        _say(NothingInstalled(Command("add PLACE", folder_options)).words(Audience.PERSON))
    for region in regions:
        rows = {"Problem": [region["problem"]] if region["problem"] else []}
        if "bounds" in region:
            edges = "{south:.3f},{west:.3f} to {north:.3f},{east:.3f}".format(**region["bounds"])
            age = f"{region['dataDate']}, {region['dataAgeDays']:,} days old" if region["dataDate"] else "undated"
            rows |= {
                "Covers": [f"{region['areaKm2']:,g} km² around {', '.join(region['towns']) or 'no town'} ({edges})"],
                "Map": [*region["sources"], age],
                "Timetables": [_dates(feed, today) for feed in region["timetables"]] or ["none"],
                "Size": [size_in_words(region["bytes"])],
            }
        _show(region["name"], rows)


def _show_built(name: str, manifest: Manifest) -> None:
    dated = f", map data of {manifest.data_date}" if manifest.data_date else ""
    heading = f"{name} is ready: {area_km2(manifest):,g} km²{dated}, {size_in_words(manifest.size)}."
    _show(heading, {"Timetables": [line for feed in manifest.feeds for line in _feed_lines(summary_of_feed(feed))]})


def _feed_lines(feed: FeedSummary) -> list[str]:
    agencies = ", ".join(feed["agencies"][:_AGENCIES_NAMED]) + (", …" if feed["agencies"][_AGENCIES_NAMED:] else "")
    return [_dates(feed) + (f"; {agencies}" if agencies else ""), *(f"  Warning: {text}" for text in feed["warnings"])]


def _dates(feed: FeedSummary, today: date | None = None) -> str:
    if feed["error"]:
        return f"{feed['name']}: left out. {feed['error']}"
    expired = " (expired)" if today and feed["lastDay"] and feed["lastDay"] < today else ""
    return f"{feed['name']}: {feed['firstDay']} to {feed['lastDay']}{expired}{', live' if feed['liveFeeds'] else ''}"


def _words(notices: Sequence[Notice]) -> list[str]:
    return sentences(notices, Audience.PERSON)


def _show(heading: str, rows: dict[str, list[str]], *, err: bool = False) -> None:
    _say(heading, err=err)
    for title, lines in rows.items():
        for number, line in enumerate(lines):
            _say(f"  {'' if number else title:<11} {line}", err=err)


def _say(line: str, *, err: bool = False) -> None:
    click.echo(clean(line), err=err)
