"""Feeds as agencies publish them, and as they should not."""

import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.routes.transit.toy import ToyFeed, at, read, told, trip, zipped
from tests.support.bombs import BOMB_BYTES, add_bomb, cheaply
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from thataway.core.errors import FailedPrecondition, NotFound
from thataway.routes.transit.gtfs import archive, blocks
from thataway.routes.transit.gtfs.notices import TableTooLarge, TableUnreadable
from thataway.routes.transit.layout import TimetableArrays

RIDE = ["1 A 08:00 D 08:30"]


def sound():
    return ToyFeed().trip("1", "A 8:00, B 8:10, D 8:30")


def edited(folder, file, old, new):
    path = sound().write(folder) / file
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    return folder


@pytest.mark.parametrize("prefix", ["", "gtfs/2027/"])
def test_a_zip_is_read_wherever_its_files_lie(best, tmp_path, prefix):
    assert told(best(zipped(sound().write(tmp_path / "f"), tmp_path / "f.zip", prefix), "A", "D", "07:55")) == RIDE


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("stop_times.txt", "8:10:00", "8h10", "stop_times.txt line 3: arrival_time '8h10' is not a time"),
        ("stop_times.txt", "1,8:30:00", "\n\n1,8:61:00", "stop_times.txt line 6: arrival_time '8:61:00'"),
        ("stop_times.txt", "stop_sequence", "order", "stop_times.txt line 1: there is no column stop_sequence"),
        ("stops.txt", "B,B,", "B,B, the bridge,", "stops.txt line 3: there are 5 cells under 4 headings"),
        ("stops.txt", "B,B,", 'B,"B,', "stops.txt line 3: a quotation mark is left open"),
        ("stops.txt", "A,A,50", "A,A,500", "stops.txt line 2: stop_lat '500.7753' is not a number from -90 to 90"),
        ("calendar.txt", "20271231", "31/13/2027", "calendar.txt line 2: end_date '31/13/2027' is not a date"),
        (
            "agency.txt",
            "Europe/Berlin",
            "../Berlin",
            "agency.txt line 2: agency_timezone '../Berlin' is not a time zone",
        ),
        ("trips.txt", "daily", "nightly", "trips.txt line 2: service_id 'nightly' has no calendar"),
    ],
)
def test_a_broken_feed_is_reported_with_file_and_line_and_the_others_are_built(
    build, tmp_path, file, old, new, message
):
    folder, (broken, other) = build(edited(tmp_path / "f", file, old, new), sound())
    assert message in str(broken.error)
    assert other[1:] == (("Toy Lines",), date(2027, 1, 1), date(2027, 12, 31), (), None, 1, 3, 0)
    assert [feed.source for feed in TimetableArrays.load(folder).feeds] == [1]


def test_a_name_becomes_one_plain_line(best):
    feed = ToyFeed().stop("A", stop_name="Old\nMarket\x1b\0").trip("1", "A 8:00, D 8:30")
    assert told(best(feed, "A", "D", "07:55")) == ["1 Old Market 08:00 D 08:30"]


