"""A feed as a spreadsheet or an editor saves it is the same feed."""

import re

import pytest
import shapely

from tests.routes.transit.toy import ToyFeed, read
from thataway.core.encoding import encoding_of
from thataway.core.errors import InvalidArgument
from thataway.routes.transit.feeds import FeedSource
from thataway.routes.transit.gtfs import blocks, notices
from thataway.routes.transit.gtfs.cells import Texts
from thataway.routes.transit.gtfs.sources import read_source
from thataway.routes.transit.gtfs.spellings import plain_number, read_time


def feed(last="20271231", holiday="20270305"):
    toy = (
        ToyFeed("Zürich Bus", last=last)
        .stop("A", stop_name="Südplatz")
        .stop("B", stop_name="Brücke, Süd", stop_desc="")
    )
    toy.add("calendar_dates", service_id="daily", date=holiday, exception_type=2)
    return toy.trip("1", "A 8:10, B 12:05, D 13:30", trip_headsign="Nördliche Straße").trip("2", "A 23:59, D 24:03")


def rewritten(folder, change, encoding="utf-8"):
    for file in feed().write(folder).iterdir():
        file.write_bytes(change(file.read_text("utf-8")).encode(encoding))
    return folder


def content(path):
    texts = Texts()
    report, (parsed,) = read_source(FeedSource("feed", path), shapely.box(-180, -90, 180, 90), texts)
    assert all(isinstance(warning, notices.EncodingGuessed) for warning in report.warnings)
    schedule, words = parsed.schedule, texts.all()
    names = [words[row] for row in (*schedule.stops["name"], *schedule.trips["headsign"])]
    numbers = (schedule.calls, schedule.stops[["key", "lat", "lng"]], schedule.services)
    return parsed.feed, names, [array.tolist() for array in numbers], set(schedule.exceptions.tolist())


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return content(feed().write(tmp_path_factory.mktemp("clean")))


def separated(text, separator):
    return re.sub(",(?! )", separator, text)


def twelve_hours(time):
    hour = int(time[1])
    return f"{(hour - 1) % 12 + 1}:{time[2]} {'AM' if hour % 24 < 12 else 'PM'}"


def dates(spelling):
    return lambda text: re.sub(r"\b(2027)(\d\d)(\d\d)\b", spelling, text)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: "\n" + text.replace("\n", "\n\n") + ",,,\n  \n",
        lambda text: separated(text, ", "),
        lambda text: f"```csv\n{text}```\n",
        lambda text: re.sub(r'"[^"]*"|([^,\n]+)', lambda cell: f' "{cell[1]}"' if cell[1] else cell[0], text),
        lambda text: "\n".join([text.split("\n")[0].upper(), *(row + ",," for row in text.split("\n")[:0:-1])]),
        lambda text: text + text.partition("\n")[2],
        lambda text: re.sub(",+\n", "\n", text),
        lambda text: separated(text, "\t"),
        lambda text: text.replace("\n", "\n,-,-\n", 1),
        lambda text: "sep=;\n" + re.sub(r"(\d)\.(\d)", r"\1,\2", separated(text, ";")),
        lambda text: "Our timetable, 2027\nExported by,Ann\n\n" + text,
        lambda text: text.partition("\n")[0].replace("_", " ").title() + "\n" + text.partition("\n")[2],
        lambda text: re.sub(r"(\d+):(\d\d):00", twelve_hours, text),
        lambda text: text.replace("Europe/Berlin", "EUROPE/berlin").replace("ü", "u\u0308"),
        *map(
            dates,
            [r"\1-\2-\3", r"\3.\2.\1", r"\3/\2/\1", r"\2/\3/27", r"\1-\2-\3 00:00:00", r"\1\2\3.0", r"2.027\2\3E7"],
        ),
    ],
)
@pytest.mark.parametrize("block_length", [40, blocks.BLOCK_LENGTH])
def test_a_feed_is_the_same_however_it_was_saved(clean, tmp_path, monkeypatch, change, block_length):
    monkeypatch.setattr(blocks, "BLOCK_LENGTH", block_length)
    assert content(rewritten(tmp_path, change)) == clean


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "latin-1", "cp1252"])
def test_a_feed_is_the_same_in_any_encoding(clean, tmp_path, encoding):
    assert content(rewritten(tmp_path, str, encoding)) == clean


