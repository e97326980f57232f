from hypothesis import given
from hypothesis import strategies as st

from thataway.core.geo import Box, Point
from thataway.regions.cells.grid import Cell, blurred, cells_along, cells_around

points = st.builds(Point, st.floats(-85, 85), st.floats(-180, 180))


@given(points)
def test_a_cell_holds_its_points_and_is_at_least_ten_kilometres_a_side(point):
    cell = Cell.at(point)
    south, west, north, east = cell.box
    assert cell.gap_m(point) < 1
    assert min(Point(lat, west).distance_to(Point(lat, east)) for lat in (south, north)) >= 9_999
    assert Point(south, west).distance_to(Point(north, west)) >= 10_000


@given(points, st.floats(-0.05, 0.05), st.floats(-0.05, 0.05))
def test_the_cells_around_a_point_hold_every_point_that_near(point, north, east):
    other = Point(point.lat + north, (point.lng + east + 180) % 360 - 180)
    assert Cell.at(other) in cells_around(point, point.distance_to(other) * 1.01 + 1)


def test_a_corridor_crosses_the_180th_meridian_the_short_way():
    cells = cells_along([Point(-16.85, 179.7), Point(-16.85, -179.7)], 1000)
    assert 6 <= len(cells) <= 9
    assert {Cell.at(Point(-16.85, lng)) for lng in (179.99, -179.99)} <= cells


def test_a_blurred_box_is_as_large_as_a_cell_and_does_not_show_where_the_box_lies_in_it():
    box = Box.around(Point(60.17, 24.94), 500)
    outer = [blurred(box) for _ in range(200)]
    assert all(one.holds(corner) for one in outer for corner in box.corners)
    assert min(one.corners[0].distance_to(corner) for one in outer for corner in one.corners[1:]) >= 10_000
    assert max(one.south for one in outer) - min(one.south for one in outer) > 0.07
