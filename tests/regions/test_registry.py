import shutil
import threading

import pytest

from tests.regions.toys import CORNERS, edit_manifest, edition_of, largest_file, litter_in, manifest_of, spoil, toy_town
from tests.support.homes import install
from tests.support.serving import wait_until
from thataway.core.errors import FailedPrecondition
from thataway.core.geo import Point
from thataway.core.mercator import MapTile
from thataway.core.place import Place
from thataway.regions.store.storage import Storage

AACHEN, BONN, NEWPORT = (Place.at(corner, name) for name, corner in CORNERS.items())


pytestmark = pytest.mark.usefixtures("quick_watcher")


def names(registry):
    return [region.name for region in registry.regions()]


def duplicate(home, name, new_name):
    storage = Storage(home / "regions")
    with storage.writing():
        edition = storage.new_edition(new_name)
        shutil.copytree(storage.edition(name), edition, dirs_exist_ok=True)
        storage.publish(edition)


def test_the_newest_region_that_holds_all_points_answers(installed, open_registry):
    duplicate(installed, "aachen", "again")
    registry = open_registry()
    assert names(registry) == ["again", "bonn", "aachen"]
    assert registry.covering([AACHEN.point]).name == "again"
    assert registry.covering([AACHEN.point, BONN.point]) is None


def test_a_region_has_a_base_map_of_its_streets(installed, open_registry):
    [streets] = open_registry().covering([AACHEN.point]).base_map.layers_in(MapTile.at(AACHEN.point, 12))
    lengths = dict(zip(streets.names, (line.length for line in streets.shapes), strict=True))
    assert lengths["Lange Straße"] / lengths["Gasse"] == pytest.approx(800 / 100, rel=0.01)


def test_the_sample_is_served_until_a_region_is_installed(home, open_registry, two_towns):
    registry = open_registry()
    assert registry.covering([Point(60.17, 24.94)]).name == "helsinki-sample"
    assert "sample region" in str(registry.not_covered([BONN]))
    shutil.copytree(two_towns / "home" / "regions", home / "regions")
    wait_until(lambda: names(registry) == ["bonn", "aachen"], 5)


def test_a_replaced_region_stays_whole_for_a_call_that_holds_it(installed, open_registry):
    registry = open_registry()
    held = registry.covering([AACHEN.point])
    folder = held.folder
    swap = threading.Thread(target=duplicate, args=(installed, "aachen", "aachen"))
    swap.start()
    wait_until(lambda: registry.covering([AACHEN.point]) is not held, 5)
    held.warm_up()
    held.manifest.check(folder)
    held = None
    swap.join()
    assert not folder.exists()
    assert not litter_in(installed)


def test_a_place_outside_gets_the_command_and_the_other_remedy(installed, open_registry):
    message = str(open_registry().not_covered([NEWPORT]))
    assert f'`thataway add "Newport, Wales, United Kingdom" --home {installed}`' in message
    assert "--online" in message


def test_the_command_for_a_trip_covers_the_way_between_its_ends(installed, open_registry):
    registry, maastricht = open_registry(), Place.at(Point(50.85, 5.69))
    assert 'Germany" --radius 39 --home' in str(registry.not_covered([AACHEN, maastricht]))
    assert '`thataway add Germany "United Kingdom" --home' in str(registry.not_covered([AACHEN, NEWPORT]))


def test_swapped_coordinates_are_pointed_out_and_no_useless_download_is_advised(installed, open_registry):
    registry = open_registry()
    message = str(registry.not_covered([Place.at(Point(*reversed(AACHEN.point))), BONN]))
    assert "may be swapped" in message
    assert "km apart: check" in message
    assert "`thataway add PLACE --home" in str(registry.not_covered([Place.at(Point(0, -30)), BONN]))
    ordinary = str(registry.not_covered([AACHEN, NEWPORT]))
    assert "may be swapped" not in ordinary
    assert "km apart" not in ordinary


