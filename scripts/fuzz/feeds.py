"""The parsers of timetables, live data, closure feeds and MOTIS answers."""

import json
import logging
import os
import tempfile
from datetime import timedelta
from functools import cache
from pathlib import Path

# numba cannot compile instrumented code, and plain Python checks every index.
os.environ["NUMBA_DISABLE_JIT"] = "1"

import httpx2
import numpy as np
import shapely

from scripts.fuzz import Target
from tests.routes.traffic.test_datex import LINE, datex, xml
from tests.routes.traffic.test_formats import HERE, OPEN511_EVENT, OWN, WZDX
from tests.routes.transit.toy import TOWN, ToyFeed, at, bulletin, read, trip, update, zipped
from tests.support.networks import toy_streets
from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.geo import Box
from thataway.core.http import Http, Reply, Service
from thataway.core.place import Place
from thataway.core.progress import no_progress
from thataway.core.settings import Settings
from thataway.core.text import clean
from thataway.routes.traffic.formats import read_traffic
from thataway.routes.traffic.here import read_flow
from thataway.routes.traffic.paging import download_pages
from thataway.routes.transit.board import BoardQuery
from thataway.routes.transit.build import build_timetables
from thataway.routes.transit.compiler.patterns import build_patterns
from thataway.routes.transit.compiler.rules import copy_stops, stop_rules
from thataway.routes.transit.compiler.through import link_runs
from thataway.routes.transit.departures import next_departures
from thataway.routes.transit.feeds import FeedSource
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.motis import Motis
from thataway.routes.transit.raptor import ACCESS_WALK
from thataway.routes.transit.realtime import Realtime
from thataway.routes.transit.rides import RideView
from thataway.routes.transit.router import JourneyQuery, Router

NOW = at("07:55")
AREA = shapely.Point(TOWN["A"][::-1]).buffer(1)
NEXT_FILE = b"\n#"
"""An input is a feed's files end to end, each after this mark and its name."""

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
logging.disable()


def _assert_clean(*texts: object) -> None:
    assert all(clean(str(text)) == str(text) for text in texts), texts


def _toy() -> ToyFeed:
    feed = ToyFeed().stop("P", (48, 11)).stop("Q", (48, 12)).stop("B1", parent_station="B").trip("0", "P 7:00, Q 8:00")
    feed.trip("1", "A 8:00, B 8:10, D 8:30", block_id="x").trip("2", "D 8:35, C -, B1 9:00", block_id="x", shape_id="s")
    feed.rule("B", "B", 2, 60, from_trip_id="1", to_route_id="2").rule("", "", 4, from_trip_id="1", to_trip_id="2")
    feed.add("frequencies", trip_id="2", start_time="8:00", end_time="9:00", headway_secs=900)
    feed.add("calendar_dates", service_id="daily", date="31/03/2027", exception_type=2)
    for sequence, mark in enumerate("DB"):
        lat, lng = TOWN[mark]
        feed.add("shapes", shape_id="s", shape_pt_lat=lat, shape_pt_lon=lng, shape_pt_sequence=sequence)
    return feed