def test_a_guessed_encoding_is_named(tmp_path):
    assert (
        notices.EncodingGuessed("stops.txt", "windows-1252") in read(rewritten(tmp_path, str, "cp1252")).report.warnings
    )


@pytest.mark.parametrize("name", ["{}.csv", "{}.txt.txt", "{}.TXT.csv", "{}"])
def test_a_table_is_found_under_the_names_that_editors_give_it(clean, tmp_path, name):
    for file in list(feed().write(tmp_path).iterdir()):
        file.rename(file.with_name(name.format(file.stem.replace("_", " ").title())))
    assert content(tmp_path) == clean


@pytest.mark.parametrize("name", ["calendar_dates.xlsx", "calendar_dates (1).txt", "calendar_dates - Copy.txt"])
def test_a_file_that_may_be_a_table_is_not_passed_over_in_silence(tmp_path, name):
    (feed().write(tmp_path) / "calendar_dates.txt").rename(tmp_path / name)
    assert read(tmp_path).report.warnings == (notices.FileIgnored(name, "calendar_dates.txt"),)


@pytest.mark.parametrize(("last", "holiday"), [("01/12/2027", "05/03/2027"), ("31/12/2027", "03/25/2027")])
def test_dates_that_could_be_read_two_ways_are_refused(tmp_path, last, holiday):
    error = read(feed(last, holiday).write(tmp_path)).report.error
    assert error == notices.CellFault("calendar.txt", 2, "end_date", last, notices.AmbiguousDate())


def with_services(weekly, dated, used):
    toy = ToyFeed()
    for number, service in enumerate(used):
        toy.trip(str(number), "A 8:00, D 8:30", service_id=service)
    toy.files["calendar"][0]["service_id"] = weekly
    return toy.add("calendar_dates", service_id=dated, date="20280306", exception_type=1)


@pytest.mark.parametrize(("usual", "other"), [("1", "01"), ("wk", "WK"), ("7.0", "7"), ("WK", "ＷＫ")])
@pytest.mark.parametrize("respelt", range(3))
def test_a_service_id_that_one_file_respells_is_one_service(tmp_path, usual, other, respelt):
    weekly, dated, used = (other if file == respelt else usual for file in range(3))
    report = read(with_services(weekly, dated, [used]).write(tmp_path)).report
    assert (report.first_day.year, report.last_day.year, report.trips) == (2027, 2028, 1)
    assert {warning.fault for warning in report.warnings} == {notices.IdReunited()}


def test_two_spellings_that_both_have_days_and_trips_stay_two_services_and_are_reported(tmp_path):
    source = read(with_services("wk", "WK", ["wk", "WK"]).write(tmp_path))
    assert len(set(source.feeds[0].schedule.trips["service"])) == 2
    assert {warning.fault for warning in source.report.warnings} == {notices.IdRespelt()}


@pytest.mark.parametrize(
    ("cell", "name"),
    [("11.0", "11"), ("1.1E+01", "11"), ("１１", "11"), ("4.1", "4.1"), ("007", "007"), ("1E1", "1E1"), ("5E", "5E")],
)
def test_the_number_of_a_line_is_not_shown_as_a_spreadsheet_respelt_it(cell, name):
    assert plain_number(cell) == name


