import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.bombs import add_bomb, cheaply
from tests.support.loopback import Answer
from thataway.core.errors import NotFound, Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.ids import PlaceId
from thataway.core.settings import Settings
from thataway.places.gazetteer.postcode_files import compile_table
from thataway.places.gazetteer.postcodes import Postcodes
from thataway.places.query import Bias

# Code, place, state, latitude and longitude, laid out by `archive` in GeoNames' twelve columns.
ROWS = {
    "DE": [("52062", "Aachen", "Nordrhein-Westfalen", 50.7766, 6.0834), ("10115", "Berlin", "Berlin", 52.532, 13.385)],
    "GB": [("SW1A", "London", "England", 51.5, -0.14)],
    "CA": [("M5V", "Downtown Toronto", "Ontario", 43.64, -79.4)],
    "NL": [("1012", "Amsterdam", "Noord-Holland", 52.37, 4.9)],
    "JP": [("150-0041", "Jinnan", "Tokyo To", 35.66, 139.7)],
    "SE": [("111 29", "Stockholm", "Stockholm", 59.33, 18.07)],
    "LV": [("LV-1050", "Rīga", "Rīga", 56.95, 24.1)],
}


def archive(country, line_end="\n", encoding="utf-8"):
    lines = (
        f"{country}\t{c}\t{place}\t{state}\t\t\t\t\t\t{lat}\t{lng}\t4" for c, place, state, lat, lng in ROWS[country]
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as files:
        files.writestr("readme.txt", "Readme")
        files.writestr(f"{country}.txt", (line_end.join(lines) + line_end * 2).encode(encoding))
    return packed.getvalue()


@pytest.fixture
def server(loopback):
    return loopback(lambda asked: Answer(archive(asked.path[1:3])) if asked.path[1:3] in ROWS else Answer(status=404))


@pytest.fixture
def open_postcodes(gazetteer, tmp_path):
    clients = []

    def open_one(url=None, home=tmp_path):
        chosen = Settings.load(home=home, postcodes_url=url)
        clients.append(Http(chosen))
        return Postcodes(chosen, clients[-1], gazetteer)

    yield open_one
    for client in clients:
        client.close()


@pytest.mark.parametrize(
    "text", ["90210, USA", "90210 us", "Beverly Hills, CA 90210", "CA 90210-1234", "zip code 90210, United States"]
)
def test_a_zip_code_is_found_offline(open_postcodes, text):
    found = open_postcodes().find(text)
    assert (found.place.label, found.certain) == ("90210, Beverly Hills, California, United States", True)
    assert PlaceId.parse(str(found.place.id)).point.distance_to(Point(34.09, -118.41)) < 2_000


def test_five_digits_alone_are_a_zip_code_with_a_notice_unless_the_country_is_known(open_postcodes, server):
    postcodes = open_postcodes(server.url)
    assert "US ZIP code" in str(postcodes.find("10115").notices[0])
    assert postcodes.find("10115", "US").certain
    assert postcodes.find("10115", "DE").place.address == "Berlin, Germany"
    assert postcodes.find("10115", bias=Bias(Point(52.5, 13.4))).place.address == "Berlin, Germany"


def test_a_zip_code_picks_among_namesakes(open_postcodes):
    assert open_postcodes().find("Paris 75460").place.address == "Paris, Texas, United States"


@pytest.mark.parametrize(
    ("text", "name", "certain"),
    [
        ("52062 Aachen", "52062", True),
        ("52062, DE", "52062", True),
        ("〒1500041 Japan", "150-0041", True),
        ("11129 Stockholm", "111 29", True),
        ("1050, Latvia", "LV-1050", True),
        ("SW1A, UK", "SW1A", True),
        ("sw1a 1aa", "SW1A", False),
        ("M5V 3L9", "M5V", False),
        ("1012 JS Amsterdam", "1012", False),
    ],
)
def test_other_countries_codes_are_downloaded_and_a_first_part_is_approximate(
    open_postcodes, server, text, name, certain
):
    found = open_postcodes(server.url).find(text)
    assert (found.place.name, found.certain) == (name, certain)


@pytest.mark.parametrize(
    "text", ["Paris", "12", "A1", "Markt 1, 52062 Aachen", "Studio 54", "12345 Madison", "5 Berlin"]
)
def test_other_texts_are_not_postcodes(open_postcodes, text):
    assert open_postcodes().find(text) is None


def test_a_file_is_downloaded_once_and_then_serves_offline(open_postcodes, server):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(open_postcodes(server.url).find, ["52062, Germany"] * 8))
    assert [asked.path for asked in server.asked] == ["/DE.zip"]
    assert open_postcodes().find("10115, Germany").place.name == "10115"


