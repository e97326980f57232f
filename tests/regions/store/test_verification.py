"""Nothing is served from unverified bytes, and an unchanged file is read once."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.regions.toys import edition_of, largest_file, manifest_of, spoil
from tests.support.serving import wait_until
from thataway.core.errors import FailedPrecondition
from thataway.regions.store import verification
from thataway.regions.store.files import Checksum

pytestmark = pytest.mark.usefixtures("quick_watcher")


@pytest.fixture
def files_read(monkeypatch):
    read, checksum_of = [], Checksum.of
    monkeypatch.setattr(Checksum, "of", lambda path: read.append(path) or checksum_of(path))
    return read


def served(registry):
    return [region.name for region in registry.regions()]


def test_a_copied_region_is_read_once_among_workers_and_not_again_at_a_restart(installed, open_registry, files_read):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(served, [open_registry() for _ in range(3)])) == [["bonn", "aachen"]] * 3
    assert largest_file(installed, "aachen", "streets") in files_read
    assert served(open_registry()) == ["bonn", "aachen"]
    assert len(files_read) == len(set(files_read))


def test_a_new_replica_relies_on_the_builders_record_and_writes_nothing_beside_it(two_towns, open_registry, files_read):
    regions = two_towns / "home" / "regions"
    before = sorted(regions.rglob("*"))
    assert served(open_registry(regions_folder=regions)) == ["bonn", "aachen"]
    assert (files_read, sorted(regions.rglob("*"))) == ([], before)


@pytest.mark.parametrize("part", ["places", "streets", "sketch"])
def test_damage_that_keeps_size_and_date_is_found_after_an_earlier_verification(installed, open_registry, part):
    (first := open_registry()).regions()
    first.close()
    spoil(largest_file(installed, "aachen", part))
    registry = open_registry()
    assert served(registry) == ["bonn"]
    assert f"is damaged: its file {part}/" in str(registry.problems()[0])


def test_a_running_server_stops_serving_a_changed_file_and_resumes_when_it_is_restored(installed, open_registry):
    registry, path = open_registry(), largest_file(installed, "aachen", "streets")
    held = registry.regions()[1]
    spoil(path)
    with pytest.raises(FailedPrecondition, match="is damaged"):
        _ = held.streets
    assert served(registry) == ["bonn"]
    spoil(path)
    wait_until(lambda: served(registry) == ["bonn", "aachen"], 20)
    registry.warm_up()
    spoil(path)
    wait_until(lambda: served(registry) == ["bonn"], 20)


def test_an_old_or_garbled_record_is_not_trusted(installed, open_registry, files_read, monkeypatch):
    open_registry().regions()
    first = len(files_read)
    for record in (installed / "verified").glob("*.json"):
        record.write_text("{")
    open_registry().regions()
    later = time.time() + verification.TRUSTED_FOR_S + 1
    monkeypatch.setattr(verification.time, "time", lambda: later)
    open_registry().regions()
    assert len(files_read) == 3 * first > 0


def test_a_data_folder_that_cannot_be_written_only_costs_time(installed, open_registry, tmp_path):
    (blocked := tmp_path / "file").touch()
    spoil(largest_file(installed, "aachen", "places"))
    assert served(open_registry(home=blocked, regions_folder=installed / "regions")) == ["bonn"]


def test_a_record_does_not_vouch_for_another_regions_files(installed, open_registry):
    open_registry().regions()
    source, target = (edition_of(installed, name) for name in ("bonn", "aachen"))
    shutil.copytree(source / "sketch", target / "sketch", dirs_exist_ok=True)
    assert manifest_of(installed, "aachen").files != manifest_of(installed, "bonn").files
    assert served(open_registry()) == ["bonn"]
