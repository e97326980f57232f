"""Reads one feed. A cell that cannot be read fails it; a row that refers to nothing is left out with a warning."""

from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.routes.arrays import NONE, Array, find, offsets_of, records
from thataway.routes.transit.gtfs import cells, notices
from thataway.routes.transit.gtfs.calendars import days_covered, read_calendars
from thataway.routes.transit.gtfs.cells import ID, OPTIONAL_ID, TIME, WHEELCHAIR, Texts, number
from thataway.routes.transit.gtfs.clipping import Clip, clip_to, excluding, lacks_position
from thataway.routes.transit.gtfs.schedule import FREQUENCY, MUST_ALIGHT, RULE, STAY_ABOARD, Schedule
from thataway.routes.transit.gtfs.service_ids import ServiceIds
from thataway.routes.transit.gtfs.shapes import measure_trips, read_shapes
from thataway.routes.transit.gtfs.spellings import MAX_HOURS, plain_number
from thataway.routes.transit.gtfs.stop_times import assemble_calls, fill_blank_times, read_stop_times
from thataway.routes.transit.gtfs.tables import LINE_NUMBER, Column, Columns, FeedTables
from thataway.routes.transit.layout import AGENCY, DAY_S, LINE, STOP, TRIP, CompiledFeed, name_key_of

MAX_FREQUENCY_CALLS = 50_000_000
"""The most stop times that a feed's frequencies may stand for."""
MAX_ROUTE_TYPE = 9999


class ParsedFeed(NamedTuple):
    feed: CompiledFeed
    schedule: Schedule
    warnings: list[Notice]
    faulty_trips: int


def read_feed(tables: FeedTables, area: BaseGeometry, texts: Texts) -> ParsedFeed:
    """Only the trips that call in `area` are read, with what they refer to."""
    clip = clip_to(tables, area)
    agencies, zone = _read_agencies(tables, texts)
    lines = _read_lines(tables, texts, agencies)
    service_ids = ServiceIds()
    trip_rows = _read_trip_rows(tables, texts, clip, service_ids.column)
    service_keys, services, exceptions = read_calendars(tables, clip, service_ids, trip_rows)
    trips, shape_ids = _trips_of(tables, trip_rows, lines["key"], service_keys), trip_rows["shape_id"]
    stop_times = read_stop_times(tables, texts, clip)
    unused_stops = clip.unused_stops(np.unique(stop_times.table["stop_id"]))
    stops = _read_stops(tables, texts, zone, unused_stops)
    usable = (trips["line"] != NONE) & (trips["service"] != NONE)
    calls, trips["calls"], faulty_trips = assemble_calls(tables, stop_times, trips["key"].copy(), usable, stops)
    trips, shape_ids = trips[trips["calls"] > 0], shape_ids[trips["calls"] > 0]
    if not len(trips):
        raise InvalidArgument(notices.NoUsableTrips(tuple(tables.warnings)))
    shape_keys, shapes, points = read_shapes(tables, shape_ids)
    trips["first_call"], trips["shape"] = offsets_of(trips["calls"]), find(shape_keys, shape_ids)
    along = measure_trips(trips, calls, stops, shapes, points)
    fill_blank_times(trips, calls, along)
    frequencies = _read_frequencies(tables, clip, trips)
    rules = _read_rules(tables, clip, unused_stops, {"stop": stops, "route": lines, "trip": trips})
    words = texts.all()
    names = [words[name] for name in agencies["name"][np.unique(lines["agency"][trips["line"]])]]
    days = days_covered(tables, services, exceptions, np.unique(trips["service"]))
    schedule = Schedule(
        agencies, lines, stops, services, exceptions, trips, calls, along, shapes, points, frequencies, rules
    )
    return ParsedFeed(CompiledFeed(zone, list(dict.fromkeys(names)), *days), schedule, [*tables.warnings], faulty_trips)


def _by_id(tables: FeedTables, file: str, table: Columns, column: str) -> Columns:
    """Sorted by key, each ID once."""
    _, rows, owners = np.unique(table[column], return_index=True, return_inverse=True)
    cells = (values for name, values in table.items() if name != LINE_NUMBER)
    differs = np.any([(values != values[rows[owners]]) & (values == values) for values in cells], axis=0)
    tables.warn(file, table[LINE_NUMBER][differs], column, notices.Repeated())
    return {name: values[rows] for name, values in table.items()}


def _read_agencies(tables: FeedTables, texts: Texts) -> tuple[Array, str]:
    table = tables.read(
        "agency.txt",
        required=True,
        agency_id=OPTIONAL_ID,
        agency_name=texts.column._replace(required=True),
        agency_url=texts.column,
        agency_timezone=Column(cells.read_zone, "O", required=True),
    )
    zones = table["agency_timezone"]
    tables.warn("agency.txt", table[LINE_NUMBER][zones != zones[0]], "agency_timezone", notices.ZoneDiffers(zones[0]))
    table = _by_id(tables, "agency.txt", table, "agency_id")
    keys = table["agency_id"]
    return records(AGENCY, len(keys), key=keys, name=table["agency_name"], url=table["agency_url"]), zones[0]