@pytest.mark.parametrize("stray", [b"\xe9", b"\xff\xfe", b"\xc3"])
def test_a_stray_byte_in_utf8_spoils_one_name_and_is_located(tmp_path, stray):
    stops = feed().stop("C", stop_name="Caf#").write(tmp_path) / "stops.txt"
    stops.write_bytes(stops.read_bytes().replace(b"#", stray))
    texts = Texts()
    [warning] = read_source(FeedSource("feed", tmp_path), shapely.box(-180, -90, 180, 90), texts).report.warnings
    assert {"Südplatz", "Brücke, Süd", "Nördliche Straße"} <= set(texts.all())
    assert (warning.file, warning.fault) == ("stops.txt", notices.LettersLost("utf-8"))
    assert stray in stops.read_bytes().splitlines()[warning.line - 1]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp932", "東京駅前 新宿三丁目 渋谷区役所 品川駅港南口"),
        ("gbk", "北京西站 天安门东 人民广场 中关村南 图书馆"),
        ("cp949", "서울역 시청앞 강남구청 동대문역사문화공원"),
        ("cp1251", "Площадь Ленина Центральный рынок Вокзал"),
    ],
)
def test_a_legacy_encoding_is_not_taken_for_damaged_utf8(encoding, names):
    content = "".join(f"{number},{name},50.1,6.2\n" for number, name in enumerate(names.split() * 3))
    assert content.encode(encoding).decode(encoding_of(content.encode(encoding))) == content


@pytest.mark.parametrize(
    ("cell", "seconds"), [("1,200", 1200), ("1\xa0200", 1200), ("６００", 600), ("6E2", 600), ("1,000", None)]
)
def test_a_whole_number_is_read_unless_it_has_two_meanings(tmp_path, cell, seconds):
    toy = (
        ToyFeed()
        .trip("1", "A 8:00, D 8:30")
        .add("frequencies", trip_id="1", start_time="8:00", end_time="9:00", headway_secs=cell)
    )
    assert [one.schedule.frequencies[0]["headway"] for one in read(toy.write(tmp_path)).feeds] == [seconds] * bool(
        seconds
    )


def test_a_night_trip_in_am_and_pm_is_questioned(tmp_path):
    toy = ToyFeed().trip("1", "A 12:30:00AM, D 12:50:00AM")
    assert [warning.fault for warning in read(toy.write(tmp_path)).report.warnings] == [notices.AfterMidnightUnclear()]


@pytest.mark.parametrize(
    "cell", ["25:10", "25.10.00", "25:10:00.000", "1 day, 1:10:00", "1900-01-01 01:10:00", "1/1/1900 1:10 AM"]
)
def test_times_past_midnight_in_the_spellings_of_spreadsheets(cell):
    assert read_time(cell) == 25 * 3600 + 600


@pytest.mark.parametrize("cell", ["8.10", "0.34", "13:10 PM", "810", "8:60"])
def test_a_time_that_could_mean_something_else_is_refused(cell):
    with pytest.raises(InvalidArgument):
        read_time(cell)


def test_times_that_all_have_a_date_are_refused(tmp_path):
    dated = rewritten(tmp_path, lambda text: re.sub(r"\d+:\d\d:00", r"1900-01-01 \g<0>", text))
    assert read(dated).report.error.fault == notices.AmbiguousTime()


def test_an_open_quotation_mark_cannot_swallow_rows_unnoticed(tmp_path):
    path = ToyFeed().trip("1", "A 8:00, D 8:30").write(tmp_path) / "stops.txt"
    path.write_text('stop_id,stop_lat,stop_lon,stop_name\nA,50,6,"One\nB,50,6,Two\nD,50,6,"Three"\n')
    assert read(tmp_path).report.error == notices.CellFault("stops.txt", 2, "", "", notices.QuoteLeftOpen())


def test_lines_are_counted_past_a_cell_of_several_lines(tmp_path):
    toy = ToyFeed().stop("A", stop_desc="By the\n\nbridge").stop("D", stop_lat="north").trip("1", "A 8:00, D 8:30")
    assert read(toy.write(tmp_path)).report.error.line == 5
