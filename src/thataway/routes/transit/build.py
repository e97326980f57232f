"""Compiles GTFS feeds, and the streets around their stops, into a region's timetables."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np

from thataway.core.coverage import Coverage
from thataway.core.progress import Progress
from thataway.routes.arrays import grouped, records
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.transit.compiler.patterns import build_patterns
from thataway.routes.transit.compiler.rules import MAX_TRIP_COPIES, copy_stops, stop_rules
from thataway.routes.transit.compiler.through import link_runs
from thataway.routes.transit.compiler.transfers import band_of, both_ways, find_transfers
from thataway.routes.transit.feeds import FeedReport, FeedSource
from thataway.routes.transit.gtfs.cells import Texts
from thataway.routes.transit.gtfs.clipping import surroundings
from thataway.routes.transit.gtfs.notices import TooManyTripRules
from thataway.routes.transit.gtfs.reader import ParsedFeed
from thataway.routes.transit.gtfs.schedule import merge
from thataway.routes.transit.gtfs.sources import read_source
from thataway.routes.transit.layout import ARRIVAL, CALL_LABEL, TimetableArrays
from thataway.routes.transit.router import Router
from thataway.routes.transit.walks import snap_stops


def build_timetables(
    feeds: Sequence[FeedSource],
    streets: Callable[[], LocalStreets],
    coverage: Coverage,
    folder: Path,
    progress: Progress,
    *,
    today: date | None = None,
) -> list[FeedReport]:
    """One report a source. A broken feed is left out; if all are, nothing is written.

    `streets` is called once the feeds are read, so the street graph may be built in the meantime.
    """
    texts, area, sources = Texts(), surroundings(coverage), []
    for done, source in enumerate(feeds):
        report_progress = partial(progress, "Reading timetables", done / len(feeds))
        sources.append(read_source(source, area, texts, today, report_progress))
    reports = [source.report for source in sources]
    parsed = [
        one._replace(feed=one.feed._replace(source=position))
        for position, source in enumerate(sources)
        for one in source.feeds
    ]
    if parsed:
        _compile(parsed, texts, streets(), reports, progress).save(folder)
        progress("Preparing the journey planner", 0)
        Router(TimetableArrays.load(folder)).warm_up()
    return reports


def check_feed(source: FeedSource, coverage: Coverage) -> FeedReport:
    """Reads a source as a build would, but compiles and writes nothing."""
    return read_source(source, surroundings(coverage), Texts()).report


def _compile(
    parsed: list[ParsedFeed], texts: Texts, streets: LocalStreets, reports: list[FeedReport], progress: Progress
) -> TimetableArrays:
    """It adds its warnings to the reports."""
    schedule = merge([one.schedule for one in parsed])
    rules = stop_rules(schedule)
    copies, crowded = copy_stops(schedule, rules)
    stops = schedule.stops
    for feed, count in enumerate(np.bincount(stops["feed"][crowded])):
        if count:
            source, warning = parsed[feed].feed.source, TooManyTripRules(MAX_TRIP_COPIES, int(count))
            reports[source] = reports[source]._replace(warnings=(*reports[source].warnings, warning))
    built = build_patterns(schedule)
    before, after = link_runs(schedule, built)
    built.patterns["linked"][built.runs["pattern"][np.concatenate([before, after])]] = True
    served, hits = np.unique(built.slots["stop"]), snap_stops(streets, stops)
    pairs = find_transfers(streets, stops, hits, served, rules, copies, progress)
    latest = np.zeros(len(parsed), int)
    np.maximum.at(
        latest, built.patterns["feed"], np.maximum.reduceat(built.times[:, ARRIVAL], built.patterns["first_time"])
    )
    calls, exceptions = schedule.calls, schedule.exceptions
    return TimetableArrays(
        [one.feed._replace(latest_s=int(time)) for one, time in zip(parsed, latest, strict=True)],
        *texts.packed(),
        schedule.agencies,
        schedule.lines,
        stops,
        schedule.services,
        exceptions[np.argsort(exceptions["day"], kind="stable")],
        schedule.trips,
        records(CALL_LABEL, len(calls), sequence=calls["sequence"], headsign=calls["headsign"]),
        schedule.along,
        schedule.shapes,
        schedule.shape_points,
        *built,
        *both_ways(pairs, len(stops)),
        *grouped(before, after, len(built.runs)),
        *grouped(after, before, len(built.runs)),
        hits,
        band_of(stops, served),
    )
