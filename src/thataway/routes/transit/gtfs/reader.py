"""Reads one feed. A cell that cannot be read fails it; a row that refers to nothing is left out with a warning."""

from typing import NamedTuple

import numpy as np

from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import NONE, Array, find, offsets_of, records
from thataway.routes.transit.feeds import FeedSource
from thataway.routes.transit.gtfs import cells
from thataway.routes.transit.gtfs.archive import Archive, Column, Columns, open_archive
from thataway.routes.transit.gtfs.calendars import days_covered, read_calendars
from thataway.routes.transit.gtfs.cells import ID, OPTIONAL_ID, TIME, WHEELCHAIR, Texts, number
from thataway.routes.transit.gtfs.schedule import FREQUENCY, MUST_ALIGHT, RULE, STAY_ABOARD, Schedule
from thataway.routes.transit.gtfs.shapes import lay_courses, read_shapes
from thataway.routes.transit.gtfs.stop_times import fill_blank_times, read_calls
from thataway.routes.transit.layout import AGENCY, DAY_S, LINE, STOP, TRIP, CompiledFeed, name_key_of

MAX_FREQUENCY_CALLS = 50_000_000
"""The most stop times that a feed's frequencies may stand for."""
MAX_ROUTE_TYPE = 9999

_UNDECODABLE = "\ufffd"


class ParsedFeed(NamedTuple):
    feed: CompiledFeed
    schedule: Schedule
    warnings: list[str]


def read_feed(source: FeedSource, texts: Texts) -> ParsedFeed:
    with open_archive(source.path) as archive:
        agencies, zone = _read_agencies(archive, texts)
        lines = _read_lines(archive, texts, agencies)
        stops = _read_stops(archive, texts, zone)
        service_keys, services, exceptions = read_calendars(archive)
        shape_keys, shapes, points = read_shapes(archive)
        trips = _read_trips(archive, texts, lines["key"], service_keys, shape_keys)
        usable = (trips["line"] != NONE) & (trips["service"] != NONE)
        calls, trips["calls"] = read_calls(archive, texts, trips["key"].copy(), usable, stops)
        trips = trips[trips["calls"] > 0]
        if not len(trips):
            raise InvalidArgument(" ".join(["No trip has two stops with times.", *archive.warnings]))
        trips["first_call"] = offsets_of(trips["calls"])
        along = lay_courses(trips, calls, stops, shapes, points)
        fill_blank_times(trips, calls, along)
        frequencies, rules = _read_frequencies(archive, trips), _read_rules(archive, stops, lines, trips)
    words = texts.all()
    names = [words[name] for name in agencies["name"][np.unique(lines["agency"][trips["line"]])]]
    days = days_covered(services, exceptions, np.unique(trips["service"]))
    feed = CompiledFeed(
        source.name, zone, list(dict.fromkeys(names)), *days, 0, list(source.live), source.live_user_set
    )
    schedule = Schedule(
        agencies, lines, stops, services, exceptions, trips, calls, along, shapes, points, frequencies, rules
    )
    return ParsedFeed(feed, schedule, archive.warnings)


def _by_id(archive: Archive, file: str, table: Columns, column: str) -> Columns:
    """Sorted by key, each ID once. `row` tells where each came from."""
    _, rows, owners = np.unique(table[column], return_index=True, return_inverse=True)
    differs = np.any([(values != values[rows[owners]]) & (values == values) for values in table.values()], axis=0)
    archive.warn(file, np.flatnonzero(differs), column, "is repeated; the first counts")
    return {name: values[rows] for name, values in table.items()} | {"row": rows}


def _warn_of_lost_letters(archive: Archive, texts: Texts, file: str, table: Columns, *columns: str) -> None:
    is_garbled = np.array([_UNDECODABLE in text for text in texts.all()])
    for column in columns:
        rows = table["row"][is_garbled[table[column]]]
        archive.warn(file, rows, column, "is not UTF-8, so some of its letters are lost")


def _read_agencies(archive: Archive, texts: Texts) -> tuple[Array, str]:
    table = archive.read(
        "agency.txt",
        required=True,
        agency_id=OPTIONAL_ID,
        agency_name=texts.column._replace(required=True),
        agency_url=texts.column,
        agency_timezone=Column(cells.read_zone, "O", required=True),
    )
    zones = table["agency_timezone"]
    archive.warn("agency.txt", np.flatnonzero(zones != zones[0]), "agency_timezone", f"differs; {zones[0]} counts")
    table = _by_id(archive, "agency.txt", table, "agency_id")
    _warn_of_lost_letters(archive, texts, "agency.txt", table, "agency_name")
    keys = table["agency_id"]
    return records(AGENCY, len(keys), key=keys, name=table["agency_name"], url=table["agency_url"]), zones[0]


def _read_lines(archive: Archive, texts: Texts, agencies: Array) -> Array:
    table = archive.read(
        "routes.txt",
        required=True,
        route_id=ID,
        agency_id=OPTIONAL_ID,
        route_short_name=texts.column,
        route_long_name=texts.column,
        route_type=number(MAX_ROUTE_TYPE),
    )
    table = _by_id(archive, "routes.txt", table, "route_id")
    _warn_of_lost_letters(archive, texts, "routes.txt", table, "route_short_name", "route_long_name")
    agency = find(agencies["key"], table["agency_id"])
    if len(agencies) > 1:
        archive.warn("routes.txt", table["row"][agency == NONE], "agency_id", "is not in agency.txt")
    name = np.where(table["route_short_name"], table["route_short_name"], table["route_long_name"])
    return records(
        LINE, len(name), key=table["route_id"], agency=agency.clip(min=0), name=name, route_type=table["route_type"]
    )