def test_a_damaged_kept_file_is_downloaded_again(open_postcodes, server, tmp_path):
    (tmp_path / "postcodes").mkdir()
    (tmp_path / "postcodes" / "DE.v1.marisa").write_bytes(b"cut short")
    assert open_postcodes(server.url).find("52062, Germany").certain


def test_a_data_folder_that_cannot_be_written_does_not_stop_the_answer(open_postcodes, server, tmp_path):
    (tmp_path / "file").touch()
    assert open_postcodes(server.url, tmp_path / "file").find("52062, Germany").certain


def test_a_mirror_may_save_the_file_as_windows_does(open_postcodes, loopback):
    mirror = loopback(lambda asked: Answer(archive("DE", "\r\n", "utf-8-sig")))
    assert open_postcodes(mirror.url).find("52062, Germany").place.point == (50.7766, 6.0834)


def test_offline_the_town_stands_in_or_the_error_says_why(open_postcodes):
    found = open_postcodes().find("52062 Aachen")
    assert (found.place.name, found.certain) == ("Aachen", False)
    with pytest.raises(Unavailable, match=r"--offline.*name of the town"):
        open_postcodes().find("52062, Germany")


@pytest.mark.parametrize(
    ("answer", "cause"), [(Answer(status=503), "503"), (Answer(b"<html>"), "not a postcode archive")]
)
def test_a_failed_download_is_reported_and_not_repeated_at_once(open_postcodes, loopback, answer, cause):
    mirror = loopback(lambda asked: answer)
    postcodes = open_postcodes(mirror.url)
    for _ in range(2):
        with pytest.raises(Unavailable, match=cause):
            postcodes.find("52062, Germany")
    assert len(mirror.asked) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("00000, USA", "lists no postcode"),
        ("11564, Saudi Arabia", "lists no postcode"),
        ("Texas 90210", "not in Texas"),
    ],
)
def test_an_unknown_or_contradicted_code_is_not_found(open_postcodes, server, text, cause):
    with pytest.raises(NotFound, match=cause):
        open_postcodes(server.url).find(text)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text() | st.lists(st.sampled_from(["90210", "SW1A", "1AA", "-", ",", "US", "UK", "٣", "Paris"])).map(" ".join)
)
def test_any_text_gives_a_place_nothing_or_a_clear_error(open_postcodes, text):
    with suppress(NotFound, Unavailable):
        found = open_postcodes().find(text)
        assert found is None or found.place.name


@given(
    st.lists(st.lists(st.sampled_from(["", "1", "nan", "1e999", "x", "é"]), max_size=13).map("\t".join)).map("\n".join)
)
def test_rows_without_a_usable_position_are_left_out(text):
    assert all(packed.split(b"\t")[:2] == [b"1.0", b"1.0"] for _, packed in compile_table(text).items())


def test_an_archive_that_understates_its_size_is_refused_without_unpacking_it(open_postcodes, loopback):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as files:
        add_bomb(files, "DE.txt", stated_size=100)
    postcodes = open_postcodes(loopback(lambda asked: Answer(packed.getvalue())).url)
    with pytest.raises(NotFound):
        postcodes.find("00000, USA")  # So that what is loaded once does not count.
    with cheaply(), pytest.raises(Unavailable, match="not a postcode archive"):
        postcodes.find("52062, Germany")


def test_an_archive_that_states_too_large_a_size_is_refused(open_postcodes, loopback):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as files:
        add_bomb(files, "DE.txt", stated_size=2**31 - 1)
    with pytest.raises(Unavailable, match="more than"):
        open_postcodes(loopback(lambda asked: Answer(packed.getvalue())).url).find("52062, Germany")
