from contextlib import closing

import pytest

from tests.regions.toys import CORNERS, edit_manifest, grid_town, manifest_of
from tests.support.overture_mirror import OvertureMirror, place

TOWN = grid_town()
CAFE, DENTIST = "food_and_drink cafe", "health_care dentist"
ROWS = [
    place(TOWN["d"], "Zimt", CAFE, phones=["+49 241 5550101"]),
    place(TOWN["b"], "Café Ingwer", CAFE),
    place(TOWN["a"], "Praxis Lind", DENTIST),
    place(TOWN["c"], "Café Vorbei", CAFE, operating_status="permanently_closed"),
    place(TOWN["e"], "Café Vielleicht", CAFE, confidence=0.2),
    place(CORNERS["bonn"], "Café Fern", CAFE),
]


@pytest.fixture
def overture(monkeypatch):
    with closing(OvertureMirror(place=ROWS)) as mirror:
        monkeypatch.setenv("THATAWAY_OVERTURE_URL", mirror.url)
        monkeypatch.setenv("THATAWAY_FETCH", "off")
        yield mirror


@pytest.fixture
def source(tmp_path):
    return TOWN.write(tmp_path / "town.osm")


def cafes(thataway):
    places = thataway.call("search_places", {"textQuery": "cafes in Aachen"})["places"]
    return sorted(one["attribution"]["title"] for one in places)


BOTH = ["Café Ingwer - Overture Maps Foundation", "Café Zimt - OpenStreetMap"]


def test_a_place_in_both_is_one_result_and_each_credits_its_source(
    overture, source, run, home, open_thataway, tmp_path
):
    run("add", source)
    assert cafes(open_thataway(home)) == BOTH
    asked = len(overture.server.asked)
    assert "up to date" in run("update").stdout
    run("export", "town", tmp_path)
    run("add", tmp_path / "town.thataway.zip", home=(far := tmp_path / "far"))
    edit_manifest(far, "town", part_formats={})
    assert (cafes(open_thataway(far)), len(overture.server.asked)) == (BOTH, asked)


def test_a_failure_is_a_warning_and_loses_no_places(overture, source, run, home, open_thataway, tmp_path):
    files, overture.files = overture.files, {}
    assert "Warning: town: Overture's places were not fetched" in run("add", source).stderr
    overture.files = files
    assert "streets" not in run("update").stderr
    overture.publish("2026-10-21.0", place=ROWS[2:])
    grid_town(streets=7).write(tmp_path / "new.osm").replace(source)
    assert "has 1 places here, and the installed copy 3" in run("update").stderr
    assert cafes(open_thataway(home)) == BOTH


def test_a_user_who_declines_is_not_asked_again_by_update(overture, source, run, home):
    run("add", source, "--no-overture")
    run("update")
    assert (overture.server.asked, manifest_of(home, "town").files_in("source")) == ([], ["source/extract.osm.pbf"])
