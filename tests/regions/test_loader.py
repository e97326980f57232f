"""No failure while opening or rebuilding a region lasts, or is taken for damage."""

import errno
import threading
from pathlib import Path

import pytest

from tests.regions.toys import CORNERS, edit_manifest, toy_town
from tests.support.homes import install
from tests.support.serving import wait_until
from thataway.core.errors import Unavailable
from thataway.core.place import Place
from thataway.regions import derived
from thataway.regions.build import builder

pytestmark = pytest.mark.usefixtures("quick_watcher")

AACHEN = Place.at(CORNERS["aachen"], "Aachen")
NO_DESCRIPTORS = OSError(errno.EMFILE, "Too many open files")


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def served(registry):
    return [region.name for region in registry.regions()]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (NO_DESCRIPTORS, "Too many open files"),
        (MemoryError(), "MemoryError"),
        (ImportError("half-built module"), "ImportError"),
        (OSError(errno.ENOSPC, "No space left on device"), "the temporary folder"),
    ],
)
def test_an_engine_that_fails_to_open_is_tried_again_by_the_next_call(installed, open_registry, error, cause):
    registry = open_registry()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("thataway.places.index.reader.PlaceIndex.__init__", raising(error))
        registry.warm_up()
        with pytest.raises(Unavailable, match=cause):
            _ = registry.covering([AACHEN.point]).places
        assert registry.place_indexes() == []
        message = str(registry.not_covered([AACHEN]))
        assert (cause in message, "damaged" in message) == (True, False)
    assert (len(registry.place_indexes()), registry.problems()) == (2, [])


@pytest.mark.parametrize("file", ["current", "manifest.json", "origins.json", "lines.npy"])
def test_running_out_of_descriptors_at_the_start_is_not_damage_and_passes(installed, open_registry, file):
    registry, real_open = open_registry(), Path.open
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Path, "open", lambda at, *a, **k: (raising(NO_DESCRIPTORS) if at.name == file else real_open)(at, *a, **k)
        )
        try:
            message = str(registry.not_covered([AACHEN]))
        except Unavailable as error:
            message = str(error)
        assert ("Too many open files" in message, "damaged" in message) == (True, False)
    wait_until(lambda: served(registry) == ["bonn", "aachen"], 20)


def test_running_out_of_descriptors_later_takes_no_region_out_of_service(installed, open_registry, caplog):
    registry = open_registry()
    registry.warm_up()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "open", raising(NO_DESCRIPTORS))
        wait_until(lambda: "could not be read" in caplog.text, 20)
        assert served(registry) == ["bonn", "aachen"]


def test_a_sample_that_could_not_be_built_is_built_by_a_later_call(open_registry, monkeypatch, tmp_path):
    monkeypatch.setattr(derived, "SAMPLE_EXTRACT", toy_town().write(tmp_path / "sample.osm.pbf"))
    registry = open_registry()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builder, "build_region", raising(OSError(errno.ENOSPC, "No space left on device")))
        assert served(registry) == []
        assert "is full" in str(registry.not_covered([AACHEN]))
    wait_until(lambda: served(registry) == ["helsinki-sample"])


def test_a_damaged_sample_is_built_again(open_registry, home, monkeypatch, tmp_path):
    monkeypatch.setattr(derived, "SAMPLE_EXTRACT", toy_town().write(tmp_path / "sample.osm.pbf"))
    (first := open_registry()).regions()
    first.close()
    next(home.glob("sample/*/edition-*/sketch/lines.npy")).write_bytes(b"")
    assert open_registry().regions()[0].base_map


def test_a_conversion_that_failed_is_tried_again(installed, open_registry):
    edit_manifest(installed, "aachen", part_formats={})
    registry = open_registry()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builder, "build_region", raising(MemoryError()))
        assert served(registry) == ["bonn"]
        assert "could not be rebuilt" in str(registry.not_covered([AACHEN]))
    wait_until(lambda: served(registry) == ["bonn", "aachen"])


def test_a_large_region_of_another_release_gets_the_command_at_once_and_a_server_converts_it(
    installed, open_registry, monkeypatch
):
    edit_manifest(installed, "aachen", part_formats={})
    monkeypatch.setattr(derived, "QUICK_CONVERSION_S", 0)
    registry, may_build, build = open_registry(), threading.Event(), builder.build_region
    assert f"without a download: run `thataway update aachen --home {installed}`" in str(registry.not_covered([AACHEN]))
    assert not (installed / "converted").exists()
    monkeypatch.setattr(builder, "build_region", lambda *given: may_build.wait(120) and build(*given))
    registry.warm_up()
    assert served(registry) == ["bonn"]
    assert "it is being rebuilt" in str(registry.not_covered([AACHEN]))
    may_build.set()
    wait_until(lambda: served(registry) == ["bonn", "aachen"])


def test_the_old_edition_serves_until_its_successor_can_be_opened(installed, open_registry, tmp_path, monkeypatch):
    monkeypatch.setattr("thataway.regions.store.storage.RELEASE_WAIT_S", 0)
    registry = open_registry()
    old = registry.covering([AACHEN.point])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("thataway.regions.loader.read_manifest", raising(NO_DESCRIPTORS))
        install(installed, "aachen", toy_town(cafe="Café Ingwer").write(tmp_path / "new.osm.pbf"))
        registry.refresh()
        assert registry.covering([AACHEN.point]) is old
    wait_until(lambda: registry.covering([AACHEN.point]).places.frequency("ingwer") > 0)
