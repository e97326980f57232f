import shapely
from hypothesis import given
from hypothesis import strategies as st

from thataway.regions.build.sea import sea_within

COVERAGE = shapely.box(0, 0, 0.06, 0.06).difference(shapely.box(0.02, 0.02, 0.03, 0.03))
corners = st.tuples(*[st.integers(-2, 8).map(lambda step: step / 100)] * 2)


@given(st.lists(st.lists(corners, min_size=2, max_size=6), max_size=4))
def test_any_coast_however_broken_gives_valid_areas_within_the_coverage(coasts):
    for piece in sea_within(COVERAGE, [shapely.LineString(coast).wkb for coast in coasts]):
        assert piece.is_valid
        assert piece.difference(COVERAGE).area < 1e-12


def test_a_long_coast_gives_small_pieces_that_add_up_to_the_sea():
    coast = shapely.LineString([(step / 1e5, 0.01 + step % 2 / 1e4) for step in range(-1, 6002)])
    pieces = list(sea_within(COVERAGE, [coast.wkb]))
    assert max(shapely.get_num_coordinates(pieces)) <= 2000
    assert round(sum(piece.area for piece in pieces) / (0.06 * 0.01005), 3) == 1