def test_a_trip_between_two_regions_gets_the_command_that_joins_them(installed, open_registry):
    message = str(open_registry().not_covered([AACHEN, BONN]))
    assert "`thataway add region:aachen region:bonn --name aachen-bonn --home" in message


@pytest.mark.parametrize(
    "damage",
    [
        lambda edition: largest_file(edition.parents[2], "aachen", "places").unlink(),
        lambda edition: largest_file(edition.parents[2], "aachen", "streets").write_bytes(b"cut"),
        lambda edition: spoil(largest_file(edition.parents[2], "aachen", "streets")),
        lambda edition: (edition / "manifest.json").write_text("{"),
        lambda edition: (edition.parent / "current").write_text("../bonn"),
        shutil.rmtree,
    ],
    ids=["missing file", "cut file", "changed byte", "manifest", "pointer", "folder"],
)
def test_a_damaged_region_is_reported_everywhere_while_the_others_serve(installed, open_registry, run, caplog, damage):
    damage(edition_of(installed, "aachen"))
    registry = open_registry()
    assert [index.region_name for index in registry.place_indexes()] == names(registry) == ["bonn"]
    wait_until(lambda: "'aachen' is damaged" in caplog.text, 5)
    for report in (*map(str, registry.problems()), str(registry.not_covered([AACHEN])), run("regions").stdout):
        assert "'aachen' is damaged" in report
    run("remove", "aachen")
    assert not litter_in(installed)


def test_a_region_from_a_newer_manifest_format_names_the_release(installed, open_registry):
    edit_manifest(installed, "aachen", format=99, release="7.0")
    assert "needs Thataway 7.0 or newer" in (problem := str(open_registry().problems()[0]))
    assert "damaged" not in problem


def test_a_region_in_another_format_is_rebuilt_without_being_written_to(installed, open_registry, run):
    edit_manifest(installed, "aachen", part_formats={"places": 0}, field_of_a_later_release=True)
    shutil.rmtree(edition_of(installed, "aachen") / "places")
    before = sorted((installed / "regions").rglob("*"))
    first = open_registry().covering([AACHEN.point])
    assert first.places.frequency("zimt") > 0
    assert open_registry().covering([AACHEN.point]).folder == first.folder
    assert sorted((installed / "regions").rglob("*")) == before
    del first
    run("update", "aachen")
    assert not manifest_of(installed, "aachen").is_outdated
    assert not list((installed / "converted").glob("*/current"))


def test_the_first_manifest_format_can_still_be_read(installed):
    (edition_of(installed, "aachen") / "origins.json").unlink()
    (edition_of(installed, "aachen") / "manifest.json").write_text(
        '{"format": 1, "release": "0.1.0", "built_at": "2027-01-02T00:00:00Z",'
        ' "coverage": "POLYGON ((0 0, 1 0, 1 1, 0 0))",'
        ' "sources": [{"kind": "file", "location": "a.pbf", "label": "a.pbf", "data_date": "2020-01-01"}],'
        ' "feeds": [{"name": "b", "location": "b.zip", "live": ["b.pb"], "kept_as": "source/feeds/1.zip"}],'
        ' "files": {"source/extract.osm.pbf": {"size": 3, "crc32": 1}, "source/feeds/1.zip": {"size": 4, "crc32": 1}}}'
    )
    manifest = manifest_of(installed, "aachen")
    assert (manifest.size, manifest.shape.area, manifest.data_date.year, manifest.has_timetables) == (
        7,
        0.5,
        2020,
        True,
    )


def test_a_builder_that_fails_leaves_the_previous_region_whole(installed, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    before = manifest_of(installed, "aachen")
    monkeypatch.setattr("thataway.regions.build.builder.build_streets", fail)
    with pytest.raises(FailedPrecondition, match="is full"):
        install(installed, "aachen", toy_town().write(tmp_path / "new.osm.pbf"))
    before.check(edition_of(installed, "aachen"), contents=True)
    assert not litter_in(installed)
