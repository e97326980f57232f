"""Every search agrees with plain Dijkstra."""

import math
import random
import subprocess
import sys
import threading
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from tests.routes.streets.graphs import dijkstra, real_streets, toy_streets, trip_between
from tests.support.toy_map import ToyMap
from thataway.core.cancellation import Cancellation, Cancelled
from thataway.core.geo import Point
from thataway.routes import kernel
from thataway.routes.streets import times
from thataway.routes.streets.hierarchy import workspace
from thataway.routes.streets.hierarchy.astar import Limits
from thataway.routes.streets.hierarchy.workspace import BACKWARD, FORWARD
from thataway.routes.streets.interface import LiveSpeeds
from thataway.routes.streets.local import tailoring
from thataway.routes.streets.local.path_finder import NOWHERE
from thataway.routes.streets.local.tables import table
from thataway.routes.streets.network.layout import COST_PER_S, DEGREE, MODES, TRESPASS_COST
from thataway.routes.streets.network.spatial import HIT
from thataway.routes.trip import Mode, Modifiers

SIDE = 7


def random_town(chance):
    """A grid with gaps, one-way streets, tolls and restrictions, and the sequences of marks that are banned at noon."""
    rows = ["".join(chr(0x4E00 + SIDE * row + column) for column in range(SIDE)) for row in range(SIDE)]
    toy = ToyMap("\n".join(rows), cell_m=100)
    for mark, (lat, lng) in toy.points.items():
        toy.points[mark] = Point(
            round(lat + chance.uniform(-2e-4, 2e-4), 7), round(lng + chance.uniform(-3e-4, 3e-4), 7)
        )
    onward, tolls, banned = defaultdict(dict), set(), set()
    for line in (*rows, *map("".join, zip(*rows, strict=True))):
        for ends in (
            pair[:: chance.choice((1, -1))] for pair in map("".join, pairwise(line)) if chance.random() < 0.88
        ):
            oneway, toll = chance.random() < 0.2, chance.random() < 0.1
            kind = chance.choice(["primary", "tertiary", "residential"])
            toy.way(ends, highway=kind, oneway="yes" if oneway else "no", toll="yes" if toll else "no")
            onward[ends[0]][ends[1]] = ends
            if not oneway:
                onward[ends[1]][ends[0]] = ends
            tolls |= {ends, ends[::-1]} if toll else set()
    for _ in range(30):
        marks = chance.choice(sorted(onward))
        for _ in range(chance.choice((2, 2, 3, 4))):
            marks += chance.choice([mark for mark in onward[marks[-1]] if mark not in marks] or [""])
        if len(marks) < 3:
            continue
        first, *vias, last = (onward[one][other] for one, other in pairwise(marks))
        value, hours = (
            chance.choice(["no_left_turn"] * 4 + ["only_straight_on"]),
            chance.choice(["", "", "10:00-14:00", "02:00-03:00"]),
        )
        tags = {"restriction__conditional": f"{value} @ ({hours})"} if hours else {"restriction": value}
        toy.relation({first: "from", **dict.fromkeys(vias or marks[1], "via"), last: "to"}, type="restriction", **tags)
        if hours != "02:00-03:00":
            others = {
                marks[:end] + mark
                for end in range(2, len(marks))
                for mark in onward[marks[end - 1]]
                if mark != marks[end]
            }
            banned |= others if value.startswith("only") else {marks}
    return toy, onward, tolls, banned