def _gtfs(data: bytes) -> None:
    with tempfile.TemporaryDirectory() as name:
        source = Path(name)
        if data.startswith(b"PK"):
            (source := source / "feed.zip").write_bytes(data)
        for file, _, content in (part.partition(b"\n") for part in data.split(NEXT_FILE) if source.is_dir()):
            if file.replace(b"_", b"").isalpha() and len(file) < 20:
                (source / f"{file.decode()}.txt").write_bytes(content)
        report, feeds = read(source, area=AREA)
    _assert_clean(report.error, *report.warnings, *report.agencies)
    for schedule in (feed.schedule for feed in feeds):
        frequencies = schedule.frequencies
        if ((frequencies["end"] - frequencies["start"]) // frequencies["headway"]).sum() < 1000:
            assert np.isfinite(schedule.along).all()
            copy_stops(schedule, stop_rules(schedule))
            link_runs(schedule, build_patterns(schedule))


def _gtfs_seeds() -> list[bytes]:
    folder = _toy().write(SCRATCH / "feed")
    text = NEXT_FILE.join(file.stem.encode() + b"\n" + file.read_bytes() for file in folder.iterdir())
    (inner := SCRATCH / "inner").mkdir()
    plain = zipped(folder, inner / "feed.zip").read_bytes()
    quoted = text.replace(b",", b";").replace(b"Toy Lines", b'"S\xfcd;\n""Bus"""')
    return [text, quoted, plain, zipped(inner, SCRATCH / "outer.zip").read_bytes()]


@cache
def _router() -> Router:
    feeds = (_toy(), ToyFeed("Twin").trip("1", "A 8:00, B 8:10, D 8:30"))
    sources = [FeedSource("toy", feed.write(SCRATCH / str(number))) for number, feed in enumerate(feeds)]
    (folder := SCRATCH / "built").mkdir()
    (graph := SCRATCH / "streets").mkdir()
    build_timetables(sources, lambda: toy_streets(TOWN, graph), Coverage(AREA), folder, no_progress)
    return Router(TimetableArrays.load(folder))


def _realtime(data: bytes) -> None:
    router = _router()
    realtime = Realtime(router.tables, router.calendar, Clock(NOW), Http(Settings()), {})
    live_data = realtime.merge([realtime.read([0], data)._replace(issued=int(NOW.timestamp()))])
    rides = [one.ride for one in next_departures(router, BoardQuery(Place.at(TOWN["A"]), NOW, 3), live_data).departures]
    stops = [stop for stop in router.tables.band["stop"] if router.tables.stop_name(stop) in "AD"]
    ends = (
        np.array([(stop, 0, 0) for stop in stops if router.tables.stop_name(stop) == end], ACCESS_WALK) for end in "AD"
    )
    found = router.search(JourneyQuery(*ends, int(NOW.timestamp()), live=live_data.live))
    for journey in found.journeys:
        rides += (
            RideView(router.tables, one, live_data).ride("en") for one in router.tightened(found, journey).segments
        )
    for ride in rides:
        assert ride.board.time <= ride.alight.time
        _assert_clean(ride.headsign, *ride.alerts)


def _realtime_seeds() -> list[bytes]:
    calls = [{"stop_id": stop, "arrival": {"time": int(NOW.timestamp()) + 99 * n}} for n, stop in enumerate("ACD", 1)]
    named = {"route_id": "1", "direction_id": 0, "start_time": "08:00:00", "start_date": "20270302"}
    alert = {
        "informed_entity": [{"route_id": "1"}],
        "header_text": {"translation": [{"text": "Shut", "language": "en"}]},
    }
    return [
        bulletin(NOW, {"alert": alert}, update("1", {"stop_sequence": 1, "departure": {"delay": 300}})),
        *(
            bulletin(NOW, update(name, *calls, **named, schedule_relationship=relationship))
            for name in ("", "1", "2")
            for relationship in ("SCHEDULED", "CANCELED", "NEW", "ADDED", "REPLACEMENT", "DUPLICATED")
        ),
    ]


def _closures(data: bytes) -> None:
    if b"results" in data[:20]:
        report = read_flow(Reply(Service("HERE"), 200, httpx2.Headers(), data).json())
    else:
        report = read_traffic(download_pages(lambda url: data, "https://roads.example/events"))
    report.swapped_within(Box.around(TOWN["A"], 1000))
    _assert_clean(*report.faults, *(report.credit or ()))
    for condition in report.conditions:
        condition.holds_during(NOW, NOW + timedelta(hours=1))
        _assert_clean(condition.caution)
        hash(condition)


def _closure_seeds() -> list[bytes]:
    daily = xml(recurringTimePeriodOfDay=xml(startTimeOfPeriod="20:00:00", endTimeOfPeriod="24:00:00"))
    days = xml(
        recurringDayWeekMonthPeriod=xml(applicableDay="tuesday"),
        recurringSpecialDay=xml(specialDayType="publicHoliday"),
    )
    point = xml(pointByCoordinates=xml(bearing=80, pointCoordinates=xml(latitude=50.77, longitude=6.08)))
    interval = OPEN511_EVENT | {
        "id": "drivebc.ca/1",
        "timezone": "UTC",
        "schedule": {"intervals": ["2027-01-01T00:00/"]},
    }
    pages = ({"events": [event], "pagination": {"next_url": "/events?offset=1"}} for event in (OPEN511_EVENT, interval))
    return [
        *(json.dumps(feed).encode() for feed in (OWN, WZDX, HERE, *pages)),
        datex(xml(validPeriod=daily + days, exceptionPeriod=days), location=LINE + xml(roadNumber="L 1")),
        datex(status=xml(overrunning="true"), location=point),
    ]


class _Replay:
    """Stands for a MOTIS server that gives one answer."""

    service, public = Service("MOTIS"), False

    def __init__(self, body: bytes) -> None:
        self._body = body

    def ask(self, path: str, **how: object) -> Reply:
        return Reply(self.service, 200 if self._body.startswith(b"{") else 400, httpx2.Headers(), self._body)


def _motis(data: bytes) -> None:
    plan = Motis(_Replay(data)).plan(trip("A", "D", "07:55", with_shape=True, alternatives=True, live=True))
    _assert_clean(*plan.notices)
    for route in plan.routes:
        assert route.departure.timestamp() <= route.arrival.timestamp() + 1
        assert all(abs(point.lat) <= 90 and abs(point.lng) <= 180 for point in route.shape)
        assert round(route.legs[0].distance_m) >= 0
        _assert_clean(
            *(step.instruction for step in route.legs[0].steps), *(text for one in route.credits for text in one)
        )
        assert all(step.duration_s >= 0 for step in route.legs[0].steps)


def _motis_seeds() -> list[bytes]:
    stop = {"name": "A", "lat": 50.7, "lon": 6.1, "track": "1", "alerts": [{"headerText": "Shut"}]}
    times = {
        key: f"2027-03-02T07:{minute}:00Z"
        for minute, side in ((10, "Start"), (20, "End"))
        for key in (f"{side.lower()}Time", f"scheduled{side}Time")
    }
    ride = {"mode": "BUS", "from": stop, "to": stop, "displayName": "1", "agencyName": "Toy", "realTime": True} | times
    walk = ride | {"mode": "WALK", "distance": 90.5, "legGeometry": {"points": "_p~iF~ps|U_ulLnnqC", "precision": 5}}
    window = b"outside of loaded timetable window [2027-01-01 00:00, 2027-02-01 00:00["
    return [json.dumps({"itineraries": [{"legs": [walk, ride]}], "direct": [{"legs": [walk]}]}).encode(), window]


TARGETS = {
    "gtfs": Target(_gtfs, _gtfs_seeds()),
    "realtime": Target(_realtime, _realtime_seeds()),
    "closures": Target(_closures, _closure_seeds()),
    "motis": Target(_motis, _motis_seeds()),
}
