"""Compiles GTFS feeds, and the streets around their stops, into a region's timetables."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
import shapely

from thataway.core.coverage import Coverage
from thataway.core.errors import InvalidArgument
from thataway.core.progress import Progress
from thataway.routes.arrays import grouped, records
from thataway.routes.transit.compiler.patterns import build_patterns
from thataway.routes.transit.compiler.rules import MAX_TRIP_COPIES, copy_stops, stop_rules
from thataway.routes.transit.compiler.streets import read_streets
from thataway.routes.transit.compiler.through import link_runs
from thataway.routes.transit.compiler.transfers import anchor_stops, band_of, both_ways, find_transfers
from thataway.routes.transit.feeds import FeedReport, FeedSource
from thataway.routes.transit.flood import Graph
from thataway.routes.transit.gtfs.cells import Texts
from thataway.routes.transit.gtfs.reader import ParsedFeed, read_feed
from thataway.routes.transit.gtfs.schedule import merge
from thataway.routes.transit.layout import ARRIVAL, CALL_LABEL, TimetableArrays
from thataway.routes.transit.router import Router


def build_timetables(
    feeds: Sequence[FeedSource],
    extract: Path,
    coverage: Coverage,
    folder: Path,
    progress: Progress,
    *,
    today: date | None = None,
) -> list[FeedReport]:
    """One report a feed. A broken feed is left out; if all are, nothing is written."""
    texts = Texts()
    outcomes: list[ParsedFeed | FeedReport] = []
    for done, source in enumerate(feeds):
        progress("Reading timetables", done / len(feeds))
        try:
            outcomes.append(read_feed(source, texts))
        except InvalidArgument as error:
            outcomes.append(FeedReport(source.name, error=str(error)))
    readings = [outcome for outcome in outcomes if isinstance(outcome, ParsedFeed)]
    if readings:
        for reading in readings:
            reading.warnings.extend(_doubts(reading, coverage, today))
        progress("Reading footways", 0)
        _compile(readings, texts, read_streets(extract, folder), progress).save(folder)
        progress("Preparing the journey planner", 0)
        Router(TimetableArrays.load(folder)).warm_up()
    return [_report(outcome) if isinstance(outcome, ParsedFeed) else outcome for outcome in outcomes]


def _report(reading: ParsedFeed) -> FeedReport:
    feed = reading.feed
    days = map(date.fromordinal, (feed.first_day, feed.last_day))
    return FeedReport(feed.name, tuple(feed.agencies), next(days), next(days), tuple(reading.warnings))


def _doubts(reading: ParsedFeed, coverage: Coverage, today: date | None) -> list[str]:
    doubts, stops, report = [], reading.schedule.stops, _report(reading)
    if today and today.toordinal() > reading.feed.last_day:
        doubts.append(f"It expired on {report.last_day}, so it answers only for earlier dates. Add a newer one.")
    if today and today.toordinal() < reading.feed.first_day:
        doubts.append(f"It does not begin until {report.first_day}.")
    if not shapely.intersects_xy(coverage.shape, stops["lng"], stops["lat"]).any():
        doubts.append("None of its stops lies in the region.")
    return doubts


def _compile(readings: list[ParsedFeed], texts: Texts, graph: Graph, progress: Progress) -> TimetableArrays:
    schedule = merge([reading.schedule for reading in readings])
    rules = stop_rules(schedule)
    copies, crowded = copy_stops(schedule, rules)
    stops = schedule.stops
    for feed, count in enumerate(np.bincount(stops["feed"][crowded])):
        if count:
            fault = f"name more than {MAX_TRIP_COPIES} trips at {count:,} of the stops, and are not used there"
            readings[feed].warnings.append(f"transfers.txt: the rules for single trips {fault}.")
    built = build_patterns(schedule)
    before, after = link_runs(schedule, built)
    built.patterns["linked"][built.runs["pattern"][np.concatenate([before, after])]] = True
    served, anchors = np.unique(built.slots["stop"]), anchor_stops(graph, stops)
    pairs = find_transfers(graph, stops, anchors, served, rules, copies, progress)
    latest = np.zeros(len(readings), int)
    np.maximum.at(
        latest, built.patterns["feed"], np.maximum.reduceat(built.times[:, ARRIVAL], built.patterns["first_time"])
    )
    calls, exceptions = schedule.calls, schedule.exceptions
    return TimetableArrays(
        [reading.feed._replace(latest_s=int(time)) for reading, time in zip(readings, latest, strict=True)],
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
        *graph,
        anchors,
        band_of(stops, served),
    )
