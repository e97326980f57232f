import errno
import shutil
import tempfile
from pathlib import Path

import pytest

from thataway.core.disk import DiskFull, TemporaryDiskFull, full_disk

REGIONS = Path.home() / "regions"


def with_free_bytes(monkeypatch, temporary, regions):
    def usage(path):
        return shutil._ntuple_diskusage(0, 0, temporary if path == Path(tempfile.gettempdir()) else regions)

    monkeypatch.setattr(shutil, "disk_usage", usage)


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, "full"),
        OSError("8000 requested and 12 written"),
        RuntimeError("Write failed: No space left on device"),
    ],
)
def test_a_lack_of_space_is_blamed_on_the_fullest_disk(monkeypatch, error):
    with_free_bytes(monkeypatch, 10**9, 10**7)
    assert full_disk(error, REGIONS) == DiskFull(REGIONS)
    with_free_bytes(monkeypatch, 10**7, 10**9)
    assert isinstance(full_disk(error, REGIONS), TemporaryDiskFull)


def test_another_error_is_blamed_on_a_disk_only_if_that_has_no_room(monkeypatch):
    with_free_bytes(monkeypatch, 10**9, 10**9)
    assert full_disk(ValueError("status 249"), REGIONS) is None
    with_free_bytes(monkeypatch, 10**9, 4096)
    assert full_disk(ValueError("status 249"), REGIONS) == DiskFull(REGIONS)