def _read_lines(tables: FeedTables, texts: Texts, agencies: Array) -> Array:
    table = tables.read(
        "routes.txt",
        required=True,
        route_id=ID,
        agency_id=OPTIONAL_ID,
        route_short_name=texts.column._replace(read=lambda cell: texts.add(plain_number(cell))),
        route_long_name=texts.column,
        route_type=number(MAX_ROUTE_TYPE),
    )
    table = _by_id(tables, "routes.txt", table, "route_id")
    agency = find(agencies["key"], table["agency_id"])
    if len(agencies) > 1:
        tables.warn("routes.txt", table[LINE_NUMBER][agency == NONE], "agency_id", notices.UnknownId("agency.txt"))
    name = np.where(table["route_short_name"], table["route_short_name"], table["route_long_name"])
    return records(
        LINE, len(name), key=table["route_id"], agency=agency.clip(min=0), name=name, route_type=table["route_type"]
    )


def _read_stops(tables: FeedTables, texts: Texts, feed_zone: str, unused: Array) -> Array:
    table = tables.read(
        "stops.txt",
        excluding("stop_id", unused),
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
    table = _by_id(tables, "stops.txt", table, "stop_id")
    own, parent = np.arange(len(table[LINE_NUMBER])), find(table["stop_id"], table["parent_station"])
    station = np.where((parent == NONE) | (table["parent_station"] == 0), own, parent)
    zone = table["stop_timezone"][station]
    name, wheelchair = (np.where(table[c], table[c], table[c][station]) for c in ("stop_name", "wheelchair_boarding"))
    unplaced = lacks_position(table)
    lat, lng = (np.where(unplaced, np.nan, table[column]) for column in ("stop_lat", "stop_lon"))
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


def _read_trip_rows(tables: FeedTables, texts: Texts, clip: Clip, service_id: Column) -> Columns:
    table = tables.read(
        "trips.txt",
        clip.trip_filter(),
        required=True,
        trip_id=ID,
        route_id=ID,
        service_id=service_id,
        trip_headsign=texts.column,
        block_id=OPTIONAL_ID,
        shape_id=OPTIONAL_ID,
        direction_id=cells.hint(1, unknown=NONE),
        wheelchair_accessible=WHEELCHAIR,
    )
    return _by_id(tables, "trips.txt", table, "trip_id")


def _trips_of(tables: FeedTables, table: Columns, line_keys: Array, service_keys: Array) -> Array:
    line, service = find(line_keys, table["route_id"]), find(service_keys, table["service_id"])
    tables.warn(
        "trips.txt", table[LINE_NUMBER][line == NONE], "route_id", notices.TripLeftOut(notices.UnknownId("routes.txt"))
    )
    tables.warn(
        "trips.txt", table[LINE_NUMBER][service == NONE], "service_id", notices.TripLeftOut(notices.NoServiceCalendar())
    )
    return records(
        TRIP,
        len(line),
        key=table["trip_id"],
        line=line,
        service=service,
        headsign=table["trip_headsign"],
        block=table["block_id"],
        direction=table["direction_id"],
        wheelchair=table["wheelchair_accessible"],
    )


def _read_frequencies(tables: FeedTables, clip: Clip, trips: Array) -> Array:
    table = tables.read(
        "frequencies.txt",
        clip.trip_filter(),
        trip_id=ID,
        start_time=TIME,
        end_time=TIME,
        headway_secs=number(MAX_HOURS * 3600, lowest=1),
        exact_times=number(1, empty=0),
    )
    trip, start, end = find(trips["key"], table["trip_id"]), table["start_time"], table["end_time"]
    tables.warn("frequencies.txt", table[LINE_NUMBER][trip == NONE], "trip_id", notices.UnusableTrip())
    end = np.where(end < start, end + DAY_S, end).clip(min=start + 1)
    rows = records(
        FREQUENCY, len(trip), trip=trip, start=start, end=end, headway=table["headway_secs"], exact=table["exact_times"]
    )
    totals = np.cumsum((end - start) / rows["headway"] * trips["calls"][trip])
    if len(totals) and totals[-1] > MAX_FREQUENCY_CALLS:
        line = int(table[LINE_NUMBER][np.searchsorted(totals, MAX_FREQUENCY_CALLS)])
        fault = notices.TooManyDepartures(MAX_FREQUENCY_CALLS)
        raise InvalidArgument(tables.cite("frequencies.txt", line, "headway_secs", fault))
    return np.compress(trip != NONE, rows)


def _read_rules(tables: FeedTables, clip: Clip, unused_stops: Array, targets: dict[str, Array]) -> Array:
    """`targets` has the stops, routes and trips that a rule may name."""
    table = tables.read(
        "transfers.txt",
        excluding("from_stop_id", unused_stops),
        required=False,
        transfer_type=number(MUST_ALIGHT, empty=0)._replace(required=True),
        min_transfer_time=number(DAY_S, empty=NONE),
        **{f"{end}_{name}_id": OPTIONAL_ID for end in ("from", "to") for name in targets},
    )
    rules = records(RULE, len(table["transfer_type"]), kind=table["transfer_type"], seconds=table["min_transfer_time"])
    sound = ~np.isin(table["to_stop_id"], unused_stops)
    if clip.trips is not None:
        sound &= np.isin([table["from_trip_id"], table["to_trip_id"]], np.append(clip.trips, 0)).all(axis=0)
    for end in ("from", "to"):
        for name, target in targets.items():
            column = f"{end}_{name}_id"
            rules[f"{end}_{'line' if name == 'route' else name}"] = rows = find(target["key"], table[column])
            needed = (table[column] != 0) | (name == np.where(rules["kind"] >= STAY_ABOARD, "trip", "stop"))
            unknown = sound & needed & (rows == NONE)
            tables.warn("transfers.txt", table[LINE_NUMBER][unknown], column, notices.RuleLeftOut())
            sound &= ~unknown
    kept: Array = rules[sound]
    return kept