def test_lines_are_counted_across_chunks(build, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", 2)
    assert "line 4:" in str(build(edited(tmp_path / "f", "stop_times.txt", "8:30:00", "late"))[1][0].error)


@pytest.mark.parametrize(
    ("calls", "fault"),
    [
        ("A 7:58, D 7:00", "line 6: arrival_time '7:00:00' is out of order"),
        ("A 7:58, D -", "line 6: arrival_time '' is blank at an end"),
        ("A 7:58, X 8:00, D 8:05", "line 6: stop_id 'X' is not a stop with a position"),
    ],
)
def test_a_trip_that_makes_no_sense_is_left_out_with_a_warning(build, best, calls, fault):
    feed = sound().stop("X", stop_lat="", stop_lon="").trip("2", calls)
    assert fault in str(build(feed)[1][0].warnings[0])
    assert told(best(feed, "A", "D", "07:55")) == RIDE


def test_nothing_is_written_when_no_feed_can_be_read(build, tmp_path):
    (tmp_path / "page.zip").write_text("<html>")
    (sound().write(tmp_path / "f") / "trips.txt").unlink()
    folder, reports = build(tmp_path / "page.zip", tmp_path / "absent.zip", tmp_path / "f")
    assert [str(report.error).split(":")[0] for report in reports] == [
        "It is not a readable zip file or folder"
    ] * 2 + ["trips.txt is missing."]
    assert not list(folder.iterdir())


def test_an_archive_that_expands_past_the_limit_is_refused(build, tmp_path):
    (sound().write(tmp_path / "f") / "shapes.txt").write_bytes(b"\n" * (archive.SMALL_FILE_BYTES + 1))
    assert "shapes.txt would expand" in str(build(zipped(tmp_path / "f", tmp_path / "f.zip"))[1][0].error)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("stated_size", [None, 100])
def test_a_zip_bomb_is_refused_in_little_time_and_memory(tmp_path, method, stated_size):
    with zipfile.ZipFile(zipped(sound().write(tmp_path / "f"), tmp_path / "f.zip"), "a", method) as bundle:
        add_bomb(bundle, "shapes.txt", stated_size)
    read(tmp_path / "f")  # Loads the libraries.
    with cheaply(most_bytes=BOMB_BYTES // 2):
        error = read(tmp_path / "f.zip").report.error
    assert isinstance(error, TableTooLarge | TableUnreadable)
    assert error.file == "shapes.txt"


def test_codes_that_a_spreadsheet_wrote_with_a_point_keep_their_meaning(tmp_path):
    feed = ToyFeed().trip("1", "A 8:00, D 8:30", wheelchair_accessible="2.0", direction_id="1.0")
    (row,) = read(feed.write(tmp_path)).feeds[0].schedule.trips
    assert (row["wheelchair"], row["direction"]) == (2, 1)


@pytest.mark.parametrize(
    ("file", "row", "warning"),
    [
        ("calendar_dates", {"service_id": "holiday", "date": 20270302, "exception_type": 2}, "'holiday' has no days"),
        ("calendar", {"service_id": "x", "start_date": 20270302, "end_date": 20270203}, "is before start_date"),
    ],
)
def test_a_calendar_row_that_can_have_no_effect_is_reported(build, file, row, warning):
    assert warning in str(build(sound().add(file, **row))[1][0].warnings[0])


def test_frequencies_that_expand_past_the_limit_are_refused(build):
    feed = sound()
    for _ in range(30):
        feed.add("frequencies", trip_id="1", start_time="0:00:00", end_time="200:00:00", headway_secs=1)
    assert "frequencies.txt line 25: headway_secs '1' takes the feed past" in str(build(feed)[1][0].error)


def test_an_expired_feed_is_built_with_a_warning(build):
    assert "expired on 2027-12-31" in str(build(sound(), today=date(2028, 1, 1))[1][0].warnings[0])


def test_a_calendar_that_never_ends_is_usable(best):
    assert told(best(ToyFeed(first="00010101", last="99991231").trip("1", "A 8:00, D 8:30"), "A", "D", "07:55")) == RIDE


def test_a_map_without_footways_builds_and_refuses_every_end(timetables, tmp_path):
    extract = ToyMap("a-b").way("ab", highway="motorway").write(tmp_path / "m.osm.pbf")
    with pytest.raises(NotFound, match="from any road or path"):
        timetables(sound(), extract=extract).plan(trip("A", "D", at("07:55")))


def test_damaged_timetables_are_named_as_such(build):
    folder, _ = build(sound())
    (folder / "times.npy").write_bytes(b"")
    with pytest.raises(FailedPrecondition, match="damaged"):
        TimetableArrays.load(folder)


CELLS = st.sampled_from(
    ["", "0", "1", "2", "4", "-1", "A", "B", "239:59:59", "0:00", '"', "nan", "99991231", "9" * 30, "\0"]
)


@given(st.lists(st.tuples(st.integers(0, 999), CELLS | st.text(max_size=5)), min_size=1, max_size=4))
def test_no_edit_to_a_feed_crashes_the_build(build, edits):
    feed = sound().trip("2", "B 8:20, C -, D 9:00", block_id="x", shape_id="s").stop("B1", parent_station="B")
    feed.rule("B", "B", 2, 60, from_trip_id="1", to_route_id="2").rule("", "", 4, from_trip_id="1", to_trip_id="2")
    feed.add("frequencies", trip_id="1", start_time="8:00", end_time="9:00", headway_secs=900)
    feed.add("calendar_dates", service_id="daily", date="20270303", exception_type=2)
    for sequence in (1, 2):
        feed.add("shapes", shape_id="s", shape_pt_lat=50.7753, shape_pt_lon=5 + sequence, shape_pt_sequence=sequence)
    cells = [(row, column) for rows in feed.files.values() for row in rows for column in row]
    for index, text in edits:
        row, column = cells[index % len(cells)]
        row[column] = text
    folder, (report,) = build(feed)
    assert (
        ".txt" in str(report.error) or "trip" in str(report.error)
        if report.error
        else len(TimetableArrays.load(folder).runs)
    )


@given(st.integers(0, 5000), st.binary(min_size=1, max_size=4))
def test_no_damage_to_a_zip_crashes_the_build(build, tmp_path_factory, position, noise):
    folder = tmp_path_factory.mktemp("zip")
    path = zipped(sound().write(folder / "f"), folder / "f.zip")
    content = bytearray(path.read_bytes())
    position %= len(content)
    content[position : position + len(noise)] = noise
    path.write_bytes(content)
    (report,) = build(path)[1]
    assert report.error or report.agencies == ("Toy Lines",)


@pytest.mark.thorough
def test_every_real_feed_builds_with_all_its_trips(build):
    trips = {
        "newport": 1343, "nyc-subway-1-2": 1990, "rhein-neckar-rnv": 20636, "heidelberg-vrn": 1480, "sao-paulo": 36,
        "porto-alegre-eptc": 2374, "porto-alegre-trensurb": 1248, "bydgoszcz": 25534, "washington-wmata": 16514,
        "google-sample-feed-1": 11, "realtime/bart": 2641, "realtime/caltrain": 176, "realtime/raba": 282,
        "helsinki": 3187,  # Eight more have no stop or only one.
    }  # fmt: skip
    folder, reports = build(*(shared(f"gtfs/{name}.zip") for name in trips))
    assert [report.error for report in reports] == [None] * len(trips)
    feeds = TimetableArrays.load(folder).trips["feed"].tolist()
    assert {name: feeds.count(number) for number, name in enumerate(trips)} == trips
