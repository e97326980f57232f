import pytest

from tests.server.soak import TOWNS, soak
from tests.support.shared import shared

CALLS = 8000


@pytest.mark.thorough
def test_no_answer_is_wrong_or_lost_while_areas_are_fetched_a_region_is_swapped_and_the_weather_fails(tmp_path):
    report = soak(tmp_path, shared("osm/monaco-2026.osm.pbf"), "Monaco", CALLS, hundreds=8)
    assert report.outcomes.keys() == {"right", "weather refused"}
    assert report.outcomes.total() == CALLS
    assert report.fetched == [f"Quokka {town}" for town in TOWNS]
    before, after = report.editions_open
    assert after - before