def hits_at(arc, share):
    hits = np.zeros(2, HIT)
    hits["edge"], hits["share"] = (arc >> 1, -1), share
    return hits


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("mode", "avoid_tolls"), [(Mode.DRIVE, False), (Mode.DRIVE, True), (Mode.BICYCLE, False)])
def test_costs_on_a_random_map_are_those_of_a_search_over_its_drawing(tmp_path, seed, mode, avoid_tolls):
    chance = random.Random(seed)
    toy, onward, tolls, banned = random_town(chance)
    streets = toy_streets(toy, tmp_path)
    graph, searcher = streets.graph, streets.searcher(mode)
    mark_at = {(round(lat * DEGREE), round(lng * DEGREE)): mark for mark, (lat, lng) in toy.points.items()}
    marks = [mark_at[position] for position in graph.junctions[["lat", "lng"]].tolist()]
    arcs = {marks[graph.tails(arc)] + marks[graph.heads(arc)]: arc for arc in range(2 * len(graph.edges))}
    arc_costs = searcher.network.arcs["cost"].tolist()
    triples = [one + two + three for one in list(onward) for two in onward[one] for three in onward[two]]
    turning = times.turn_times(
        graph, Mode.DRIVE, *(np.array([arcs[marks[i : i + 2]] for marks in triples]) for i in (0, 1))
    )
    turn_costs = dict(zip(triples, np.rint(turning.cost * COST_PER_S * (mode is Mode.DRIVE)), strict=True))

    def steps(history):
        for mark in onward[history[-1]]:
            after = history + mark
            turns_in_the_road = mode is Mode.DRIVE and mark == history[-2] and len(onward[history[-1]]) == 2
            if not (turns_in_the_road or after.endswith(tuple(banned)) or (avoid_tolls and after[-2:] in tolls)):
                yield turn_costs[after[-3:]] + arc_costs[arcs[after[-2:]]], after[-4:]

    def halves(ends):
        return [one for one in (ends, ends[::-1]) if one[1] in onward[one[0]]]

    request = searcher.request(trip_between([toy[marks[0]]], mode, modifiers=Modifiers(avoid_tolls=avoid_tolls)))
    streets_free = [ends for ends in toy._ways if ends not in tolls]
    compared = 0
    for start in chance.sample(streets_free, 4):
        costs = dijkstra([(arc_costs[arcs[one]] / 2, one) for one in halves(start)], steps)
        for end in (end for end in chance.sample(streets_free, 15) if end != start):
            arrivals = (
                cost - arc_costs[arcs[state[-2:]]] / 2 for state, cost in costs.items() if state[-2:] in halves(end)
            )
            expected = min(arrivals, default=math.inf)
            path = searcher.path(hits_at(arcs[start], 0.5), hits_at(arcs[end], 0.5), request)
            if expected < math.inf:
                assert path.cost == pytest.approx(expected, abs=2), (start, end)
                passed = "".join(marks[junction] for junction in (graph.tails(path.arcs[0]), *graph.heads(path.arcs)))
                assert not any(sequence in passed for sequence in banned)
                compared += 1
            else:
                assert path is None or (avoid_tolls and path.conditions.is_lenient)
    assert compared > 15


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("extract", ["helsinki-centre", pytest.param("manhattan-midtown", marks=pytest.mark.thorough)])
@pytest.mark.parametrize("is_live", [False, True])
def test_costs_on_a_real_map_are_those_of_a_search_over_its_turns(built_once, extract, mode, is_live):
    streets, chance = real_streets(built_once, extract), random.Random(1)
    searcher = streets.searcher(mode)
    arcs, turns = searcher.network.arcs, searcher.network.turns
    usable = np.flatnonzero((arcs["state"] >= 0) & (arcs["schedule"] == 0) & (arcs["flags"] == 0)).tolist()
    trip = trip_between(
        [Point(0, 0)], mode, "2027-01-05T16:02:00Z", modifiers=Modifiers(wheelchair=is_live and mode is Mode.WALK)
    )
    jammed = np.array(sorted(chance.sample(usable, len(usable) // 10 * is_live)), np.int32)
    lost_s = np.array([chance.choice([30, 30, 30, math.inf]) for _ in jammed])
    request = searcher.request(trip, LiveSpeeds(jammed, streets.usual_seconds(trip, jammed) + lost_s))
    extra, conditions = dict(zip(jammed.tolist(), lost_s * COST_PER_S, strict=True)), request.conditions
    outgoing, entries = defaultdict(list), defaultdict(list)
    for tail, head, arc, cost, _, _, flags, schedule in turns.tolist():
        if not conditions.levels[schedule] and not flags & conditions.barred:
            outgoing[tail].append((cost + extra.get(arc, 0), head))
            entries[arc].append((tail, cost))

    def directions(arc):
        return [one for one in (arc, arc ^ 1) if arcs["state"][one] >= 0]

    free = [arc for arc in usable if not {arc, arc ^ 1} & extra.keys() and not arcs["schedule"][arc ^ 1]]
    compared = 0
    for start in chance.sample(free, 5):
        costs = dijkstra(
            [(arcs["cost"][one] / 2, int(arcs["state"][one])) for one in directions(start)], outgoing.__getitem__
        )
        ends = [end for end in chance.sample(free, 30) if end >> 1 != start >> 1]
        seconds, metres = table(
            searcher, hits_at(start, 0.5)[None], np.array([hits_at(end, 0.5) for end in ends]), request
        )
        for end, cell in zip(ends, zip(seconds[0], metres[0], strict=True), strict=True):
            ways_in = (
                costs.get(tail, math.inf) + cost - arcs["cost"][one] / 2
                for one in directions(end)
                for tail, cost in entries[one]
            )
            expected = min(ways_in, default=math.inf)
            path = searcher.path(hits_at(start, 0.5), hits_at(end, 0.5), request)
            if path and not path.conditions.is_lenient and path.duration_s < 3000:
                assert path.cost == pytest.approx(expected, abs=2 + len(path.arcs) * is_live)
                assert (path.duration_s, path.distance_m) == pytest.approx(cell, rel=1e-3)
                assert (path.seconds.sum(), path.metres.sum()) == pytest.approx(cell, rel=1e-3)
                assert (streets.graph.heads(path.arcs[:-1]) == streets.graph.tails(path.arcs[1:])).all()
                compared += 1
            elif not path:
                assert expected > TRESPASS_COST
    assert compared > 40


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize(
    "modifiers", [Modifiers(), Modifiers(avoid_ferries=True), Modifiers(avoid_ferries=True, wheelchair=True)]
)
def test_a_flood_finds_the_targets_that_paths_reach_in_time(built_once, backward, modifiers):
    streets, chance = real_streets(built_once, "helsinki-centre"), random.Random(2)
    trip = trip_between([Point(60.17, 24.94)], Mode.WALK, modifiers=modifiers)
    points = np.array([(chance.uniform(60.166, 60.174), chance.uniform(24.936, 24.95)) for _ in range(150)])
    snaps = streets.snap_points(trip, np.vstack([points, points[:3] + 2e-5]), 200)
    targets = streets.targets(trip, snaps)
    for start in snaps[:3]:
        paths = (streets.path(trip, *(start, snap)[:: -1 if backward else 1]) for snap in snaps)
        expected = {
            index: path.duration_s
            for index, path in enumerate(paths)
            if path and path.duration_s <= 400 and path.cost < TRESPASS_COST
        }
        indexes, seconds, _ = targets.within(start, 400, backward=backward)
        found = dict(zip(indexes.tolist(), seconds.tolist(), strict=True))
        assert len(expected) > 5
        assert {index: found.get(index) for index in expected} == pytest.approx(expected, abs=0.5)
        assert len(found) <= len(expected) + 2


def test_snapping_finds_what_a_look_at_every_edge_finds(built_once):
    graph, chance = real_streets(built_once, "helsinki-centre").graph, random.Random(3)
    for _ in range(10):
        point = Point(chance.uniform(60.16, 60.18), chance.uniform(24.93, 24.96))
        everything = graph.near(point, 1e6)
        assert len(everything) == len(graph.edges)
        assert set(graph.near(point, 120)["edge"]) == set(everything["edge"][everything["gap_m"] <= 120])
        corners = (Point(*corner) for corner in graph.line(2 * everything["edge"][0]))
        assert everything["gap_m"][0] <= min(map(point.distance_to, corners)) + 0.5


@pytest.mark.parametrize("side", [FORWARD, BACKWARD])
def test_a_cancelled_search_stops_inside_its_kernel(built_once, side):
    searcher = real_streets(built_once, "helsinki-centre").searcher(Mode.WALK)
    conditions = searcher.request(trip_between([Point(60.17, 24.94)], Mode.WALK)).conditions
    start = hits_at(int(np.argmin(searcher.network.arcs["component"])), 0.5)
    cancellation = Cancellation()
    cancellation.cancel()
    with searcher.borrow() as loan, cancellation.applied():
        with pytest.raises(Cancelled):
            searcher.explore(loan, conditions, Limits(), side, *(start, NOWHERE)[:: 1 if side == FORWARD else -1])
        assert np.count_nonzero(loan.work.labels[side]["stamp"]) <= 2


def test_threads_share_an_engine(built_once):
    streets, chance = real_streets(built_once, "helsinki-centre"), random.Random(4)
    places = trip_between(
        [Point(chance.uniform(60.166, 60.174), chance.uniform(24.936, 24.95)) for _ in range(20)]
    ).waypoints
    trip = trip_between(places, Mode.WALK, modifiers=Modifiers(wheelchair=True))
    tables = []
    threads = [threading.Thread(target=lambda: tables.append(streets.matrix(trip, places, places))) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    alone = streets.matrix(trip, places, places).durations_s
    assert [np.allclose(one.durations_s, alone, rtol=1e-3) for one in tables] == [True] * 4


@pytest.mark.parametrize("mode", MODES)
def test_a_route_is_the_same_whether_its_kernels_are_compiled_or_not(built_once, monkeypatch, mode):
    streets, chance = real_streets(built_once, "helsinki-centre"), random.Random(5)
    for is_awkward in (False, True) * 3:
        ends = [Point(chance.uniform(60.166, 60.174), chance.uniform(24.936, 24.95)) for _ in range(2)]
        trip = trip_between(ends, mode, modifiers=Modifiers(wheelchair=is_awkward))
        live = LiveSpeeds(np.arange(0, 9000, 7), np.full(1286, 60.0)) if is_awkward else None
        found = []
        for left_s in (0, math.inf):
            monkeypatch.setattr(kernel._Kernel, "interpreting_left_s", left_s)
            (route,) = streets.routes(trip, live).itineraries
            found.append([route.duration_s, *route.paths[0].line.flat])
        assert found[0] == pytest.approx(found[1], abs=1e-7, rel=1e-5)


def test_one_route_does_not_load_numba(built_once):
    real_streets(built_once, "helsinki-centre")
    program = f"""if True:
        import sys
        from pathlib import Path
        from tests.routes.streets.graphs import LocalStreets, plan
        from thataway.core.geo import Point
        streets = LocalStreets(Path({str(built_once("streets-helsinki-centre", None))!r}))
        assert plan(streets, [Point(60.1702, 24.9445), Point(60.1695, 24.9505)]).routes
        assert plan(streets, [Point(60.1720, 24.9368), Point(60.1704, 24.9522)]).routes  # It needs another road.
        assert "numba" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[3])


@pytest.mark.parametrize(
    ("mode", "modifiers", "time"),
    [
        (Mode.DRIVE, Modifiers(), "2027-01-05T10:00:00Z"),
        (Mode.DRIVE, Modifiers(avoid_tolls=True), "2027-01-05T12:59:00Z"),
        (Mode.BICYCLE, Modifiers(), "2027-01-05T08:58:30Z"),
        (Mode.WALK, Modifiers(wheelchair=True), "2027-01-05T22:00:00Z"),
    ],
)
@pytest.mark.parametrize("is_toy", [True, False])
def test_a_tailored_hierarchy_gives_what_a_star_gives(built_once, tmp_path, monkeypatch, is_toy, mode, modifiers, time):
    chance = random.Random(6)
    streets = toy_streets(random_town(chance)[0], tmp_path) if is_toy else real_streets(built_once, "helsinki-centre")
    corners = chance.choices(streets.graph.points.tolist(), k=20)
    trip = trip_between(
        [Point(lat / DEGREE + 1e-4, lng / DEGREE + 1e-4) for lat, lng in corners], mode, time, modifiers=modifiers
    )
    finder, places, found = streets.searcher(mode), trip.waypoints, []
    for turns_per_search in (0, 10**9):
        monkeypatch.setattr(tailoring, "TURNS_PER_SEARCH", turns_per_search)
        assert bool(finder.tailor.charge(finder.request(trip).conditions, 1)) is bool(turns_per_search)
        routes = (streets.routes(replace(trip, waypoints=pair)).itineraries for pair in pairwise(places))
        found.append(
            [*streets.matrix(trip, places, places).durations_s.flat, *(one[0].duration_s for one in routes if one)]
        )
    assert found[0] == pytest.approx(found[1], rel=1e-3)


@pytest.mark.parametrize("mode", MODES)
def test_a_row_or_a_column_alone_is_the_same_as_in_a_table(built_once, mode):
    streets, chance = real_streets(built_once, "helsinki-centre"), random.Random(7)
    points = np.array([(chance.uniform(60.166, 60.174), chance.uniform(24.936, 24.95)) for _ in range(30)])
    snaps = streets.snap_points(trip_between([Point(60.17, 24.94)], mode), np.vstack([points, points[:3] + 2e-5]), 200)
    searcher = streets.searcher(mode)
    whole = searcher.cells(searcher.network, snaps, snaps, 1.0)
    rows = np.vstack([searcher.cells(searcher.network, snap[None], snaps, 1.0) for snap in snaps])
    columns = np.hstack([searcher.cells(searcher.network, snaps, snap[None], 1.0) for snap in snaps])
    for cells in (rows, columns):
        assert (cells["cost"] == whole["cost"]).all()
        for name in ("seconds", "metres"):
            assert cells[name] == pytest.approx(whole[name], rel=1e-3)


@pytest.mark.parametrize("mode", MODES)
def test_a_route_in_one_call_is_the_same_as_step_by_step(built_once, mode):
    streets, chance = real_streets(built_once, "helsinki-centre"), random.Random(8)
    for _ in range(60):
        ends = [Point(chance.uniform(60.162, 60.178), chance.uniform(24.93, 24.96)) for _ in range(2)]
        trip, found = trip_between(ends, mode), []
        for alternatives in (False, True):
            routes = streets.routes(replace(trip, alternatives=alternatives)).itineraries[:1]
            found.append([(one.snaps, one.line, round(one.duration_s)) for one in routes])
        assert found[0] == found[1]


def test_a_table_is_the_same_when_its_targets_take_turns_in_the_buckets(built_once, monkeypatch):
    chance, tables = random.Random(9), []
    points = np.array([(chance.uniform(60.166, 60.174), chance.uniform(24.936, 24.95)) for _ in range(40)])
    for room in (0, 500, 50_000):
        monkeypatch.setattr(workspace, "_BUCKET_ROOM", room)
        streets = real_streets(built_once, "helsinki-centre")
        snaps, searcher = streets.snap_points(trip_between([], Mode.WALK), points, 200), streets.searcher(Mode.WALK)
        tables.append(searcher.cells(searcher.network, snaps[::3], snaps[::-1], 0.0).tolist())
    assert tables[0] == tables[1] == tables[2]
