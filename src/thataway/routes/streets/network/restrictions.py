"""Turns the members of turn restrictions into the sequences of arcs that they ban."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from thataway.routes.arrays import Array
from thataway.routes.streets.network.graph import Graph
from thataway.routes.streets.network.layout import Access
from thataway.routes.streets.rules.access import turn_rules
from thataway.routes.streets.rules.locales import locales_at
from thataway.routes.streets.rules.schedules import Locale, ScheduleBook
from thataway.routes.streets.ways.table import Restriction, Tags
from thataway.routes.trip import Mode

type Arcs = tuple[int, ...]
type Bans = dict[Arcs, list[int]]
"""For each banned sequence, the schedules that ban it. ALWAYS stands for a ban without one."""

ALWAYS = -1
_MOST_VIA_ARCS = 60


class Manoeuvres(NamedTuple):
    """The sequences of arcs that one restriction names."""

    tags: Tags
    sequences: list[Arcs]
    locale: Locale


class _Arc(NamedTuple):
    number: int
    tail: int
    head: int


def trace_restrictions(graph: Graph, junction_ids: Array, restrictions: Sequence[Restriction]) -> list[Manoeuvres]:
    """A restriction whose members are missing, or do not meet, is left out."""
    members = [way for one in restrictions for way in (*one.from_ways, *one.via_ways, *one.to_ways)]
    way_ids = graph.ways["id"][graph.edges["way"]]
    arcs_of: dict[int, list[_Arc]] = defaultdict(list)
    edges = np.flatnonzero(np.isin(way_ids, members))
    starts, ends = (junction_ids[graph.edges[name][edges]].tolist() for name in ("start", "end"))
    for edge, way, start, end in zip(edges.tolist(), way_ids[edges].tolist(), starts, ends, strict=True):
        arcs_of[way] += _Arc(2 * edge, start, end), _Arc(2 * edge + 1, end, start)
    traced = [(one.tags, found) for one in restrictions if (found := list(_sequences(one, arcs_of)))]
    vias = graph.heads(np.array([found[0][0] for _, found in traced], np.int64))
    locales, numbers = locales_at(graph.junctions[vias])
    return [Manoeuvres(tags, found, locales[number]) for (tags, found), number in zip(traced, numbers, strict=True)]


def bans_for(mode: Mode, graph: Graph, restrictions: Sequence[Manoeuvres], is_open: Array, book: ScheduleBook) -> Bans:
    bans: Bans = defaultdict(list)
    for tags, sequences, locale in restrictions:
        for is_only, rule in turn_rules(tags, mode):
            # An order to take a road that this mode may not use is a slip in the map, and would leave no way on.
            usable = [arcs for arcs in sequences if all(is_open[arc] for arc in arcs)]
            schedule = ALWAYS if rule.best is Access.NO else book.number([rule], locale)
            for arcs in _departures(graph, usable) if is_only else usable:
                bans[arcs].append(schedule)
    return dict(bans)


def _departures(graph: Graph, sequences: Sequence[Arcs]) -> list[Arcs]:
    """Every way to begin one of these sequences and then leave them."""
    allowed = {arcs[:length] for arcs in sequences for length in range(1, len(arcs) + 1)}
    begun = sorted(allowed - set(sequences))
    onward = ((*arcs, arc) for arcs in begun for arc in graph.arcs_from(int(graph.heads(arcs[-1]))).tolist())
    return [arcs for arcs in onward if arcs not in allowed]


def _sequences(restriction: Restriction, arcs_of: dict[int, list[_Arc]]) -> Iterator[Arcs]:
    froms, vias, tos = (
        [arc for way in ways for arc in arcs_of.get(way, ())]
        for ways in (restriction.from_ways, restriction.via_ways, restriction.to_ways)
    )
    if restriction.via_ways:
        yield from _through_ways(froms, vias, tos, [arcs_of.get(way, []) for way in restriction.via_ways])
        return
    # Where a way runs on through the via node, "from it to itself" means the U-turn only if the tags say so.
    is_u_turn = any("u_turn" in value for value in restriction.tags.values())
    is_one_way = restriction.from_ways == restriction.to_ways
    for first in froms:
        for last in tos if first.head in restriction.via_nodes else ():
            if last.tail == first.head and (not is_one_way or is_u_turn == (last.number == first.number ^ 1)):
                yield first.number, last.number


def _through_ways(froms: list[_Arc], vias: list[_Arc], tos: list[_Arc], via_ways: list[list[_Arc]]) -> Iterator[Arcs]:
    paths = [[first] for first in froms]
    while paths:
        path = paths.pop()
        passed = {arc.head for arc in path}
        if all(set(way) & set(path[1:]) for way in via_ways):
            onward = [last for last in tos if last.tail == path[-1].head]
            yield from (tuple(arc.number for arc in (*path, last)) for last in onward)
            if onward:
                continue
        if len(path) <= _MOST_VIA_ARCS:
            paths += [[*path, arc] for arc in vias if arc.tail == path[-1].head and arc.head not in passed]
