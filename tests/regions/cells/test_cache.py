import os
import time

import pytest

from thataway.core.settings import Settings
from thataway.regions.cells.cache import CellCache


@pytest.fixture
def cache(tmp_path):
    return CellCache(Settings.load(home=tmp_path, fetch_cache_mb=1))


def make(cache, name, size=10, used_s_ago=0):
    with cache.lock(name), cache.making(name) as folder:
        (folder / "data").write_bytes(bytes(size))
    os.utime(cache.root / name, (time.time() - used_s_ago,) * 2)


def test_an_entry_that_fails_half_way_leaves_the_old_one(cache):
    def fail():
        with cache.making("a") as folder:
            (folder / "data").write_bytes(b"half")
            raise OSError

    make(cache, "a")
    with pytest.raises(OSError):  # noqa: PT011
        fail()
    assert (cache.verified("a") / "data").read_bytes() == bytes(10)


def test_a_damaged_entry_is_not_served_and_is_made_again(cache):
    make(cache, "a")
    (cache.root / "a" / "data").write_bytes(b"x" * 10)
    assert cache.verified("a") is None
    assert not cache.is_fresh("a")


def test_the_entries_used_longest_ago_make_room_but_none_that_is_in_use(cache):
    for name, age_s in {"oldest": 9000, "old": 8000, "recent": 7000, "busy": 1}.items():
        make(cache, name, 400_000, age_s)
    cache.evict()
    assert sorted(cache.names("[a-z]")) == ["busy", "recent"]
    make(cache, "large", 2_000_000)
    cache.evict()
    assert sorted(cache.names("[a-z]")) == ["busy", "large"]


def test_what_a_killed_job_left_is_cleared_but_not_what_a_living_one_is_making(cache):
    (cache.root / ".work" / "dead").mkdir(parents=True)
    with cache.lock("living"), cache.making("living") as folder:
        CellCache(Settings.load(home=cache.root.parent)).evict()
        assert folder.is_dir()
    assert not (cache.root / ".work" / "dead").exists()
