import shutil

import pytest
import shapely

from tests.regions.toys import toy_town
from thataway.core.errors import FailedPrecondition
from thataway.core.progress import no_progress
from thataway.regions.build import place_index
from thataway.regions.store.manifest import EXTRACT, PLACES
from thataway.regions.store.storage import Storage


@pytest.fixture
def edition(tmp_path):
    (tmp_path / EXTRACT).parent.mkdir()
    toy_town().write(tmp_path / EXTRACT)
    return tmp_path


@pytest.fixture
def apart(monkeypatch):
    monkeypatch.setattr(place_index, "OWN_PROCESS_FROM_BYTES", 0)
    monkeypatch.setattr(place_index, "build_index", pytest.fail)


def built(edition, progress=no_progress):
    world = shapely.box(-180, -90, 180, 90)
    place_index.build_place_index(Storage(edition), edition, world, edition / "room", progress)
    return (edition / PLACES / "records.bin").read_bytes()


def test_a_process_of_its_own_builds_the_same_index(edition, request):
    here = built(edition)
    shutil.rmtree(edition / PLACES)
    request.getfixturevalue("apart")
    assert built(edition) == here != b""


def test_its_failure_is_explained(edition, apart):
    (edition / PLACES).touch()
    with pytest.raises(FailedPrecondition, match="File exists"):
        built(edition)


def test_it_ends_when_the_build_is_given_up(edition, apart):
    def give_up(*_):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        built(edition, give_up)
    assert not (edition / PLACES / "summary.json").exists()
