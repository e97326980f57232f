from itertools import pairwise, permutations

import numpy as np
import pytest

from thataway.routes.streets import stop_order
from thataway.routes.streets.stop_order import quickest_order


def town_table(seed, count):
    chance = np.random.default_rng(seed)
    points = chance.uniform(0, 1000, (count, 2))
    return np.linalg.norm(points[:, None] - points, axis=2) * chance.uniform(1, 1.3, (count, count))


def total(table, order):
    return sum(table[pair] for pair in pairwise(order))


@pytest.mark.parametrize("stops", [1, 2, 5, 7])
def test_few_stops_get_the_best_of_all_orders(stops):
    table = town_table(stops, stops + 2)
    best = min(total(table, [0, *order, stops + 1]) for order in permutations(range(1, stops + 1)))
    assert total(table, quickest_order(table)) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_for_many_stops_comes_close_to_the_best(seed, monkeypatch):
    table = town_table(seed, 16)
    order = quickest_order(table)
    monkeypatch.setattr(stop_order, "MOST_SOLVED_EXACTLY", 14)
    assert (order[0], order[-1], sorted(order)) == (0, 15, list(range(16)))
    assert total(table, order) <= 1.01 * total(table, quickest_order(table))


def test_an_order_that_has_a_way_is_preferred():
    table = np.ones((4, 4))
    table[1, 2] = np.inf
    assert quickest_order(table) == [0, 2, 1, 3]
