import hashlib
import shutil
from contextlib import closing

import pytest

from tests.regions.toys import FileServer
from tests.support.loopback import Answer
from thataway.core.errors import FailedPrecondition, Unavailable
from thataway.core.http import Http, Service
from thataway.core.progress import no_progress
from thataway.core.settings import Settings
from thataway.regions.acquire.download_cache import Download, DownloadCache

OLD, NEW = bytes(range(256)) * 40, b"newer" * 3000


@pytest.fixture
def site(loopback):
    site = FileServer(loopback)
    site.files["/map.pbf"] = OLD
    return site


@pytest.fixture
def fetch(site, tmp_path):
    def fetch_one(checksum_of=None, progress=no_progress):
        md5 = checksum_of and hashlib.md5(checksum_of).hexdigest()
        download = Download(Service("The site", user_set=True), f"{site.server.url}/map.pbf", md5)
        return DownloadCache(tmp_path / "downloads", http).fetch(download, "Downloading", progress).path.read_bytes()

    with closing(Http(Settings.load())) as http:
        yield fetch_one


def break_off(site, fetch, checksum_of):
    site.cut_after = 4000
    with pytest.raises(Unavailable, match="again to resume"):
        fetch(checksum_of)


@pytest.mark.parametrize("checksum_of", [OLD, None], ids=["checksum", "tag"])
def test_a_broken_download_resumes_where_it_stopped(site, fetch, checksum_of):
    break_off(site, fetch, checksum_of)
    shares = []
    assert fetch(checksum_of, lambda _, done: shares.append(done)) == OLD
    assert site.server.asked[-1].headers["Range"] == "bytes=4000-"
    assert shares[-1] == 1


@pytest.mark.parametrize("has_checksum", [True, False])
def test_a_file_replaced_during_a_break_is_not_spliced(site, fetch, has_checksum):
    break_off(site, fetch, OLD if has_checksum else None)
    site.files["/map.pbf"] = NEW
    assert fetch(NEW if has_checksum else None) == NEW


def test_a_server_that_ignores_ranges_sends_the_whole_file_again(site, fetch):
    break_off(site, fetch, OLD)
    site.server.respond = lambda _: Answer(OLD)
    assert fetch(OLD) == OLD


def test_a_part_that_was_complete_when_the_process_died_is_recovered(site, fetch, tmp_path):
    break_off(site, fetch, OLD)
    next(tmp_path.rglob("part")).write_bytes(OLD)
    assert fetch(OLD) == OLD


def test_a_wrong_checksum_is_refused_once_without_a_retry_loop(site, fetch, tmp_path):
    with pytest.raises(Unavailable, match="checksum"):
        fetch(NEW)
    assert len(site.server.asked) == 1
    assert not list(tmp_path.rglob("part"))


def test_a_file_at_hand_is_not_fetched_again_unless_it_has_rotted(site, fetch, tmp_path):
    assert fetch(OLD) == fetch(OLD) == OLD
    assert len(site.server.asked) == 1
    next(tmp_path.rglob("whole")).write_bytes(b"rot")
    assert fetch(OLD) == OLD


def test_a_file_without_a_checksum_is_revalidated(site, fetch):
    assert fetch() == fetch() == OLD
    assert site.server.asked[-1].headers["If-None-Match"]
    site.files["/map.pbf"] = NEW
    assert fetch() == NEW


def test_a_damaged_copy_is_fetched_again_although_the_server_would_call_it_current(site, fetch, tmp_path):
    assert fetch() == OLD
    next(tmp_path.rglob("whole")).write_bytes(b"rot")
    assert fetch() == OLD


def test_a_missing_file_gives_the_status(site, fetch):
    site.files.clear()
    with pytest.raises(Unavailable, match="The site answered with HTTP status 404"):
        fetch()


def test_a_file_larger_than_the_disk_is_refused_before_it_is_written(site, fetch, tmp_path):
    site.server.respond = lambda _: Answer(b"x", headers={"Content-Length": 2 * shutil.disk_usage(tmp_path).total})
    with pytest.raises(FailedPrecondition, match="of disk"):
        fetch()