def _read_stops(archive: Archive, texts: Texts, feed_zone: str) -> Array:
    table = archive.read(
        "stops.txt",
        required=True,
        stop_id=ID,
        stop_name=texts.column._replace(required=True),
        stop_lat=cells.LATITUDE,
        stop_lon=cells.LONGITUDE,
        parent_station=OPTIONAL_ID,
        platform_code=texts.column,
        stop_timezone=Column(lambda cell: texts.add(cell and cells.read_zone(cell)), "i4"),
        wheelchair_boarding=WHEELCHAIR,
    )
    table = _by_id(archive, "stops.txt", table, "stop_id")
    own, parent = np.arange(len(table["row"])), find(table["stop_id"], table["parent_station"])
    station = np.where((parent == NONE) | (table["parent_station"] == 0), own, parent)
    zone = table["stop_timezone"][station]
    name, wheelchair = (np.where(table[c], table[c], table[c][station]) for c in ("stop_name", "wheelchair_boarding"))
    unplaced = np.isnan(table["stop_lat"] + table["stop_lon"]) | ((table["stop_lat"] == 0) & (table["stop_lon"] == 0))
    lat, lng = (np.where(unplaced, np.nan, table[column]) for column in ("stop_lat", "stop_lon"))
    _warn_of_lost_letters(archive, texts, "stops.txt", table, "stop_name")
    words = texts.all()
    return records(
        STOP,
        len(own),
        key=table["stop_id"],
        name=name,
        name_key=[name_key_of(words[row]) for row in name],
        lat=np.where(unplaced, lat[station], lat),
        lng=np.where(unplaced, lng[station], lng),
        platform=table["platform_code"],
        zone=np.where(zone, zone, texts.add(feed_zone)),
        station=station,
        original=own,
        wheelchair=wheelchair,
    )


def _read_trips(archive: Archive, texts: Texts, line_keys: Array, service_keys: Array, shape_keys: Array) -> Array:
    table = archive.read(
        "trips.txt",
        required=True,
        trip_id=ID,
        route_id=ID,
        service_id=ID,
        trip_headsign=texts.column,
        block_id=OPTIONAL_ID,
        shape_id=OPTIONAL_ID,
        direction_id=cells.hint(1, unknown=NONE),
        wheelchair_accessible=WHEELCHAIR,
    )
    table = _by_id(archive, "trips.txt", table, "trip_id")
    _warn_of_lost_letters(archive, texts, "trips.txt", table, "trip_headsign")
    line, service = find(line_keys, table["route_id"]), find(service_keys, table["service_id"])
    archive.warn("trips.txt", table["row"][line == NONE], "route_id", "is not in routes.txt, so the trip is left out")
    archive.warn("trips.txt", table["row"][service == NONE], "service_id", "has no calendar, so the trip is left out")
    return records(
        TRIP,
        len(line),
        key=table["trip_id"],
        line=line,
        service=service,
        headsign=table["trip_headsign"],
        block=table["block_id"],
        shape=find(shape_keys, table["shape_id"]),
        direction=table["direction_id"],
        wheelchair=table["wheelchair_accessible"],
    )


def _read_frequencies(archive: Archive, trips: Array) -> Array:
    table = archive.read(
        "frequencies.txt",
        trip_id=ID,
        start_time=TIME,
        end_time=TIME,
        headway_secs=number(cells.MAX_HOURS * 3600, lowest=1),
        exact_times=number(1, empty=0),
    )
    trip, start, end = find(trips["key"], table["trip_id"]), table["start_time"], table["end_time"]
    archive.warn("frequencies.txt", np.flatnonzero(trip == NONE), "trip_id", "is not a usable trip")
    end = np.where(end < start, end + DAY_S, end).clip(min=start + 1)
    rows = records(
        FREQUENCY, len(trip), trip=trip, start=start, end=end, headway=table["headway_secs"], exact=table["exact_times"]
    )
    totals = np.cumsum((end - start) / rows["headway"] * trips["calls"][trip])
    if len(totals) and totals[-1] > MAX_FREQUENCY_CALLS:
        where = archive.cite("frequencies.txt", int(np.searchsorted(totals, MAX_FREQUENCY_CALLS)), "headway_secs")
        raise InvalidArgument(f"{where} takes the feed past the limit of {MAX_FREQUENCY_CALLS:,} repeated stop times.")
    return np.compress(trip != NONE, rows)


def _read_rules(archive: Archive, stops: Array, lines: Array, trips: Array) -> Array:
    targets = {"stop": ("stop", stops), "route": ("line", lines), "trip": ("trip", trips)}
    table = archive.read(
        "transfers.txt",
        required=False,
        transfer_type=number(MUST_ALIGHT, empty=0)._replace(required=True),
        min_transfer_time=number(DAY_S, empty=NONE),
        **{f"{end}_{name}_id": OPTIONAL_ID for end in ("from", "to") for name in targets},
    )
    rules = records(RULE, len(table["transfer_type"]), kind=table["transfer_type"], seconds=table["min_transfer_time"])
    sound = np.ones(len(rules), bool)
    for end in ("from", "to"):
        for name, (field, target) in targets.items():
            column = f"{end}_{name}_id"
            rules[f"{end}_{field}"] = rows = find(target["key"], table[column])
            needed = (table[column] != 0) | (name == np.where(rules["kind"] >= STAY_ABOARD, "trip", "stop"))
            unknown = sound & needed & (rows == NONE)
            archive.warn("transfers.txt", np.flatnonzero(unknown), column, "is unknown, so the rule is left out")
            sound &= ~unknown
    return rules[sound]
