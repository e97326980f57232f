"""Sources of several feeds, feeds larger than the region, and flexible trips."""

import zipfile

import pytest
import shapely

from tests.routes.transit.toy import TOWN, ToyFeed, read, told, trip, zipped
from tests.support.shared import shared
from thataway.core.coverage import Coverage
from thataway.routes.transit.gtfs import archive, notices
from thataway.routes.transit.layout import TimetableArrays

AREA = shapely.Point(TOWN["A"][::-1]).buffer(1)


def far_away(feed):
    return feed.stop("P", (48.1, 11.5)).stop("Q", (48.2, 11.6))


@pytest.fixture
def bundle(tmp_path):
    feeds = {
        "2": ToyFeed("Trains").trip("t", "A 8:00, B 8:10"),
        "7": ToyFeed("Buses").trip("b", "B 8:20, D 8:30"),
        "9": far_away(ToyFeed("Elsewhere")).trip("e", "P 8:00, Q 9:00"),
    }
    with zipfile.ZipFile(tmp_path / "gtfs.zip", "w", zipfile.ZIP_DEFLATED) as outer:
        for name, feed in feeds.items():
            outer.write(
                zipped(feed.write(tmp_path / "all" / name), tmp_path / "inner.zip"), f"{name}/google_transit.zip"
            )
    return tmp_path / "gtfs.zip"


def test_a_zip_of_zips_is_built_whole(timetables, bundle):
    assert told(timetables(bundle).plan(trip("A", "D", "07:55")).routes[0]) == [
        "t A 08:00 B 08:10",
        "b B 08:20 D 08:30",
    ]


@pytest.mark.parametrize(
    ("name", "member", "agencies"),
    [
        ("gtfs.zip", "", ("Trains", "Buses")),
        ("gtfs.zip", "7/google_transit.zip", ("Buses",)),
        ("gtfs.zip", "7/", ("Buses",)),
        ("all", "", ("Trains", "Buses")),
        ("all", "2", ("Trains",)),
        ("all/2", "an-anchor", ("Trains",)),
    ],
)
def test_the_feeds_of_a_source_that_lie_in_the_region_are_read(bundle, name, member, agencies):
    report = read(bundle.parent / name, member, AREA).report
    assert (report.agencies, report.warnings) == (agencies, ())


def test_a_member_that_is_not_there_is_named_with_those_that_are(bundle):
    assert "'8/google_transit.zip'. Its zip files are: 2/google" in str(
        read(bundle, "8/google_transit.zip").report.error
    )


def test_a_broken_member_is_a_warning(bundle):
    with zipfile.ZipFile(bundle, "a") as outer:
        outer.writestr("3/google_transit.zip", "<html>")
    (warning,) = read(bundle).report.warnings
    assert (warning.member, type(warning.notice)) == ("3/google_transit.zip", notices.NotAnArchive)


def test_zips_in_a_zip_cannot_multiply_the_limit_on_expansion(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "SMALL_FILE_BYTES", 100_000)
    monkeypatch.setattr(archive, "MAX_EXPANSION", 5)
    (ToyFeed().trip("1", "A 8:00, D 8:30").write(tmp_path / "f") / "shapes.txt").write_bytes(b"\n" * 100_000)
    with zipfile.ZipFile(tmp_path / "gtfs.zip", "w") as outer:
        for number in range(12):
            outer.write(zipped(tmp_path / "f", tmp_path / "inner.zip"), f"{number}.zip")
    assert {type(one.notice) for one in read(tmp_path / "gtfs.zip").report.warnings} == {notices.SourceTooLarge}


def test_only_trips_that_call_in_the_region_are_kept_and_those_whole(build):
    feed = far_away(ToyFeed()).stop("R", (48.3, 11.7), stop_name="Remote").stop("S", (48.1, 11.5))
    feed.files["stops"][0]["parent_station"] = "S"
    feed.trip("long", "A 8:00, P 12:00").trip("far", "Q 8:00, R nonsense", service_id="other", shape_id="s")
    feed.add("calendar_dates", service_id="other", date="20270101", exception_type=1)
    feed.add("shapes", shape_id="s", shape_pt_lat=48, shape_pt_lon=11, shape_pt_sequence=1)
    feed.add("frequencies", trip_id="far", start_time="8:00", end_time="9:00", headway_secs=600)
    feed.rule("P", "Q", 2, 60).rule("R", "P", 2, 60).rule("", "", 4, from_trip_id="long", to_trip_id="far")
    folder, (report,) = build(feed, coverage=Coverage(AREA))
    tables = TimetableArrays.load(folder)
    assert (report.trips, report.stops, report.faulty_trips, report.warnings) == (1, 2, 0, ())
    assert sorted(map(tables.stop_name, range(len(tables.stops)))) == ["A", "P", "S"]
    assert (len(tables.shape_points), len(tables.exceptions), b"Remote" in tables.text_bytes.tobytes()) == (0, 0, False)


def test_clipping_does_not_hide_a_trip_with_unknown_stops(tmp_path):
    feed = far_away(ToyFeed()).trip("1", "A 8:00, D 8:30").trip("2", "A 9:00, D 9:30")
    for row in feed.files["stop_times"][2:]:
        row["stop_id"] = row["stop_id"].lower()
    report = read(feed.write(tmp_path), area=AREA).report
    assert (report.trips, report.faulty_trips, report.warnings[0].cell) == (1, 1, "a")


@pytest.mark.parametrize(
    ("point", "error"), [((48.1, 11.5), notices.NoTripsInRegion()), (TOWN["A"][::-1], notices.StopsSwapped())]
)
def test_a_feed_for_another_place_is_refused_with_the_cause(tmp_path, point, error):
    feed = ToyFeed().stop("P", point).stop("Q", point).trip("1", "P 8:00, Q 9:00")
    assert read(feed.write(tmp_path), area=AREA).report.error == error


@pytest.mark.parametrize(
    "zone",
    [
        {"location_id": "zone", "start_pickup_drop_off_window": "8:00:00"},
        {"location_group_id": "group"},
        {"stop_id": "zone", "start_pickup_dropoff_window": "8:00:00"},
        {"stop_id": "A", "start_pickup_drop_off_window": "8:00:00"},
    ],
)
def test_a_flexible_trip_is_ridden_between_its_timed_stops(best, tmp_path, zone):
    feed = ToyFeed().trip("1", "A 8:00, D 8:30").trip("2", "A 7:58")
    feed.files["stop_times"][1]["stop_sequence"] = 3
    for name in "12":
        feed.add("stop_times", trip_id=name, stop_sequence=2, **zone)
    report = read(feed.write(tmp_path)).report
    assert (report.faulty_trips, [warning.fault for warning in report.warnings]) == (0, [notices.OnDemandCall()])
    assert told(best(feed, "A", "D", "07:55")) == ["1 A 08:00 D 08:30"]


def test_a_real_flexible_feed_keeps_all_its_trips():
    assert read(shared("gtfs/cobblinc-flex.zip")).report.trips == 72
